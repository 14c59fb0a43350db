//! Samples as the arrays that one step trains on.

use tianyuan_rules::{Color, Size};

use super::sample::Sample;
use crate::features::{Encoder, Inputs};

/// Samples side by side, each under its own symmetry.
pub struct TrainingBatch {
    /// The positions.
    pub inputs: Inputs,
    /// `[sample][action]`, each row summing to 1.
    pub policy: Vec<f32>,
    /// `[sample][point]`: 1 where the opponent replied, so all 0 for a pass.
    pub reply: Vec<f32>,
    /// `[sample][point]`: 1 for the mover's, 0 for the opponent's, a half for nobody's.
    pub ownership: Vec<f32>,
    /// `[sample]`, from 0 to 1.
    pub win: Vec<f32>,
    /// `[sample]`, in the net's unit.
    pub lead: Vec<f32>,
    /// `[sample]`: whether its win is known.
    pub has_result: Vec<bool>,
    /// `[sample]`: whether its ownership is.
    pub has_count: Vec<bool>,
    /// `[sample]`: whether its lead is.
    pub has_lead: Vec<bool>,
}

impl TrainingBatch {
    /// No samples yet.
    pub fn new(size: Size) -> TrainingBatch {
        let [policy, reply, ownership, win, lead] = Default::default();
        let [has_result, has_count, has_lead] = Default::default();
        TrainingBatch {
            inputs: Inputs::new(size),
            policy,
            reply,
            ownership,
            win,
            lead,
            has_result,
            has_count,
            has_lead,
        }
    }

    /// For the win, the ownership and the lead: what makes a mean over the batch one over the samples
    /// that are known.
    pub fn weights(&self) -> [Vec<f32>; 3] {
        [&self.has_result, &self.has_count, &self.has_lead].map(|known| {
            let weight = known.len() as f32 / known.iter().filter(|&&it| it).count().max(1) as f32;
            known.iter().map(|&it| weight * f32::from(it)).collect()
        })
    }

    /// Adds a sample that this encoder packed. `turn` says where each action goes.
    pub fn push(&mut self, sample: &Sample, encoder: &dyn Encoder, turn: &[u16]) {
        let size = self.inputs.size;
        encoder.unpack(&sample.packed, turn, &mut self.inputs);
        let place = |action: u16| usize::from(turn[usize::from(action)]);
        fn row(rows: &mut Vec<f32>, length: usize) -> &mut [f32] {
            let start = rows.len();
            rows.resize(start + length, 0.0);
            &mut rows[start..]
        }

        let policy = row(&mut self.policy, size.actions());
        sample.policy.iter().for_each(|&(action, share)| policy[place(action)] = share);
        if let Some(reply) = row(&mut self.reply, size.points()).get_mut(place(sample.reply)) {
            *reply = 1.0;
        }
        let shares = if sample.mover == Color::Black { [0.5, 1.0, 0.0] } else { [0.5, 0.0, 1.0] };
        let ownership = row(&mut self.ownership, size.points());
        ownership.fill(shares[0]);
        for (&owner, &turned) in sample.owners.iter().zip(turn) {
            ownership[usize::from(turned)] = shares[usize::from(owner) % 3];
        }
        self.win.push(sample.win.unwrap_or(0.5));
        self.has_result.push(sample.win.is_some());
        self.has_count.push(!sample.owners.is_empty());
        self.lead.push(sample.lead.unwrap_or(0.0));
        self.has_lead.push(sample.lead.is_some());
    }
}
