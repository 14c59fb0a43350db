//! A game as it stands.

use std::time::Duration;

use tianyuan_rules::referee::{Call, Referee, Seat};
use tianyuan_rules::{Color, sgf};

use super::ruling::displacement_message;
use super::{Numbered, settings_message, visible_event};
use crate::convert::names;
use crate::proto;

/// All but what only the store knows: the id, when it was created, its details and its engines.
pub(crate) fn state_message(referee: &Referee, now: Duration) -> proto::GameState {
    let position = proto::Position { to_move: referee.to_move().number(), ..referee.game().into() };
    let deadline = referee.deadline().filter(|_| referee.running_clock().is_none());
    proto::GameState {
        settings: Some(settings_message(referee.settings())),
        phase: referee.phase().number(),
        players: Seat::BOTH.map(|seat| player(referee, seat, now)).into(),
        position: Some(position),
        move_count: referee.moves().len() as u32,
        last_move: referee.moves().last().map(|(_, mv)| mv.to_string()).unwrap_or_default(),
        event_count: referee.event_count() as u32,
        seconds_to_deadline: deadline.map(|at| at.saturating_sub(now).as_secs_f64()),
        has_sealed_move: referee.has_sealed_move(),
        waits_for_referee: referee.waits_for_referee(),
        in_cycle: referee.is_in_cycle(),
        agreement: referee.count().map(|count| proto::Agreement {
            marking: referee.marking() as u32,
            proposed: !referee.needs_proposal(),
            count: Some((&count).into()),
            proposed_dead: names(referee.proposed_dead().iter().flat_map(|dead| dead.iter())),
        }),
        result: referee.result().map(|(outcome, _)| outcome.to_string()).unwrap_or_default(),
        ending: referee.result().map_or(0, |(_, ending)| ending.number()),
        minutes: referee.minutes().iter().map(visible_event).collect(),
        ..Default::default()
    }
}

/// The game as `RulesService` takes it, with what SGF cannot say.
pub(crate) fn record_message(referee: &Referee) -> proto::Game {
    let record = referee.record();
    proto::Game {
        sgf: sgf::write(&record),
        options: Some((&referee.settings().rules).into()),
        resumed_after: record.resumed_after.map(|moves| moves as u32),
        ..Default::default()
    }
}

fn player(referee: &Referee, seat: Seat, now: Duration) -> proto::Player {
    let name = referee.name(seat);
    let seated = proto::Player {
        name: name.unwrap_or_default().into(),
        joined: name.is_some(),
        clock: clock(referee, seat, now),
        ..Default::default()
    };
    let Some(color) = referee.color_of(seat) else { return seated };
    let remedy = referee.remedy(color);
    proto::Player {
        color: color.number(),
        warnings: referee.warnings()[color] as u32,
        asks_undo: referee.undo_asked_by() == Some(color),
        asks_pause: referee.wish(color).map_or(0, Numbered::number),
        asks_displacement: remedy.map(|it| displacement_message(it.displacement, it.leave)),
        accepted: referee.has_accepted(color),
        may_resume: referee.may_resume(color),
        ..seated
    }
}

fn clock(referee: &Referee, seat: Seat, now: Duration) -> Option<proto::Clock> {
    let left = referee.clock_of(seat, now)?;
    let running = referee.running_clock().is_some_and(|color| referee.seat_of(color) == Some(seat));
    Some(proto::Clock {
        running,
        lag_seconds: if running { referee.lag_left(now).as_secs_f64() } else { 0.0 },
        main_seconds: left.main.as_secs_f64(),
        period_seconds: left.period.as_secs_f64(),
        periods: left.periods,
        stones: left.stones,
    })
}

pub(crate) fn call_message(color: Color, call: Call) -> proto::TimeCall {
    let (seconds, periods_left, count) = match call {
        Call::Seconds(seconds) => (Some(seconds), None, None),
        Call::PeriodLost { seconds, left } => (Some(seconds), Some(left), None),
        Call::Count(count) => (None, None, Some(count)),
        _ => (None, None, None),
    };
    proto::TimeCall { color: color.number(), text: call.to_string(), seconds, periods_left, count }
}
