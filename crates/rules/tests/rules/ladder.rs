//! Reading ladders.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::Preset::Chinese;
use tianyuan_rules::{Game, Ladder, Planes, Position};

use crate::diagram::{diagram, point, size};

/// Plays out the ladder against a stone, which must capture it, and returns its length.
#[track_caller]
fn chase(mut game: Game, stone: &str) -> usize {
    let Some(Ladder::Captured(line)) = game.ladder(point(stone)) else {
        panic!("{stone} is not captured: {game:?}");
    };
    for &(color, next) in &line {
        game.play(color, next.into()).unwrap();
    }
    assert_eq!(game.position().get(point(stone)), None, "{game:?}");
    line.len()
}

#[test]
fn a_ladder_runs_to_the_edge_and_captures() {
    let game = diagram(
        Chinese,
        "
        . . . . . . .
        . . X . . . .
        . X O . . . .
        . X . . . . .
        . . . . . . .
        . . . . . . .
        . . . . . . .",
    );
    assert!(chase(game, "C5") > 10);
}

#[test]
fn a_stone_in_its_path_breaks_a_ladder() {
    let game = diagram(
        Chinese,
        "
        . . . . . . .
        . . X . . . .
        . X O . . . .
        . X . . . . .
        . . . . . . .
        . . . . . O .
        . . . . . . .",
    );
    assert_eq!(game.ladder(point("C5")), Some(Ladder::Escapes));
}

#[test]
fn a_chain_in_atari_moves_first() {
    let game = diagram(
        Chinese,
        "
        . . . . . .
        . . X O . .
        . X O X . .
        . X . . . .
        . . X . . .
        . . . . . .",
    );
    let line = vec![(White, point("C3")), (Black, point("D3"))];
    assert_eq!(game.ladder(point("C4")), Some(Ladder::Captured(line)));
}

#[test]
fn a_chain_that_cannot_run_may_escape_by_capturing() {
    let game = diagram(
        Chinese,
        "
        . . . . . .
        . . X O . .
        . X O X O .
        . X . . . .
        . . X . . .
        . . . . . .",
    );
    assert_eq!(game.ladder(point("C4")), Some(Ladder::Escapes));
}

#[test]
fn three_liberties_are_out_of_reach_and_an_empty_point_has_no_ladder() {
    let game = diagram(
        Chinese,
        "
        . X .
        . O .
        . . .",
    );
    assert_eq!(game.ladder(point("B2")), Some(Ladder::Escapes));
    assert_eq!([game.ladder(point("A1")), game.ladder(point("T19"))], [None, None]);
}

#[test]
fn a_ladder_across_the_largest_board_is_read_to_its_end() {
    let mut board = Position::new(size("25"));
    for (name, color) in [("C23", White), ("C24", Black), ("B23", Black), ("B22", Black)] {
        board.set(point(name), Some(color)).unwrap();
    }
    assert!(chase(Game::from_position(&board, Black, Chinese.rules()), "C23") > 80);
}

#[test]
fn the_planes_show_a_ladder_and_its_first_move_until_a_stone_breaks_it() {
    let marked = |breaker: Option<&str>| {
        let mut board = Position::new(size("9"));
        for (name, color) in [("C7", White), ("C8", Black), ("B7", Black), ("B6", Black)] {
            board.set(point(name), Some(color)).unwrap();
        }
        breaker.into_iter().for_each(|name| board.set(point(name), Some(White)).unwrap());
        let mut bytes = vec![0; Planes::Tactical.values(board.size())];
        Game::from_position(&board, Black, Chinese.rules())
            .write_planes(Planes::Tactical, &mut bytes);
        [16, 17].map(|plane| {
            let set = board.size().iter().zip(&bytes[81 * plane..]).filter(|&(_, &bit)| bit == 1);
            set.map(|(point, _)| point).collect::<Vec<_>>()
        })
    };
    assert_eq!(marked(None), [[point("C7")], [point("D7")]]);
    assert_eq!(marked(Some("G3")), [[], []]);
}
