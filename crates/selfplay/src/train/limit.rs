//! When a call of `train` ends.

use std::time::{Duration, Instant};

/// It ends at whichever comes first, and with neither, when it is stopped.
#[derive(Clone, Copy)]
pub struct Limit {
    /// When the call began.
    pub start: Instant,
    /// How long it may take.
    pub time: Option<Duration>,
    /// How many new games it may play, or train for.
    pub games: Option<u64>,
}

impl Limit {
    /// The share that has passed, from 0 to 1, if there is a limit at all.
    pub(super) fn passed(&self, games: f64) -> Option<f64> {
        let by_time = self.time.map(|time| self.start.elapsed().div_duration_f64(time));
        let by_games = self.games.map(|most| games / most as f64);
        by_time.into_iter().chain(by_games).reduce(f64::max).map(|share| share.min(1.0))
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        self.time.is_some_and(|time| self.start.elapsed() >= time)
    }

    pub(super) fn is_out_of_games(&self, games: u64) -> bool {
        self.games.is_some_and(|most| games >= most)
    }

    pub(super) fn left(&self, games: u64) -> Option<Duration> {
        let passed = self.passed(games as f64).filter(|&passed| passed > 0.0)?;
        Duration::try_from_secs_f64(self.start.elapsed().as_secs_f64() * (1.0 - passed) / passed)
            .ok()
    }
}
