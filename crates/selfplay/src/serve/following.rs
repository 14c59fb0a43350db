//! The model that is served: a file's, or a run's newest, from its first one on.

use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};
use std::time::{Duration, Instant};

use anyhow::Context;
use tokio::task::block_in_place;

use crate::net::{BUILT_IN, Model};
use crate::run::{Run, may_be_run};

const LOOK_FOR_FIRST_EVERY: Duration = Duration::from_millis(500);
const LOOK_FOR_NEWER_EVERY: Duration = Duration::from_secs(2);
/// A learner makes its run within seconds, so a longer wait may well be for a mistyped path.
const WARN_EVERY: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Newest(Arc<RwLock<Arc<Model>>>);

impl Newest {
    /// Nothing, if `stop` ends before a run has a model.
    pub async fn follow(
        place: Option<PathBuf>,
        stop: impl Future<Output = ()> + Unpin,
    ) -> anyhow::Result<Option<Newest>> {
        let shared = |model| Newest(Arc::new(RwLock::new(Arc::new(model))));
        let run = match place {
            Some(run) if names_a_run(&run) => run,
            // A store has a runtime of its own, which must not be entered from this one.
            file => return Ok(Some(shared(block_in_place(|| Model::open(file.as_deref()))?))),
        };
        let first = first_model(&run, stop).await;
        let first = first.with_context(|| format!("cannot read a model from {}", run.display()))?;
        let newest = first.map(shared);
        if let Some(newest) = newest.clone() {
            std::thread::spawn(move || newest.keep_up_with(&run));
        }
        Ok(newest)
    }

    pub fn get(&self) -> Arc<Model> {
        self.0.read().expect("a swap does not panic").clone()
    }

    fn keep_up_with(&self, run: &Path) {
        loop {
            std::thread::sleep(LOOK_FOR_NEWER_EVERY);
            match newest_other_than(run, Some(self.get().steps)) {
                Ok(Some(model)) => *self.0.write().expect("a swap does not panic") = model.into(),
                Ok(None) => {}
                Err(error) => tracing::warn!("keeping the model that it has: {error:#}"),
            }
        }
    }
}

/// A path with nothing at it may be a run that is about to start, unless it is named as a model is.
fn names_a_run(place: &Path) -> bool {
    let is_model = place == BUILT_IN || place.extension().is_some_and(|it| it == "safetensors");
    !is_model && (may_be_run(place) || place.try_exists().is_ok_and(|exists| !exists))
}

async fn first_model(
    run: &Path,
    mut stop: impl Future<Output = ()> + Unpin,
) -> anyhow::Result<Option<Model>> {
    let mut logged: Option<Instant> = None;
    loop {
        if may_be_run(run)
            && let Some(model) = block_in_place(|| newest_other_than(run, None))?
        {
            return Ok(Some(model));
        }
        if logged.is_none_or(|time| time.elapsed() >= WARN_EVERY) {
            // Fails for a place that no learner could make a run of.
            let is_run = block_in_place(|| Run::settings(run))?.is_some();
            let run = run.display();
            if logged.replace(Instant::now()).is_none() {
                tracing::info!(%run, "waiting for the run's first model");
            } else if !is_run {
                tracing::warn!("there is still no run at {run}: check --model");
            }
        }
        if tokio::time::timeout(LOOK_FOR_FIRST_EVERY, &mut stop).await.is_ok() {
            return Ok(None);
        }
    }
}

/// Models never change, so the one of a known step is not fetched again.
fn newest_other_than(run: &Path, known: Option<u64>) -> anyhow::Result<Option<Model>> {
    let run = Run::open(run)?;
    let steps = run.newest_steps()?.filter(|&steps| Some(steps) != known);
    steps.map(|steps| run.model(steps)).transpose()
}
