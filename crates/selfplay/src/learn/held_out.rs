//! A net's losses on games that it is not trained on.

use rand::SeedableRng;

use super::sample_loss::sample_loss;
use super::{Corpus, TrainingBatch};
use crate::Random;
use crate::eval::{Batch, Evaluator};

const BATCHES: usize = 128;

/// The same samples for every model, so that their figures can be compared closely.
pub struct HeldOut(Vec<TrainingBatch>);

impl HeldOut {
    /// The samples of each batch that it sends to a net.
    pub const BATCH: usize = 16;

    /// None if the games have no samples.
    pub fn of(games: &Corpus) -> Option<HeldOut> {
        let mut rng = Random::seed_from_u64(0);
        let batches = (0..BATCHES).map(|_| games.draw(HeldOut::BATCH, &mut rng));
        (games.samples() > 0).then(|| HeldOut(batches.collect()))
    }

    /// Each loss that some sample has a target for, as training defines it, and `accuracy`: the share
    /// of samples in which the net's first choice is the target's.
    pub fn measure(&self, net: &mut dyn Evaluator) -> anyhow::Result<Vec<(&'static str, f32)>> {
        let mut sums = [(0.0, 0); 5];
        for batch in &self.0 {
            net.submit(Batch { inputs: batch.inputs.clone(), outputs: Vec::new() });
            let mut outputs = net.collect()?.outputs;
            for (index, row) in
                outputs.chunks_exact_mut(Batch::row_length(batch.inputs.size)).enumerate()
            {
                for (sum, figure) in sums.iter_mut().zip(figures(batch, index, row)) {
                    *sum = figure.map_or(*sum, |figure| (sum.0 + figure, sum.1 + 1));
                }
            }
        }
        let named = ["policy", "accuracy", "win", "ownership", "lead"].into_iter().zip(sums);
        Ok(named
            .filter(|(_, (_, count))| *count > 0)
            .map(|(name, (sum, count))| (name, sum / count as f32))
            .collect())
    }
}

fn figures(batch: &TrainingBatch, index: usize, row: &mut [f32]) -> [Option<f32>; 5] {
    let actions = batch.inputs.size.actions();
    let best = |values: &[f32]| (0..actions).max_by(|&a, &b| values[a].total_cmp(&values[b]));
    let is_right = best(row) == best(&batch.policy[index * actions..]);
    let [policy, win, ownership, lead, _] = sample_loss(batch, index, [0.0; 5], row);
    [
        Some(policy),
        Some(f32::from(is_right)),
        batch.has_result[index].then_some(win),
        batch.has_count[index].then_some(ownership),
        batch.has_lead[index].then_some(lead),
    ]
}
