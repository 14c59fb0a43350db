//! A refereed game as a whole record: its clocks, fouls and rulings beside its moves.

use std::time::Duration;

use super::{
    Act, Adjustment, ClockChange, Event, Foul, Referee, Refusal, Role, Ruling, Seat, Settings,
    TimeControl,
};
use crate::sgf::Annotations;
use crate::{Color, Record};

/// A game's record, with what only its events tell. [`sgf::write_annotated`](crate::sgf::write_annotated)
/// writes the two together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transcript {
    /// As [`Referee::record`] gives it.
    pub record: Record,
    /// The time control, the time left after each move, and the minutes as comments.
    pub annotations: Annotations,
}

impl Transcript {
    /// Goes through a game's events. An error means that they are damaged.
    pub fn of(settings: Settings, events: &[Event]) -> Result<Transcript, Refusal> {
        let mut referee = Referee::new(settings, Duration::ZERO, 0)?;
        let mut annotations = Annotations::default();
        for event in events {
            let (before, earlier) = (referee.moves().len(), referee.result);
            referee.apply(event)?;
            let made = referee.moves().len();
            // A ruling on a move that is taken back stays on record.
            let undone = annotations.moves.split_off(annotations.moves.len().min(made + 1));
            let annotation = annotations.after(made);
            annotation.comments.extend(undone.into_iter().flat_map(|it| it.comments));
            if made > before && matches!(event.act, Act::Move { .. } | Act::Foul { .. }) {
                annotation.properties = time_left(&referee, referee.moves()[made - 1].0);
            }
            annotation.comments.extend(match (&event.act, earlier) {
                (Act::End { outcome, .. }, Some((old, _))) => {
                    Some(format!("The result {old} is changed to {outcome}."))
                }
                (Act::Continue, Some((old, _))) => {
                    Some(format!("The result {old} is withdrawn, and the game goes on."))
                }
                _ => comment(&referee, event),
            });
        }
        describe_clocks(&referee, &mut annotations);
        Ok(Transcript { record: referee.record(), annotations })
    }
}

fn seconds(time: Duration) -> String {
    (time.as_millis() as f64 / 1000.0).to_string()
}

/// In overtime SGF has the period as the time left, and beside it the stones or the periods.
fn time_left(referee: &Referee, mover: Color) -> Vec<(&'static str, String)> {
    let left = referee.clocks.at_turn(mover);
    let [time, count] = if mover == Color::Black { ["BL", "OB"] } else { ["WL", "OW"] };
    match left.periods.max(left.stones) {
        _ if !referee.is_timed(mover) || left.allowance().is_zero() => Vec::new(),
        units @ 1.. if left.main.is_zero() => {
            vec![(time, seconds(left.period)), (count, units.to_string())]
        }
        _ => vec![(time, seconds(left.main))],
    }
}

/// The main time and the overtime, in the words that servers use in `TM` and `OT`.
fn time_control(control: TimeControl) -> Option<(String, Option<String>)> {
    let overtime = match control {
        TimeControl::None => return None,
        TimeControl::Absolute { .. } => None,
        TimeControl::Fischer { increment, .. } => Some(format!("{} fischer", seconds(increment))),
        TimeControl::Japanese { period, periods, .. }
        | TimeControl::Chinese { period, periods, .. } => {
            Some(format!("{periods}x{} byo-yomi", seconds(period)))
        }
        TimeControl::Canadian { period, stones, .. } => {
            Some(format!("{stones}/{} Canadian", seconds(period)))
        }
    };
    Some((seconds(control.start().main), overtime))
}

/// SGF has one time control for both players, so two are put in words.
fn describe_clocks(referee: &Referee, annotations: &mut Annotations) {
    let (settings, mut remarks) = (referee.settings(), Vec::new());
    let controls = Seat::BOTH.map(|seat| time_control(settings.time_of(seat)));
    if controls[0] != controls[1] {
        for (seat, control) in Seat::BOTH.into_iter().zip(controls) {
            let time = match control {
                None => "no clock".into(),
                Some((main, None)) => format!("{main} seconds"),
                Some((main, Some(overtime))) => format!("{main} seconds and {overtime}"),
            };
            remarks.push(format!("{} has {time}.", name(referee, Role::Player(seat))));
        }
    } else if let [Some((main, overtime)), _] = controls {
        annotations.info.push(("TM", main));
        annotations.info.extend(overtime.map(|overtime| ("OT", overtime)));
    }
    if !settings.lag.is_zero() {
        remarks.push(format!("The first {} seconds of each turn are free.", seconds(settings.lag)));
    }
    annotations.info.extend((!remarks.is_empty()).then(|| ("GC", remarks.join(" "))));
}

fn name(referee: &Referee, role: Role) -> String {
    let color = if let Role::Player(seat) = role { referee.color_of(seat) } else { None };
    color.map_or_else(|| role.to_string().replacen("the", "The", 1), |color| color.to_string())
}

fn comment(referee: &Referee, event: &Event) -> Option<String> {
    let with_reason = |text: String, reason: &str| match reason.trim() {
        "" => text,
        reason => format!("{text} Reason: {reason}"),
    };
    Some(match &event.act {
        Act::Foul { color, mv, foul, .. } => {
            let what = match foul {
                Foul::ForbiddenPoint => "a forbidden point, and loses the turn",
                Foul::Ko => "which retakes the ko at once, and loses the turn",
                Foul::TwoInARow => "a second move in a row, and loses the game",
            };
            format!("Foul: {color} plays {mv}, {what}.")
        }
        Act::Rule(ruling) => with_reason(ruled(referee, ruling), &ruling.reason),
        Act::Adjust(it) => with_reason(adjusted(it), &it.reason),
        Act::Appeal { reason, .. } => {
            with_reason(format!("{} appeals.", name(referee, event.by)), reason)
        }
        Act::Agree { displacement: stone, leave } if event.by == Role::Service => {
            let (from, to, fate) = (stone.from, stone.to, if *leave { "left" } else { "put back" });
            format!("The stone of {from} was found on {to}, and is {fate} by agreement.")
        }
        _ => return None,
    })
}

fn ruled(referee: &Referee, ruling: &Ruling) -> String {
    let seat = ruling.against_seat.map(|seat| name(referee, Role::Player(seat)));
    let player = ruling.against.map(|color| color.to_string()).or(seat);
    let facts = [
        Some(in_words(ruling.incident)),
        player.map(|player| player + if ruling.on_purpose { ", on purpose" } else { "" }),
        ruling.displacement.map(|stone| format!("from {} to {}", stone.from, stone.to)),
    ];
    let facts = Vec::from_iter(facts.into_iter().flatten()).join(", ");
    format!("Ruling {} ({facts}): {}.", ruling.number, in_words(ruling.decision))
}

fn adjusted(Adjustment { color, change, .. }: &Adjustment) -> String {
    match *change {
        ClockChange::Add(time) => format!("The referee gives {color} {} seconds.", seconds(time)),
        ClockChange::Take(time) => {
            format!("The referee takes {} seconds from {color}.", seconds(time))
        }
        ClockChange::Set(left) => {
            format!(
                "The referee sets {color}'s clock, with {} seconds of main time.",
                seconds(left.main)
            )
        }
    }
}

/// `MovedStone` as `moved stone`.
fn in_words(value: impl std::fmt::Debug) -> String {
    let name = format!("{value:?}");
    let spaced =
        name.chars().flat_map(|it| it.is_uppercase().then_some(' ').into_iter().chain([it]));
    String::from_iter(spaced).trim().to_lowercase()
}
