//! Training: it joins self-play, the learner and a run's store, each on threads of its own.
//!
//! ```text
//! self-play threads ─ games ─▶ intake ─ samples ─▶ pacer ─▶ loader ─ batches ─▶ learner
//!        ▲                       │ ▲                                               │
//!        │                 games ▼ │ workers' games                      snapshots │
//!        │                     store thread ◀──────────────────────────────────────┤
//!        │                       ▼ models                                          │
//!        │                     history thread: ratings and the report              │
//!        └──────────────── new weights, by the clock ──────────────────────────────┘
//! ```

// The parts that only a learner uses are scattered through the shared files.
#![cfg_attr(not(feature = "torch"), allow(dead_code))]

mod config;
mod entrants;
pub mod external;
mod import;
mod limit;
mod models;
mod profile;
mod progress;
mod selfplay;
mod stats;
mod threads;
mod worker;

#[cfg(feature = "torch")]
mod learning;

pub use config::{Config, NetConfig, SaveConfig, Settings, Stage, changes, parse_assignments};
pub use entrants::{open_entrant, recipe, recipe_of_player};
pub use import::{Import, Imported};
pub use limit::Limit;
pub use models::{BUILT_IN, newest_model, open_model, open_run};
pub use profile::{LearnerProfile, SelfPlayProfile, profile_learner, profile_self_play};
pub use selfplay::read_records;
pub use worker::work;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tianyuan_service::proto::{RunHistory, SelfPlayGame};

use crate::eval::DeviceChoice;
use crate::model::Model;
use crate::run::Run;

/// The recent games that a report is given.
pub const REPORTED_GAMES: usize = 3;

/// Draws a run's `report.html`.
pub type Reporter =
    fn(&Run, &Config, &RunHistory, Option<&Model>, &[SelfPlayGame]) -> anyhow::Result<String>;

/// One call of training.
pub struct Options {
    /// The run: a folder, or an S3 URL.
    pub run: PathBuf,
    /// What is laid over the run's own settings.
    pub settings: Settings,
    /// The model that a new run starts from, as [`open_model`] takes it.
    pub init: Option<PathBuf>,
    /// When the call ends.
    pub limit: Limit,
    /// The cores to keep busy.
    pub threads: usize,
    /// Where the net runs.
    pub device: DeviceChoice,
    /// Ends the call, with everything saved, when it is raised.
    pub stop: Arc<AtomicBool>,
    /// Where this process's metrics are, for the log.
    pub metrics_url: String,
    /// Whether the log is for a program to read. Progress is then never redrawn in place.
    pub log_json: bool,
}

/// Which halves of training a process does.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Both,
    Learner,
    /// A learner that takes in no games, and draws from all that are stored.
    Offline,
    Worker,
}

impl Role {
    fn plays(self) -> bool {
        matches!(self, Role::Both | Role::Worker)
    }

    fn learns(self) -> bool {
        self != Role::Worker
    }
}

/// Plays and trains, in a new run or in one that exists. It needs the `torch` feature.
pub fn train(options: Options, reporter: Reporter) -> anyhow::Result<()> {
    run_learner(options, Role::Both, reporter)
}

/// As [`train`], on the games of workers alone.
pub fn learn(options: Options, reporter: Reporter) -> anyhow::Result<()> {
    run_learner(options, Role::Learner, reporter)
}

/// As [`train`], on the games that the run holds already, all of them alike.
pub fn learn_from_stored(options: Options, reporter: Reporter) -> anyhow::Result<()> {
    run_learner(options, Role::Offline, reporter)
}

#[cfg(feature = "torch")]
use learning::run_learner;

#[cfg(not(feature = "torch"))]
fn run_learner(_: Options, _: Role, _: Reporter) -> anyhow::Result<()> {
    crate::eval::Backend::need_torch("training")
}
