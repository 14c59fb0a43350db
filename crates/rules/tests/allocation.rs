//! A step of the simulator allocates nothing. This is a binary of its own, because the counter
//! replaces the global allocator.

use allocation_counter::measure;
use tianyuan_rules::{Batch, BatchConfig, Buffers, Planes, Preset, Reset, Size};

const GAMES: usize = 3;

/// Plays until every game has ended at least twice.
fn allocations_in_whole_games(config: BatchConfig) -> u64 {
    let (size, steps) = (config.size, 2 * (config.max_moves + 1));
    let mut legal = vec![0; GAMES * size.actions()];
    let mut observations = vec![0; GAMES * config.planes.values(size)];
    let (mut actions, mut rewards) = ([0; GAMES], [0.0; GAMES]);
    let (mut terminated, mut truncated) = ([false; GAMES], [false; GAMES]);
    let mut batch = Batch::new(config).unwrap();

    let mut endings = 0;
    let allocations = measure(|| {
        for _ in 0..steps {
            batch.sample_actions(&mut actions).unwrap();
            // Random games on a large board seldom end in a count, so the first is made to.
            if batch.games()[0].move_count() >= size.points() {
                actions[0] = size.points() as u16;
            }
            let mut buffers = Buffers::default();
            buffers.legal = Some(&mut legal);
            buffers.observations = Some(&mut observations);
            buffers.rewards = Some(&mut rewards);
            buffers.terminated = Some(&mut terminated);
            buffers.truncated = Some(&mut truncated);
            batch.step(&actions, buffers).unwrap();
            endings += terminated.iter().chain(&truncated).filter(|&&ended| ended).count();
        }
    });
    assert!(endings >= 2 * GAMES, "only {endings} games ended");
    allocations.count_total
}

#[test]
fn a_serial_step_allocates_nothing_over_whole_games() {
    let choices = [
        (Preset::Chinese, Planes::AlphaGoZero, Reset::SameStep),
        (Preset::ChineseTournament, Planes::Tactical, Reset::NextStep),
        (Preset::Japanese, Planes::AlphaGoZero, Reset::NextStep),
        (Preset::NewZealand, Planes::Tactical, Reset::SameStep),
    ];
    for side in [2, 3, 9, 19, 25] {
        for (preset, planes, reset) in choices {
            let mut config = BatchConfig::new(GAMES, Size::square(side).unwrap(), preset.rules());
            (config.planes, config.reset, config.threads) = (planes, reset, 1);
            assert_eq!(allocations_in_whole_games(config), 0, "{preset:?} on {side}x{side}");
        }
    }
}

#[test]
fn the_counter_sees_a_batch_being_made() {
    let config = BatchConfig::new(GAMES, Size::STANDARD, Preset::Chinese.rules());
    assert!(measure(|| drop(std::hint::black_box(Batch::new(config)))).count_total > 0);
}

#[test]
fn a_19x19_game_in_a_batch_takes_at_most_32_kb_with_its_history() {
    let mut config = BatchConfig::new(100, Size::STANDARD, Preset::Chinese.rules());
    config.threads = 1;
    let bytes = measure(|| drop(std::hint::black_box(Batch::new(config)))).bytes_max / 100;
    assert!((1000..=32_000).contains(&bytes), "{bytes} bytes");
    println!("{bytes} bytes a game");
}
