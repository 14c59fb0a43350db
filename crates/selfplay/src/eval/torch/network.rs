//! Inference through tch, on one stream.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use tch::{Kind, Tensor};
use tianyuan_rules::Size;

use super::buffers::Staging;
use super::{Layout, Placement, forward, use_threads};
use crate::eval::usage::Meter;
use crate::eval::{Backend, Batch, Network, Weights};
use crate::features::{Symmetries, random_positions};
use crate::model::Graph;

/// The positions that a fast path is checked on. They are not a whole step, so padding is checked too.
const TRIAL_POSITIONS: usize = 50;
/// Past this, a padded batch grows by so many positions and no longer doubles.
const PADDING_STEP: usize = 256;

/// A model's weights on the device.
struct Resident {
    weights: Arc<Weights>,
    graph: Graph,
    flat: Tensor,
    parameters: Vec<Tensor>,
}

pub struct TorchNetwork {
    placement: Placement,
    /// That of a queued device. Its batches are padded, as cuDNN plans anew for each size.
    meter: Option<Arc<Meter>>,
    resident: Option<Resident>,
    staging: HashMap<Size, Staging>,
}

impl TorchNetwork {
    pub fn inline(backend: &Backend) -> TorchNetwork {
        TorchNetwork::new(Placement::of(backend), None)
    }

    /// One stream of a queued device, checked against the plain path.
    pub fn checked(backend: &Backend, weights: &Arc<Weights>) -> anyhow::Result<TorchNetwork> {
        let (encoder, size) = (weights.model.design.encoder, weights.model.terms.size);
        let (positions, turns) =
            (random_positions(encoder, size, TRIAL_POSITIONS), Symmetries::of(size));
        let trial = |placement| {
            let mut batch = [Batch::new(size)];
            positions.iter().for_each(|it| encoder.unpack(it, turns.pick(0), &mut batch[0].inputs));
            TorchNetwork::new(placement, Some(Arc::default())).run(weights, &mut batch)?;
            let [Batch { outputs, .. }] = batch;
            Ok(outputs)
        };
        let placement = Placement::of(backend).checked("the search", false, trial)?;
        Ok(TorchNetwork::new(placement, Some(backend.meter.clone())))
    }

    fn new(placement: Placement, meter: Option<Arc<Meter>>) -> TorchNetwork {
        TorchNetwork { placement, meter, resident: None, staging: HashMap::new() }
    }

    /// Copies new weights over the old ones. Only a net of another shape takes new memory.
    fn load(&mut self, weights: &Arc<Weights>) -> anyhow::Result<()> {
        let (Placement { device, kind, .. }, model) = (self.placement, &weights.model);
        self.resident.take_if(|it| {
            (it.weights.model.design, it.weights.model.shape) != (model.design, model.shape)
        });
        let host = || Tensor::f_from_slice(weights.flat());
        match &mut self.resident {
            Some(resident) if Arc::ptr_eq(&resident.weights, weights) => {}
            Some(resident) => {
                resident.flat.f_copy_(&host()?.f_to_device(device)?)?;
                resident.weights = weights.clone();
            }
            None => {
                let (graph, flat) = (model.graph(), host()?.f_to_device(device)?.f_to_kind(kind)?);
                let parameters = Layout::of(&graph).views(&flat);
                self.resident =
                    Some(Resident { weights: weights.clone(), graph, flat, parameters });
            }
        }
        Ok(())
    }

    fn run_once(&mut self, weights: &Arc<Weights>, batches: &mut [Batch]) -> anyhow::Result<()> {
        let _stream = self.placement.enter()?;
        self.load(weights)?;
        let Resident { graph, parameters, .. } = self.resident.as_ref().expect("it is loaded");
        let positions: usize = batches.iter().map(|batch| batch.inputs.len()).sum();
        let rows = if self.meter.is_some() { padded(positions) } else { positions };
        let like = &batches[0].inputs;
        let staging = match self.staging.remove(&like.size).filter(|staging| staging.fits(rows)) {
            Some(staging) => staging,
            None => Staging::new(like, rows, &self.placement)?,
        };
        let staging = self.staging.entry(like.size).or_insert(staging);
        let (inputs, start) = (staging.write(batches, rows), Instant::now());
        let found = forward(graph, parameters, &inputs.map(|tensor| self.placement.upload(tensor)));
        let (win, lead) = (found.win.unsqueeze(1), found.lead.unsqueeze(1));
        staging.receive(&Tensor::cat(&[found.policy, win, lead, found.ownership], 1))?;
        self.meter.iter().for_each(|meter| meter.note_busy_since(start));
        staging.read(batches);
        Ok(())
    }
}

