//! Seeds, threads, resets and refusals.

use tianyuan_rules::{
    Batch, BatchConfig, BatchError, Buffers, Color, Game, IllegalMove, MAX_MOVES, Points, Preset,
    Reset, Rules,
};

use super::Output;
use crate::diagram::size;

/// On 3×3 the centre is action 4, and this is the pass.
const PASS: u16 = 9;

fn small(games: usize) -> BatchConfig {
    BatchConfig::new(games, size("3"), Rules::default())
}

fn move_counts(batch: &Batch) -> Vec<usize> {
    batch.games().iter().map(Game::move_count).collect()
}

/// What each of so many random steps writes.
fn outputs(config: &BatchConfig, steps: usize) -> Vec<Output> {
    let (mut batch, mut actions) = (Batch::new(config.clone()).unwrap(), vec![0; config.games]);
    let step = |_: usize| {
        let mut output = Output::new(config);
        batch.sample_actions(&mut actions).unwrap();
        batch.step(&actions, output.buffers()).unwrap();
        output
    };
    (0..steps).map(step).collect()
}

#[test]
fn the_same_seed_gives_the_same_games_and_another_seed_others() {
    let mut config = small(8);
    let first = outputs(&config, 50);
    assert!(outputs(&config, 50) == first);
    config.seed += 1;
    assert!(outputs(&config, 50) != first);
}

#[test]
fn threads_change_nothing() {
    // Neither the games nor the threads divide evenly.
    for reset in [Reset::SameStep, Reset::NextStep, Reset::Never] {
        let mut config = BatchConfig::new(517, size("4x3"), Rules::default());
        (config.reset, config.threads) = (reset, 1);
        let serial = outputs(&config, 40);
        config.threads = 3;
        assert!(outputs(&config, 40) == serial, "{reset:?}");
    }
}

#[test]
fn sampling_takes_every_legal_action_about_equally_often() {
    let (mut batch, mut actions) = (Batch::new(small(9000)).unwrap(), vec![4; 9000]);
    batch.step(&actions, Buffers::default()).unwrap();
    batch.sample_actions(&mut actions).unwrap();
    for action in 0..=PASS {
        let times = actions.iter().filter(|&&sampled| sampled == action).count();
        let expected = if action == 4 { 0..1 } else { 850..1150 };
        assert!(expected.contains(&times), "action {action} came {times} times");
    }
}

#[test]
fn one_game_starts_again_and_the_others_go_on() {
    let mut batch = Batch::new(small(3)).unwrap();
    batch.step(&[4, 4, 4], Buffers::default()).unwrap();
    batch.reset_game(1);
    assert_eq!(move_counts(&batch), [1, 0, 1]);
    batch.step(&[0, 4, 0], Buffers::default()).unwrap();
    assert_eq!(move_counts(&batch), [2, 1, 2]);
    batch.reset(Buffers::default()).unwrap();
    assert_eq!(move_counts(&batch), [0, 0, 0]);
}

#[test]
fn a_game_that_waits_for_its_reset_ignores_its_action_unless_it_was_reset_by_hand() {
    let mut config = small(2);
    (config.reset, config.max_moves) = (Reset::NextStep, 1);
    let mut batch = Batch::new(config).unwrap();
    batch.step(&[4, 4], Buffers::default()).unwrap();
    batch.reset_game(1);
    batch.step(&[u16::MAX, 4], Buffers::default()).unwrap();
    assert_eq!(move_counts(&batch), [0, 1]);
}

#[test]
fn two_passes_at_the_move_cap_are_counted_and_a_tie_follows_the_rules() {
    for (preset, reward_of_white) in [(Preset::Chinese, 0.0), (Preset::Ing, -1.0)] {
        let mut config = BatchConfig::new(1, size("3"), preset.rules());
        (config.komi, config.max_moves) = (Points::ZERO, 2);
        let (mut output, mut batch) = (Output::new(&config), Batch::new(config).unwrap());
        batch.step(&[PASS], output.buffers()).unwrap();
        batch.step(&[PASS], output.buffers()).unwrap();
        assert_eq!((output.terminated[0], output.truncated[0]), (true, false));
        assert_eq!(output.rewards[0], reward_of_white);
    }
}

#[test]
fn a_bad_action_changes_nothing_and_names_its_game() {
    let (mut batch, mut output) = (Batch::new(small(3)).unwrap(), Output::new(&small(3)));
    batch.step(&[0, 1, 2], output.buffers()).unwrap();
    let before = output.clone();
    let cause = IllegalMove::Occupied { by: Color::Black };
    for (actions, error) in [
        ([4, 4, 2], BatchError::Illegal { game: 2, action: 2, cause }),
        ([4, PASS + 1, 4], BatchError::NoSuchAction { game: 1, action: 10 }),
        ([4, 4, u16::MAX], BatchError::NoSuchAction { game: 2, action: 65_535 }),
    ] {
        assert_eq!(batch.step(&actions, output.buffers()), Err(error));
        assert_eq!(move_counts(&batch), [1, 1, 1]);
        assert!(output == before);
    }
}

#[test]
fn a_slice_of_the_wrong_length_changes_nothing_and_is_named() {
    let (mut batch, right) = (Batch::new(small(2)).unwrap(), Output::new(&small(2)));
    batch.step(&[0, 0], Buffers::default()).unwrap();
    for (name, expected, mut output) in [
        ("legal", 20, Output { legal: vec![9], ..right.clone() }),
        ("observations", 2 * 17 * 9, Output { observations: vec![9], ..right.clone() }),
        ("rewards", 2, Output { rewards: vec![9.0], ..right.clone() }),
        ("terminated", 2, Output { terminated: vec![true], ..right.clone() }),
        ("truncated", 2, Output { truncated: vec![true], ..right.clone() }),
    ] {
        let (before, error) = (output.clone(), BatchError::Length { name, found: 1, expected });
        assert_eq!(batch.step(&[4, 4], output.buffers()), Err(error.clone()));
        assert_eq!(batch.reset(output.buffers()), Err(error));
        assert!(output == before, "{name}");
    }
    let error = BatchError::Length { name: "actions", found: 3, expected: 2 };
    assert_eq!(batch.step(&[4, 4, 4], Buffers::default()), Err(error.clone()));
    assert_eq!(batch.sample_actions(&mut [0; 3]), Err(error));
    assert_eq!(move_counts(&batch), [1, 1]);
}

#[test]
fn a_batch_needs_a_game_and_a_move_cap_within_the_limit() {
    assert_eq!(Batch::new(small(0)).unwrap_err(), BatchError::NoGames);
    for max_moves in [0, MAX_MOVES + 1] {
        let mut config = small(1);
        config.max_moves = max_moves;
        assert_eq!(Batch::new(config).unwrap_err(), BatchError::MaxMoves(max_moves));
    }
}

#[test]
fn one_game_can_be_stepped_alone() {
    let mut batch = Batch::new(small(3)).unwrap();
    batch.step_game(1, 4).unwrap();
    assert_eq!(move_counts(&batch), [0, 1, 0]);
    let cause = IllegalMove::Occupied { by: Color::Black };
    assert_eq!(batch.step_game(1, 4), Err(BatchError::Illegal { game: 1, action: 4, cause }));
    batch.step(&[4, PASS, 4], Buffers::default()).unwrap();
    batch.step_game(1, PASS).unwrap();
    assert_eq!(move_counts(&batch), [1, 0, 1]);
}
