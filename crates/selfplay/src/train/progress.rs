//! Live progress: redrawn in place on a terminal, and a log line now and then elsewhere.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{FormattedDuration, ProgressBar, ProgressStyle};

use super::Role;
use super::limit::Limit;
use super::stats::Totals;
use crate::learn::LOSS_NAMES;

/// The span that rates are taken over, and the time between log lines.
const SPAN: Duration = Duration::from_secs(5);

pub struct ProgressLine {
    role: Role,
    limit: Limit,
    earlier_games: u64,
    bar: Option<ProgressBar>,
    history: VecDeque<(Instant, Totals)>,
    logged: Instant,
}

impl ProgressLine {
    pub fn new(role: Role, limit: Limit, earlier_games: u64, log_only: bool) -> ProgressLine {
        let bar = (!log_only && io::stderr().is_terminal())
            .then(|| ProgressBar::new_spinner().with_style(ProgressStyle::default_spinner()));
        let now = Instant::now();
        ProgressLine {
            role,
            limit,
            earlier_games,
            bar,
            history: [(now, Totals::default())].into(),
            logged: now,
        }
    }

    pub fn show(&mut self, totals: Totals) {
        let now = Instant::now();
        self.history.push_back((now, totals));
        while self.history.len() > 2 && now - self.history[1].0 >= SPAN {
            self.history.pop_front();
        }
        if let Some(bar) = &self.bar {
            bar.set_message(self.lines(now, totals).join("\n  "));
        } else if now - self.logged >= SPAN {
            self.logged = now;
            tracing::info!("{}", self.lines(now, totals).join("; "));
        }
    }

    /// A worker has no rating, samples or loss, and a learner alone evaluates nothing.
    fn lines(&self, now: Instant, totals: Totals) -> Vec<String> {
        let (then, before) = self.history[0];
        let rate = |count: fn(&Totals) -> u64| {
            (count(&totals) - count(&before)) as f64 / (now - then).as_secs_f64()
        };
        let time = match self.limit.left(totals.games) {
            Some(left) => format!("{} left", FormattedDuration(left)),
            None => format!("{} so far", FormattedDuration(self.limit.start.elapsed())),
        };
        let losses = totals.losses.map_or("none yet".into(), |losses| {
            let terms =
                LOSS_NAMES.iter().zip(losses).map(|(name, loss)| format!("{name} {loss:.3}"));
            terms.collect::<Vec<_>>().join(", ")
        });
        let (plays, learns) = (self.role.plays(), self.role.learns());
        let state = [
            Some(format!("{} games", self.earlier_games + totals.games)),
            learns.then(|| format!("{:+.0} Elo", totals.elo)),
            Some(time),
        ];
        let rates = [
            Some(format!("{:.1} games/s", rate(|totals| totals.games))),
            Some(format!("{:.0} moves/s", rate(|totals| totals.moves))),
            plays.then(|| format!("{:.0} evaluations/s", rate(|totals| totals.work.evaluations))),
            learns.then(|| format!("{:.0} samples/s", rate(|totals| totals.samples))),
        ];
        let mut lines = vec![listed(state), listed(rates)];
        let device = totals.device - before.device;
        lines.extend((device.batches > 0).then(|| {
            let (busy, full) = (device.busy.div_duration_f64(now - then), device.fill());
            format!("device {:.0}% busy, batches {:.0}% full", 100.0 * busy, 100.0 * full)
        }));
        lines.extend(learns.then(|| format!("loss: {losses}")));
        lines
    }
}

fn listed(figures: impl IntoIterator<Item = Option<String>>) -> String {
    figures.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_role_shows_only_its_own_figures() {
        let shown = |role| {
            let limit = Limit::new(None, None, false);
            let progress = ProgressLine::new(role, limit, 0, true);
            let text = progress.lines(Instant::now() + SPAN, Totals::default()).concat();
            let figures = ["games/s", "evaluations/s", "samples/s", "Elo", "loss"];
            Vec::from_iter(figures.into_iter().filter(|&figure| text.contains(figure)))
        };
        assert_eq!(shown(Role::Both), ["games/s", "evaluations/s", "samples/s", "Elo", "loss"]);
        assert_eq!(shown(Role::Learner), ["games/s", "samples/s", "Elo", "loss"]);
        assert_eq!(shown(Role::Worker), ["games/s", "evaluations/s"]);
    }
}
