//! A batch's gradient on a CPU, in 8 bits. It is several times as quick as tch.

use std::collections::HashMap;
use std::thread;

use tianyuan_rules::Size;

use super::TrainingBatch;
use super::loss::dead_unit_pull;
use super::sample_loss::sample_loss;
use crate::eval::int8::backward::{Backward, Gradient, Moments, Trainable};
use crate::eval::torch::Layout;
use crate::model::Graph;

/// The samples that the units' means are taken from.
const WATCHED_SAMPLES: usize = 16;

/// What one step is to find the gradient of.
#[derive(Clone, Copy)]
pub struct Objective {
    /// Those of the terms of the loss, and of the loss on dead units.
    pub weights: [f32; 5],
    pub dead_units: f32,
    /// For the rounding.
    pub seed: u64,
}

/// One thread's memory.
struct Worker {
    passes: HashMap<Size, Backward>,
    gradient: Gradient,
    terms: [f32; 5],
}

impl Worker {
    fn parts(&mut self, size: Size, net: &Trainable<'_>) -> (&mut Backward, &mut Gradient) {
        (self.passes.entry(size).or_insert_with(|| Backward::new(size, net)), &mut self.gradient)
    }
}

/// It is for one shape of net.
#[derive(Default)]
pub struct Int8Training {
    workers: Vec<Worker>,
}

impl Int8Training {
    /// The terms of the loss, and the gradient in the order of the layout.
    pub fn gradient(
        &mut self,
        (graph, layout): (&Graph, &Layout),
        values: &[f32],
        batch: &TrainingBatch,
        objective: Objective,
        threads: usize,
    ) -> ([f32; 5], Vec<f32>) {
        let (parts, count) = (layout.parts(values), batch.inputs.len());
        let (net, threads) = (&Trainable::new(graph, &parts), threads.clamp(1, count));
        let worker =
            || Worker { passes: HashMap::new(), gradient: Gradient::new(graph), terms: [0.0; 5] };
        self.workers.resize_with(threads.max(self.workers.len()), worker);
        let pulls = &self.pulls(graph, net, batch, objective.dead_units);
        let [has_result, has_count, has_lead] = &batch.weights();
        let work = |first: usize, worker: &mut Worker| {
            let (pass, gradient) = worker.parts(batch.inputs.size, net);
            let mut terms = [0.0; 5];
            for at in (first..count).step_by(threads) {
                let known = [1.0, has_result[at], has_count[at], has_lead[at], 1.0];
                let shares = known.map(|weight| weight / count as f32);
                let weights = std::array::from_fn(|term| shares[term] * objective.weights[term]);
                pass.forward(net, (&batch.inputs, at), &mut []);
                let found = sample_loss(batch, at, weights, &mut pass.row);
                terms = std::array::from_fn(|term| terms[term] + shares[term] * found[term]);
                let seed = (objective.seed as usize * count + at) as u32;
                pass.backward(net, (&batch.inputs, at), pulls, seed, gradient);
            }
            worker.terms = terms;
        };
        let workers = &mut self.workers[..threads];
        thread::scope(|scope| {
            let (own, others) = workers.split_first_mut().expect("there is a thread");
            for (first, worker) in (1..).zip(others) {
                scope.spawn(move || work(first, worker));
            }
            work(0, own);
        });

        let mut flat = vec![0.0; values.len()];
        let mut rest = flat.as_mut_slice();
        for &at in layout.order() {
            let part = rest.split_off_mut(..parts[at].len()).expect("it holds every parameter");
            workers.iter_mut().for_each(|worker| worker.gradient.drain_into(graph, at, part));
        }
        (std::array::from_fn(|term| workers.iter().map(|it| it.terms[term]).sum()), flat)
    }

    /// For each layer, the gradient of the loss on dead units by each value of the units that it watches.
    fn pulls(
        &mut self,
        graph: &Graph,
        net: &Trainable<'_>,
        batch: &TrainingBatch,
        weight: f32,
    ) -> Vec<Vec<f32>> {
        if weight == 0.0 {
            return Vec::new();
        }
        let (pass, _) = self.workers[0].parts(batch.inputs.size, net);
        let (mut moments, count) =
            (vec![Moments::default(); graph.layers.len()], batch.inputs.len());
        let watched = count.min(WATCHED_SAMPLES);
        (0..watched).for_each(|at| pass.forward(net, (&batch.inputs, at), &mut moments));
        let pulls = |moments: &Moments| {
            let values = moments.units().len() * moments.count / watched * count;
            moments.units().map(|unit| weight * dead_unit_pull(unit) / values as f32).collect()
        };
        moments.iter().map(pulls).collect()
    }
}
