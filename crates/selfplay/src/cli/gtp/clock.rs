//! How long the engine may think.

use std::time::Duration;

use tianyuan_rules::{ByColor, Color};

/// Kept back from every move, for the connection.
const LAG: f64 = 0.1;

/// Seconds left, and the stones to play in them; 0 stones means main time.
#[derive(Clone, Copy, Default)]
struct Left {
    seconds: f64,
    stones: u32,
}

/// Canadian byo-yomi, as GTP has it.
#[derive(Clone, Copy)]
pub struct Clock {
    main: f64,
    period: Left,
    left: ByColor<Left>,
}

impl Clock {
    /// A clock, unless the settings are GTP's way of saying that there is no limit.
    pub fn new(main: u32, period: u32, stones: u32) -> Option<Clock> {
        let period = Left { seconds: period.into(), stones: if period == 0 { 0 } else { stones } };
        let mut clock = Clock { main: main.into(), period, left: ByColor::default() };
        clock.restart();
        (period.stones > 0 || period.seconds == 0.0 && main > 0).then_some(clock)
    }

    pub fn restart(&mut self) {
        self.left = ByColor::from_fn(|_| Left { seconds: self.main, stones: 0 });
    }

    pub fn set_left(&mut self, color: Color, seconds: f64, stones: u32) {
        self.left[color] = Left { seconds, stones };
    }

    pub fn allowance(&self, color: Color, empty_points: usize) -> Duration {
        let per_stone =
            |left: Left| if left.stones > 0 { left.seconds / f64::from(left.stones) } else { 0.0 };
        let seconds = match self.left[color] {
            Left { seconds, stones: 0 } => {
                (seconds / (empty_points as f64 / 2.0 + 10.0)).max(per_stone(self.period))
            }
            period => per_stone(period),
        };
        Duration::try_from_secs_f64(0.8 * seconds - LAG).unwrap_or_default()
    }

    /// Keeps the time itself, for a controller that does not send `time_left`.
    pub fn spend(&mut self, color: Color, time: Duration) {
        let left = &mut self.left[color];
        left.seconds -= time.as_secs_f64();
        match left.stones {
            0 => {}
            1 => *left = self.period,
            _ => left.stones -= 1,
        }
    }
}
