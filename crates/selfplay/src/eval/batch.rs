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
