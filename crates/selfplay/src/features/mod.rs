//! How a game becomes a net's input.
//!
//! A position is first packed, which is what the cache and the replay window keep. It is unpacked,
//! under a symmetry, only into a batch.

mod chains;
mod inputs;
mod observation;
mod symmetries;
mod tactical;
mod terms;

pub use inputs::{Inputs, UNIT};
pub use observation::Observation;
pub use symmetries::Symmetries;
pub use tactical::Tactical;
pub use terms::TERMS;

use tianyuan_rules::{Game, Size};

use crate::search::Scoring;

/// One way of showing a position to a net.
pub trait Encoder: Send + Sync {
    /// What a model's file calls it.
    fn name(&self) -> &'static str;

    /// The planes of one position. The int8 backend needs a multiple of 12 or of 16.
    fn planes(&self) -> usize;

    /// Replaces `packed` with all that the net will see of the game.
    fn pack(&self, game: &Game, scoring: Scoring, packed: &mut Vec<u64>);

    /// Adds a packed position to a batch. `turn` says where each point goes.
    fn unpack(&self, packed: &[u64], turn: &[u16], inputs: &mut Inputs);
}

/// Successive positions of seeded random games, packed, for checks and benchmarks.
pub fn random_positions(encoder: &dyn Encoder, size: Size, count: usize) -> Vec<Vec<u64>> {
    use tianyuan_rules::{Batch, BatchConfig, Rules};
    let mut batch =
        Batch::new(BatchConfig::new(1, size, Rules::default())).expect("one game is a batch");
    let next = |_| {
        let (mut action, mut packed) = ([0], Vec::new());
        batch
            .sample_actions(&mut action)
            .and_then(|()| batch.step_game(0, action[0]))
            .expect("a sampled action is legal");
        encoder.pack(&batch.games()[0], Scoring::by_area(batch.config().komi), &mut packed);
        packed
    };
    (0..count).map(next).collect()
}
