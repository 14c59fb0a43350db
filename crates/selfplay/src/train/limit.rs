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
    /// Whether those are for the whole run, so that what its earlier calls have spent counts.
    pub is_total: bool,
    /// That time, and those games.
    spent: (Duration, f64),
}

impl Limit {
    /// That of a call which begins now.
    pub fn new(time: Option<Duration>, games: Option<u64>, is_total: bool) -> Limit {
        Limit { start: Instant::now(), time, games, is_total, spent: (Duration::ZERO, 0.0) }
    }

    /// The same in a run whose earlier calls have trained for so many seconds and games.
    pub(super) fn after(self, seconds: f64, games: f64) -> Limit {
        let spent = (Duration::try_from_secs_f64(seconds).unwrap_or_default(), games);
        if self.is_total { Limit { spent, ..self } } else { self }
    }

    /// The share that has passed, from 0 to 1, if there is a limit at all.
    pub(super) fn passed(&self, games: f64) -> Option<f64> {
        self.share(self.start.elapsed(), games)
    }

    /// Whether the earlier calls have left no more than this time, or these games.
    pub(super) fn is_spent(&self, time: Duration, games: u64) -> bool {
        let share = self.share(self.start.elapsed() + time, games as f64);
        self.spent != Default::default() && share == Some(1.0)
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        self.time.is_some_and(|time| self.spent.0 + self.start.elapsed() >= time)
    }

    pub(super) fn is_out_of_games(&self, games: u64) -> bool {
        self.games.is_some_and(|most| self.spent.1 + games as f64 >= most as f64)
    }

    pub(super) fn left(&self, games: u64) -> Option<Duration> {
        let (before, passed) = (self.share(Duration::ZERO, 0.0)?, self.passed(games as f64)?);
        let seconds = self.start.elapsed().as_secs_f64() * (1.0 - passed) / (passed - before);
        Duration::try_from_secs_f64(seconds).ok()
    }

    fn share(&self, elapsed: Duration, games: f64) -> Option<f64> {
        let by_time = self.time.map(|time| (self.spent.0 + elapsed).div_duration_f64(time));
        let by_games = self.games.map(|most| (self.spent.1 + games) / most as f64);
        by_time.into_iter().chain(by_games).reduce(f64::max).map(|share| share.min(1.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_total_budget_goes_on_from_where_the_run_had_come() {
        let hour = Some(Duration::from_secs(3600));
        let passed =
            |limit: Limit| (100.0 * limit.after(2700.0, 30.0).passed(10.0).unwrap()).round();
        assert_eq!(passed(Limit::new(hour, None, true)), 75.0);
        assert_eq!(passed(Limit::new(hour, None, false)), 0.0);
        assert_eq!(passed(Limit::new(None, Some(100), true)), 40.0);
        assert_eq!(passed(Limit::new(None, Some(100), false)), 10.0);
    }
}
