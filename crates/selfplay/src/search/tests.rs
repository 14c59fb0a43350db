use tianyuan_rules::{Color, Dead, Points, Rules, Size};

use super::golden::made_up;
use super::*;

const GUMBEL: Budget = Budget::Gumbel { simulations: 16, candidates: 8 };
const TWO_EYES: &str = "
    . . . X O .
    X X X X O O
    X X X X O .";

fn new_search(game: &Game) -> Search {
    Search::new(SearchConfig::default(), game, Scoring::of(game, Points::from_halves(1), 0), 1)
}

fn blind(game: &Game) -> Evaluation {
    Evaluation { logits: vec![0.0; game.size().actions()], ..Evaluation::default() }
}

/// Takes up to `width` leaves at a time, answers the newest first, and returns each batch's size.
fn run(
    search: &mut Search,
    budget: Budget,
    width: usize,
    net: fn(&Game) -> Evaluation,
) -> Vec<usize> {
    search.set_budget(budget);
    let mut sizes = Vec::new();
    loop {
        let mut batch = Vec::new();
        while batch.len() < width {
            match search.step() {
                Step::Evaluate(leaf) => {
                    batch.push((leaf.id, leaf.game.moves().collect::<Vec<_>>(), net(leaf.game)))
                }
                Step::Wait => break,
                Step::Done => return sizes,
            }
        }
        assert!(!batch.is_empty(), "it waits for nothing");
        sizes.push(batch.len());
        while let Some((id, moves, evaluation)) = batch.pop() {
            assert!(batch.iter().all(|(_, other, _)| *other != moves), "a leaf came twice");
            search.answer(id, &evaluation);
        }
    }
}

fn diagram(to_move: Color, rows: &str) -> Game {
    Game::from_position(&rows.parse().unwrap(), to_move, Rules::default())
}

fn empty(side: usize) -> Game {
    Game::new(Size::square(side).unwrap(), Rules::default())
}

#[test]
fn sixteen_simulations_over_eight_moves_are_halved_in_rounds() {
    for width in [1, 8] {
        let mut search = new_search(&empty(9));
        let evaluations: usize = run(&mut search, GUMBEL, width, blind).iter().sum();
        let mut visits: Vec<_> = search.lines().iter().map(|line| line.visits).collect();
        visits.sort_unstable();
        assert_eq!((visits, evaluations), (vec![1, 1, 1, 1, 2, 2, 4, 4], 17));
        assert!((search.policy().map(|(_, share)| share).sum::<f32>() - 1.0).abs() < 1e-5);
        assert!(search.policy().all(|(action, _)| action != 81), "no pass in the opening");
    }
}

#[test]
fn the_move_that_makes_two_eyes_is_found_for_either_colour_by_either_search() {
    let white = TWO_EYES.replace('X', "W").replace('O', "B");
    for game in [diagram(Color::Black, TWO_EYES), diagram(Color::White, &white)] {
        for budget in
            [Budget::Gumbel { simulations: 200, candidates: 8 }, Budget::Puct { visits: 200 }]
        {
            for width in [1, 16] {
                let mut search = new_search(&game);
                run(&mut search, budget, width, blind);
                let (mv, value) = search.choice();
                assert_eq!((mv.to_string(), value.win), ("B3".into(), 1.0));
            }
        }
    }
}

#[test]
fn one_position_fills_batches_and_leaves_no_virtual_loss_behind() {
    let mut search = new_search(&empty(9));
    let sizes = run(&mut search, Budget::Puct { visits: 800 }, 32, made_up);
    assert_eq!((search.visits(), sizes.iter().sum()), (800, 800));
    assert!(sizes.iter().filter(|&&size| size == 32).count() >= 20, "{sizes:?}");
    assert!(search.tree.edges.iter().all(|edge| edge.pending == 0));
}

