//! The rules crate's tactical planes, with the komi in place of the side to move.

use tianyuan_rules::{Game, Planes, Size};

use super::{Encoder, Inputs, UNIT, terms};
use crate::search::Scoring;

const PLANES: Planes = Planes::Tactical;
/// Ones on every point.
const BOARD: usize = 0;
/// The mover's, and the opponent's.
const STONES: [usize; 2] = [1, 2];
/// The half points of komi that the mover gets, and gives.
pub(super) const KOMI: [usize; 2] = [13, 14];
/// The most that the int8 backend takes in a plane. The lead is counted with the whole komi.
const MOST_HALVES: i32 = 127;

/// `tactical-24`. It packs the planes as bits, and one word for the terms.
pub struct Tactical;

impl Encoder for Tactical {
    fn name(&self) -> &'static str {
        "tactical-24"
    }

    fn planes(&self) -> usize {
        PLANES.count()
    }

    fn pack(&self, game: &Game, scoring: Scoring, packed: &mut Vec<u64>) {
        packed.resize(PLANES.packed_words(game.size()) + 1, 0);
        let (last, planes) = packed.split_last_mut().expect("it has a word for the terms");
        game.write_packed_planes(PLANES, planes);
        *last = terms::pack(game, scoring);
    }

    fn unpack(&self, packed: &[u64], turn: &[u16], inputs: &mut Inputs) {
        let (&last, packed) = packed.split_last().expect("it has a word for the terms");
        let (komi_plane, halves) = komi_plane(terms::unpack(last, inputs));
        let mut everywhere = [0; PLANES.count()];
        everywhere[BOARD] = UNIT;
        everywhere[komi_plane] = halves;

        let start = inputs.planes.len();
        inputs.planes.resize(start + PLANES.values(inputs.size), 0);
        let points = inputs.planes[start..].as_chunks_mut::<{ PLANES.count() }>().0;
        points.fill(everywhere);
        for (plane, words) in packed.chunks_exact(packed.len() / PLANES.count()).enumerate() {
            if plane != BOARD && !KOMI.contains(&plane) {
                for_each_bit(words, |point| points[usize::from(turn[point])][plane] = UNIT);
            }
        }
        let mut stones = [0; Size::MAX * Size::MAX];
        for (stone, point) in stones.iter_mut().zip(&*points) {
            *stone = point[STONES[0]] + 2 * point[STONES[1]];
        }
        inputs.push_chains(&stones[..inputs.size.points()]);
    }
}

/// The plane that shows the half points which the mover gets, and its value.
pub(super) fn komi_plane(received: i32) -> (usize, u8) {
    (KOMI[usize::from(received < 0)], received.abs().min(MOST_HALVES) as u8)
}

fn for_each_bit(words: &[u64], mut visit: impl FnMut(usize)) {
    for (index, mut word) in words.iter().copied().enumerate() {
        while word != 0 {
            visit(index * 64 + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}
