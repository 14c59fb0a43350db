//! When a call of `train` ends.

use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct Limit {
    pub start: Instant,
    pub time: Option<Duration>,
    pub games: Option<u64>,
}

impl Limit {
    /// The share that has passed, from 0 to 1, if there is a limit at all.
    pub fn passed(&self, games: u64) -> Option<f64> {
        let by_time = self.time.map(|time| self.start.elapsed().div_duration_f64(time));
        let by_games = self.games.map(|most| games as f64 / most as f64);
        by_time.into_iter().chain(by_games).reduce(f64::max).map(|share| share.min(1.0))
    }

    pub fn left(&self, games: u64) -> Option<Duration> {
        let passed = self.passed(games).filter(|&passed| passed > 0.0)?;
        Duration::try_from_secs_f64(self.start.elapsed().as_secs_f64() * (1.0 - passed) / passed)
            .ok()
    }
}
