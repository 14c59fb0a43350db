//! When a run is written, and in which order.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::ensure;
use tianyuan_service::proto::SelfPlayGame;

use super::chronicle::Chronicle;
use crate::config::Config;
use crate::learner::Learner;
use crate::net::{Backend, Model};
use crate::run::{Run, Sources};

/// An old run saves a model at most so many times in its own age, so that they grow in number only
/// as its logarithm.
const MODELS_PER_AGE: f64 = 50.0;
/// The learner neither trains nor sees a stop while it rates.
const MOST_RATING_TIME: Duration = Duration::from_secs(5);
/// Workers that come and go leave their names. Past so many, the oldest are forgotten.
const MOST_SOURCES: usize = 20_000;

pub struct Saver<'a> {
    run: &'a Run,
    config: &'a Config,
    backend: Backend,
    chronicle: Chronicle<'a>,
    pub unsaved: Vec<SelfPlayGame>,
    /// Where the workers' games among those came from.
    pub unsaved_sources: Sources,
    /// A write that failed may still have arrived, so its games must not get a second name.
    is_in_doubt: bool,
    checkpoint_time: Instant,
    model_time: Instant,
}

impl<'a> Saver<'a> {
    pub fn new(
        run: &'a Run,
        config: &'a Config,
        backend: Backend,
        chronicle: Chronicle<'a>,
    ) -> Self {
        let now = Instant::now();
        Saver {
            run,
            config,
            backend,
            chronicle,
            unsaved: Vec::new(),
            unsaved_sources: Sources::new(),
            is_in_doubt: false,
            checkpoint_time: now,
            model_time: now,
        }
    }

    /// `window` is the number of samples whose games must stay.
    pub fn save_if_due(&mut self, learner: &mut Learner, window: usize) -> anyhow::Result<()> {
        let (save, age) = (&self.config.save, learner.state.seconds);
        // A young net changes fastest, and its ratings must be close enough to compare.
        let interval = (age / 2.0).max(5.0).min(save.model_seconds).max(age / MODELS_PER_AGE);
        if self.model_time.elapsed().as_secs_f64() >= interval {
            self.save_all(learner, window, MOST_RATING_TIME)?;
        } else if self.checkpoint_time.elapsed().as_secs_f64() >= save.checkpoint_seconds {
            let model = self.save_checkpoint(learner, window)?;
            self.chronicle.write_report(&model)?;
        }
        Ok(())
    }

    /// Returns where the model is. It follows the checkpoint, so no model is ever ahead of that.
    pub fn save_all(
        &mut self,
        learner: &mut Learner,
        window: usize,
        most_rating_time: Duration,
    ) -> anyhow::Result<PathBuf> {
        let model = self.save_checkpoint(learner, window)?;
        let path = self.run.write_model(&model)?;
        self.publish(&model)?;
        let share = self.config.learner.rating_share;
        let time = self.model_time.elapsed().mul_f64(share).min(most_rating_time);
        self.chronicle.rate(&model, learner.state.seconds, self.backend, time);
        self.chronicle.write_report(&model)?;
        self.chronicle.write_events()?;
        self.model_time = Instant::now();
        Ok(path)
    }

    pub fn publish(&self, model: &Model) -> anyhow::Result<()> {
        self.run.publish(model).map(|()| super::stats::note_model_published(model.steps))
    }

    /// The games are stored before their files in the inbox go.
    pub fn save_games(&mut self, learner: &mut Learner) -> anyhow::Result<()> {
        let (state, sources) = (&mut learner.state, &mut self.unsaved_sources);
        if !self.unsaved.is_empty() {
            ensure!(!std::mem::replace(&mut self.is_in_doubt, true), "their write has failed");
            state.last_chunk = self.run.write_games(
                self.config.game,
                &self.unsaved,
                sources,
                &state.last_chunk,
            )?;
            self.chronicle.note_games(&self.unsaved);
            self.unsaved.clear();
            self.is_in_doubt = false;
        }
        if state.sources.len() > MOST_SOURCES {
            let mut names: Vec<_> = state.sources.keys().cloned().collect();
            let (oldest, ..) = names.select_nth_unstable(MOST_SOURCES / 2);
            oldest.iter().for_each(|name| _ = state.sources.remove(name));
        }
        state.sources.extend(sources.drain());
        if state.sources.is_empty() { Ok(()) } else { self.run.clear_inbox(&state.sources) }
    }

    pub fn prune_games(&self, window: usize) -> anyhow::Result<()> {
        match self.config.save.games_gigabytes {
            0.0 => Ok(()),
            gigabytes => self.run.prune_games((1e9 * gigabytes) as u64, window as u64),
        }
    }

    fn save_checkpoint(&mut self, learner: &mut Learner, window: usize) -> anyhow::Result<Model> {
        self.save_games(learner)?;
        let model = learner.model();
        let is_finite =
            model.arrays.iter().flat_map(|array| &array.values).all(|value| value.is_finite());
        ensure!(
            is_finite,
            "the weights are not finite at step {}: try a lower learner.rate",
            model.steps
        );
        learner.state.seconds +=
            std::mem::replace(&mut self.checkpoint_time, Instant::now()).elapsed().as_secs_f64();
        self.run.write_checkpoint(model.steps, learner.checkpoint()?)?;
        self.prune_games(window)?;
        self.chronicle.measure(&learner.state);
        Ok(model)
    }
}
