//! Between the referee's types and their messages.

mod clock;
mod event;
mod ruling;
mod settings;
mod start;
mod state;

pub(crate) use clock::{read_adjustment, read_clock};
pub(crate) use event::{read_event, stored_event, visible_event};
pub(crate) use ruling::{read_displacement, read_ruling};
pub(crate) use settings::{read_settings, settings_message};
pub(crate) use start::read_start;
pub(crate) use state::{call_message, record_message, state_message};

use std::fmt::Display;
use std::str::FromStr;

use tianyuan_rules::referee::{Decision, Ending, Foul, Incident, Pause, Phase, Seat};
use tianyuan_rules::{Color, Point};

use super::{InvalidField, known};
use crate::proto;

/// A value that a message holds as an enum's number.
pub(crate) trait Numbered: Sized {
    fn number(self) -> i32;

    /// Nothing, if the field was left unspecified.
    fn read_optional(field: &str, number: i32) -> Result<Option<Self>, InvalidField>;

    fn read(field: &str, number: i32) -> Result<Self, InvalidField> {
        Self::read_optional(field, number)?.ok_or_else(|| InvalidField::new(field, "is missing"))
    }
}

/// For enums whose names are the same on both sides.
macro_rules! numbered {
    ($($kind:ident { $($value:ident),* })*) => {$(
        impl Numbered for $kind {
            fn number(self) -> i32 {
                let pairs = [$(($kind::$value, proto::$kind::$value)),*];
                pairs.into_iter().find(|pair| pair.0 == self).map_or(0, |pair| pair.1.into())
            }

            fn read_optional(field: &str, number: i32) -> Result<Option<Self>, InvalidField> {
                Ok(match known(field, number)? {
                    proto::$kind::Unspecified => None,
                    $(proto::$kind::$value => Some($kind::$value),)*
                })
            }
        }
    )*};
}

numbered! {
    Color { Black, White }
    Seat { First, Second }
    Foul { ForbiddenPoint, Ko, TwoInARow }
    Pause { Suspend, Adjourn, Reopen }
    Phase { Seating, Hiding, Guessing, Playing, Sealing, Suspended, Counting, Over }
    Incident { MovedStone, DroppedStone, RemovedStones, DisplacedStone, BoardUpset, LongCycle, Appeal, Other }
    Decision { Restore, Leave, TakeBack, Warning, Pardon, Count, Draw, Replay, Loss, Correct }
    Ending { Count, CountingTime, Resignation, Time, Foul, Ruling, Replay, Cycle, Abandoned, MoveLimit }
}

pub(crate) fn parse<T: FromStr<Err: Display>>(field: &str, text: &str) -> Result<T, InvalidField> {
    text.parse().map_err(|error| InvalidField::new(field, error))
}

pub(crate) fn read_stones(texts: &[String]) -> Result<Vec<Point>, InvalidField> {
    const MOST: usize = tianyuan_rules::Size::MAX.pow(2);
    if texts.len() > MOST {
        return Err(InvalidField::new("stones", format!("no board has more than {MOST}")));
    }
    texts.iter().enumerate().map(|(index, text)| parse(&format!("stones[{index}]"), text)).collect()
}
