//! The games' metrics, and their lines in the log.

use metrics::{Gauge, counter, describe_counter, describe_gauge, describe_histogram, gauge};
use tianyuan_rules::referee::{Act, Ending, Event};

use super::id::GameId;
use crate::convert::referee::Numbered;
use crate::proto;

pub(super) fn describe(most_open: u32) {
    const FAILURES: &str = "tianyuan_games_engine_failures_total";
    describe_counter!(FAILURES, "Turns of an engine's seat that failed, and will be tried again.");
    describe_gauge!("tianyuan_games_open_limit", "The most games that may be open.");
    describe_gauge!("tianyuan_games_feeds", "Open streams of WatchGames.");
    describe_counter!("tianyuan_games_created_total", "Games created.");
    describe_counter!("tianyuan_games_moves_total", "Moves committed.");
    describe_counter!("tianyuan_games_ended_total", "Games ended, by why.");
    describe_counter!("tianyuan_games_damaged_total", "Games found damaged, and set aside.");
    describe_gauge!("tianyuan_games_open", "Games in the store that are not over.");
    describe_gauge!("tianyuan_games_watchers", "Open streams of WatchGame.");
    describe_gauge!(
        "tianyuan_games_store_up",
        "1 if the last transaction in the game store succeeded."
    );
    describe_histogram!(
        "tianyuan_games_store_transaction_seconds",
        "Time of a transaction that served calls."
    );
    gauge!("tianyuan_games_watchers").set(0);
    gauge!("tianyuan_games_feeds").set(0);
    gauge!("tianyuan_games_open_limit").set(most_open);
    counter!(FAILURES).increment(0);
    Counts::default().report();
}

/// What a transaction has done, to be counted and logged if it commits.
#[derive(Default)]
pub(super) struct Counts {
    pub created: u64,
    pub damaged: u64,
    moves: u64,
    logged: Vec<(GameId, Act)>,
}

impl Counts {
    pub fn note(&mut self, game: GameId, event: &Event) {
        match event.act {
            Act::Move { .. } => self.moves += 1,
            Act::End { .. }
            | Act::Rule(_)
            | Act::Adjust(_)
            | Act::Continue
            | Act::Reissue { .. } => {
                self.logged.push((game, event.act.clone()));
            }
            _ => {}
        }
    }

    pub fn report(self) {
        counter!("tianyuan_games_created_total").increment(self.created);
        counter!("tianyuan_games_moves_total").increment(self.moves);
        counter!("tianyuan_games_damaged_total").increment(self.damaged);
        self.logged.into_iter().for_each(|(game, act)| log(game, act));
    }
}

fn label(ending: Ending) -> String {
    let name = proto::Ending::try_from(ending.number()).unwrap_or_default().as_str_name();
    name.trim_start_matches("ENDING_").to_ascii_lowercase()
}

fn log(game: GameId, act: Act) {
    let game = game.prefix();
    match act {
        Act::End { outcome, ending } => {
            tracing::info!(%game, result = %outcome, ending = label(ending), "a game has its result");
            counter!("tianyuan_games_ended_total", "ending" => label(ending)).increment(1);
        }
        Act::Rule(it) => {
            let (incident, decision, reason) = (it.incident, it.decision, it.reason.as_str());
            let against = it.against.map(tracing::field::display);
            tracing::info!(%game, ?incident, ?decision, against, reason, "the referee has ruled");
        }
        Act::Adjust(it) => {
            let (color, change, reason) = (it.color, it.change, it.reason.as_str());
            tracing::info!(%game, %color, ?change, reason, "the referee has adjusted a clock");
        }
        Act::Continue => tracing::info!(%game, "a game's result is withdrawn, and it goes on"),
        Act::Reissue { holder } => tracing::info!(%game, %holder, "a token is reissued"),
        _ => {}
    }
}

/// Counts as an open stream while it lives.
pub(super) struct Watching(Gauge);

impl Watching {
    pub fn one_game() -> Watching {
        Watching::in_gauge(gauge!("tianyuan_games_watchers"))
    }

    pub fn all_games() -> Watching {
        Watching::in_gauge(gauge!("tianyuan_games_feeds"))
    }

    fn in_gauge(gauge: Gauge) -> Watching {
        gauge.increment(1);
        Watching(gauge)
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        self.0.decrement(1);
    }
}
