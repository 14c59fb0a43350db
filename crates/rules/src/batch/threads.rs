//! The threads that share a step.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::shard::Shard;

/// Fewer games than this are not worth handing to another thread.
const SMALLEST_SHARE: usize = 128;
/// A few hundred microseconds of them. Waking a thread that sleeps can take as long as half a step.
const YIELDS_BEFORE_SLEEP: usize = 1000;

/// Helpers of the calling thread, which takes a share too: it is awake, and its cache is warm.
#[derive(Debug)]
pub(super) struct Helpers {
    pool: Option<ThreadPool>,
    steps: Arc<AtomicUsize>,
}

impl Helpers {
    pub fn new(threads: usize, games: usize) -> Helpers {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = if threads == 0 { cores() } else { threads }.min(games / SMALLEST_SHARE);
        // Where no thread can be started, the caller does it all.
        let pool = || ThreadPoolBuilder::new().num_threads(threads - 1).build().ok();
        Helpers { pool: (threads > 1).then(pool).flatten(), steps: Arc::default() }
    }

    pub fn run(&self, mut shard: Shard<'_>) {
        let Some(pool) = &self.pool else { return shard.run() };
        let (helpers, done) = (pool.current_num_threads(), &AtomicUsize::new(0));
        let step = self.steps.load(Relaxed) + 1;
        pool.in_place_scope(|scope| {
            for threads in (2..=helpers + 1).rev() {
                let (share, steps) = (shard.split_off(shard.games.len() / threads), &self.steps);
                scope.spawn(move |_| {
                    share.run();
                    let steps = steps.clone();
                    rayon::spawn(move || stay_awake_until(|| steps.load(Relaxed) > step));
                    done.fetch_add(1, Relaxed);
                });
            }
            self.steps.store(step, Relaxed);
            shard.run();
            stay_awake_until(|| done.load(Relaxed) == helpers);
        });
    }
}

/// Only puts off sleep: the pool does the waiting that matters.
fn stay_awake_until(is_time: impl Fn() -> bool) {
    (0..YIELDS_BEFORE_SLEEP).take_while(|_| !is_time()).for_each(|_| std::thread::yield_now());
}
