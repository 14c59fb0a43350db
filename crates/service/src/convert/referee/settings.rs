//! A game's terms.

use std::time::Duration;

use tianyuan_rules::referee::{Colors, Seat, Settings, TimeControl};
use tianyuan_rules::{Preset, Rules, Size};

use super::{Numbered, parse};
use crate::convert::{game, known};
use crate::proto::{ClockKind, ColorChoice};
use crate::{InvalidField, proto};

const COLORS: [(ColorChoice, Colors); 4] = [
    (ColorChoice::FirstIsBlack, Colors::Black(Seat::First)),
    (ColorChoice::FirstIsWhite, Colors::Black(Seat::Second)),
    (ColorChoice::Lot, Colors::Lot),
    (ColorChoice::Nigiri, Colors::Nigiri),
];

pub(crate) fn read_settings(given: &proto::GameSettings) -> Result<Settings, InvalidField> {
    let size = game::size(given.size, given.width, given.height)?.unwrap_or(Size::STANDARD);
    let preset: Rules = match given.rules.as_str() {
        // Its referee is to rule on a triple ko, so that must be playable.
        "" if given.tournament => Preset::ChineseTournament.rules(),
        // So that the settings of an answer can be sent again.
        "" | "custom" => Rules::default(),
        name => parse("rules", name)?,
    };
    let options = given.options.unwrap_or_default();
    let rules = options.applied_to(preset).map_err(|error| error.within("options"))?;
    let mut settings = Settings::new(size, rules, given.handicap as usize);
    if let Some(komi) = given.komi {
        settings.komi = komi.try_into().map_err(|error| InvalidField::new("komi", error))?;
    }
    let choice: ColorChoice = known("colors", given.colors)?;
    settings.colors = COLORS.iter().find(|pair| pair.0 == choice).unwrap_or(&COLORS[0]).1;
    settings.time =
        read_time(given.time.unwrap_or_default()).map_err(|error| error.within("time"))?;
    let second_time = given.second_time.map(read_time).transpose();
    settings.second_time = second_time.map_err(|error| error.within("second_time"))?;
    settings.lag = seconds("lag_seconds", given.lag_seconds)?;
    settings.engines = [given.first_engine, given.second_engine].map(|it| it.is_some());
    (settings.tournament, settings.has_referee) = (given.tournament, !given.no_referee);
    settings.untimed = Seat::read_optional("untimed", given.untimed)?;
    for (field, given, time) in [
        ("counting_seconds", given.counting_seconds, &mut settings.counting_time),
        ("idle_seconds", given.idle_seconds, &mut settings.idle_time),
    ] {
        *time = given.map_or(Ok(*time), |given| seconds(field, given))?;
    }
    Ok(settings)
}

pub(super) fn seconds(field: &str, given: f64) -> Result<Duration, InvalidField> {
    match given.is_finite() && given >= 0.0 {
        true => Ok(Duration::from_millis((given * 1000.0).round() as u64)),
        false => Err(InvalidField::new(field, format!("{given} is not a number of seconds"))),
    }
}

fn read_time(given: proto::TimeControl) -> Result<TimeControl, InvalidField> {
    let main = seconds("main_seconds", given.main_seconds)?;
    let increment = seconds("increment_seconds", given.increment_seconds)?;
    let most = given.max_seconds.map(|most| seconds("max_seconds", most)).transpose()?;
    let (period, periods) = (seconds("period_seconds", given.period_seconds)?, given.periods);
    let control = match known("kind", given.kind)? {
        ClockKind::Unspecified => TimeControl::None,
        ClockKind::Absolute => TimeControl::Absolute { main },
        ClockKind::Fischer => TimeControl::Fischer { main, increment, most },
        ClockKind::Japanese => TimeControl::Japanese { main, period, periods },
        ClockKind::Canadian => TimeControl::Canadian { main, period, stones: given.stones },
        ClockKind::Chinese => TimeControl::Chinese {
            limit: main,
            period: if period.is_zero() { Duration::from_secs(60) } else { period },
            periods: if periods == 0 { 5 } else { periods },
        },
    };
    // A value that would be ignored means that the caller expects another clock than it would get.
    let kept = time_message(control);
    let ignored = [
        ("main_seconds", !main.is_zero() && kept.main_seconds == 0.0),
        ("increment_seconds", !increment.is_zero() && kept.increment_seconds == 0.0),
        ("max_seconds", most.is_some() && kept.max_seconds.is_none()),
        ("period_seconds", !period.is_zero() && kept.period_seconds == 0.0),
        ("periods", periods != 0 && kept.periods == 0),
        ("stones", given.stones != 0 && kept.stones == 0),
    ];
    match ignored.into_iter().find(|&(_, is_ignored)| is_ignored) {
        Some(_) if control == TimeControl::None => {
            Err(InvalidField::new("kind", "is needed with any other part of a clock"))
        }
        Some((field, _)) => Err(InvalidField::new(field, "is no part of this kind of clock")),
        None => Ok(control),
    }
}

fn time_message(control: TimeControl) -> proto::TimeControl {
    let clock = |kind: ClockKind, main: Duration, period: Duration| proto::TimeControl {
        kind: kind.into(),
        main_seconds: main.as_secs_f64(),
        period_seconds: period.as_secs_f64(),
        ..Default::default()
    };
    match control {
        TimeControl::Absolute { main } => clock(ClockKind::Absolute, main, Duration::ZERO),
        TimeControl::Fischer { main, increment, most } => proto::TimeControl {
            increment_seconds: increment.as_secs_f64(),
            max_seconds: most.map(|most| most.as_secs_f64()),
            ..clock(ClockKind::Fischer, main, Duration::ZERO)
        },
        TimeControl::Japanese { main, period, periods } => {
            proto::TimeControl { periods, ..clock(ClockKind::Japanese, main, period) }
        }
        TimeControl::Canadian { main, period, stones } => {
            proto::TimeControl { stones, ..clock(ClockKind::Canadian, main, period) }
        }
        TimeControl::Chinese { limit, period, periods } => {
            proto::TimeControl { periods, ..clock(ClockKind::Chinese, limit, period) }
        }
        _ => proto::TimeControl::default(),
    }
}

/// With every default filled in, so that a stored game outlives a change of them. The referee does not
/// know how an engine plays, so the caller adds that.
pub(crate) fn settings_message(settings: &Settings) -> proto::GameSettings {
    let colors = COLORS.iter().find(|pair| pair.1 == settings.colors);
    proto::GameSettings {
        size: None,
        width: Some(settings.size.width() as u32),
        height: Some(settings.size.height() as u32),
        rules: settings.rules.name().into(),
        options: Some((&settings.rules).into()),
        komi: Some(settings.komi.to_f64()),
        handicap: settings.handicap as u32,
        colors: colors.map_or(0, |pair| pair.0.into()),
        time: Some(time_message(settings.time)),
        second_time: settings.second_time.map(time_message),
        lag_seconds: settings.lag.as_secs_f64(),
        first_engine: None,
        second_engine: None,
        tournament: settings.tournament,
        untimed: settings.untimed.map_or(0, Numbered::number),
        no_referee: !settings.has_referee,
        counting_seconds: Some(settings.counting_time.as_secs_f64()),
        idle_seconds: Some(settings.idle_time.as_secs_f64()),
    }
}
