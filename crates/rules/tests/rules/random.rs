//! What the seeded tests range over: options, boards and set-up positions.

use std::collections::BTreeSet;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tianyuan_rules::{Color, LongCycle, Position, Repetition, Rules, Size};

use crate::model::Grid;

pub type Random = Xoshiro256PlusPlus;

/// Positions come back all the time on these.
pub const TINY: [&str; 5] = ["2x2", "3x2", "2x3", "3x3", "4x3"];
/// Thin and oblong boards, and some on either side of one and two words of bits.
pub const MIDDLING: [&str; 6] = ["2x25", "25x2", "7x9", "8x8", "11x11", "8x16"];
/// 16×24 fills six words exactly, so that the pass needs another.
pub const LARGE: [&str; 3] = ["19x19", "16x24", "25x25"];

pub fn seeded(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

pub fn pick<T: Copy>(rng: &mut Random, choices: &[T]) -> T {
    choices[rng.random_range(0..choices.len())]
}

/// Every combination of the options that bear on play.
pub fn every_rule_of_play() -> Vec<Rules> {
    let mut all = Vec::new();
    for repetition in [Repetition::Simple, Repetition::Positional, Repetition::Situational] {
        for suicide in [false, true] {
            for long_cycle in [LongCycle::Ordinary, LongCycle::NoResult, LongCycle::Draw] {
                let mut rules = Rules::default();
                rules.repetition = repetition;
                rules.suicide = suicide;
                rules.long_cycle = long_cycle;
                all.push(rules);
            }
        }
    }
    all
}

/// A crowded board on which every chain has a liberty. Often one colour has most of the stones,
/// which makes long chains and living groups.
pub fn set_up(rng: &mut Random, size: Size) -> Position {
    let mut position = Position::new(size);
    let black_share = pick(rng, &[0.15, 0.5, 0.5, 0.85]);
    for point in size.iter() {
        let color = if rng.random_bool(black_share) { Color::Black } else { Color::White };
        position.set(point, rng.random_bool(0.75).then_some(color)).unwrap();
    }
    let grid = Grid::of(&position);
    for chain in grid.chains().into_iter().filter(|chain| grid.liberties(chain).is_empty()) {
        for point in grid.points(&chain) {
            position.set(point, None).unwrap();
        }
    }
    position
}

/// The situations that a seeded test has come across. One that meets no ko proves nothing about ko.
#[derive(Default)]
pub struct Met(BTreeSet<&'static str>);

impl Met {
    pub fn note(&mut self, situation: &'static str) {
        self.0.insert(situation);
    }

    #[track_caller]
    pub fn assert_all(&self, situations: &[&'static str]) {
        for situation in situations {
            assert!(self.0.contains(situation), "{situation} never came up, only {:?}", self.0);
        }
    }
}
