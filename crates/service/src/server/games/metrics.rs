//! The games' metrics.

use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge};
use tianyuan_rules::referee::{Act, Ending, Event};

use crate::convert::referee::Numbered;
use crate::proto;

pub(super) fn describe() {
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
    Counts::default().report();
}

/// What a transaction has done, to be counted if it commits.
#[derive(Default)]
pub(super) struct Counts {
    pub created: u64,
    pub damaged: u64,
    moves: u64,
    endings: Vec<Ending>,
}

impl Counts {
    pub fn note(&mut self, event: &Event) {
        match event.act {
            Act::Move { .. } => self.moves += 1,
            Act::End { ending, .. } => self.endings.push(ending),
            _ => {}
        }
    }

    pub fn report(self) {
        counter!("tianyuan_games_created_total").increment(self.created);
        counter!("tianyuan_games_moves_total").increment(self.moves);
        counter!("tianyuan_games_damaged_total").increment(self.damaged);
        for ending in self.endings {
            let name = proto::Ending::try_from(ending.number()).unwrap_or_default().as_str_name();
            let label = name.trim_start_matches("ENDING_").to_ascii_lowercase();
            counter!("tianyuan_games_ended_total", "ending" => label).increment(1);
        }
    }
}

/// Counts as a watcher while it lives.
pub(super) struct Watching(());

impl Watching {
    pub fn start() -> Watching {
        gauge!("tianyuan_games_watchers").increment(1);
        Watching(())
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        gauge!("tianyuan_games_watchers").decrement(1);
    }
}
