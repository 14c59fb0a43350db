//! Ko, superko and long cycles.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::Preset::{Aga, Chinese, ChineseTournament, Japanese, Korean, Stone};
use tianyuan_rules::Preset::{Ing, NewZealand, TrompTaylor};
use tianyuan_rules::{IllegalMove, Outcome, Preset};

use crate::diagram::{at, count, diagram, play, point, points, position};

const KO: &str = "
    . X O . .
    X O . O .
    . X O . .";

#[test]
fn a_ko_may_not_be_retaken_at_once() {
    for preset in Preset::all() {
        let mut game = diagram(preset, KO);
        play(&mut game, "C2");
        let ko = IllegalMove::Ko { stone: point("C2"), repeats: 0 };
        assert_eq!(game.check(White, at("B2")), Err(ko), "{preset:?}");
        assert!(!game.legal_points().contains(point("B2")), "{preset:?}");
    }
}

#[test]
fn a_ko_may_be_retaken_after_a_threat_and_its_answer() {
    for preset in Preset::all() {
        let mut game = diagram(preset, KO);
        play(&mut game, "C2 E3 E1");
        assert_eq!(game.play(White, at("B2")).unwrap().captured, points("C2"));
        let ko = IllegalMove::Ko { stone: point("B2"), repeats: 3 };
        assert_eq!(game.check(Black, at("C2")), Err(ko), "{preset:?}");
    }
}

#[test]
fn two_passes_lift_a_simple_ko_but_not_a_superko() {
    let superko = Some(IllegalMove::Superko { repeats: 0 });
    for (preset, refusal) in [(Japanese, None), (Chinese, superko.clone()), (Aga, superko)] {
        let mut game = diagram(preset, KO);
        play(&mut game, "C2 pass pass");
        game.resume();
        assert_eq!(game.check(White, at("B2")).err(), refusal, "{preset:?}");
    }
}

/// Black sends two stones with C1, White takes them with A1, and Black returns one with B1.
const SENDING_TWO: &str = "
    . . . .
    X O O .
    . X . O";

#[test]
fn positional_superko_forbids_a_position_whoever_is_to_move() {
    for preset in [Chinese, ChineseTournament, TrompTaylor] {
        let mut game = diagram(preset, SENDING_TWO);
        play(&mut game, "C1 A1");
        let superko = IllegalMove::Superko { repeats: 0 };
        assert_eq!(game.check(Black, at("B1")), Err(superko), "{preset:?}");
        assert!(!game.legal_points().contains(point("B1")), "{preset:?}");
    }
}

#[test]
fn situational_superko_forbids_it_only_with_the_same_player_to_move() {
    for preset in [Aga, NewZealand, Ing] {
        let mut game = diagram(preset, SENDING_TWO);
        play(&mut game, "C1 A1 B1 pass");
        assert_eq!(game.position(), position(SENDING_TWO));
        let superko = IllegalMove::Superko { repeats: 1 };
        assert_eq!(game.check(Black, at("C1")), Err(superko), "{preset:?}");
    }
}

#[test]
fn the_position_after_a_pass_is_an_earlier_position() {
    let mut game = diagram(Aga, SENDING_TWO);
    play(&mut game, "pass pass");
    game.resume();
    play(&mut game, "C1 A1");
    assert_eq!(game.check(Black, at("B1")), Err(IllegalMove::Superko { repeats: 1 }));
}

#[test]
fn a_cycle_in_which_one_side_loses_more_stones_does_not_void_the_game() {
    let mut game = diagram(Japanese, SENDING_TWO);
    play(&mut game, "C1 A1 B1 pass C1 A1 B1");
    assert_eq!(game.position(), position(SENDING_TWO));
    assert_eq!(game.outcome_without_count(), None);
}

#[test]
fn a_suicide_may_not_bring_back_a_position() {
    let mut game = diagram(
        TrompTaylor,
        "
        . . O .
        O O O .",
    );
    play(&mut game, "A2 pass");
    assert_eq!(game.check(Black, at("B2")), Err(IllegalMove::Superko { repeats: 0 }));
}

const TRIPLE_KO: &str = "
    . X O .
    X O . O
    . X O .
    . X O .
    X . X O
    . X O .
    . X O .
    X O . O
    . X O .";

#[test]
fn superko_forbids_the_move_that_closes_a_triple_ko() {
    for preset in [Chinese, Aga, NewZealand, TrompTaylor, Ing] {
        let mut game = diagram(preset, TRIPLE_KO);
        play(&mut game, "C8 B5 C2 B8 C5");
        let superko = IllegalMove::Superko { repeats: 0 };
        assert_eq!(game.check(White, at("B2")), Err(superko), "{preset:?}");
    }
}

#[test]
fn a_game_that_stops_in_a_triple_ko_is_void_or_drawn() {
    let void = Outcome::Void;
    for (preset, outcome) in [(Japanese, void), (Korean, void), (ChineseTournament, Outcome::Draw)]
    {
        let mut game = diagram(preset, TRIPLE_KO);
        play(&mut game, "C8 B5 C2 B8 C5");
        assert_eq!(game.outcome_without_count(), None);
        for name in ["B2", "C8", "B5", "C2", "B8", "C5", "B2"] {
            play(&mut game, name);
            assert_eq!(game.outcome_without_count(), Some(outcome), "{preset:?} after {name}");
        }
        assert_eq!(count(&game, "").outcome, outcome);
    }
}

#[test]
fn a_triple_ko_decides_nothing_once_a_player_yields() {
    let mut game = diagram(Japanese, TRIPLE_KO);
    play(&mut game, "C8 B5 C2 B8 C5 B2 B5");
    assert_eq!(game.outcome_without_count(), None);
}

#[test]
fn the_ancient_rules_let_a_triple_ko_go_round() {
    let mut game = diagram(Stone, TRIPLE_KO);
    play(&mut game, "C8 B5 C2 B8 C5 B2");
    assert_eq!((game.position(), game.outcome_without_count()), (position(TRIPLE_KO), None));
}
