//! Takes training steps. On a card it only queues work, and never waits for a result.

use std::sync::Arc;

use anyhow::Context;
use rand::SeedableRng;
use tch::{Kind, Tensor};

use super::int8::{Int8Training, Objective};
use super::loader::{Loaded, TensorBatch};
use super::loss;
use super::optimizer::{Optimizer, Update};
use super::snapshot::OptimizerState;
use super::{
    Checkpoint, LearnerConfig, LoadedBatch, Loader, Progress, Replay, Snapshot, made_up_samples,
};
use crate::Random;
use crate::eval::Backend;
use crate::eval::torch::{Layout, Placement, forward, to_vec, use_threads};
use crate::model::{Graph, Model, Shape};

/// The steps between two looks for dead units. Momentum carries it over those.
const DEAD_UNITS_EVERY: u64 = 5;
/// The steps that the reported losses are smoothed over.
const SMOOTHING: f64 = 50.0;
/// The samples that a fast path is checked on.
const TRIAL_SAMPLES: usize = 32;

/// A net in training.
pub struct Learner {
    config: LearnerConfig,
    symmetric: bool,
    placement: Placement,
    /// The model without its arrays, which are in the optimiser.
    outline: Model,
    graph: Graph,
    layout: Arc<Layout>,
    optimizer: Optimizer,
    /// Finds the gradient, unless tch does.
    int8: Option<Int8Training>,
    progress: Progress,
    loss_weights: Tensor,
    losses: Option<Tensor>,
}

impl Learner {
    /// Starts from a model's weights, at step 0. If `symmetric`, it keeps tied weights tied.
    pub fn new(
        config: LearnerConfig,
        symmetric: bool,
        backend: &Backend,
        model: &Model,
    ) -> anyhow::Result<Learner> {
        let mut placement = Placement::of(backend);
        if placement.kind == Kind::Half {
            placement.kind = Kind::Float;
        }
        if placement.device.is_cuda() {
            tch::Cuda::cudnn_set_benchmark(true);
        }
        // Its many small kernels would otherwise queue behind the search's large ones.
        let trial = |it| Learner::placed(config, false, it, model)?.trial();
        let placement = placement.checked("the learner", true, trial)?;
        let int8 = backend.trains_in_int8.then(Int8Training::default);
        Ok(Learner { int8, ..Learner::placed(config, symmetric, placement, model)? })
    }

