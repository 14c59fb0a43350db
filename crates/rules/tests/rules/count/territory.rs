//! Territory counts: prisoners, seki, false eyes and pass stones.

use rand::RngExt;
use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::Preset::{Aga, Chinese, Japanese};
use tianyuan_rules::{ByColor, Count, Counting, Dead, Game, Move, Point, Record, Rules};

use super::{SEKI, WALLS};
use crate::diagram::{amount, count, diagram, play, point, position, size};
use crate::random::{pick, seeded};

fn territories(counted: &Count) -> (usize, usize) {
    (counted.territory[Black].len(), counted.territory[White].len())
}

fn aga_by_territory() -> Rules {
    let mut rules = Aga.rules();
    rules.counting = Counting::Territory;
    rules
}

#[test]
fn a_dead_stone_is_a_prisoner_and_the_point_under_it_is_territory() {
    let counted = count(&diagram(Japanese, WALLS), "B3");
    assert_eq!((territories(&counted), counted.prisoners), ((12, 8), ByColor::new(1, 0)));
    assert_eq!(counted.sum(White), "8 territory + 0 prisoners + 6.5 komi = 14.5");
}

#[test]
fn capturing_a_dead_stone_costs_territory_but_no_area() {
    for (preset, result) in [(Japanese, "W+5.5"), (Chinese, "W+3.5")] {
        let mut game = diagram(preset, WALLS);
        play(&mut game, "A3 pass B4 pass C3 pass B2 pass pass");
        let counted = count(&game, "");
        assert_eq!(counted.prisoners, ByColor::new(1, 0));
        assert_eq!(counted.outcome.to_string(), result, "{preset:?}");
    }
}

#[test]
fn eyes_in_seki_are_nobodys_territory() {
    let counted = count(&diagram(Japanese, SEKI), "");
    assert_eq!(territories(&counted), (11, 13));
    assert_eq!(counted.owners.rows()[0], "WWB.B.W.WBB");
}

#[test]
fn they_count_where_that_option_is_set() {
    let mut rules = Japanese.rules();
    rules.territory_in_seki = true;
    let counted = count(&Game::from_position(&position(SEKI), Black, rules), "");
    assert_eq!(territories(&counted), (12, 14));
}

#[test]
fn unfilled_dame_do_not_make_a_seki() {
    let game = diagram(
        Japanese,
        "
        . . X . O . .
        . . X . O . .
        . . X . O . .
        . . X . O . .",
    );
    assert_eq!(territories(&count(&game, "")), (8, 8));
}

#[test]
fn a_false_eye_that_must_be_filled_is_no_territory() {
    let game = diagram(
        Japanese,
        "
        . . . X . X O . .
        . . . X X O O . .
        . . . . X O . . .
        . . . . X O . . .",
    );
    let counted = count(&game, "");
    assert_eq!(territories(&counted), (14, 10));
    assert_eq!(counted.owners.get(point("E4")), None);
    assert!(counted.area[Black].contains(point("E4")));
}

#[test]
fn a_pass_costs_a_stone_and_white_passes_last() {
    for (moves, prisoners) in [("pass pass", (1, 1)), ("A1 pass pass", (2, 1))] {
        let mut game = Game::new(size("3"), aga_by_territory());
        play(&mut game, moves);
        let counted = count(&game, "");
        assert_eq!((counted.prisoners[Black], counted.prisoners[White]), prisoners, "{moves}");
    }
}

#[test]
fn aga_territory_with_pass_stones_gives_the_result_of_aga_area() {
    let mut rng = seeded(1);
    for handicap in [0, 0, 2, 3, 4].repeat(12) {
        let mut by_area = match handicap {
            0 => Game::new(size("6x5"), Aga.rules()),
            _ => Record::with_handicap(size("7"), Aga.rules(), handicap).unwrap().replay().game,
        };
        let mut by_territory =
            Game::from_position(&by_area.position(), by_area.to_move(), aga_by_territory());
        while !by_area.is_over() {
            let legal: Vec<Point> = by_area.legal_points().iter().collect();
            let passes = legal.is_empty() || rng.random_bool(0.12);
            let mv = if passes { Move::Pass } else { Move::Play(pick(&mut rng, &legal)) };
            for game in [&mut by_area, &mut by_territory] {
                game.play(game.to_move(), mv).unwrap();
            }
        }
        // It holds whichever stones the players agree to be dead.
        let last = by_area.position();
        let stones = last.chains().filter_map(|chain| chain.stones.iter().next());
        let dead = Dead::Chains(stones.filter(|_| rng.random_bool(0.2)).collect());
        let outcome = |game: &Game| game.count(amount(0.5), handicap, &dead).unwrap().outcome;
        assert_eq!(outcome(&by_territory), outcome(&by_area), "{dead:?}, {by_area:?}");
    }
}
