//! Planes and legal moves as the simulator lays them out, for a net that is not one of ours.

use std::ops::MulAssign;

use tianyuan_rules::{Game, Planes};

use super::tactical::{KOMI, komi_plane};
use super::{Encoder, Inputs, UNIT, terms};
use crate::search::Scoring;

/// It packs the planes and then the legal points as bits, and one word for the terms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Observation {
    /// Only the legal moves.
    Nothing,
    /// The simulator's planes, each value 0 or 1.
    Plain(Planes),
    /// The very values of [`Tactical`](super::Tactical).
    Trainer,
}

impl Observation {
    /// The one of this name.
    pub fn named(name: &str) -> Option<&'static Observation> {
        static ALL: [Observation; 4] = [
            Observation::Plain(Planes::AlphaGoZero),
            Observation::Plain(Planes::Tactical),
            Observation::Trainer,
            Observation::Nothing,
        ];
        ALL.iter().find(|known| known.name() == name)
    }

    /// The simulator's planes that it is made from.
    pub fn source(self) -> Option<Planes> {
        match self {
            Observation::Nothing => None,
            Observation::Plain(planes) => Some(planes),
            Observation::Trainer => Some(Planes::Tactical),
        }
    }

    /// Turns one position's source planes into its own. The mover gets `received` half points.
    pub fn convert<T: Copy + From<u8> + MulAssign>(self, planes: &mut [T], received: i32) {
        if self == Observation::Trainer {
            let ((shown, halves), points) = (komi_plane(received), planes.len() / self.planes());
            planes.iter_mut().for_each(|value| *value *= UNIT.into());
            for plane in KOMI {
                let value = if plane == shown { halves } else { 0 };
                planes[plane * points..][..points].fill(value.into());
            }
        }
    }
}

impl Encoder for Observation {
    fn name(&self) -> &'static str {
        match self {
            Observation::Nothing => "none",
            Observation::Plain(Planes::Tactical) => "tactical",
            Observation::Plain(_) => "alphago-zero",
            Observation::Trainer => "trainer",
        }
    }

    fn planes(&self) -> usize {
        self.source().map_or(0, Planes::count)
    }

    fn pack(&self, game: &Game, scoring: Scoring, packed: &mut Vec<u64>) {
        let words = game.size().points().div_ceil(64);
        packed.clear();
        packed.resize((self.planes() + 1) * words, 0);
        let (planes, legal) = packed.split_at_mut(self.planes() * words);
        self.source().into_iter().for_each(|source| game.write_packed_planes(source, planes));
        game.legal_points().indices().for_each(|point| legal[point / 64] |= 1 << (point % 64));
        packed.push(terms::pack(game, scoring));
    }

    fn unpack(&self, packed: &[u64], turn: &[u16], inputs: &mut Inputs) {
        let (&last, packed) = packed.split_last().expect("it has a word for the terms");
        let (received, start) = (terms::unpack(last, inputs), inputs.planes.len());
        let turn = &turn[..inputs.size.points()];
        let mut planes = packed.chunks_exact(turn.len().div_ceil(64));
        push_bits(planes.next_back().expect("it has the legal points"), turn, &mut inputs.legal);
        inputs.legal.push(1);
        planes.for_each(|plane| push_bits(plane, turn, &mut inputs.planes));
        self.convert(&mut inputs.planes[start..], received);
    }
}

/// Adds a byte for each point.
fn push_bits(words: &[u64], turn: &[u16], bytes: &mut Vec<u8>) {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let start = bytes.len();
    // No other symmetry leaves the first two points where they are.
    if turn.starts_with(&[0, 1]) {
        bytes.resize(start + turn.len().next_multiple_of(8), 0);
        for (at, eight) in bytes[start..].as_chunks_mut().0.iter_mut().enumerate() {
            // Each byte keeps one of the eight bits, which a carry then moves to its top.
            let spread = ((words[at / 8] >> (at % 8 * 8) & 0xff) * ONES) & 0x8040_2010_0804_0201;
            *eight = ((spread + 0x7f * ONES) >> 7 & ONES).to_le_bytes();
        }
        bytes.truncate(start + turn.len());
    } else {
        bytes.resize(start + turn.len(), 0);
        for (point, &turned) in turn.iter().enumerate() {
            bytes[start + usize::from(turned)] = (words[point / 64] >> (point % 64) & 1) as u8;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::features::{Symmetries, Tactical, random_positions};

    #[test]
    fn the_trainers_planes_are_those_of_its_own_encoder_under_every_symmetry() {
        for (size, symmetry) in [("9", 0), ("9", 3), ("9", 6), ("2", 4), ("13x5", 0), ("13x5", 1)] {
            let size = size.parse().unwrap();
            let [theirs, ours] =
                [&Tactical as &dyn Encoder, &Observation::Trainer].map(|encoder| {
                    let (mut inputs, symmetries) = (Inputs::new(size), Symmetries::of(size));
                    let packed = random_positions(encoder, size, 40).pop().unwrap();
                    encoder.unpack(&packed, symmetries.pick(symmetry), &mut inputs);
                    inputs
                });
            let by_plane = (0..24).flat_map(|plane| theirs.planes.iter().skip(plane).step_by(24));
            assert!(by_plane.eq(&ours.planes), "{size} {symmetry}");
            let is_free = theirs.planes.chunks(24).map(|it| u8::from(it[1] + it[2] + it[8] == 0));
            assert!(is_free.chain([1]).eq(ours.legal), "{size} {symmetry}");
        }
    }
}
