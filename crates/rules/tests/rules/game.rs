//! Random games, in which [`Game`] must agree with the model on everything.

use rand::RngExt;
use tianyuan_rules::{Color, Effect, Game, IllegalMove, Planes, Point, PointSet, Position, Rules};

use crate::diagram::size;
use crate::model::{Grid, Model};
use crate::random::{LARGE, MIDDLING, Met, Random, TINY, every_rule_of_play, pick, seeded, set_up};

/// The opponent's stones that a move takes off and the mover's own, or why it is illegal.
type Verdict = Result<(Vec<Point>, Vec<Point>), IllegalMove>;

fn verdict(answer: Result<Effect, IllegalMove>) -> Verdict {
    answer.map(|effect| (effect.captured, effect.self_captured))
}

fn list(set: PointSet) -> Vec<usize> {
    set.indices().collect()
}

/// Compares the verdicts on one move, and says whether it is legal with no regard to turns.
fn compare_move(game: &Game, model: &Model, color: Color, action: usize, met: &mut Met) -> bool {
    let (grid, mv) = (model.grid(), game.size().decode(action).unwrap());
    let free: Verdict = model
        .judge(color, action)
        .map(|next| (grid.points(&next.captured), grid.points(&next.self_captured)));
    let strict = match model.to_move() {
        _ if model.is_over() => Err(IllegalMove::GameOver),
        to_move if to_move != color => Err(IllegalMove::OutOfTurn { to_move }),
        _ => free.clone(),
    };
    let rules = game.rules();
    assert_eq!(verdict(game.check_freely(color, mv)), free, "{color} {mv}, {rules:?}, {game:?}");
    assert_eq!(verdict(game.check(color, mv)), strict, "{color} {mv}, {rules:?}, {game:?}");
    match &free {
        Err(cause) => met.note(cause.reason()),
        Ok((_, own)) if !own.is_empty() => met.note("self-capture"),
        Ok(_) => {}
    }
    free.is_ok()
}

fn compare_state(game: &Game, model: &Model, met: &mut Met) {
    assert_eq!(&Grid::of(&game.position()), model.grid(), "{game:?}");
    assert_eq!(
        (game.to_move(), game.move_count(), game.is_over(), game.captured_by()),
        (model.to_move(), model.moves.len(), model.is_over(), model.now().prisoners),
        "{game:?}"
    );
    let outcome = model.outcome_of_cycle();
    assert_eq!(game.outcome_without_count(), outcome, "{:?}, {game:?}", game.rules());
    if outcome.is_some() {
        met.note("long cycle");
    }
}

fn compare_whole_board(game: &Game, model: &Model, met: &mut Met) {
    let (grid, mut legal) = (model.grid(), Vec::new());
    for at in 0..model.pass() {
        if compare_move(game, model, model.to_move(), at, met) && !model.is_over() {
            legal.push(at);
        }
    }
    assert_eq!(list(game.legal_points()), legal, "{:?}, {game:?}", game.rules());

    let mut living = grid.clone();
    for color in Color::BOTH {
        assert_eq!(list(game.area()[color]), grid.area(color), "{color}'s area, {game:?}");
        let alive = model.pass_alive(color);
        assert_eq!(list(game.pass_alive()[color]), alive, "{color}, {:?}, {game:?}", game.rules());
        for at in alive.into_iter().filter(|&at| grid.stones[at] == Some(color.opponent())) {
            living.stones[at] = None;
            met.note("dead stone");
        }
    }
    for color in Color::BOTH {
        assert_eq!(list(game.proven_area()[color]), living.area(color), "{color}, {game:?}");
    }
}

fn compare_last_position(game: &Game, model: &Model) {
    let (size, grid) = (game.size(), model.grid());
    let moves: Vec<_> = game.moves().map(|(color, mv)| (color, size.action(mv).unwrap())).collect();
    assert_eq!(moves, model.moves);

    let position = game.position();
    let found: Vec<_> = position.chains().map(|c| (list(c.stones), list(c.liberties))).collect();
    let chains: Vec<_> = grid.chains().iter().map(|c| (c.clone(), grid.liberties(c))).collect();
    assert_eq!(found, chains, "{game:?}");

    for planes in [Planes::AlphaGoZero, Planes::Tactical] {
        let mut bytes = vec![9; planes.values(size)];
        game.write_planes(planes, &mut bytes);
        let bytes = crate::model::without_ladders(planes, &bytes);
        assert!(bytes == model.planes(planes), "{planes:?}, {:?}, {game:?}", game.rules());
    }
}

/// Tries random moves, legal or not. `spare` is some other game, to be copied over.
fn play_out(start: &Position, rules: Rules, rng: &mut Random, spare: &mut Game, met: &mut Met) {
    let (first, points) = (pick(rng, &Color::BOTH), start.size().points());
    let mut game = Game::from_position(start, first, rules);
    let mut model = Model::new(start, first, rules);
    let out_of_turn = pick(rng, &[0.0, 0.15, 0.15]);
    // Positions come back where stones have just come off, so play and look there most.
    let mut emptied: Vec<usize> = Vec::new();

    let turns: usize = 80 + model.grid().holding(None).len() * 3 / 2;
    for turn in 0..turns {
        if turn.is_multiple_of(1 + points / 5) {
            compare_whole_board(&game, &model, met);
        }
        if turn % 32 == 31 {
            spare.clone_from(&game);
            std::mem::swap(spare, &mut game);
        }
        let legal = game.legal_points();
        for &at in &emptied {
            let expected = compare_move(&game, &model, model.to_move(), at, met);
            let listed = legal.contains(model.grid().point(at));
            assert_eq!(listed, expected && !model.is_over(), "point {at}, {rules:?}, {game:?}");
        }

        let to_move = model.to_move();
        let color = if rng.random_bool(out_of_turn) { to_move.opponent() } else { to_move };
        let action = match rng.random_range(0..10u32) {
            0 => model.pass(),
            1..=3 if !emptied.is_empty() => pick(rng, &emptied),
            _ => pick(rng, &model.grid().holding(None)),
        };
        compare_move(&game, &model, color, action, met);
        let played = game.play_freely(color, start.size().decode(action).unwrap());
        assert_eq!(played, model.play(color, action), "{rules:?}, {game:?}");
        compare_state(&game, &model, met);
        if played.is_ok() {
            emptied.extend(model.now().captured.iter().chain(&model.now().self_captured));
            emptied = emptied.split_off(emptied.len().saturating_sub(3));
        }
    }
    compare_last_position(&game, &model);
}

fn play_under_every_rule(boards: &[&str], rounds: usize, seed: u64) -> Met {
    let (mut rng, mut met) = (seeded(seed), Met::default());
    let mut spare = Game::new(size("13"), Rules::default());
    for board in boards.iter().copied().map(size) {
        for rules in every_rule_of_play().repeat(rounds) {
            for start in [Position::new(board), set_up(&mut rng, board)] {
                play_out(&start, rules, &mut rng, &mut spare, &mut met);
            }
        }
    }
    met.assert_all(&["occupied", "suicide", "self-capture", "ko", "superko", "dead stone"]);
    met
}

#[test]
fn a_game_agrees_with_the_model_on_tiny_boards() {
    play_under_every_rule(&TINY, 2, 1).assert_all(&["long cycle"]);
}

#[test]
fn a_game_agrees_with_the_model_on_middling_boards() {
    play_under_every_rule(&MIDDLING, 1, 2);
}

#[test]
fn a_game_agrees_with_the_model_on_large_boards() {
    play_under_every_rule(&LARGE, 1, 3);
}
