//! The learner's dealings with workers: it takes in their games, and gives them the net.

use std::time::{Duration, Instant};

use tianyuan_service::proto::LearnerState;

use super::intake::Intake;
use super::orders::Orders;
use crate::model::Model;
use crate::run::{Arrivals, Inbox, Run};
use crate::train::Config;
use crate::train::stats::{self, Stats};

/// The least time between two looks at whether the workers outrun the learner.
const OVERRUN_SPAN: Duration = Duration::from_secs(10);

pub struct Exchange<'a> {
    run: &'a Run,
    config: &'a Config,
    stats: &'a Stats,
    intake: &'a Intake<'a>,
    inbox: Inbox,
    exchanged: Option<Instant>,
    overrun: (Instant, Overrun),
    has_warned: bool,
    /// The steps of this call that the workers have the weights of.
    published: u64,
}

impl<'a> Exchange<'a> {
    pub fn new(
        run: &'a Run,
        config: &'a Config,
        stats: &'a Stats,
        intake: &'a Intake<'a>,
        counters: &LearnerState,
    ) -> Self {
        Exchange {
            run,
            config,
            stats,
            intake,
            inbox: Inbox::after(counters.sources.clone()),
            exchanged: None,
            overrun: (Instant::now(), Overrun::default()),
            has_warned: false,
            published: 0,
        }
    }

    pub fn run_if_due(&mut self, learner: &Orders) -> anyhow::Result<()> {
        let (seconds, pacer) = (self.config.save.exchange_seconds, self.intake.pacer);
        if self.exchanged.is_some_and(|time| time.elapsed().as_secs_f64() < seconds) {
            return Ok(());
        }
        let is_first = self.exchanged.replace(Instant::now()).is_none();
        let has_backlog = self.inbox.has_backlog();
        if !has_backlog {
            self.forgive_overrun();
        }
        // A long backlog is read only as fast as it is trained for, so it need not fit in memory.
        if is_first || !has_backlog || !pacer.is_behind() {
            let Arrivals { games, sources } =
                self.inbox.collect(self.run, self.config.game.first())?;
            self.stats.note_arrived(&games);
            self.intake.take_from_workers(games, sources);
        }
        let steps = pacer.steps();
        if self.inbox.has_workers()
            && std::mem::replace(&mut self.published, steps) != steps
            && let Some((snapshot, _)) = learner.snapshot(false)
        {
            publish(self.run, &snapshot.model()?)?;
        }
        Ok(())
    }

    fn forgive_overrun(&mut self) {
        let ((looked, overrun), pacer) = (&mut self.overrun, self.intake.pacer);
        if looked.elapsed() < OVERRUN_SPAN || !self.inbox.has_workers() {
            return;
        }
        *looked = Instant::now();
        let forgiven = pacer.forgive(overrun.excess(pacer.owed()));
        overrun.owed -= forgiven as f64;
        if forgiven > 0 && !std::mem::replace(&mut self.has_warned, true) {
            tracing::warn!(
                "games come faster than the learner can train on them, so it falls short of \
                 learner.reuse: tianyuan_train_skipped_samples_total counts by how much"
            );
        }
    }
}

pub fn publish(run: &Run, model: &Model) -> anyhow::Result<()> {
    run.publish(model.encode()?).map(|()| stats::note_model_published(model.steps))
}

/// Tells workers that are too fast from games that only came late. A debt that jumps once is paid in
/// full. One that keeps growing never could be, and the learner would fall ever further behind.
#[derive(Default)]
struct Overrun {
    owed: f64,
    has_grown: bool,
}

impl Overrun {
    /// The samples to let go, given those that are owed now.
    fn excess(&mut self, owed: f64) -> f64 {
        let growth = owed - std::mem::replace(&mut self.owed, owed);
        if std::mem::replace(&mut self.has_grown, growth > 0.0) { growth.max(0.0) } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::Overrun;

    #[test]
    fn only_a_debt_that_keeps_growing_is_let_go() {
        let excess = |owed: [f64; 4]| {
            let mut overrun = Overrun::default();
            owed.map(|owed| overrun.excess(owed))
        };
        assert_eq!(excess([9000.0, 8000.0, 20_000.0, 19_000.0]), [0.0; 4]);
        assert_eq!(excess([1000.0, 2000.0, 3500.0, 3000.0]), [0.0, 1000.0, 1500.0, 0.0]);
    }
}
