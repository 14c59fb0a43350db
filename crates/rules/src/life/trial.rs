//! One playout of a part of the board, and the ownership that many add up to.

use fearless_simd::Simd;
use rand::Rng;

use super::tactics::Turn;
use crate::board::{Bits, Board, PerPoint};
use crate::simd::vectorized;
use crate::{ByColor, Color};

/// A part of the board to play in.
#[derive(Clone, Copy)]
pub(super) struct Field<'a, const W: usize> {
    pub board: &'a Board<W>,
    pub zone: Bits<W>,
    /// Each side's ground beyond the zone. The zone grows into it beside the opponent's stones, which
    /// could otherwise never be captured.
    pub ground: ByColor<Bits<W>>,
}

pub(super) struct Trial<'a, const W: usize> {
    field: Field<'a, W>,
    board: Board<W>,
    zone: Bits<W>,
    to_move: Color,
    /// The last move, unless it was a pass.
    last: Option<usize>,
    passes: usize,
    pub moves: Vec<u16>,
}

impl<'a, const W: usize> Trial<'a, W> {
    pub fn new(field: Field<'a, W>) -> Self {
        let (board, zone) = (*field.board, field.zone);
        Trial {
            field,
            board,
            zone,
            to_move: Color::Black,
            last: None,
            passes: 0,
            moves: Vec::new(),
        }
    }

    pub fn restart(&mut self, first: Color) {
        (self.board, self.zone) = (*self.field.board, self.field.zone);
        (self.to_move, self.last, self.passes) = (first, None, 0);
        self.moves.clear();
    }

    #[inline(always)]
    pub fn turn(&self) -> Turn<'_, W> {
        Turn::new(&self.board, self.to_move, self.zone)
    }

    pub fn is_over(&self) -> bool {
        self.passes >= 2
    }

    /// Plays a stone, or passes.
    #[inline(always)]
    pub fn play(&mut self, point: Option<usize>) {
        let (color, grid) = (self.to_move, self.board.grid);
        if let Some(point) = point {
            self.board.play(color, point, |_, removed| self.zone.insert(removed));
            let beyond = self.field.ground[color.opponent()] - self.zone;
            if grid.neighbors(point).any(|neighbor| beyond.contains(neighbor)) {
                self.zone |= self.board.liberties(self.board.chain(point)) & beyond;
            }
        } else {
            self.board.pass(color);
        }
        self.moves.push(point.unwrap_or(grid.size.points()) as u16);
        self.passes = if point.is_some() { 0 } else { self.passes + 1 };
        (self.to_move, self.last) = (color.opponent(), point);
    }

    /// Plays until both sides pass, and returns each one's area in the zone that it started with.
    #[inline(never)]
    pub fn finish(&mut self, rng: &mut impl Rng) -> ByColor<Bits<W>> {
        vectorized!(simd => self.finish_with(simd, rng))
    }

    #[inline(always)]
    fn finish_with<S: Simd>(&mut self, simd: S, rng: &mut impl Rng) -> ByColor<Bits<W>> {
        // The cap ends a triple ko.
        while !self.is_over() && self.moves.len() < 3 * self.zone.len() + 10 {
            self.play(self.turn().choose(simd, self.last, rng));
        }
        let empty = self.board.empty() & self.zone;
        let reach =
            ByColor::from_fn(|color| self.board.grid.flood(self.board.stones[color], empty));
        ByColor::from_fn(|color: Color| (reach[color] - reach[color.opponent()]) & self.field.zone)
    }
}

/// How often each point ended as Black's, less how often as White's.
#[derive(Clone)]
pub(super) struct Ownership<const W: usize> {
    balance: PerPoint<i32, W>,
    trials: u32,
}

impl<const W: usize> Ownership<W> {
    pub fn new() -> Self {
        Ownership { balance: PerPoint::filled(0), trials: 0 }
    }

    pub fn add(&mut self, area: ByColor<Bits<W>>) {
        self.trials += 1;
        area[Color::Black].iter().for_each(|point| self.balance[point] += 1);
        area[Color::White].iter().for_each(|point| self.balance[point] -= 1);
    }

    /// From 1, where `color` always got these points, to −1, where its opponent did.
    pub fn share(&self, color: Color, points: Bits<W>) -> f32 {
        let balance: i32 = points.iter().map(|point| self.balance[point]).sum();
        let black = balance as f32 / (points.len() as u32 * self.trials).max(1) as f32;
        if color == Color::Black { black } else { -black }
    }
}
