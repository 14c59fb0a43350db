//! Inference through tch: the path for GPUs, and the reference.

use tch::Tensor;
use tianyuan_rules::Size;

use super::evaluator::Network;
use super::{Backend, Model, Shape, forward, to_array, to_tensor};

pub struct TorchNetwork {
    backend: Backend,
    shape: Shape,
    parameters: Vec<Tensor>,
}

impl TorchNetwork {
    pub fn new(model: &Model, backend: Backend) -> TorchNetwork {
        let tensors =
            model.arrays.iter().map(|array| to_tensor(array, backend.device).to_kind(backend.kind));
        let channels_last = |tensor: Tensor| match tensor.dim() {
            4 => tensor.permute([0, 2, 3, 1]).contiguous().permute([0, 3, 1, 2]),
            _ => tensor,
        };
        TorchNetwork {
            backend,
            shape: model.shape,
            parameters: tensors.map(channels_last).collect(),
        }
    }
}

impl Network for TorchNetwork {
    fn run(&mut self, size: Size, planes: &[u8], rows: &mut Vec<f32>) {
        *rows = tch::no_grad(|| {
            let outputs = forward(self.shape, &self.parameters, self.backend, size, planes);
            to_array(&Tensor::cat(
                &[
                    outputs.policy,
                    outputs.win.unsqueeze(1),
                    outputs.lead.unsqueeze(1),
                    outputs.ownership,
                ],
                1,
            ))
            .values
        });
    }
}
