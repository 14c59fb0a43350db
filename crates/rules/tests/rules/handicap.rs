//! Fixed and free handicap placement.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::{Point, Preset, Record};

use crate::diagram::{at, points, size};

#[track_caller]
fn assert_same(found: Vec<Point>, names: &str) {
    assert_eq!(found.len(), points(names).len(), "{found:?}");
    assert!(points(names).iter().all(|point| found.contains(point)), "{found:?}");
}

#[test]
fn fixed_handicaps_follow_the_table_in_gtp() {
    for (stones, places) in [
        (2, "D4 Q16"),
        (3, "D4 Q16 D16"),
        (4, "D4 Q16 D16 Q4"),
        (5, "D4 Q16 D16 Q4 K10"),
        (6, "D4 Q16 D16 Q4 D10 Q10"),
        (7, "D4 Q16 D16 Q4 D10 Q10 K10"),
        (8, "D4 Q16 D16 Q4 D10 Q10 K4 K16"),
        (9, "D4 Q16 D16 Q4 D10 Q10 K4 K16 K10"),
    ] {
        assert_same(size("19").fixed_handicap(stones).unwrap(), places);
    }
}

#[test]
fn on_small_boards_the_stones_move_down_to_the_third_line() {
    assert_same(size("13").fixed_handicap(5).unwrap(), "D4 K10 D10 K4 G7");
    assert_same(size("9").fixed_handicap(5).unwrap(), "C3 G7 C7 G3 E5");
    assert_same(size("7").fixed_handicap(4).unwrap(), "C3 E5 C5 E3");
}

#[test]
fn a_board_takes_only_as_many_fixed_stones_as_it_has_places() {
    for (board, most) in [("6", 0), ("7", 4), ("8", 4), ("9", 9), ("18", 4), ("25", 9), ("19x5", 0)]
    {
        assert_eq!(size(board).max_fixed_handicap(), most, "{board}");
        for stones in 0..=10 {
            let fits = (2..=most).contains(&stones);
            assert_eq!(size(board).fixed_handicap(stones).is_ok(), fits, "{stones} on {board}");
        }
    }
}

#[test]
fn the_usual_boards_have_their_usual_star_points() {
    assert_same(size("9").star_points(), "C3 G3 E5 C7 G7");
    assert_same(size("19").star_points(), "D4 K4 Q4 D10 K10 Q10 D16 K16 Q16");
}

#[test]
fn after_a_fixed_handicap_white_moves_first() {
    let record = Record::with_handicap(size("9"), Preset::Japanese.rules(), 2).unwrap();
    let game = record.replay().game;
    assert_eq!(game.position().stones(Black).to_string(), "G7 C3");
    assert_eq!((game.to_move(), record.next_color()), (White, White));
}

#[test]
fn a_free_handicap_is_so_many_black_moves_and_no_more() {
    let mut record = Record::with_handicap(size("9"), Preset::Chinese.rules(), 3).unwrap();
    for name in ["A1", "E5", "J9"] {
        assert_eq!((record.next_color(), record.replay().game.to_move()), (Black, Black));
        record.moves.push((Black, at(name)));
    }
    assert_eq!((record.next_color(), record.replay().illegal), (White, None));
    record.moves.push((Black, at("B2")));
    let offense = record.replay().illegal.unwrap();
    assert_eq!((offense.number, offense.cause.reason()), (4, "out-of-turn"));
}

#[test]
fn a_handicap_below_two_puts_down_no_stone() {
    for (preset, stones) in [(Preset::Japanese, 0), (Preset::Japanese, 1), (Preset::Chinese, 1)] {
        let mut record = Record::with_handicap(size("9"), preset.rules(), stones).unwrap();
        assert!(record.start.stones(Black).is_empty());
        assert_eq!((record.handicap, record.next_color()), (stones, Black));
        record.moves.push((Black, at("E5")));
        assert_eq!(record.replay().game.to_move(), White);
    }
}