#[test]
fn with_only_pass_alive_areas_left_it_passes() {
    let mut search = new_search(&diagram(Color::Black, &TWO_EYES.replace(". . .", ". X .")));
    run(&mut search, GUMBEL, 1, blind);
    assert_eq!(search.choice().0, Move::Pass);
}

#[test]
fn the_visits_below_a_played_move_are_kept() {
    let (mut search, budget) = (new_search(&empty(4)), Budget::Puct { visits: 100 });
    run(&mut search, budget, 1, blind);
    let kept = search.lines()[0].visits as usize;
    search.follow(search.choice().0).unwrap();
    assert!(kept > 1);
    // The new root is evaluated once more, for its ownership.
    assert_eq!(run(&mut search, budget, 1, blind).len(), 100 - kept + 1);
}

#[test]
fn avoided_moves_are_not_searched_and_a_pass_is_left() {
    let game = empty(3);
    let (mut search, all) = (new_search(&game), Vec::from_iter(game.legal_moves()));
    for (avoided, left) in [(&all[1..], all[0]), (&all[..], Move::Pass)] {
        search.reset(&game, Scoring::default(), avoided);
        run(&mut search, Budget::Puct { visits: 9 }, 1, blind);
        assert_eq!(Vec::from_iter(search.lines().iter().map(|line| line.moves[0])), [left]);
    }
}

#[test]
fn a_line_gives_the_probability_that_the_net_gave() {
    let mut search = new_search(&empty(3));
    run(&mut search, Budget::Puct { visits: 1 }, 1, |_| {
        let mut logits = vec![-100.0; 10];
        (logits[4], logits[1]) = (0.9f32.ln(), 0.1f32.ln());
        Evaluation { logits, ..Evaluation::default() }
    });
    let best = &search.lines()[0];
    assert_eq!(best.moves, ["B2".parse::<Move>().unwrap()]);
    assert!((best.prior - 0.9).abs() < 1e-4, "{}", best.prior);
}

#[test]
fn a_larger_c_puct_spreads_the_visits() {
    let moves_tried = |c_puct| {
        let config = SearchConfig { c_puct, ..SearchConfig::default() };
        let mut search = Search::new(config, &empty(9), Scoring::default(), 1);
        run(&mut search, Budget::Puct { visits: 200 }, 1, made_up);
        search.lines().len()
    };
    assert!(moves_tried(20.0) > 2 * moves_tried(0.2));
}

fn under(rules: &str, rows: &str) -> Game {
    Game::from_position(&rows.parse().unwrap(), Color::Black, rules.parse().unwrap())
}

#[test]
fn random_games_end_with_the_lead_that_their_rules_count() {
    use rand::seq::IteratorRandom;

    let (rng, komi) = (&mut Xoshiro256PlusPlus::seed_from_u64(1), Points::from_halves(5));
    for name in ["chinese", "japanese", "aga", "stone", "ing", "ancient-territory"] {
        for handicap in [0, 2].repeat(20) {
            let stones = if handicap == 0 { ". . . . ." } else { ". X . X ." };
            let mut game = under(name, &format!("..... / {stones} / ..... / ....."));
            let mut scoring = Scoring::of(&game, komi, handicap);
            while game.move_count() < 30 && !is_finished(&game) {
                let mv = game.legal_points().iter().choose(rng).map_or(Move::Pass, Move::Play);
                scoring.play(&mut game, mv).unwrap();
            }
            let (ending, position) = (Ending::of(&game, scoring), game.position());
            let dead = Color::BOTH.into_iter().flat_map(|color| {
                let theirs = ending.area[color.opponent()];
                position.stones(color).iter().filter(move |&stone| theirs.contains(stone))
            });
            let count = game.count(komi, handicap, &Dead::Chains(dead.collect())).unwrap();
            assert_eq!(ending.outcome, count.outcome, "{name}\n{game:?}");
        }
    }
}

