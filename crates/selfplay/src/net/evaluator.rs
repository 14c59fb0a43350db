//! The search's evaluator: a random symmetry around either kind of inference.

use rand::SeedableRng;
use tianyuan_rules::Size;

use super::int8::Int8Network;
use super::torch::TorchNetwork;
use super::{Backend, Model, Unpacker, input_words, lead_unit};
use crate::Random;
use crate::search::{Evaluation, Evaluator};

pub(super) trait Network {
    /// `planes` are `[position][row][column][plane]`. Each position's row is every action's logit,
    /// the logit of winning, the lead, and each point's logit of being the mover's.
    fn run(&mut self, size: Size, planes: &[u8], rows: &mut Vec<f32>);
}

fn network(model: &Model, backend: Backend) -> Box<dyn Network> {
    if backend.int8 {
        Box::new(Int8Network::new(model))
    } else {
        Box::new(TorchNetwork::new(model, backend))
    }
}

pub struct NetEvaluator {
    backend: Backend,
    network: Box<dyn Network>,
    unpacker: Unpacker,
    planes: Vec<u8>,
    rows: Vec<f32>,
    rng: Random,
}

impl NetEvaluator {
    pub fn new(model: &Model, backend: Backend, seed: u64) -> NetEvaluator {
        NetEvaluator {
            backend,
            network: network(model, backend),
            unpacker: Unpacker::new(model.game.size),
            planes: Vec::new(),
            rows: Vec::new(),
            rng: Random::seed_from_u64(seed),
        }
    }

    pub fn load(&mut self, model: &Model) {
        self.network = network(model, self.backend);
    }
}

impl Evaluator for NetEvaluator {
    fn evaluate(&mut self, size: Size, packed: &[u64], evaluations: &mut [Evaluation]) {
        if self.unpacker.size() != size {
            self.unpacker = Unpacker::new(size);
        }
        self.planes.clear();
        let positions = packed.chunks_exact(input_words(size));
        let turns: Vec<_> = positions
            .map(|packed| self.unpacker.unpack(packed, Some(&mut self.rng), &mut self.planes))
            .collect();
        self.network.run(size, &self.planes, &mut self.rows);
        for ((evaluation, turn), row) in evaluations
            .iter_mut()
            .zip(turns)
            .zip(self.rows.chunks(size.actions() + 2 + size.points()))
        {
            evaluation.logits.clear();
            evaluation.logits.extend(turn.iter().map(|&turned| row[usize::from(turned)]));
            evaluation.win = (row[size.actions()] / 2.0).tanh();
            evaluation.lead = row[size.actions() + 1] * lead_unit(size);
            let (owners, turn) = (&row[size.actions() + 2..], &turn[..size.points()]);
            evaluation.ownership.clear();
            evaluation.ownership.extend(turn.iter().map(|&turned| owners[usize::from(turned)]));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::positions;
    use crate::config::Config;
    use crate::net::{DeviceChoice, Inference, Precision, Shape};

    /// The mean differences between the two paths, as shares of the spread of tch's outputs.
    fn errors(model: &Model, size: Size) -> [f32; 4] {
        let packed = positions(size, 64);
        let [reference, quick] = [Inference::Tch, Inference::Int8].map(|inference| {
            let backend = Backend::choose(DeviceChoice::Cpu, Precision::Fp32, inference).unwrap();
            let mut evaluations = vec![Evaluation::default(); 64];
            NetEvaluator::new(model, backend, 1).evaluate(size, &packed, &mut evaluations);
            evaluations
        });
        let parts: [fn(&Evaluation) -> Vec<f32>; 4] = [
            |it| it.logits.clone(),
            |it| vec![it.win],
            |it| vec![it.lead],
            |it| it.ownership.clone(),
        ];
        parts.map(|part| {
            let [reference, quick] =
                [&reference, &quick].map(|all| all.iter().flat_map(part).collect::<Vec<_>>());
            let mean = reference.iter().sum::<f32>() / reference.len() as f32;
            let spread: f32 = reference.iter().map(|value| (value - mean).abs()).sum();
            reference.iter().zip(&quick).map(|(a, b)| (a - b).abs()).sum::<f32>() / spread
        })
    }

    #[test]
    fn int8_gives_the_outputs_of_tch_for_the_trained_net() {
        let model = Model::open(None).unwrap();
        for size in ["9", "13x7", "2"] {
            let errors = errors(&model, size.parse().unwrap());
            assert!(errors.iter().all(|&error| error < 0.06), "{size}: {errors:?}");
        }
    }

    /// Under each of several symmetries, through tch.
    fn logits(model: &Model, seed: u64) -> Vec<f32> {
        let backend = Backend::choose(DeviceChoice::Cpu, Precision::Fp32, Inference::Tch).unwrap();
        let (size, mut evaluations) = (model.game.size, vec![Evaluation::default(); 32]);
        NetEvaluator::new(model, backend, seed).evaluate(
            size,
            &positions(size, 32),
            &mut evaluations,
        );
        evaluations.iter().flat_map(|it| &it.logits[..size.points()]).copied().collect()
    }

    fn widest_gap(a: &[f32], b: &[f32]) -> f32 {
        a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap()
    }

    fn are_close(a: &[f32], b: &[f32]) -> bool {
        widest_gap(a, b) < 0.05
    }

    #[test]
    fn a_grown_net_gives_the_same_outputs() {
        let (model, mut rng) = (Model::open(None).unwrap(), Random::seed_from_u64(1));
        let shape = Shape { blocks: model.shape.blocks + 2, channels: model.shape.channels + 16 };
        let grown = model.grown(shape, true, &mut rng);
        assert_eq!(grown.shape, shape);
        let [before, after] = [&model, &grown].map(|model| logits(model, 1));
        assert!(are_close(&before, &after), "{}", widest_gap(&before, &after));
    }

    #[test]
    fn only_a_symmetric_net_likes_the_same_moves_on_a_turned_board() {
        let config = Config::with(&["net.channels=20"]).unwrap();
        for symmetric in [true, false] {
            let model = Model::random(
                config.shape(),
                config.game,
                symmetric,
                &mut Random::seed_from_u64(1),
            );
            assert_eq!(are_close(&logits(&model, 1), &logits(&model, 2)), symmetric);
        }
    }

    #[test]
    fn int8_gives_them_for_widths_that_are_not_whole_lanes() {
        for channels in ["net.channels=9", "net.channels=24"] {
            let config = Config::with(&[channels]).unwrap();
            let errors = errors(
                &Model::random(config.shape(), config.game, false, &mut Random::seed_from_u64(1)),
                config.game.size,
            );
            assert!(errors.iter().all(|&error| error < 0.06), "{channels}: {errors:?}");
        }
    }
}
