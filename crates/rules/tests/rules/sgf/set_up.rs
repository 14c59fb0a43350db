//! Set-up stones and territory marks.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::{ByColor, Dead};

use super::{mentions, read, stones};
use crate::diagram::{points, position};

#[test]
fn a_compressed_list_is_a_rectangle_from_any_corner() {
    let record = read("(;SZ[4]AB[aa:bb][dd]AW[db:ca]AE[bb])");
    assert_eq!(record.start, position("X X O O / X . O O / . . . . / . . . X"));
}

#[test]
fn the_player_to_move_may_be_stated() {
    assert_eq!(read("(;SZ[5]AB[aa]AW[ee])").first, Black);
    for player in ["W", "w", "2"] {
        assert_eq!(
            read(format!("(;SZ[5]AB[aa]AW[ee]PL[{player}])")).replay().game.to_move(),
            White
        );
    }
}

#[test]
fn the_player_to_move_may_be_stated_after_the_last_move_with_or_without_stones() {
    for ending in [";AB[aa]PL[B]", ";PL[B]AB[aa]", ";PL[B];AB[aa]", ";PL[B]"] {
        let game = read(format!("(;SZ[5];B[cc]{ending})")).replay().game;
        assert_eq!((game.to_move(), game.move_count()), (Black, 1), "{ending}");
    }
    assert_eq!(read("(;SZ[5];B[cc];PL[B];B[dd])").replay().game.to_move(), White);
}

#[test]
fn set_up_stones_capture_nothing() {
    let record = read("(;SZ[5]AB[aa]AW[ba][ab])");
    assert_eq!(stones(&record, Black), "A5");
    assert!(mentions(&record.warnings, "A5"));
}

#[test]
fn a_later_node_may_add_and_clear_stones_and_the_prisoners_stay() {
    let replay = read("(;SZ[3];B[ba];W[aa];B[ab];AE[ba]AW[cc][ab];W[ba])").replay();
    assert_eq!(replay.illegal, None);
    assert_eq!(replay.game.position(), position(". O . / O . . / . . O"));
    assert_eq!((replay.game.move_count(), replay.game.captured_by()), (4, ByColor::new(1, 0)));
}

#[test]
fn moves_keep_their_numbers_across_a_later_set_up() {
    let offense = read("(;SZ[5];B[aa];W[bb];AW[cc];B[cc])").replay().illegal.unwrap();
    assert_eq!((offense.number, offense.cause.reason()), (3, "occupied"));
}

/// A black wall on C and a white one on D, with a white stone on A2 behind Black's.
const WALLS: &str = "SZ[5:3]KM[0]RU[Japanese]AB[ca:cc]AW[da:dc][ab]";

#[test]
fn a_stone_on_territory_marked_as_the_opponents_is_dead() {
    for ending in [";B[];W[]TB[aa:bc]TW[ea:ec]", ";B[];W[];TB[aa:bc]", "TB[aa:bc];B[];W[]"] {
        let record = read(format!("(;{WALLS}{ending})"));
        assert_eq!(record.marked_territory[Black], points("A3 B3 A2 B2 A1 B1"), "{ending}");
        assert_eq!(record.replay().dead, Dead::Chains(points("A2")), "{ending}");
    }
}

#[test]
fn marks_go_when_the_record_is_cut_short() {
    let mut record = read(format!("(;{WALLS};B[];W[]TB[aa:bc])"));
    record.truncate(2);
    assert_eq!(record.replay().dead, Dead::Chains(points("A2")));
    record.truncate(1);
    assert_eq!(record.replay().dead, Dead::Auto);
}

#[test]
fn only_the_last_marks_count() {
    let record = read(format!("(;{WALLS};B[];W[]TB[aa:bc];B[];W[]TW[ea:ec])"));
    assert_eq!(record.replay().dead, Dead::Chains(Vec::new()));
}

#[test]
fn marks_are_dropped_if_a_stone_is_played_after_them() {
    for ending in [";B[]TB[aa:bc];W[bb]", ";B[];TB[aa:bc];W[bb];B[ba]", ";B[];TB[aa:bc];W[bb]"] {
        let record = read(format!("(;{WALLS}{ending})"));
        assert!(record.marked_territory[Black].is_empty(), "{ending}");
    }
}
