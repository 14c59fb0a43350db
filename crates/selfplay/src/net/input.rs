//! Packed planes, turned and unpacked for the net.

use rand::RngExt;
use tianyuan_rules::{Size, Symmetry};

use super::PLANES;
use crate::Random;

pub struct Unpacker {
    size: Size,
    /// For each symmetry, where each action goes.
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

    /// Appends one position as `[row][column][plane]` under a random symmetry, and returns where that
    /// puts each action.
    pub fn unpack(&self, packed: &[u64], rng: &mut Random, planes: &mut Vec<u8>) -> &[u16] {
        let turn = &self.turns[rng.random_range(0..self.turns.len())];
        let start = planes.len();
        planes.resize(start + PLANES.values(self.size), 0);
        let points = planes[start..].as_chunks_mut::<{ PLANES.count() }>().0;
        for (plane, words) in packed.chunks_exact(packed.len() / PLANES.count()).enumerate() {
            for point in crate::search::set_bits(words.iter().copied()) {
                points[usize::from(turn[point])][plane] = 1;
            }
        }
        turn
    }
}
