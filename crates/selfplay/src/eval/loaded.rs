//! A model on a backend, shared by the threads that search with it.

use std::collections::VecDeque;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::Context;

use super::executor::{Answer, Executor, STREAMS};
use super::int8::{Int8Network, Quantized};
use super::simulated::SimulatedNetwork;
use super::{Backend, Batch, Batcher, Device, Evaluator, Network};
use crate::model::Model;

/// A model, and its weights as each backend wants them. Those are made once, for all threads.
pub(super) struct Weights {
    pub model: Arc<Model>,
    quantized: OnceLock<Quantized>,
    #[cfg(feature = "torch")]
    flat: OnceLock<Vec<f32>>,
}

impl Weights {
    /// Does the work now, so that no search waits for it.
    pub fn new(model: Arc<Model>, backend: &Backend) -> Arc<Weights> {
        let weights = Weights {
            model,
            quantized: OnceLock::new(),
            #[cfg(feature = "torch")]
            flat: OnceLock::new(),
        };
        if backend.int8 || matches!(backend.device, Device::Simulated(_)) {
            weights.quantized();
        } else {
            #[cfg(feature = "torch")]
            weights.flat();
        }
        Arc::new(weights)
    }

    pub fn quantized(&self) -> &Quantized {
        self.quantized.get_or_init(|| Quantized::of(&self.model))
    }

    #[cfg(feature = "torch")]
    pub fn flat(&self) -> &[f32] {
        let model = &self.model;
        self.flat.get_or_init(|| super::torch::Layout::of(&model.graph()).flatten(&model.arrays))
    }
}

/// The weights that the next batch is run with.
#[derive(Clone)]
pub(super) struct Current(Arc<Mutex<Arc<Weights>>>);

impl Current {
    pub fn get(&self) -> Arc<Weights> {
        self.0.lock().expect("a swap does not panic").clone()
    }
}

/// A model that is ready to run. Its clones share the weights, and a device's queue.
#[derive(Clone)]
pub struct LoadedNet {
    backend: Backend,
    weights: Current,
    executor: Option<Arc<Executor>>,
}

impl LoadedNet {
    /// A device runs the batches that threads submit together, up to `capacity` positions at once.
    pub fn new(
        backend: &Backend,
        model: impl Into<Arc<Model>>,
        capacity: usize,
    ) -> anyhow::Result<LoadedNet> {
        let weights = Current(Arc::new(Mutex::new(Weights::new(model.into(), backend))));
        let executor = backend.is_queued().then(|| {
            let networks = streams(backend, &weights.get())?;
            Executor::start(networks, &weights, capacity, &backend.meter).map(Arc::new)
        });
        Ok(LoadedNet { backend: backend.clone(), executor: executor.transpose()?, weights })
    }

    /// Every later batch is run with this model, which must have the same encoder. A device copies
    /// the weights into the memory that it has.
    pub fn update(&self, model: impl Into<Arc<Model>>) {
        let weights = Weights::new(model.into(), &self.backend);
        *self.weights.0.lock().expect("a swap does not panic") = weights;
    }

    /// The model that it runs now.
    pub fn model(&self) -> Arc<Model> {
        self.weights.get().model.clone()
    }

    /// Whether its evaluators go on working after [`Evaluator::submit`] has returned.
    pub fn is_queued(&self) -> bool {
        self.executor.is_some()
    }

    /// An evaluator for one thread.
    pub fn evaluator(&self) -> Box<dyn Evaluator> {
        let weights = self.weights.clone();
        if let Some(executor) = self.executor.clone() {
            return Box::new(Queued { executor, weights, out: VecDeque::new() });
        }
        let network: Box<dyn Network> = match self.backend.int8 {
            #[cfg(feature = "torch")]
            false => Box::new(super::torch::TorchNetwork::inline(&self.backend)),
            _ => Box::<Int8Network>::default(),
        };
        Box::new(Inline { network, weights, done: VecDeque::new() })
    }

    /// A batcher for one thread, which remembers up to `cache` evaluations.
    pub fn batcher(&self, cache: usize) -> Batcher {
        Batcher::new(self.evaluator(), self.model().design.encoder, cache)
    }
}

#[cfg_attr(not(feature = "torch"), expect(unused_variables))]
fn streams(backend: &Backend, weights: &Arc<Weights>) -> anyhow::Result<Vec<Box<dyn Network>>> {
    let stream = |_| -> anyhow::Result<Box<dyn Network>> {
        match backend.device {
            Device::Simulated(costs) => {
                let (meter, network) = (backend.meter.clone(), Int8Network::default());
                Ok(Box::new(SimulatedNetwork { costs, meter, network }))
            }
            #[cfg(feature = "torch")]
            Device::Cuda(_) => Ok(Box::new(super::torch::TorchNetwork::checked(backend, weights)?)),
            device => anyhow::bail!("{device} has no queue"),
        }
    };
    (0..STREAMS).map(stream).collect()
}

/// Answers on the caller's thread, which is quickest on a CPU, and repeats exactly.
struct Inline {
    network: Box<dyn Network>,
    weights: Current,
    done: VecDeque<anyhow::Result<Batch>>,
}

impl Evaluator for Inline {
    fn submit(&mut self, mut batch: Batch) {
        let ran = self.network.run(&self.weights.get(), std::slice::from_mut(&mut batch));
        self.done.push_back(ran.map(|()| batch));
    }

    fn collect(&mut self) -> anyhow::Result<Batch> {
        self.done.pop_front().context("no batch is out")?
    }

    fn model_steps(&self) -> u64 {
        self.weights.get().model.steps
    }
}

/// Sends its batches to a device's queue.
struct Queued {
    executor: Arc<Executor>,
    weights: Current,
    out: VecDeque<Receiver<Answer>>,
}

impl Evaluator for Queued {
    fn submit(&mut self, batch: Batch) {
        self.out.push_back(self.executor.enqueue(batch));
    }

    fn collect(&mut self) -> anyhow::Result<Batch> {
        self.out.pop_front().context("no batch is out")?.recv()?
    }

    fn model_steps(&self) -> u64 {
        self.weights.get().model.steps
    }
}
