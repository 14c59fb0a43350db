//! A call of `train` or `learner`, from claiming the run to its last save.

mod exchange;
mod history;
mod intake;
mod loading;
mod orders;
mod pacer;
mod resume;
mod saver;
mod session;

use std::sync::atomic::Ordering;
use std::time::Duration;

use rand::Rng;
use tianyuan_service::proto::TrainingCall;

use super::models::{open_model, read_stored};
use super::progress::ProgressLine;
use super::selfplay::{SelfPlayers, open_records};
use super::stats::{Stats, new_call};
use super::threads::Threads;
use super::{Options, Reporter, Role};
use crate::eval::{Backend, DeviceChoice};
use crate::model::Model;
use crate::run::Run;
use exchange::Exchange;
use history::History;
use intake::Intake;
use loading::Loading;
use orders::Trainer;
use pacer::Pacer;
use resume::Resumed;
use saver::{Save, Saver};
use session::{Parts, Session};

/// Kept back from `--minutes`, for loading libtorch and for the last rating and save.
const CLOSING_TIME: Duration = Duration::from_millis(1200);

pub(super) fn run_learner(options: Options, role: Role, reporter: Reporter) -> anyhow::Result<()> {
    let device = options.device.find()?;
    let (stored, on_gpu) = (read_stored(&options.run)?, role.plays() && device.is_queued());
    let init = options.init.as_deref().map(|path| open_model(Some(path))).transpose()?;
    let config = &options.settings.resolve(stored.as_ref(), init.as_ref(), on_gpu)?;
    open_records(config)?;
    let (precision, inference) = (config.net.precision, config.net.inference);
    let backend = &Backend::choose(DeviceChoice::Given(device), precision, inference)?;

    // All is read before anything is written, so a run of a later release is refused unchanged.
    let (run, stats) = (&Run::claim(&options.run)?, &Stats::new(backend));
    let resumed = Resumed::read(run, config, backend, init, role == Role::Offline)?;
    let mut limit = options.limit.after(resumed.counters.seconds, resumed.games_trained(config));
    let closing = limit.time.map_or(Duration::ZERO, |time| CLOSING_TIME.min(time / 10));
    limit.time = limit.time.map(|time| time - closing);
    if limit.is_spent(closing, resumed.games_nearly_trained(config)) {
        tracing::info!(games = resumed.counters.games, "the run has spent its budget already");
        return Ok(());
    }
    let call = call_of(&options, resumed.counters.steps, !run.has_checkpoint()?);
    let Resumed { learner, counters, replay, corpus, owed, paid, mut rng } = resumed;
    let model = learner.snapshot(false)?.model()?;
    let mut history = History::resume(run, config, stats, backend, reporter, &model)?;
    history.note_call(call);
    run.published(&mut None, Model::decode)?;
    run.write_settings(&toml::to_string(config)?)?;

    let (threads, earlier_games) = (&Threads::new(&options.stop), counters.games);
    let pacer = &Pacer::new(threads, limit, owed, counters.samples, paid);
    let mut trainer = Trainer { paid, learner };
    let (shape, intake) = (model.shape, &Intake::new(config, model.design.encoder, pacer));
    let exchange = corpus.is_none().then(|| Exchange::new(run, config, stats, intake, &counters));
    let mut saver = Saver::new(run, config, stats, intake, counters);
    saver.prunes = corpus.is_none();
    // A lower limit must make room on a full disk before the first checkpoint needs it.
    saver.prune_games(paid)?;
    let first = saver.save(trainer.snapshot(true)?, Save::Model(Duration::ZERO))?;
    history.record([first], &|| false)?;

    let players =
        role.plays().then(|| SelfPlayers::new(config, stats, backend, model, options.threads));
    let players = players.transpose()?;
    tracing::info!(
        run = %options.run.display(),
        board = %config.game.size,
        net = %shape,
        device = %backend.device,
        precision = %if backend.trains_in_int8 { "int8".into() } else { backend.precision.to_string() },
        int8 = backend.int8,
        threads = options.threads,
        metrics = %options.metrics_url,
        report = %run.report_path().display(),
        "training"
    );
    let (players, cores) = (players.as_ref(), options.threads);
    let session = Session { config, backend, stats, threads, pacer, intake, players, limit, cores };
    let parts = Parts {
        seed: rng.next_u64(),
        loading: Loading::new(&session, &trainer.learner, replay, corpus, rng),
        trainer: &mut trainer,
        exchange,
        saver: &mut saver,
        history: &mut history,
        progress: ProgressLine::new(role, limit, earlier_games, options.log_json),
    };
    let ended = session
        .run(parts)
        .and_then(|()| saver.save(trainer.snapshot(true)?, Save::Model(CLOSING_TIME / 4)));
    let entry = ended.map_err(|error| {
        // The weights may be what went wrong, so only the games are kept.
        saver.save_games().unwrap_or_else(|error| {
            tracing::warn!("the newest games are lost, unless workers stored them: {error:#}")
        });
        error.context("training stopped, and will go on from its last checkpoint")
    })?;
    history.record([entry], &|| options.stop.load(Ordering::Relaxed))?;
    tracing::info!(games = saver.games(), model = %saver.model_path.display(), "saved");
    Ok(())
}

fn call_of(options: &Options, steps: u64, is_first: bool) -> TrainingCall {
    let init = options.init.as_ref().filter(|_| is_first);
    TrainingCall {
        init: init.map(|path| path.display().to_string()).unwrap_or_default(),
        minutes: options.limit.time.map(|time| time.as_secs_f64() / 60.0),
        games: options.limit.games,
        is_total: options.limit.is_total,
        ..new_call(env!("CARGO_PKG_NAME"), steps)
    }
}
