//! Trains the net on the games that self-play sends.

mod batch;
mod checkpoint;
mod loss;
mod optimizer;
mod replay;
mod sample;

pub use batch::TrainingBatch;
pub use loss::LOSS_NAMES;
pub use replay::Replay;
pub use sample::samples;

use anyhow::ensure;
use tch::Tensor;
use tianyuan_service::proto::LearnerState;

use crate::Random;
use crate::config::Config;
use crate::net::{Backend, Model, Shape, forward, orbits, to_array, to_tensor};
use optimizer::{Ties, Trained, Update};

const WARM_UP_STEPS: f64 = 20.0;
/// The steps between two looks for silent units. Momentum carries it over those.
const SILENCE_EVERY: u64 = 5;
/// What a block adds to the trunk learns at this share of the rate, since its noise reaches the heads.
const BLOCK_END_PACE: f64 = 0.5;
/// The share of the rate that is left at the very end of a call.
const LAST_RATE: f64 = 0.1;

pub struct Learner {
    config: Config,
    backend: Backend,
    pub shape: Shape,
    parameters: Vec<Trained>,
    pub state: LearnerState,
}

impl Learner {
    /// Starts from a model's weights.
    pub fn new(config: &Config, backend: Backend, model: &Model) -> Learner {
        let parameters =
            model.shape.parameters().into_iter().zip(&model.arrays).map(|(parameter, array)| {
                let value = to_tensor(array, backend.device);
                Trained {
                    role: parameter.role,
                    is_centered: parameter.is_centered(),
                    pace: if parameter.ends_block() { BLOCK_END_PACE } else { 1.0 },
                    ties: config
                        .net
                        .symmetric
                        .then(|| Ties::new(&orbits(&parameter), backend.device))
                        .flatten(),
                    average: value.copy(),
                    momentum: value.zeros_like(),
                    square: value.zeros_like(),
                    value: value.detach().set_requires_grad(true),
                }
            });
        Learner {
            config: config.clone(),
            backend,
            shape: model.shape,
            parameters: parameters.collect(),
            state: LearnerState::default(),
        }
    }

    /// Goes on from the averaged weights in a larger net that gives the same outputs.
    pub fn grow(&mut self, shape: Shape, rng: &mut Random) {
        let model = self.model().grown(shape, self.config.net.symmetric, rng);
        let state = LearnerState { shaped_at: self.state.steps, ..self.state.clone() };
        *self = Learner { state, ..Learner::new(&self.config, self.backend, &model) };
    }

    /// The rate falls slowly with the run's age, and then steeply as `passed`, the share of this call's
    /// limit that has gone by, nears 1.
    pub fn rate(&self, passed: Option<f64>) -> f64 {
        let (config, state) = (&self.config.learner, &self.state);
        let warm = ((state.steps - state.shaped_at + 1) as f64 / WARM_UP_STEPS).min(1.0);
        let aged = (1.0 + 3.0 * state.steps as f64 / config.half_rate_steps as f64).sqrt();
        let cool =
            passed.map_or(1.0, |passed| ((1.0 - passed) / config.cooling).clamp(LAST_RATE, 1.0));
        config.rate * warm * cool / aged
    }

    /// Trains on one batch and returns the losses. If they are not finite, nothing changes.
    pub fn step(&mut self, batch: &TrainingBatch, rate: f64) -> anyhow::Result<Vec<f32>> {
        let values: Vec<&Tensor> =
            self.parameters.iter().map(|parameter| &parameter.value).collect();
        let working: Vec<Tensor> =
            values.iter().map(|value| value.to_kind(self.backend.kind)).collect();
        let outputs =
            forward(self.shape, &working, self.backend, self.config.game.size, &batch.planes);
        let terms = loss::losses(&outputs, batch);
        let mut total =
            terms.dot(&Tensor::from_slice(&loss::LOSS_WEIGHTS).to_device(self.backend.device));
        if self.state.steps.is_multiple_of(SILENCE_EVERY) {
            total += loss::silence(&outputs) * SILENCE_EVERY as f64;
        }
        let losses = to_array(&terms).values;
        let step = self.state.steps + 1;
        ensure!(
            losses.iter().all(|loss| loss.is_finite()),
            "the loss is not finite at step {step}: try a lower learner.rate"
        );

        let gradients = Tensor::f_run_backward(&[total], &values, false, false)?;
        let config = &self.config.learner;
        let update = Update {
            step: step - self.state.shaped_at,
            rate,
            weight_decay: config.weight_decay,
            average: config.average,
        };
        tch::no_grad(|| {
            for (parameter, gradient) in self.parameters.iter_mut().zip(&gradients) {
                parameter.update(gradient, &update);
            }
        });
        self.state.steps = step;
        self.state.samples_trained += batch.win.len() as u64;
        Ok(losses)
    }

    /// The averaged weights.
    pub fn model(&self) -> Model {
        let arrays = self.parameters.iter().map(|parameter| to_array(&parameter.average)).collect();
        Model { shape: self.shape, game: self.config.game, steps: self.state.steps, arrays }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::net::{DeviceChoice, NetEvaluator, use_threads};
    use crate::worker::Worker;

    #[test]
    fn a_restored_learner_takes_the_very_same_steps() {
        use_threads(1);
        let config = Config::with(&[
            "game.size=5",
            "net.channels=8",
            "net.precision=fp32",
            "learner.batch=32",
        ])
        .unwrap();
        let backend =
            Backend::choose(DeviceChoice::Cpu, config.net.precision, config.net.inference).unwrap();
        let mut rng = Random::seed_from_u64(1);
        let model = Model::random(config.shape(), config.game, true, &mut rng);
        let (mut worker, mut evaluator) =
            (Worker::new(&config, 1).unwrap(), NetEvaluator::new(&model, backend, 1));
        let mut replay = Replay::new(&config);
        while replay.len() < 64 {
            worker
                .round(&mut evaluator)
                .unwrap()
                .finished
                .iter()
                .for_each(|game| replay.add(game).unwrap());
        }
        let train = |learner: &mut Learner, mut rng: Random| {
            (0..20)
                .map(|_| learner.step(&replay.draw(32, &mut rng), 0.01).unwrap().iter().sum())
                .collect::<Vec<f32>>()
        };

        let mut learner = Learner::new(&config, backend, &model);
        let first = train(&mut learner, Random::seed_from_u64(2));
        let mut restored =
            Learner::restore(&config, backend, &learner.checkpoint().unwrap()).unwrap();
        let later = train(&mut learner, rng.clone());
        assert_eq!(train(&mut restored, rng), later);
        assert_eq!(restored.model(), learner.model());
        assert!(later[19] < first[0] - 0.5, "{first:?} {later:?}");
    }
}
