//! Events, for the store and for watchers.

use std::time::Duration;

use tianyuan_rules::referee::{Act, Estimate, Event, Role, Seat, Secret};

use super::clock::{clock_adjusted, clock_set, read_clock_adjusted, read_clock_set};
use super::ruling::{displacement_message, ruling_message};
use super::start::{read_started, started};
use super::{Numbered, parse, read_displacement, read_ruling, read_stones};
use crate::convert::{known, names};
use crate::proto::game_event::{self as kinds, Kind};
use crate::{InvalidField, proto};

const ROLES: [(proto::Role, Role); 4] = [
    (proto::Role::First, Role::Player(Seat::First)),
    (proto::Role::Second, Role::Player(Seat::Second)),
    (proto::Role::Referee, Role::Referee),
    (proto::Role::Service, Role::Service),
];

fn role_number(role: Role) -> i32 {
    ROLES.iter().find(|pair| pair.1 == role).map_or(0, |pair| pair.0.into())
}

fn read_role(field: &str, number: i32) -> Result<Role, InvalidField> {
    let role: proto::Role = known(field, number)?;
    let found = ROLES.iter().find(|pair| pair.0 == role);
    found.map(|pair| pair.1).ok_or_else(|| InvalidField::new(field, "is missing"))
}

/// The event without its secret. Every event that leaves the service is made here.
pub(crate) fn visible_event(event: &Event) -> proto::GameEvent {
    proto::GameEvent {
        number: event.number as u32,
        elapsed_millis: event.at.as_millis() as u64,
        by: role_number(event.by),
        kind: visible_kind(&event.act),
        request: None,
    }
}

pub(crate) fn stored_event(event: &Event) -> proto::GameEvent {
    let mut message = proto::GameEvent { request: event.request, ..visible_event(event) };
    match (&mut message.kind, &event.act) {
        (Some(Kind::StonesHidden(kind)), Act::Hide { stones }) => kind.stones = stones.0,
        (Some(Kind::MoveSealed(kind)), Act::Seal { mv, .. }) => kind.r#move = mv.0.to_string(),
        _ => {}
    }
    message
}

