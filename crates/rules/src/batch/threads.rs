//! The threads that share a step.

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::shard::Shard;

/// Fewer games than this are not worth handing to another thread.
const SMALLEST_SHARE: usize = 128;

/// Helpers of the calling thread, which takes a share too: it is awake, and its cache is warm.
#[derive(Debug)]
pub(super) struct Helpers(Option<ThreadPool>);

impl Helpers {
    pub fn new(threads: usize, games: usize) -> Helpers {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = if threads == 0 { cores() } else { threads }.min(games / SMALLEST_SHARE);
        // Where no thread can be started, the caller does it all.
        let pool = || ThreadPoolBuilder::new().num_threads(threads - 1).build().ok();
        Helpers((threads > 1).then(pool).flatten())
    }

    pub fn run(&self, mut shard: Shard<'_>) {
        let Some(pool) = &self.0 else { return shard.run() };
        pool.in_place_scope(|scope| {
            for threads in (2..=pool.current_num_threads() + 1).rev() {
                let share = shard.split_off(shard.games.len() / threads);
                scope.spawn(|_| share.run());
            }
            shard.run();
        });
    }
}
