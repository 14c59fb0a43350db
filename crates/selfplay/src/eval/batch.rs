//! Positions on their way to a net, and its answers on their way back.

use tianyuan_rules::Size;

use crate::features::Inputs;
use crate::model::lead_unit;
use crate::search::Evaluation;

/// It is used again and again, so nothing is allocated once it has been full.
pub struct Batch {
    /// The positions.
    pub inputs: Inputs,
    /// A row for each, as the net sees it: every action's logit, the logit of winning, the lead in
    /// units of [`lead_unit`], and each point's logit of being the mover's.
    pub outputs: Vec<f32>,
}

impl Batch {
    /// An empty one for this board.
    pub fn new(size: Size) -> Batch {
        Batch { inputs: Inputs::new(size), outputs: Vec::new() }
    }

    /// The length of a row of [`Batch::outputs`].
    pub fn row_length(size: Size) -> usize {
        size.actions() + 2 + size.points()
    }

    /// Adds the answer for the next position. `win` and each point's `ownership` are from −1 to 1, and
    /// `lead` is in points.
    pub fn push_answer(&mut self, logits: &[f32], win: f32, lead: f32, ownership: Option<&[f32]>) {
        let (size, end) =
            (self.inputs.size, self.outputs.len() + Batch::row_length(self.inputs.size));
        let logit = |share: f32| 2.0 * share.clamp(-1.0, 1.0).atanh();
        // Moves that are all masked by an infinity must still have priors.
        self.outputs.extend(logits.iter().map(|logit| logit.max(-1e30)));
        self.outputs.extend([logit(win), lead / lead_unit(size)]);
        self.outputs.extend(ownership.into_iter().flatten().map(|&share| logit(share)));
        self.outputs.resize(end, 0.0);
    }

    /// Reads one answer, and undoes the symmetry that its position was unpacked under.
    pub fn read(&self, index: usize, turn: &[u16], evaluation: &mut Evaluation) {
        let size = self.inputs.size;
        let row = &self.outputs[index * Batch::row_length(size)..];
        evaluation.logits.clear();
        evaluation.logits.extend(turn.iter().map(|&turned| row[usize::from(turned)]));
        evaluation.win = (row[size.actions()] / 2.0).tanh();
        evaluation.lead = row[size.actions() + 1] * lead_unit(size);
        let (owners, turn) = (&row[size.actions() + 2..], &turn[..size.points()]);
        evaluation.ownership.clear();
        evaluation.ownership.extend(turn.iter().map(|&turned| owners[usize::from(turned)]));
    }
}
