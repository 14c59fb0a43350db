//! Random batches, in which all that a step writes must agree with the model.

use std::cmp::Ordering;

use tianyuan_rules::{Batch, BatchConfig, Color, Planes, Points, Position, Reset};

use super::Output;
use crate::diagram::size;
use crate::model::{Grid, Model};
use crate::random::{LARGE, MIDDLING, Met, TINY, every_rule_of_play, pick, seeded};

/// The model of one place in a batch.
struct Place {
    model: Model,
    /// Whether its game has ended and waits for the next step.
    waiting: bool,
}

impl Place {
    fn new(config: &BatchConfig) -> Place {
        let model = Model::new(&Position::new(config.size), Color::Black, config.rules);
        Place { model, waiting: false }
    }

    /// The reward, whether two passes ended the game, and whether the cap did.
    fn step(&mut self, config: &BatchConfig, action: usize, met: &mut Met) -> (f32, bool, bool) {
        if self.waiting {
            *self = Place::new(config);
            return (0.0, false, false);
        }
        let mover = self.model.to_move();
        self.model.play(mover, action).expect("a sampled action is legal");
        let terminated = self.model.is_over();
        let truncated = !terminated && self.model.moves.len() == config.max_moves;
        let reward = if terminated { self.reward(mover, config.komi, met) } else { 0.0 };
        if truncated {
            met.note("move cap");
        }
        self.waiting = terminated || truncated;
        if self.waiting && config.reset == Reset::SameStep {
            *self = Place::new(config);
        }
        (reward, terminated, truncated)
    }

    fn reward(&self, mover: Color, komi: Points, met: &mut Met) -> f32 {
        let halves = |color: Color| {
            let komi = if color == Color::White { komi.halves() } else { 0 };
            2 * self.model.grid().area(color).len() as i32 + komi
        };
        let (result, reward) = match halves(mover).cmp(&halves(mover.opponent())) {
            Ordering::Greater => ("win", 1.0),
            Ordering::Equal => ("draw", 0.0),
            Ordering::Less => ("loss", -1.0),
        };
        met.note(result);
        reward
    }

    fn mask(&self, met: &mut Met) -> Vec<u8> {
        let mut mask = vec![0; self.model.pass()];
        for at in self.model.grid().holding(None) {
            match self.model.judge(self.model.to_move(), at) {
                Ok(_) => mask[at] = u8::from(!self.waiting),
                Err(cause) => met.note(cause.reason()),
            }
        }
        mask.push(1);
        mask
    }
}

/// Each plane from a new word, lowest bit first.
fn packed(planes: &[u8], points: usize) -> Vec<u64> {
    let word = |bits: &[u8]| bits.iter().rev().fold(0u64, |word, &bit| 2 * word + u64::from(bit));
    planes.chunks(points).flat_map(|plane| plane.chunks(64)).map(word).collect()
}

fn compare_view(batch: &Batch, output: &Output, index: usize, place: &Place, met: &mut Met) {
    let (config, game) = (batch.config(), &batch.games()[index]);
    let (actions, values) = (config.size.actions(), config.planes.values(config.size));
    assert_eq!(&Grid::of(&game.position()), place.model.grid(), "{config:?}");
    assert_eq!(output.legal[index * actions..][..actions], place.mask(met), "{config:?}, {game:?}");

    let planes = &output.observations[index * values..][..values];
    let known = crate::model::without_ladders(config.planes, planes);
    assert!(known == place.model.planes(config.planes), "{config:?}, {game:?}");
    let mut words = vec![u64::MAX; config.planes.packed_words(config.size)];
    game.write_packed_planes(config.planes, &mut words);
    assert_eq!(words, packed(planes, config.size.points()), "{config:?}, {game:?}");
}

fn run(config: &BatchConfig, steps: usize, met: &mut Met) {
    let (mut batch, mut output) = (Batch::new(config.clone()).unwrap(), Output::new(config));
    let mut places: Vec<Place> = (0..config.games).map(|_| Place::new(config)).collect();
    let (mut actions, points) = (vec![0; config.games], config.size.points());
    batch.reset(output.buffers()).unwrap();
    compare_view(&batch, &output, 0, &places[0], met);

    for step in 1usize..=steps {
        batch.sample_actions(&mut actions).unwrap();
        // Random games on a large board seldom end in a count, so the first is made to.
        if places[0].model.moves.len() >= points {
            actions[0] = points as u16;
        }
        batch.step(&actions, output.buffers()).unwrap();
        for (index, place) in places.iter_mut().enumerate() {
            let found = (output.rewards[index], output.terminated[index], output.truncated[index]);
            let expected = place.step(config, actions[index].into(), met);
            assert_eq!(found, expected, "game {index} at step {step}, {config:?}");
            // The model is slow, so on larger boards it looks only now and then, and after captures.
            let took_one = place.model.now().captured.len() == 1 && points <= 64;
            let at_an_end = place.waiting || place.model.moves.is_empty();
            if step.is_multiple_of(1 + points / 13 * 2) || took_one || at_an_end {
                compare_view(&batch, &output, index, place, met);
            }
        }
    }
}

fn run_under_every_rule(boards: &[&str], games: usize, seed: u64) -> Met {
    let (mut rng, mut met) = (seeded(seed), Met::default());
    for board in boards.iter().copied().map(size) {
        for (index, rules) in every_rule_of_play().into_iter().enumerate() {
            let mut config = BatchConfig::new(games, board, rules);
            config.reset = [Reset::SameStep, Reset::NextStep][index % 2];
            config.planes = [Planes::AlphaGoZero, Planes::Tactical][index / 2 % 2];
            config.komi = Points::from_halves(pick(&mut rng, &[-3, 0, 0, 1, 4]));
            config.max_moves = 12 + board.points() * 5 / 4;
            config.seed = 100 * seed + index as u64;
            run(&config, config.max_moves + 40, &mut met);
        }
    }
    met.assert_all(&["suicide", "move cap", "win", "loss"]);
    met
}

#[test]
fn a_batch_agrees_with_the_model_on_tiny_boards() {
    run_under_every_rule(&TINY, 4, 1).assert_all(&["ko", "superko", "draw"]);
}

#[test]
fn a_batch_agrees_with_the_model_on_middling_boards() {
    run_under_every_rule(&MIDDLING, 2, 2).assert_all(&["ko"]);
}

#[test]
fn a_batch_agrees_with_the_model_on_large_boards() {
    run_under_every_rule(&LARGE, 2, 3);
}
