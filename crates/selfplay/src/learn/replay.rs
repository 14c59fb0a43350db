//! The window of recent samples.

use std::collections::VecDeque;

use rand::{Rng, RngExt};
use tianyuan_rules::Size;

use super::{LearnerConfig, Sample, TrainingBatch};
use crate::Random;
use crate::features::{Encoder, Symmetries};

/// No sample counts as more surprising than this.
const MOST_SURPRISE: f32 = 8.0;

/// The newest samples of a run. It grows with the run.
pub struct Replay {
    config: LearnerConfig,
    encoder: &'static dyn Encoder,
    boards: Vec<Board>,
    /// The place of each sample's board, oldest first.
    order: VecDeque<u16>,
    /// All that it has been given, those that have left the window too.
    pub seen: u64,
    /// Whether it draws samples under random symmetries, as it does at first.
    pub augments: bool,
}

struct Board {
    size: Size,
    symmetries: Symmetries,
    samples: VecDeque<Sample>,
}

impl Replay {
    /// An empty window, for samples that this encoder packed.
    pub fn new(config: LearnerConfig, encoder: &'static dyn Encoder) -> Replay {
        Replay {
            config,
            encoder,
            boards: Vec::new(),
            order: VecDeque::new(),
            seen: 0,
            augments: true,
        }
    }

    /// The samples that it holds.
    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    /// Adds samples, and lets the oldest go.
    pub fn add(&mut self, samples: Vec<Sample>) {
        self.seen += samples.len() as u64;
        for sample in samples {
            let (size, boards) = (sample.size, &mut self.boards);
            let place = boards.iter().position(|board| board.size == size).unwrap_or_else(|| {
                boards.push(Board {
                    size,
                    symmetries: Symmetries::of(size),
                    samples: VecDeque::new(),
                });
                boards.len() - 1
            });
            boards[place].samples.push_back(sample);
            self.order.push_back(place as u16);
        }
        let excess = self.len().saturating_sub(self.config.window_after(self.seen));
        for place in self.order.drain(..excess) {
            self.boards[usize::from(place)].samples.pop_front();
        }
    }

    /// Draws a batch of one board, each sample under a random symmetry. Over many batches, every sample
    /// is as likely as any other, but for its surprise. The window must not be empty.
    pub fn draw(&self, count: usize, rng: &mut Random) -> TrainingBatch {
        let Board { size, symmetries, samples } =
            &self.boards[usize::from(self.order[rng.random_range(0..self.len())])];
        let (mut batch, share) = (TrainingBatch::new(*size), self.config.surprise as f32);
        let weight = |surprise: f32| 1.0 - share + share * surprise;
        for _ in 0..count {
            let sample = loop {
                let sample = &samples[rng.random_range(0..samples.len())];
                if share == 0.0
                    || rng.random::<f32>() * weight(MOST_SURPRISE) < weight(sample.surprise)
                {
                    break sample;
                }
            };
            let symmetry = if self.augments { rng.next_u64() } else { 0 };
            batch.push(sample, self.encoder, symmetries.pick(symmetry));
        }
        batch
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use tianyuan_rules::{Points, Rules};
    use tianyuan_service::proto::{SearchTarget, SelfPlayGame};

    use super::*;
    use crate::features::Tactical;
    use crate::learn::{made_up_samples, samples};
    use crate::{StoredGame, Terms};

    #[test]
    fn planes_and_targets_turn_together_and_take_the_movers_side() {
        let size = Size::square(3).unwrap();
        let mut replay = Replay::new(LearnerConfig::FOR_TESTS, &Tactical);
        // White is to move after Black's stone on point 1, is told to answer on it, and owns only it.
        let target = SearchTarget {
            move_index: 1,
            packed_moves: vec![1],
            probabilities: vec![0.5],
            surprise: 0.0,
        };
        let game = SelfPlayGame {
            packed_moves: vec![1, 0],
            targets: vec![target],
            owners: vec![1, 2, 1, 1, 1, 1, 1, 1, 1],
            black_lead: 0.5,
            values: vec![1.0, -1.0],
            leads: vec![0.5, -0.5],
            ..SelfPlayGame::under(Terms { size, rules: Rules::default(), komi: Points::ZERO })
        };
        replay.add(samples(&game, &Tactical, 0.96).unwrap());

        let batch = replay.draw(64, &mut Random::seed_from_u64(1));
        let mut places = std::collections::BTreeSet::new();
        for (index, planes) in batch.inputs.planes.chunks(9 * 24).enumerate() {
            let stone = planes.chunks(24).position(|point| point[2] > 0).unwrap();
            assert_eq!(
                (batch.policy[index * 10 + stone], batch.ownership[index * 9 + stone]),
                (1.0, 1.0)
            );
            assert!(batch.win[index].abs() < 1e-6 && batch.lead[index] < 0.0);
            places.insert(stone);
        }
        assert_eq!(Vec::from_iter(places), [1, 3, 5, 7]);
    }

    #[test]
    fn each_board_is_drawn_as_often_as_it_has_samples_in_the_window() {
        let mut replay = Replay::new(LearnerConfig::FOR_TESTS, &Tactical);
        for (side, count) in [(3, 200), (4, 25), (5, 75)] {
            replay.add(made_up_samples(&Tactical, Size::square(side).unwrap(), count));
        }
        let (mut rng, mut drawn) = (Random::seed_from_u64(1), [0; 6]);
        (0..400).for_each(|_| drawn[replay.draw(1, &mut rng).inputs.size.width()] += 1);
        assert!(drawn[3] == 0 && (75..125).contains(&drawn[4]), "{drawn:?}");
    }

    #[test]
    fn a_surprising_sample_is_drawn_more_often_if_the_settings_say_so() {
        for (surprise, expected) in [(0.0, 900..1100), (0.5, 2350..2650)] {
            let mut replay =
                Replay::new(LearnerConfig { surprise, ..LearnerConfig::FOR_TESTS }, &Tactical);
            let mut samples = made_up_samples(&Tactical, Size::square(3).unwrap(), 4);
            samples.iter_mut().for_each(|sample| sample.surprise = 0.0);
            (samples[0].surprise, samples[0].lead) = (4.0, Some(-1.0));
            replay.add(samples);
            let leads = replay.draw(4000, &mut Random::seed_from_u64(1)).lead;
            assert!(expected.contains(&leads.iter().filter(|&&lead| lead < 0.0).count()));
        }
    }

    #[test]
    fn the_window_grows_with_the_run_up_to_its_limit() {
        let size = Size::square(3).unwrap();
        let mut replay = Replay::new(LearnerConfig::FOR_TESTS, &Tactical);
        let lengths = [(); 4].map(|()| {
            replay.add(made_up_samples(&Tactical, size, 60));
            replay.len()
        });
        assert_eq!(lengths, [60, 94, 100, 100]);
    }
}
