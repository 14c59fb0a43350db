//! A position as the net takes it: packed planes and the komi, and then turned and unpacked.

use rand::RngExt;
use tianyuan_rules::{Color, Game, Points, Size, Symmetry};

use super::planes::{BOARD, KOMI_PLANES, PLANES, set_bits};
use crate::Random;

/// The byte that stands for 1.
pub const UNIT: u8 = 16;

/// The packed planes, and one word for the komi.
pub fn input_words(size: Size) -> usize {
    PLANES.packed_words(size) + 1
}

pub fn write_input(game: &Game, komi: Points, input: &mut [u64]) {
    let (last, planes) = input.split_last_mut().expect("it has a word for the komi");
    game.write_packed_planes(PLANES, planes);
    let received = if game.to_move() == Color::White { komi } else { -komi };
    *last = i64::from(received.halves()) as u64;
}

pub struct Unpacker {
    size: Size,
    /// For each symmetry, where each action goes. The first leaves the board as it is.
    turns: Vec<Vec<u16>>,
}

impl Unpacker {
    pub fn new(size: Size) -> Unpacker {
        let turn = |symmetry: &Symmetry| {
            (0..size.actions()).map(|action| symmetry.apply(size, action) as u16).collect()
        };
        Unpacker { size, turns: Symmetry::of(size).iter().map(turn).collect() }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Appends one position as `[row][column][plane]`, under a random symmetry if there is a generator,
    /// and returns where that puts each action.
    pub fn unpack(&self, input: &[u64], rng: Option<&mut Random>, planes: &mut Vec<u8>) -> &[u16] {
        let turn = &self.turns[rng.map_or(0, |rng| rng.random_range(0..self.turns.len()))];
        let (&komi, packed) = input.split_last().expect("it has a word for the komi");
        let mut everywhere = [0; PLANES.count()];
        everywhere[BOARD] = UNIT;
        everywhere[KOMI_PLANES[usize::from((komi as i64) < 0)]] =
            (komi as i64).abs().min(127) as u8;

        let start = planes.len();
        planes.resize(start + PLANES.values(self.size), 0);
        let points = planes[start..].as_chunks_mut::<{ PLANES.count() }>().0;
        points.fill(everywhere);
        for (plane, words) in packed.chunks_exact(packed.len() / PLANES.count()).enumerate().skip(1)
        {
            if !KOMI_PLANES.contains(&plane) {
                for point in set_bits(words.iter().copied()) {
                    points[usize::from(turn[point])][plane] = UNIT;
                }
            }
        }
        turn
    }
}
