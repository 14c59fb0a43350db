//! The self-play threads of a process, and the net that they share.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use anyhow::{Context, ensure};
use tianyuan_service::proto::SelfPlayGame;

use super::Config;
use super::stats::Stats;
use crate::eval::{Backend, LoadedNet};
use crate::model::Model;
use crate::play::{Records, SelfPlay};
use crate::run::Run;

/// Self-play pauses while so many games wait to be stored, as they do when the store is away.
pub const MOST_UNSTORED: usize = 20_000;
/// A larger batch would take more of a device's memory, and be no quicker.
const MOST_POSITIONS: usize = 4096;
/// A device's streams, and the learner if it is there too, each need a core to launch their work.
const CORES_FOR_DEVICE: usize = 3;

pub struct SelfPlayers<'a> {
    config: &'a Config,
    stats: &'a Stats,
    pub net: LoadedNet,
    records: Records,
    /// How many there are to be.
    pub threads: usize,
    simulations: AtomicU32,
}

impl<'a> SelfPlayers<'a> {
    pub fn new(
        config: &'a Config,
        stats: &'a Stats,
        backend: &Backend,
        model: Model,
        cores: usize,
    ) -> anyhow::Result<SelfPlayers<'a>> {
        let threads =
            if backend.is_queued() { cores.saturating_sub(CORES_FOR_DEVICE).max(1) } else { cores };
        // Half of each thread's games are searched while the device has the other half.
        let capacity = (threads * config.selfplay.parallel_games.div_ceil(2)).min(MOST_POSITIONS);
        let simulations = AtomicU32::new(config.stage(model.steps).simulations);
        let net = LoadedNet::new(backend, model, capacity)?;
        Ok(SelfPlayers { config, stats, net, records: read_records(config)?, threads, simulations })
    }

    pub fn set_simulations(&self, simulations: u32) {
        self.simulations.store(simulations, Relaxed);
    }

    /// One thread's work: rounds for as long as `goes_on` says so, which may wait before it answers.
    pub fn play(
        &self,
        seed: u64,
        mut goes_on: impl FnMut() -> anyhow::Result<bool>,
        mut keep: impl FnMut(Vec<SelfPlayGame>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let &Config { selfplay, search, ref game, .. } = self.config;
        let mut driver = SelfPlay::driver(selfplay, search, (game, &self.records), &self.net, seed);
        while goes_on()? {
            let simulations = self.simulations.load(Relaxed);
            driver.players().for_each(|players| players.config.simulations = simulations);
            let mut round = driver.round()?;
            self.stats.note_round(&round);
            if !round.finished.is_empty() {
                let steps = self.net.model().steps;
                round.finished.iter_mut().for_each(|game| game.model_steps = steps);
                keep(round.finished)?;
            }
        }
        Ok(())
    }
}

/// The run that the setting `records` names, if it names one.
pub fn open_records(config: &Config) -> anyhow::Result<Option<Run>> {
    let place = &config.records;
    let open = || {
        Run::settings(place)?.context("there is no run: `import` makes one")?;
        Run::open(place)
    };
    let run = (!place.as_os_str().is_empty()).then(open).transpose();
    run.with_context(|| format!("setting records: cannot read {}", place.display()))
}

/// The games that self-play may begin as, under these settings.
pub fn read_records(config: &Config) -> anyhow::Result<Records> {
    let Some(run) = open_records(config)? else { return Ok(Records::default()) };
    let chunks = run.last_games(u64::MAX)?.collect::<Result<Vec<_>, _>>()?;
    let records = Records::of(chunks.into_iter().flat_map(|chunk| chunk.games))?;
    ensure!(
        config.game.size.values().any(|size| records.count(size) > 0),
        "setting records: {} has no game without a handicap on any of this run's boards",
        config.records.display()
    );
    Ok(records)
}
