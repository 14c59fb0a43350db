//! Light playouts.

use std::collections::HashSet;

use tianyuan_rules::Preset::Chinese;
use tianyuan_rules::{ByColor, Color, Game, Playout};

use crate::diagram::{diagram, size};

fn playouts(game: &Game, count: u64, series: u64) -> Vec<Playout> {
    (0..count).map(|index| game.playout(series * count + index)).collect()
}

#[test]
fn a_playout_never_fills_an_own_eye() {
    let game = diagram(
        Chinese,
        "
        . X X O .
        X X X O O
        . X O O .",
    );
    for playout in playouts(&game, 5, 1) {
        assert_eq!((playout.moves, playout.area), (2, ByColor::new(8, 7)));
    }
}

#[test]
fn a_playout_fills_a_false_eye() {
    let game = diagram(
        Chinese,
        "
        . X . X O O .
        X X X O O O O
        . X X O O O .",
    );
    // C3, and two passes.
    for playout in playouts(&game, 5, 1) {
        assert_eq!((playout.moves, playout.area), (3, ByColor::new(10, 11)));
    }
}

#[test]
fn a_playout_that_ends_by_passing_has_shared_out_the_whole_board() {
    for board in ["5x4", "9", "19", "25"].map(size) {
        let (all, limit) =
            (playouts(&Game::new(board, Chinese.rules()), 20, 2), 3 * board.points());
        assert!(all.iter().all(|playout| playout.moves <= limit));
        let finished: Vec<_> = all.iter().filter(|playout| playout.moves < limit).collect();
        assert!(!finished.is_empty(), "{board}");
        for playout in finished {
            assert_eq!(playout.area[Color::Black] + playout.area[Color::White], board.points());
        }
    }
}

#[test]
fn playouts_vary_and_follow_their_seed() {
    let game = Game::new(size("9"), Chinese.rules());
    let first = playouts(&game, 20, 3);
    assert_eq!(playouts(&game, 20, 3), first);
    assert!(first.iter().map(|playout| playout.area).collect::<HashSet<_>>().len() > 5);
}