#[test]
fn under_territory_rules_a_stone_is_free_only_after_two_passes() {
    let mut game = under("japanese", "..XO. / ..XO. / .OXO.");
    let mut scoring = Scoring::of(&game, Points::ZERO, 0);
    let komis = ["A3", "pass", "pass", "pass", "A1"].map(|mv| {
        scoring.play(&mut game, mv.parse().unwrap()).unwrap();
        (scoring.komi.to_f64(), scoring.charges_stones)
    });
    assert_eq!(komis, [(0.0, true), (0.0, true), (0.0, false), (0.0, false), (0.0, false)]);
    assert!(!game.is_over());
}

#[test]
fn eyes_in_seki_count_by_area_but_not_by_japanese_rules() {
    // Black has an eye and White has one, and they share a liberty. Black's eye has two points.
    let rows = ". . X . O . / X X X X O O";
    let lead = |rules| Ending::of(&under(rules, rows), Scoring::default()).black_lead.to_f64();
    assert_eq!([lead("chinese"), lead("japanese")], [3.0, 2.0]);
}

#[test]
fn the_pass_can_be_searched_alone() {
    let mut search = new_search(&diagram(Color::Black, TWO_EYES));
    run(&mut search, Budget::Puct { visits: 1 }, 1, made_up);
    run(&mut search, Budget::Pass { visits: 12 }, 4, made_up);
    assert_eq!(
        Vec::from_iter(search.lines().iter().map(|it| (it.moves[0], it.visits))),
        [(Move::Pass, 12)]
    );
}

#[test]
fn a_review_gives_the_played_move_half_and_the_next_position_keeps_those_visits() {
    for width in [1, 8] {
        let (mut search, mut evaluations) = (new_search(&empty(9)), Vec::new());
        // Pruning would leave out the pass.
        for mv in ["pass", "A1", "B1", "C1"].map(|name| name.parse().unwrap()) {
            search.require(mv);
            evaluations.push(
                run(&mut search, Budget::Review { visits: 100 }, width, made_up).iter().sum(),
            );
            let played = search.lines().into_iter().find(|line| line.moves[0] == mv).unwrap();
            assert!(played.visits >= 50 && search.visits() >= 100, "{mv} at {width}");
            search.follow(mv).unwrap();
        }
        assert!(evaluations[1..].iter().all(|&count: &usize| count <= 51), "{evaluations:?}");
    }
}

#[test]
fn a_review_ranks_a_better_move_above_the_played_one_for_all_its_visits() {
    let mut search = new_search(&diagram(Color::Black, TWO_EYES));
    search.require("A3".parse().unwrap());
    run(&mut search, Budget::Review { visits: 400 }, 1, blind);
    assert_eq!(search.choice().0.to_string(), "B3");
}

#[test]
fn the_ownership_is_the_searchs() {
    // The net knows nothing, so only the ends of games can say that B3 keeps the left side.
    let unsure =
        |game: &Game| Evaluation { ownership: vec![0.0; game.size().points()], ..blind(game) };
    let mut search = new_search(&diagram(Color::Black, TWO_EYES)).keeping_ownership();
    run(&mut search, Budget::Puct { visits: 300 }, 1, unsure);
    let owners = search.ownership_after(search.choice().0);
    assert!(owners[6] > 0.5 && owners[10] < -0.5, "{owners:?}");
    assert_eq!(search.ownership()[6], 0.0);
}

#[test]
fn each_kept_positions_ownership_is_turned_to_the_side_that_is_to_move() {
    let all_blacks = |game: &Game| {
        let logit = if game.to_move() == Color::Black { 20.0 } else { -20.0 };
        Evaluation { ownership: vec![logit; 81], ..made_up(game) }
    };
    let mut search = new_search(&empty(9)).keeping_ownership();
    for sign in [1.0, -1.0, 1.0] {
        run(&mut search, Budget::Puct { visits: 60 }, 1, all_blacks);
        let (choice, _) = search.choice();
        assert!(search.ownership_after(choice).iter().all(|share| (share - sign).abs() < 1e-4));
        search.follow(choice).unwrap();
    }
}
