//! Turns, passes, resignation and the move limit.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::{
    Game, IllegalMove, MAX_MOVES, Move, Outcome, Position, Record, Rules, Turns, Victory, perft,
};

use crate::diagram::{at, count, play, size};

fn after(moves: &str) -> Game {
    let mut game = Game::new(size("5"), Rules::default());
    play(&mut game, moves);
    game
}

#[test]
fn black_moves_first_and_then_the_players_alternate() {
    assert_eq!(after("").check(White, at("C3")), Err(IllegalMove::OutOfTurn { to_move: Black }));
    assert_eq!(
        after("C3").check(Black, Move::Pass),
        Err(IllegalMove::OutOfTurn { to_move: White })
    );
}

#[test]
fn two_passes_in_a_row_end_play() {
    assert!(!after("pass C3 pass").is_over());
    let game = after("C3 pass pass");
    assert!(game.is_over() && game.legal_moves().next().is_none());
    assert_eq!(game.check(White, at("A1")), Err(IllegalMove::GameOver));
    assert_eq!(game.check(White, Move::Pass), Err(IllegalMove::GameOver));
    assert_eq!(game.outcome_without_count(), None);
}

#[test]
fn resumed_play_needs_two_more_passes_to_end() {
    let mut game = after("C3 pass pass");
    game.resume();
    play(&mut game, "pass");
    assert!(!game.is_over());
    play(&mut game, "pass");
    assert!(game.is_over());
}

#[test]
fn a_player_may_resign_out_of_turn_and_that_is_final() {
    let mut game = after("C3");
    game.resign(Black).unwrap();
    let outcome = Outcome::Win(White, Victory::Resignation);
    assert_eq!((game.outcome_without_count(), count(&game, "").outcome), (Some(outcome), outcome));

    game.resume();
    assert_eq!(game.resign(White), Err(IllegalMove::GameOver));
    assert_eq!(game.play_freely(White, at("A1")), Err(IllegalMove::GameOver));
    assert_eq!(game.clone().outcome_without_count(), Some(outcome));
}

#[test]
fn copying_a_game_over_a_resigned_one_forgets_the_resignation() {
    let mut game = after("C3");
    game.resign(White).unwrap();
    game.clone_from(&after("A1 B1"));
    assert_eq!((game.is_over(), game.position()), (false, after("A1 B1").position()));
}

#[test]
fn nothing_may_be_played_past_the_move_limit() {
    let mut game = after("");
    for _ in 1..MAX_MOVES {
        game.play_freely(game.to_move(), Move::Pass).unwrap();
    }
    game.play_freely(White, at("C3")).unwrap();
    assert_eq!(game.move_count(), 20_000);
    assert_eq!(game.play(Black, at("A1")), Err(IllegalMove::MoveLimit));
    assert!(game.legal_points().is_empty());
}

#[test]
fn a_strict_record_refuses_what_a_file_only_warns_of() {
    let mut record = Record::new(Position::new(size("5")));
    record.moves = vec![(Black, at("A1")), (White, at("B2")), (White, at("C3"))];
    let replay = record.replay();
    let offense = replay.illegal.unwrap();
    assert_eq!((offense.number, offense.cause.reason()), (3, "out-of-turn"));
    assert_eq!(replay.game.move_count(), 2);

    record.turns = Turns::Free;
    let replay = record.replay();
    assert_eq!(replay.illegal, None);
    assert!(replay.warnings.iter().any(|warning| warning == "move 3: White moves twice in a row"));
}

#[test]
fn perft_counts_a_pass_as_a_move_and_nothing_after_two() {
    // One of 25 stones and 25 answers, or a pass and 26.
    assert_eq!([0, 1, 2].map(|depth| perft(&after(""), depth)), [1, 26, 25 * 25 + 26]);
    assert_eq!(perft(&after("pass"), 2), 25 * 25);
    assert_eq!(perft(&after("pass pass"), 1), 0);
}