fn visible_kind(act: &Act) -> Option<Kind> {
    Some(match *act {
        Act::Join { ref name } => {
            Kind::Joined(kinds::Joined { name: name.clone(), ..Default::default() })
        }
        Act::Hide { .. } => Kind::StonesHidden(kinds::StonesHidden::default()),
        Act::Guess { odd } => Kind::Guessed(kinds::Guessed { odd }),
        Act::Begin { black, hidden } => {
            Kind::Began(kinds::Began { black: black.number(), hidden_stones: hidden })
        }
        Act::Move { number, mv } => {
            Kind::Moved(kinds::Moved { move_number: number as u32, r#move: mv.to_string() })
        }
        Act::Foul { color, number, mv, foul } => Kind::Fouled(kinds::Fouled {
            color: color.number(),
            move_number: number as u32,
            r#move: mv.to_string(),
            foul: foul.number(),
        }),
        Act::Resign => Kind::Resigned(kinds::Resigned {}),
        Act::AskUndo { number } => Kind::UndoAsked(kinds::UndoAsked { move_number: number as u32 }),
        Act::AnswerUndo { number, consent } => {
            Kind::UndoAnswered(kinds::UndoAnswered { move_number: number as u32, consent })
        }
        Act::TakeBack { moves } => Kind::TakenBack(kinds::TakenBack { move_count: moves as u32 }),
        Act::Propose { marking, ref dead } => Kind::DeadProposed(kinds::DeadProposed {
            marking: marking as u32,
            stones: names(dead.iter().copied()),
            doubts: None,
        }),
        Act::Estimate(ref it) => Kind::DeadProposed(kinds::DeadProposed {
            marking: it.marking as u32,
            stones: names(it.dead.iter().copied()),
            doubts: Some(kinds::Doubts {
                stones: names(it.doubtful.iter().copied()),
                confidence: it.confidence.clone(),
            }),
        }),
        Act::SetClock { color, left } => {
            Kind::ClockSet(kinds::ClockSet { color: color.number(), ..clock_set(left) })
        }
        Act::Adjust(ref it) => Kind::ClockAdjusted(clock_adjusted(it)),
        Act::Continue => Kind::Continued(kinds::Continued {}),
        Act::Start(ref start) => Kind::Started(started(start)),
        Act::Reissue { holder } => Kind::TokenReissued(kinds::TokenReissued {
            role: role_number(holder),
            ..Default::default()
        }),
        Act::Note => Kind::RequestNoted(kinds::RequestNoted {}),
        Act::Refer => Kind::CountReferred(kinds::CountReferred {}),
        Act::Mark { ref stones, dead } => Kind::DeadMarked(kinds::DeadMarked {
            stones: names(stones.iter().copied()),
            alive: !dead,
        }),
        Act::Accept { marking } => {
            Kind::CountAccepted(kinds::CountAccepted { marking: marking as u32 })
        }
        Act::Resume { number } => {
            Kind::PlayResumed(kinds::PlayResumed { move_number: number as u32 })
        }
        Act::Pause(pause) => Kind::Paused(kinds::Paused { pause: pause.number() }),
        Act::Seal { number, .. } => {
            Kind::MoveSealed(kinds::MoveSealed { move_number: number as u32, ..Default::default() })
        }
        Act::Agree { displacement, leave } => {
            Kind::DisplacementAgreed(displacement_message(displacement, leave))
        }
        Act::Rule(ref ruling) => Kind::Ruled(ruling_message(ruling)),
        Act::Appeal { event, ref reason } => {
            Kind::Appealed(kinds::Appealed { event_number: event as u32, reason: reason.clone() })
        }
        Act::Cycle => Kind::CycleFound(kinds::CycleFound {}),
        Act::End { outcome, ending } => {
            Kind::Ended(kinds::Ended { result: outcome.to_string(), ending: ending.number() })
        }
        _ => return None,
    })
}

pub(crate) fn read_event(stored: proto::GameEvent) -> Result<Event, InvalidField> {
    let mut event = Event::new(
        stored.number as usize,
        Duration::from_millis(stored.elapsed_millis),
        read_role("by", stored.by)?,
        read_act(stored.kind.ok_or_else(|| InvalidField::new("kind", "is missing"))?)?,
    );
    event.request = stored.request;
    Ok(event)
}

fn read_act(kind: Kind) -> Result<Act, InvalidField> {
    Ok(match kind {
        Kind::Joined(it) => Act::Join { name: it.name },
        Kind::StonesHidden(it) => Act::Hide { stones: Secret(it.stones) },
        Kind::Guessed(it) => Act::Guess { odd: it.odd },
        Kind::Began(it) => {
            Act::Begin { black: Numbered::read("black", it.black)?, hidden: it.hidden_stones }
        }
        Kind::Moved(it) => {
            Act::Move { number: it.move_number as usize, mv: parse("move", &it.r#move)? }
        }
        Kind::Fouled(it) => Act::Foul {
            color: Numbered::read("color", it.color)?,
            number: it.move_number as usize,
            mv: parse("move", &it.r#move)?,
            foul: Numbered::read("foul", it.foul)?,
        },
        Kind::Resigned(_) => Act::Resign,
        Kind::UndoAsked(it) => Act::AskUndo { number: it.move_number as usize },
        Kind::UndoAnswered(it) => {
            Act::AnswerUndo { number: it.move_number as usize, consent: it.consent }
        }
        Kind::TakenBack(it) => Act::TakeBack { moves: it.move_count as usize },
        Kind::DeadProposed(it) => {
            let (marking, dead) = (it.marking as usize, read_stones(&it.stones)?);
            let Some(doubts) = it.doubts else { return Ok(Act::Propose { marking, dead }) };
            let mut estimate = Box::<Estimate>::default();
            (estimate.marking, estimate.dead) = (marking, dead);
            (estimate.doubtful, estimate.confidence) =
                (read_stones(&doubts.stones)?, doubts.confidence);
            Act::Estimate(estimate)
        }
        Kind::ClockSet(it) => {
            Act::SetClock { color: Numbered::read("color", it.color)?, left: read_clock_set(it) }
        }
        Kind::ClockAdjusted(it) => Act::Adjust(Box::new(read_clock_adjusted(it)?)),
        Kind::Continued(_) => Act::Continue,
        Kind::Started(it) => Act::Start(Box::new(read_started(it)?)),
        Kind::TokenReissued(it) => Act::Reissue { holder: read_role("role", it.role)? },
        Kind::RequestNoted(_) => Act::Note,
        Kind::CountReferred(_) => Act::Refer,
        Kind::DeadMarked(it) => Act::Mark { stones: read_stones(&it.stones)?, dead: !it.alive },
        Kind::CountAccepted(it) => Act::Accept { marking: it.marking as usize },
        Kind::PlayResumed(it) => Act::Resume { number: it.move_number as usize },
        Kind::Paused(it) => Act::Pause(Numbered::read("pause", it.pause)?),
        Kind::MoveSealed(it) => {
            let unreadable = |_| InvalidField::new("move", "is unreadable");
            let mv = Secret(it.r#move.parse().map_err(unreadable)?);
            Act::Seal { number: it.move_number as usize, mv }
        }
        Kind::DisplacementAgreed(it) => {
            Act::Agree { displacement: read_displacement(&it)?, leave: it.leave }
        }
        Kind::Ruled(it) => Act::Rule(Box::new(read_ruling(&it)?)),
        Kind::Appealed(it) => Act::Appeal { event: it.event_number as usize, reason: it.reason },
        Kind::CycleFound(_) => Act::Cycle,
        Kind::Ended(it) => Act::End {
            outcome: parse("result", &it.result)?,
            ending: Numbered::read("ending", it.ending)?,
        },
    })
}
