//! Reading out the seconds.

use std::fmt;
use std::time::Duration;

use super::Referee;

/// The seconds left in a period at each call: in a minute, 30, 40, 50, 55, 58 and 60 have gone.
const BEFORE_THE_LAST: &[u32] = &[30, 20, 10, 5, 2, 0];
const IN_THE_LAST: &[u32] = &[30, 20, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0];

/// What the timekeeper says to a player in byo-yomi or in the reserve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's comment names its fields")]
pub enum Call {
    /// So many seconds of the period have gone.
    Seconds(u32),
    /// A period of so many `seconds` is lost, and so many are `left`.
    PeriodLost { seconds: u32, left: u32 },
    /// The last ten seconds of the last period, from 1 to 10, which is the loss.
    Count(u32),
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counted = |count, unit| format!("{count} {unit}{}", if count == 1 { "" } else { "s" });
        match *self {
            Call::Seconds(seconds) => f.write_str(&counted(seconds, "second")),
            Call::PeriodLost { seconds, left } => {
                let unit = if seconds == 60 { "minute" } else { "period" };
                write!(f, "{}: {} left", counted(seconds, "second"), counted(left, unit))
            }
            Call::Count(count) => write!(f, "{count}"),
        }
    }
}

impl Referee {
    /// The first call later than `after` if nobody moves, and its time. A period other than a minute
    /// has the same calls, counted back from its end.
    pub fn next_call(&self, after: Duration) -> Option<(Duration, Call)> {
        let (deadline, turn) =
            (self.clocks.deadline(self.to_move())?, self.clocks.at_turn(self.to_move()));
        let length = turn.period.as_secs() as u32;
        let calls = (0..turn.periods).rev().flat_map(|left| {
            let moments = if left == 0 { IN_THE_LAST } else { BEFORE_THE_LAST };
            moments.iter().filter(move |&&to_go| to_go < length).filter_map(move |&to_go| {
                let call = match (left, to_go) {
                    (0, ..10) => Call::Count(10 - to_go),
                    (_, 0) => Call::PeriodLost { seconds: length, left },
                    _ => Call::Seconds(length - to_go),
                };
                let early = turn.period * left + Duration::from_secs(to_go.into());
                Some((deadline.checked_sub(early)?, call))
            })
        });
        // What came before the last event was called then, or fell in a suspension.
        calls.into_iter().find(|&(at, _)| at > after.max(self.time))
    }
}
