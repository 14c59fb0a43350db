//! Boards, points and moves, written as a Go player would write them.

use tianyuan_rules::{Color, Count, Dead, Game, Move, Point, Points, Position, Preset, Size};

pub fn size(text: &str) -> Size {
    text.parse().unwrap()
}

pub fn position(rows: &str) -> Position {
    rows.parse().unwrap()
}

/// A game from these stones, with Black to move.
pub fn diagram(preset: Preset, rows: &str) -> Game {
    Game::from_position(&position(rows), Color::Black, preset.rules())
}

pub fn point(name: &str) -> Point {
    name.parse().unwrap()
}

pub fn points(names: &str) -> Vec<Point> {
    names.split_whitespace().map(point).collect()
}

/// A point's name, or `pass`.
pub fn at(name: &str) -> Move {
    name.parse().unwrap()
}

/// Plays the moves in turn. Each must be legal.
#[track_caller]
pub fn play(game: &mut Game, moves: &str) {
    for name in moves.split_whitespace() {
        if let Err(cause) = game.play(game.to_move(), at(name)) {
            panic!("{name} is refused: {cause}\n{game:?}");
        }
    }
}

pub fn amount(points: f64) -> Points {
    points.try_into().unwrap()
}

/// Counts an even game with its rules' komi, and with the chains through `dead` taken off.
pub fn count(game: &Game, dead: &str) -> Count {
    game.count(game.rules().komi, 0, &Dead::Chains(points(dead))).unwrap()
}
