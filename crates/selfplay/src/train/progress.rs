//! Live progress: redrawn in place on a terminal, and a log line now and then elsewhere.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{FormattedDuration, ProgressBar, ProgressStyle};

use super::limit::Limit;
use super::stats::Totals;
use crate::learner::LOSS_NAMES;

/// The span that rates are taken over, and the time between log lines.
const SPAN: Duration = Duration::from_secs(5);

pub struct Progress {
    limit: Limit,
    earlier_games: u64,
    bar: Option<ProgressBar>,
    history: VecDeque<(Instant, Totals)>,
    logged: Instant,
}

impl Progress {
    pub fn new(limit: Limit, earlier_games: u64, log_only: bool) -> Progress {
        let bar = (!log_only && io::stderr().is_terminal())
            .then(|| ProgressBar::new_spinner().with_style(ProgressStyle::default_spinner()));
        let now = Instant::now();
        Progress {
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

    fn lines(&self, now: Instant, totals: Totals) -> [String; 3] {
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
        [
            format!("{} games, {:+.0} Elo, {time}", self.earlier_games + totals.games, totals.elo),
            format!(
                "{:.1} games/s, {:.0} moves/s, {:.0} evaluations/s, {:.0} samples/s",
                rate(|totals| totals.games),
                rate(|totals| totals.moves),
                rate(|totals| totals.evaluations),
                rate(|totals| totals.samples),
            ),
            format!("loss: {losses}"),
        ]
    }
}
