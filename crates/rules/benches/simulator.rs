//! Steps, steps with planes, playouts and replay, by board size and thread count.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use rayon::prelude::*;
use tianyuan_rules::{Batch, BatchConfig, Buffers, Game, Reset, Rules, Size};

const GAMES: usize = 1024;

/// Times `work`, which does so many `units` and must give the same number of them every time.
fn for_each_case<F: FnMut() -> usize + Send>(
    criterion: &mut Criterion,
    name: &str,
    prepare: impl Fn(Size, usize) -> F,
) {
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10).sampling_mode(criterion::SamplingMode::Flat);
    for (side, threads) in [9, 13, 19].into_iter().flat_map(|side| [(side, 1), (side, 2)]) {
        let size = Size::square(side).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut work = prepare(size, threads);
        let units = pool.install(&mut work);
        group.throughput(Throughput::Elements(units as u64));
        group.bench_function(BenchmarkId::new(size.to_string(), threads), |bencher| {
            bencher.iter(|| assert_eq!(pool.install(&mut work), units));
        });
    }
}

/// The games start together, so only a whole game's steps weigh openings and endings fairly.
fn stepping(size: Size, threads: usize, observed: bool) -> impl FnMut() -> usize {
    let mut config = BatchConfig::new(GAMES, size, Rules::default());
    config.threads = threads;
    let (mut actions, mut legal) = (vec![0; GAMES], vec![0; GAMES * size.actions()]);
    let mut planes = vec![0; GAMES * config.planes.values(size)];
    let (steps, mut batch) = (config.max_moves, Batch::new(config).unwrap());
    move || {
        for _ in 0..steps {
            batch.sample_actions(&mut actions).unwrap();
            let mut buffers = Buffers::default();
            (buffers.legal, buffers.observations) =
                (Some(&mut legal[..]), observed.then_some(&mut planes[..]));
            batch.step(&actions, buffers).unwrap();
        }
        steps * legal.chunks(size.actions()).filter(|mask| mask[size.points()] == 1).count()
    }
}

fn playouts(size: Size, _: usize) -> impl FnMut() -> usize {
    let game = Game::new(size, Rules::default());
    move || (0..GAMES as u64).into_par_iter().filter(|&seed| game.playout(seed).moves > 0).count()
}

/// Its units are moves.
fn replay(size: Size, _: usize) -> impl FnMut() -> usize {
    let mut config = BatchConfig::new(GAMES, size, Rules::default());
    config.reset = Reset::Never;
    let (mut actions, mut batch) = (vec![0; GAMES], Batch::new(config).unwrap());
    for _ in 0..size.points() * 2 / 3 {
        batch.sample_actions(&mut actions).unwrap();
        batch.step(&actions, Buffers::default()).unwrap();
    }
    let records: Vec<_> = batch.games().iter().map(Game::record).collect();
    move || records.par_iter().map(|record| record.replay().game.move_count()).sum()
}

fn simulator(criterion: &mut Criterion) {
    for_each_case(criterion, "steps", |size, threads| stepping(size, threads, false));
    for_each_case(criterion, "steps with planes", |size, threads| stepping(size, threads, true));
    for_each_case(criterion, "playouts", playouts);
    for_each_case(criterion, "replay", replay);
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    targets = simulator
}
criterion_main!(benches);
