//! The players of a match or a tournament, by their names.

use std::path::Path;

use anyhow::ensure;
use tianyuan_service::proto::{RunHistory, TrainingCall};

use super::external::PROGRAM;
use super::{BUILT_IN, Config, open_model, open_run};
use crate::play::MOST_VISITS;
use crate::play::contest::Entrant;
use crate::run::may_be_run;

/// `random`, `gtp:COMMAND`, or a model, perhaps as `MODEL@VISITS`.
pub fn open_entrant(name: &str, usual_visits: u32) -> anyhow::Result<Entrant> {
    if name == "random" {
        return Ok(Entrant::Random);
    }
    if let Some(command) = name.strip_prefix("gtp:") {
        return Ok(Entrant::Program(command.into()));
    }
    let (model, visits) = split_visits(name, usual_visits);
    ensure!((1..=MOST_VISITS).contains(&visits), "{name}: visits must be from 1 to {MOST_VISITS}");
    Ok(Entrant::Model(open_model(Some(model))?.into(), visits))
}

fn split_visits(name: &str, usual: u32) -> (&Path, u32) {
    let split =
        name.rsplit_once('@').and_then(|(model, visits)| Some((model, visits.parse().ok()?)));
    let (model, visits) = split.unwrap_or((name, usual));
    (Path::new(model), visits)
}

/// Text that is equal for players which differ only by their seeds: runs of one recipe, or their
/// models of one step, at the same visits. Other players have none.
pub fn recipe_of_player(name: &str, usual_visits: u32) -> Option<String> {
    let (place, visits) = split_visits(name, usual_visits);
    let (place, file) = match may_be_run(place) {
        true if name != "random" && place != BUILT_IN => (place, None),
        _ => (place.parent().filter(|it| it.ends_with("models"))?.parent()?, place.file_name()),
    };
    let (run, config) = open_run(place).ok()?;
    Some(format!("{file:?} {visits} {}", recipe(place, &config, &run.history().ok()?)))
}

/// Text that is equal for runs which have the same settings, start, budget and program, but for the seed.
pub fn recipe(place: &Path, config: &Config, history: &RunHistory) -> String {
    let timeless = |call: &TrainingCall| TrainingCall { unix_time: 0.0, steps: 0, ..call.clone() };
    let mut calls = Vec::from_iter(history.calls.iter().map(timeless));
    let init = calls.first_mut().map(|first| std::mem::take(&mut first.init));
    // A job that was started again has still had one budget.
    calls.dedup_by(|later, earlier| {
        later == earlier && (later.is_total || later.program == PROGRAM)
    });
    // No setting tells one net of a user's own from another, so the run's name must, but for its number.
    let name = place.to_string_lossy();
    let stem = name.trim_end_matches('/').trim_end_matches(|c: char| c.is_ascii_digit());
    let stem = calls.iter().any(|call| call.program == PROGRAM).then_some(stem);
    format!("{stem:?} {init:?} {calls:?} {:?}", Config { seed: 0, ..config.clone() })
}
