//! Self-play alone, for a learner that is elsewhere.

use std::hash::BuildHasher;
use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use rand::{Rng, SeedableRng};
use tianyuan_service::proto::SelfPlayGame;

use super::models::read_stored;
use super::progress::ProgressLine;
use super::selfplay::{MOST_UNSTORED, SelfPlayers};
use super::stats::{self, Stats};
use super::threads::{TICK, Threads};
use super::{Options, Role};
use crate::eval::Backend;
use crate::model::Model;
use crate::run::{self, Run};
use crate::{Random, Terms};

const REMINDER: Duration = Duration::from_secs(15);

/// Waits for a learner to make the run, and then plays games for it with its newest model.
pub fn work(options: Options) -> anyhow::Result<()> {
    let mut tag = None;
    let Some((run, model)) = first_model(&options, &mut tag)? else { return Ok(()) };
    let config = &options.settings.resolve(read_stored(&options.run)?.as_ref(), None, false)?;
    let backend = Backend::choose(options.device, config.net.precision, config.net.inference)?;
    let (stats, threads) = (&Stats::new(&backend), &Threads::new(&options.stop));
    let accept = |model: Model| {
        ensure!(model.terms == config.game.first(), "the run was replaced by one of other terms");
        stats::note_model_loaded(model.steps);
        Ok(model)
    };
    let players = &SelfPlayers::new(config, stats, &backend, accept(model)?, options.threads)?;
    let outbox = &Outbox {
        run: &run,
        name: run::process_name(),
        terms: config.game.first(),
        games: Mutex::default(),
        log_json: options.log_json,
    };
    // Workers that are all given one seed must still play different games.
    let seed = foldhash::quality::FixedState::with_seed(config.seed.into()).hash_one(&outbox.name);
    let (mut rng, mut files) = (Random::seed_from_u64(seed), 0);
    tracing::info!(
        run = %options.run.display(),
        worker = outbox.name,
        device = %backend.device,
        threads = options.threads,
        metrics = %options.metrics_url,
        "playing"
    );

    thread::scope(|scope| {
        for seed in (0..players.threads).map(|_| rng.next_u64()) {
            let goes_on = || {
                while outbox.is_full() && !threads.is_ending() {
                    thread::sleep(TICK);
                }
                Ok(!threads.is_ending())
            };
            threads.spawn(scope, "self-play", move || {
                players.play(seed, goes_on, |it| outbox.add(it))
            });
        }
        threads.spawn(scope, "store", || {
            let mut exchanged = Instant::now();
            while !threads.is_ending() {
                thread::sleep(TICK);
                if exchanged.elapsed().as_secs_f64() >= config.save.exchange_seconds
                    || outbox.is_full()
                {
                    exchanged = Instant::now();
                    outbox.send(&mut files)?;
                    if let Some(model) = run.published(&mut tag, Model::decode)? {
                        players.set_simulations(config.stage(model.steps).simulations);
                        players.net.update(accept(model)?);
                    }
                }
            }
            Ok(())
        });
        let mut progress = ProgressLine::new(Role::Worker, options.limit, 0, options.log_json);
        while !threads.is_ending() {
            thread::sleep(TICK);
            let totals = stats.totals();
            progress.show(totals);
            if options.limit.is_out_of_time() || options.limit.is_out_of_games(totals.games) {
                threads.end();
            }
        }
    });
    // Finished games are worth storing even if a device has failed.
    threads.result().and(outbox.send(&mut files))?;
    tracing::info!(games = stats.totals().games, "stopped");
    Ok(())
}

/// The finished games that are not yet in the run's inbox.
struct Outbox<'a> {
    run: &'a Run,
    name: String,
    terms: Terms,
    games: Mutex<Vec<SelfPlayGame>>,
    log_json: bool,
}

impl Outbox<'_> {
    fn games(&self) -> std::sync::MutexGuard<'_, Vec<SelfPlayGame>> {
        self.games.lock().expect("nothing panics while it adds a game")
    }

    fn add(&self, games: Vec<SelfPlayGame>) -> anyhow::Result<()> {
        self.games().extend(games);
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.games().len() >= MOST_UNSTORED
    }

    /// `files` counts those that it has sent.
    fn send(&self, files: &mut u64) -> anyhow::Result<()> {
        let games = std::mem::take(&mut *self.games());
        if !games.is_empty() {
            *files += 1;
            let file = self.run.send_games((&self.name, *files), self.terms, &games);
            let file = file.with_context(|| format!("{} games or more are lost", games.len()))?;
            match self.log_json {
                true => tracing::info!(file, games = games.len(), "stored"),
                false => tracing::debug!(file, games = games.len(), "stored"),
            }
        }
        Ok(())
    }
}

/// Nothing, if the worker is to stop before a learner has made the run.
fn first_model(
    options: &Options,
    tag: &mut Option<String>,
) -> anyhow::Result<Option<(Run, Model)>> {
    let mut said = Instant::now();
    for attempt in 0_u64.. {
        if run::may_be_run(&options.run) {
            let run = Run::open(&options.run)?;
            if let Some(model) = run.published(tag, Model::decode)? {
                return Ok(Some((run, model)));
            }
        }
        if attempt == 0 {
            // Fails for a place that no learner could make a run of.
            Run::settings(&options.run)?;
        }
        if attempt == 0 || said.elapsed() >= REMINDER {
            said = Instant::now();
            tracing::info!(run = %options.run.display(), "waiting for a learner to start the run");
        }
        if options.stop.load(Ordering::Relaxed) || options.limit.is_out_of_time() {
            break;
        }
        thread::sleep(10 * TICK);
    }
    Ok(None)
}