    /// Goes on exactly where a checkpoint was taken.
    pub fn restore(
        config: LearnerConfig,
        symmetric: bool,
        backend: &Backend,
        checkpoint: &Checkpoint,
    ) -> anyhow::Result<Learner> {
        let mut learner = Learner::new(config, symmetric, backend, &checkpoint.model)?;
        let (_stream, _untracked) = (learner.placement.enter()?, tch::no_grad_guard());
        let Optimizer { value, momentum, square, .. } = &mut learner.optimizer;
        for (tensor, arrays) in [value, momentum, square].into_iter().zip(&checkpoint.optimizer) {
            tensor.f_copy_(&Tensor::from_slice(&learner.layout.flatten(arrays)))?;
        }
        Ok(Learner { progress: checkpoint.progress(), ..learner })
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// That of its net.
    pub fn shape(&self) -> Shape {
        self.outline.shape
    }

    /// What makes batches ready for it.
    pub fn loader(&self) -> Loader {
        Loader(self.int8.is_none().then_some(self.placement))
    }

    /// Goes on from the averaged weights in a larger net that gives the same outputs.
    pub fn grow(&mut self, shape: Shape, rng: &mut Random) -> anyhow::Result<()> {
        let model = self.snapshot(false)?.model()?.grown(shape, self.symmetric, rng);
        let progress = Progress { shaped_at: self.progress.steps, ..self.progress };
        let grown = Learner::placed(self.config, self.symmetric, self.placement, &model)?;
        let int8 = self.int8.as_ref().map(|_| Int8Training::default());
        *self = Learner { progress, int8, losses: self.losses.take(), ..grown };
        Ok(())
    }

    /// Trains on one batch, with so many of the CPU's threads. A loss that is not finite shows in the
    /// next snapshot.
    pub fn step(&mut self, batch: &LoadedBatch, rate: f64, threads: usize) -> anyhow::Result<()> {
        // Idle threads of libtorch's would spin beside those of the int8 pass.
        use_threads(if self.int8.is_some() { 1 } else { threads });
        let _stream = self.placement.enter()?;
        let (terms, gradient) = self.gradient(batch, threads)?;
        self.progress.steps += 1;
        self.progress.samples_trained += batch.samples() as u64;
        let update = Update {
            step: self.progress.steps - self.progress.shaped_at,
            rate,
            weight_decay: self.config.weight_decay,
            average: self.config.average,
        };
        self.optimizer.update(gradient, &update);
        let smoothed = self.losses.take().map(|losses| losses.lerp(&terms, 1.0 / SMOOTHING));
        self.losses = smoothed.or(Some(terms));
        Ok(())
    }

    /// Copies its weights, and perhaps its optimiser, for another thread to read.
    pub fn snapshot(&self, with_optimizer: bool) -> anyhow::Result<Snapshot> {
        let (_stream, _untracked) = (self.placement.enter()?, tch::no_grad_guard());
        // Only a card's stream can be waited for from another thread.
        let home = self.placement.pinned_for().unwrap_or(tch::Device::Cpu);
        let copy = |tensor: &Tensor| tensor.to_device_(home, Kind::Float, false, true);
        let Optimizer { value, average, momentum, square, .. } = &self.optimizer;
        let optimizer: Option<OptimizerState<Tensor>> =
            with_optimizer.then(|| [value, momentum, square].map(copy));
        Ok(Snapshot {
            progress: self.progress,
            outline: Model { steps: self.progress.steps, ..self.outline.clone() },
            layout: self.layout.clone(),
            placement: self.placement,
            average: copy(average),
            optimizer,
            losses: self.losses.as_ref().map(copy),
        })
    }

    fn placed(
        config: LearnerConfig,
        symmetric: bool,
        placement: Placement,
        model: &Model,
    ) -> anyhow::Result<Learner> {
        use_threads(1);
        let (_stream, graph) = (placement.enter()?, model.graph());
        let layout = Arc::new(Layout::of(&graph));
        let weights = layout.flatten(&model.arrays);
        Ok(Learner {
            config,
            symmetric,
            placement,
            outline: Model { arrays: Vec::new(), ..*model },
            graph,
            optimizer: Optimizer::new(&layout, &weights, symmetric, placement.device),
            layout,
            int8: None,
            progress: Progress::default(),
            loss_weights: Tensor::from_slice(&config.loss_weights()).to_device(placement.device),
            losses: None,
        })
    }

    /// The gradient on a made-up batch.
    pub(super) fn trial(&mut self) -> anyhow::Result<Vec<f32>> {
        let (encoder, size) = (self.outline.design.encoder, self.outline.terms.size);
        let mut replay = Replay::new(self.config, encoder);
        replay.add(made_up_samples(encoder, size, TRIAL_SAMPLES));
        let batch = self.loader().load(replay.draw(TRIAL_SAMPLES, &mut Random::seed_from_u64(0)));
        let _stream = self.placement.enter()?;
        Ok(to_vec(&self.gradient(&batch, 1)?.1))
    }

    /// The terms of the loss, and the gradient of their weighted sum.
    fn gradient(
        &mut self,
        batch: &LoadedBatch,
        threads: usize,
    ) -> anyhow::Result<(Tensor, Tensor)> {
        let seed = self.progress.steps;
        let dead_units = if seed.is_multiple_of(DEAD_UNITS_EVERY) { DEAD_UNITS_EVERY } else { 0 };
        let batch = match &batch.0 {
            Loaded::Tensors(batch) => return self.gradient_by_tch(batch, dead_units as f64),
            Loaded::Plain(batch) => batch,
        };
        let weights = self.config.loss_weights();
        let objective = Objective { weights, dead_units: dead_units as f32, seed };
        let (net, values) = ((&self.graph, &*self.layout), to_vec(&self.optimizer.value));
        let int8 = self.int8.as_mut().context("the batch was loaded for another learner")?;
        let (terms, gradient) = int8.gradient(net, &values, batch, objective, threads);
        Ok((Tensor::from_slice(&terms), Tensor::from_slice(&gradient)))
    }

    fn gradient_by_tch(
        &self,
        batch: &TensorBatch,
        dead_units: f64,
    ) -> anyhow::Result<(Tensor, Tensor)> {
        let (batch, value) = (batch.map(|it| self.placement.upload(it)), &self.optimizer.value);
        let parameters = self.layout.views(&value.to_kind(self.placement.kind));
        let outputs = forward(&self.graph, &parameters, &batch.inputs);
        let terms = loss::losses(&outputs, &batch);
        let mut total = terms.dot(&self.loss_weights);
        if dead_units > 0.0 && !outputs.watched.is_empty() {
            total += loss::dead_units(&outputs) * dead_units;
        }
        let mut gradients = Tensor::f_run_backward(&[total], &[value], false, false)?;
        Ok((terms.detach(), gradients.remove(0)))
    }
}