impl Network for TorchNetwork {
    fn run(&mut self, weights: &Arc<Weights>, batches: &mut [Batch]) -> anyhow::Result<()> {
        use_threads(1);
        let _untracked = tch::no_grad_guard();
        self.run_once(weights, batches)?;
        let is_finite = |batch: &Batch| batch.outputs.iter().all(|value| value.is_finite());
        if self.placement.kind == Kind::Half && !batches.iter().all(is_finite) {
            tracing::warn!("this net overflows fp16, so the search goes on in fp32");
            (self.placement.kind, self.resident) = (Kind::Float, None);
            self.run_once(weights, batches)?;
        }
        Ok(())
    }
}

fn padded(positions: usize) -> usize {
    positions.next_power_of_two().min(positions.next_multiple_of(PADDING_STEP))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::Precision;
    use crate::eval::tests::{batch, gap, through_tch};
    use crate::model::Model;

    fn run(network: &mut TorchNetwork, model: &Model, counts: &[usize]) -> Vec<f32> {
        let weights = Weights::new(Arc::new(model.clone()), &through_tch(Precision::Fp32));
        let mut batches = Vec::from_iter(counts.iter().map(|&count| batch(model, count, 0)));
        network.run(&weights, &mut batches).unwrap();
        batches.into_iter().flat_map(|batch| batch.outputs).collect()
    }

    fn plainly(model: &Model, count: usize) -> Vec<f32> {
        run(&mut TorchNetwork::inline(&through_tch(Precision::Fp32)), model, &[count])
    }

    #[test]
    fn joined_and_padded_batches_get_the_answers_that_each_gets_alone() {
        let (model, backend) = (Model::built_in(), through_tch(Precision::Fp32));
        let mut queued = TorchNetwork::new(Placement::of(&backend), Some(Arc::default()));
        // The second call finds the first one's positions in its padding.
        for counts in [[20, 9], [5, 13]] {
            let alone = counts.map(|count| plainly(&model, count)).concat();
            assert!(gap(&alone, &run(&mut queued, &model, &counts)) < 1e-4);
        }
        assert_eq!([1, 29, 256, 257, 600].map(padded), [1, 32, 256, 512, 768]);
    }

    #[test]
    fn new_weights_go_into_the_memory_of_the_old() {
        let mut network = TorchNetwork::inline(&through_tch(Precision::Fp32));
        let addresses = [true, false].map(|symmetric| {
            let model = Model::for_test("5", 2, 16, symmetric);
            assert_eq!(run(&mut network, &model, &[4]), plainly(&model, 4));
            network.resident.as_ref().unwrap().flat.data_ptr()
        });
        assert_eq!(addresses[0], addresses[1]);
    }

    #[test]
    fn half_precision_is_close_and_a_net_that_overflows_fp16_goes_on_in_fp32() {
        let mut model = Model::built_in();
        for precision in [Precision::Bf16, Precision::Fp16] {
            let mut network = TorchNetwork::inline(&through_tch(precision));
            assert!(gap(&plainly(&model, 16), &run(&mut network, &model, &[16])) < 0.05);
            assert_ne!(network.placement.kind, Kind::Float);
        }
        model.arrays[0].values.iter_mut().for_each(|weight| *weight *= 1e5);
        let mut network = TorchNetwork::inline(&through_tch(Precision::Fp16));
        assert_eq!(run(&mut network, &model, &[4]), plainly(&model, 4));
    }
}
