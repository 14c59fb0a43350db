//! The search's evaluator, on tch.

use rand::SeedableRng;
use tch::Tensor;
use tianyuan_rules::Size;

use super::{Backend, Model, PLANES, Shape, Unpacker, forward, lead_unit, to_array, to_tensor};
use crate::Random;
use crate::search::{Evaluation, Evaluator};

pub struct TorchEvaluator {
    backend: Backend,
    shape: Shape,
    parameters: Vec<Tensor>,
    unpacker: Unpacker,
    planes: Vec<u8>,
    rng: Random,
}

impl TorchEvaluator {
    pub fn new(model: &Model, backend: Backend, seed: u64) -> TorchEvaluator {
        let mut evaluator = TorchEvaluator {
            backend,
            shape: model.shape,
            parameters: Vec::new(),
            unpacker: Unpacker::new(model.game.size),
            planes: Vec::new(),
            rng: Random::seed_from_u64(seed),
        };
        evaluator.load(model);
        evaluator
    }

    pub fn load(&mut self, model: &Model) {
        let tensors = model
            .arrays
            .iter()
            .map(|array| to_tensor(array, self.backend.device).to_kind(self.backend.kind));
        let channels_last = |tensor: Tensor| match tensor.dim() {
            4 => tensor.permute([0, 2, 3, 1]).contiguous().permute([0, 3, 1, 2]),
            _ => tensor,
        };
        (self.shape, self.parameters) = (model.shape, tensors.map(channels_last).collect());
    }
}

impl Evaluator for TorchEvaluator {
    fn evaluate(&mut self, size: Size, packed: &[u64], evaluations: &mut [Evaluation]) {
        if self.unpacker.size() != size {
            self.unpacker = Unpacker::new(size);
        }
        self.planes.clear();
        let positions = packed.chunks_exact(PLANES.packed_words(size));
        let turns: Vec<_> = positions
            .map(|packed| self.unpacker.unpack(packed, &mut self.rng, &mut self.planes))
            .collect();
        let rows = tch::no_grad(|| {
            let outputs = forward(self.shape, &self.parameters, self.backend, size, &self.planes);
            to_array(&Tensor::cat(
                &[outputs.policy, outputs.win.unsqueeze(1), outputs.lead.unsqueeze(1)],
                1,
            ))
        });
        for ((evaluation, turn), row) in
            evaluations.iter_mut().zip(turns).zip(rows.values.chunks(size.actions() + 2))
        {
            evaluation.logits.clear();
            evaluation.logits.extend(turn.iter().map(|&turned| row[usize::from(turned)]));
            evaluation.win = (row[size.actions()] / 2.0).tanh();
            evaluation.lead = row[size.actions() + 1] * lead_unit(size);
        }
    }
}
