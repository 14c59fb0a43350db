//! Models and settings, from a file or from a run.

use std::path::Path;

use anyhow::Context;

use super::Config;
use super::config::Stored;
use crate::NewerFormat;
use crate::model::Model;
use crate::run::{Run, may_be_run};

/// What stands for the model in the program, wherever a path is asked for.
pub const BUILT_IN: &str = "built-in";
/// So many of a run's newest models are tried, to learn what it was trained as.
const MODELS_TRIED: usize = 3;

/// A model file, a run's newest model, or for none or `built-in`, the one in the program.
pub fn open_model(path: Option<&Path>) -> anyhow::Result<Model> {
    let Some(path) = path.filter(|&path| path != BUILT_IN) else { return Ok(Model::built_in()) };
    let read = || match may_be_run(path) {
        true => newest_model(&Run::open(path)?),
        false => Model::decode(&std::fs::read(path)?),
    };
    read().with_context(|| format!("cannot read a model from {}", path.display()))
}

/// The model of a run's latest step.
pub fn newest_model(run: &Run) -> anyhow::Result<Model> {
    Model::decode(&run.model(run.model_steps()?.pop().context("it holds no model")?)?)
}

/// Opens what must be a run, to read.
pub fn open_run(place: &Path) -> anyhow::Result<(Run, Config)> {
    let settings =
        Run::settings(place)?.with_context(|| format!("there is no run at {}", place.display()))?;
    Ok((Run::open(place)?, with_model(place, &settings)?.config))
}

/// None where there is no run yet, or one that only an import has made, which has no settings.
pub(super) fn read_stored(place: &Path) -> anyhow::Result<Option<Stored>> {
    let settings = Run::settings(place)?.filter(|settings| !settings.is_empty());
    settings.map(|settings| with_model(place, &settings)).transpose()
}

fn with_model(place: &Path, settings: &toml::Table) -> anyhow::Result<Stored> {
    let (run, mut model) = (Run::open(place)?, None);
    for steps in run.model_steps()?.into_iter().rev().take(MODELS_TRIED) {
        model = match Model::decode(&run.model(steps)?) {
            Err(error) if error.is::<NewerFormat>() => {
                return Err(error.context(format!("cannot read the model of step {steps}")));
            }
            decoded => decoded.ok(),
        };
        if model.is_some() {
            break;
        }
    }
    Stored::new(settings, model)
}
