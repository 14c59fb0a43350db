//! The model that is served: a file's, or a run's newest, from its first one on.

use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};
use std::time::{Duration, Instant};

use anyhow::Context;
use tianyuan_selfplay::eval::LoadedNet;
use tianyuan_selfplay::model::Model;
use tianyuan_selfplay::run::{Run, may_be_run};
use tianyuan_selfplay::train::{BUILT_IN, open_model};
use tokio::task::block_in_place;

const LOOK_FOR_FIRST_EVERY: Duration = Duration::from_millis(500);
const LOOK_FOR_NEWER_EVERY: Duration = Duration::from_secs(2);
/// A learner makes its run within seconds, so a longer wait may well be for a mistyped path.
const WARN_EVERY: Duration = Duration::from_secs(15);

/// Each model is loaded as a net of its own, so that a search never changes weights halfway.
#[derive(Clone)]
pub struct Newest(Arc<RwLock<LoadedNet>>);

impl Newest {
    /// Nothing, if `stop` ends before a run has a model.
    pub async fn follow(
        place: Option<PathBuf>,
        load: impl Fn(Model) -> anyhow::Result<LoadedNet> + Send + 'static,
        stop: impl Future<Output = ()> + Unpin,
    ) -> anyhow::Result<Option<Newest>> {
        let shared = |model| load(model).map(|net| Newest(Arc::new(RwLock::new(net))));
        let run = match place {
            Some(run) if names_a_run(&run) => run,
            // A store has a runtime of its own, which must not be entered from this one.
            file => return shared(block_in_place(|| open_model(file.as_deref()))?).map(Some),
        };
        let first = first_model(&run, stop).await;
        let first = first.with_context(|| format!("cannot read a model from {}", run.display()))?;
        let newest = first.map(shared).transpose()?;
        if let Some(newest) = newest.clone() {
            std::thread::spawn(move || newest.keep_up_with(&run, load));
        }
        Ok(newest)
    }

    pub fn get(&self) -> LoadedNet {
        self.0.read().expect("a swap does not panic").clone()
    }

    fn keep_up_with(&self, run: &Path, load: impl Fn(Model) -> anyhow::Result<LoadedNet>) {
        loop {
            std::thread::sleep(LOOK_FOR_NEWER_EVERY);
            let newer = newest_other_than(run, Some(self.get().model().steps));
            match newer.and_then(|newer| newer.map(&load).transpose()) {
                Ok(Some(net)) => *self.0.write().expect("a swap does not panic") = net,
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
    let steps = run.model_steps()?.pop().filter(|&steps| Some(steps) != known);
    steps.map(|steps| Model::decode(&run.model(steps)?)).transpose()
}
