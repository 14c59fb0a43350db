//! Turning and mirroring.

use std::collections::BTreeSet;

use tianyuan_rules::{Game, Rules, Symmetry};

use crate::diagram::{at, size};
use crate::random::{pick, seeded};

/// Where the symmetries of a board take a move, in alphabetical order.
fn images(board: &str, name: &str) -> String {
    let board = size(board);
    let action = board.action(at(name)).unwrap();
    let image = |symmetry: &Symmetry| board.decode(symmetry.apply(board, action)).unwrap();
    let names: BTreeSet<String> =
        Symmetry::of(board).iter().map(|s| image(s).to_string()).collect();
    Vec::from_iter(names).join(" ")
}

#[test]
fn a_square_has_eight_symmetries_and_a_rectangle_four() {
    assert_eq!(images("19", "C4"), "C16 C4 D17 D3 Q17 Q3 R16 R4");
    assert_eq!(images("4", "A2"), "A2 A3 B1 B4 C1 C4 D2 D3");
    assert_eq!(images("5x4", "A2"), "A2 A3 E2 E3");
}

#[test]
fn the_centre_and_the_pass_stay_where_they_are() {
    assert_eq!(images("19", "K10"), "K10");
    assert_eq!(images("5x4", "pass"), "pass");
}

#[test]
fn the_identity_comes_first_and_moves_nothing() {
    let board = size("3x2");
    assert_eq!(Symmetry::of(board)[0], Symmetry::IDENTITY);
    assert!((0..board.actions()).all(|action| Symmetry::IDENTITY.apply(board, action) == action));
}

#[test]
fn a_turned_game_has_the_turned_legal_moves() {
    let mut rng = seeded(1);
    for board in ["4", "5", "3x6"].map(size) {
        for symmetry in Symmetry::of(board) {
            let turn = |action: usize| symmetry.apply(board, action);
            let mut game = Game::new(board, Rules::default());
            let mut turned = game.clone();
            for _ in 0..80 {
                let mut legal: Vec<usize> = game.legal_points().indices().collect();
                let expected: BTreeSet<usize> = legal.iter().copied().map(turn).collect();
                assert_eq!(BTreeSet::from_iter(turned.legal_points().indices()), expected);
                legal.push(board.points());
                let (color, action) = (game.to_move(), pick(&mut rng, &legal));
                for (game, action) in [(&mut game, action), (&mut turned, turn(action))] {
                    game.play(color, board.decode(action).unwrap()).unwrap();
                    game.resume();
                }
            }
        }
    }
}

#[test]
fn the_inverse_undoes_a_symmetry() {
    let board = tianyuan_rules::Size::STANDARD;
    for symmetry in Symmetry::of(board) {
        let back = |action| symmetry.inverse().apply(board, symmetry.apply(board, action));
        assert!((0..board.actions()).all(|action| back(action) == action), "{symmetry:?}");
    }
}
