//! The batched simulator.

mod control;
mod places;
mod stepping;

use tianyuan_rules::{BatchConfig, Buffers};

/// Room for all that a step can write.
#[derive(Clone, PartialEq)]
struct Output {
    legal: Vec<u8>,
    observations: Vec<u8>,
    floats: Vec<f32>,
    packed: Vec<u64>,
    to_move: Vec<u8>,
    ownership: Vec<i8>,
    rewards: Vec<f32>,
    terminated: Vec<bool>,
    truncated: Vec<bool>,
}

impl Output {
    /// Filled with what no first step writes, so that a value left unwritten shows.
    fn new(config: &BatchConfig) -> Output {
        Output {
            legal: vec![9; config.games * config.size.actions()],
            observations: vec![9; config.games * config.planes.values(config.size)],
            floats: vec![9.0; config.games * config.planes.values(config.size)],
            packed: vec![9; config.games * config.planes.packed_words(config.size)],
            to_move: vec![9; config.games],
            ownership: vec![9; config.games * config.size.points()],
            rewards: vec![9.0; config.games],
            terminated: vec![true; config.games],
            truncated: vec![true; config.games],
        }
    }

    fn buffers(&mut self) -> Buffers<'_> {
        let mut buffers = Buffers::default();
        buffers.legal = Some(&mut self.legal);
        buffers.observations = Some(&mut self.observations);
        buffers.float_observations = Some(&mut self.floats);
        buffers.packed_observations = Some(&mut self.packed);
        buffers.to_move = Some(&mut self.to_move);
        buffers.ownership = Some(&mut self.ownership);
        buffers.rewards = Some(&mut self.rewards);
        buffers.terminated = Some(&mut self.terminated);
        buffers.truncated = Some(&mut self.truncated);
        buffers
    }
}
