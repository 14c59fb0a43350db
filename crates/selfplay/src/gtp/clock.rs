//! How long the engine may think.

use std::time::Duration;

use tianyuan_rules::{ByColor, Color};

/// Kept back from every move, for the connection.
const LAG: f64 = 0.1;

/// What follows the main time, or adds to it. All times are in seconds.
#[derive(Clone, Copy)]
pub enum Overtime {
    None,
    /// So long for each so many stones.
    Canadian(f64, u32),
    /// So long for each move. The engine never spends a period, so their number does not matter.
    Byoyomi(f64),
    /// So much more after each move.
    Fischer(f64),
}

/// Seconds left, and the stones or periods that go with them; 0 of those means main time.
#[derive(Clone, Copy, Default)]
struct Left {
    seconds: f64,
    count: u32,
}

#[derive(Clone, Copy)]
pub struct Clock {
    main: f64,
    overtime: Overtime,
    left: ByColor<Left>,
}

impl Clock {
    /// A clock, unless the settings are GTP's way of saying that there is no limit.
    pub fn new(main: f64, overtime: Overtime) -> Option<Clock> {
        let overtime = match overtime {
            Overtime::Canadian(0.0, _) | Overtime::Byoyomi(0.0) => Overtime::None,
            Overtime::Canadian(_, 0) => return None,
            other => other,
        };
        let mut clock = Clock { main, overtime, left: ByColor::default() };
        clock.restart();
        (main > 0.0 || !matches!(overtime, Overtime::None)).then_some(clock)
    }

    pub fn restart(&mut self) {
        self.left = ByColor::from_fn(|_| Left { seconds: self.main, count: 0 });
    }

    pub fn set_left(&mut self, color: Color, seconds: f64, count: u32) {
        self.left[color] = Left { seconds, count };
    }

    pub fn allowance(&self, color: Color, empty_points: usize) -> Duration {
        let Left { seconds, count } = self.left[color];
        let share = seconds / (empty_points as f64 / 2.0 + 10.0);
        let seconds = match (self.overtime, count) {
            (Overtime::Fischer(increment), _) => (share + increment).min(seconds / 2.0),
            (Overtime::Byoyomi(period), 0) => share.max(period),
            (Overtime::Byoyomi(period), _) => seconds.min(period),
            (Overtime::Canadian(period, stones), 0) => share.max(period / f64::from(stones)),
            (Overtime::None, 0) => share,
            (_, stones) => seconds / f64::from(stones),
        };
        Duration::try_from_secs_f64(0.8 * seconds - LAG).unwrap_or_default()
    }

    /// Keeps the time itself, for a controller that does not send `time_left`.
    pub fn spend(&mut self, color: Color, time: Duration) {
        let left = &mut self.left[color];
        left.seconds -= time.as_secs_f64();
        match (self.overtime, left.count) {
            (Overtime::Fischer(increment), _) => left.seconds += increment,
            (_, 0) => {}
            (Overtime::Byoyomi(period), _) => left.seconds = period,
            (Overtime::Canadian(seconds, count), 1) => *left = Left { seconds, count },
            _ => left.count -= 1,
        }
    }
}
