//! Self-play with the caller's net.

use std::collections::VecDeque;
use std::sync::Mutex;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use tianyuan_selfplay::play::{self, Halves, Net, Rating};
use tianyuan_selfplay::train::external::Recorder;
use tianyuan_selfplay::train::{open_model, read_records};
use tianyuan_selfplay::{Mix, MixedTerms, report};
use tianyuan_service::prost::Message;
use tianyuan_service::proto::SelfPlayGame;

use crate::convert::{self, BoardSize, failure, invalid};
use crate::leaves::{Answers, Leaves, with_batches};

/// Of the games that a run holds too, only so many wait for a caller who may never ask.
const MOST_WAITING: usize = 20_000;

/// What `SelfPlay` passes on of its own arguments.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    games: usize,
    run: Option<String>,
    size: Option<BoardSize>,
    tables: (String, String),
    planes: String,
    is_float: bool,
    threads: Option<usize>,
}

struct State {
    /// None once it is closed.
    halves: Option<Halves<play::SelfPlay>>,
    recorder: Option<Recorder>,
    /// Each is in the run already, if there is one.
    finished: VecDeque<SelfPlayGame>,
    is_asking: bool,
    /// Whether the caller's last answers had leads.
    has_leads: bool,
    /// Whether all is stored for good.
    is_closed: bool,
}

impl State {
    fn halves(&mut self) -> PyResult<&mut Halves<play::SelfPlay>> {
        self.halves.as_mut().ok_or_else(|| invalid("this self-play is closed"))
    }

    fn store_if(&mut self, is_last: bool, is_due: fn(&Recorder) -> bool) -> PyResult<()> {
        let Some(recorder) = self.recorder.as_mut().filter(|it| !self.is_closed && is_due(it))
        else {
            return Ok(());
        };
        let stored = recorder.store(is_last, |games| self.finished.extend(games));
        self.finished.drain(..self.finished.len().saturating_sub(MOST_WAITING));
        stored.map_err(failure)
    }

    fn recorder(&mut self) -> PyResult<Option<&mut Recorder>> {
        self.halves()?;
        Ok(self.recorder.as_mut())
    }

    /// Waits until a half has leaves.
    fn wait(&mut self) -> PyResult<()> {
        self.store_if(false, Recorder::is_due)?;
        loop {
            for mut round in self.halves()?.wait().map_err(failure)? {
                // A learner takes a lead of 0 for none, and then learns the game's final one.
                if !self.has_leads {
                    round.finished.iter_mut().for_each(|game| game.leads.fill(0.0));
                }
                match &mut self.recorder {
                    Some(recorder) => recorder.add(round),
                    None => self.finished.extend(round.finished),
                }
            }
            if with_batches(&self.halves()?.mailboxes(0), |batches| !batches.is_empty()) {
                return Ok(());
            }
            self.halves()?.go_on();
        }
    }
}

#[pyclass(module = "tianyuan._core")]
pub struct SelfPlay {
    /// The lock is only for Python, which wants its objects to be `Sync`.
    state: Mutex<State>,
    leaves: Leaves,
    /// The size, the rules and the komi that it is rated under.
    #[pyo3(get)]
    terms: (String, String, f64),
    /// The process whose threads it has.
    process: u32,
}

impl SelfPlay {
    fn state(&mut self) -> PyResult<&mut State> {
        if self.process != std::process::id() {
            return Err(PyRuntimeError::new_err(
                "self-play does not survive a fork: make a new one",
            ));
        }
        Ok(self.state.get_mut().expect("it is never locked"))
    }
}

#[pymethods]
impl SelfPlay {
    #[new]
    fn new(py: Python<'_>, settings: Settings) -> PyResult<SelfPlay> {
        let place = settings.run.as_deref().map(convert::place).transpose()?;
        let (asked, planes) =
            (convert::asked(settings.tables, settings.size)?, convert::planes(&settings.planes)?);
        let start = || {
            let recorder = place.map(|it| Recorder::open(&it, &asked, report::page)).transpose()?;
            let config = recorder
                .as_ref()
                .map_or_else(|| asked.resolve(None), |it| Ok(it.config.clone()))?;
            let seed = recorder.as_ref().map_or(Ok(config.seed.into()), Recorder::seed)?;
            let terms = MixedTerms { size: Mix::of(asked.board(&config)), ..config.game.clone() };
            let own = play::SelfPlayConfig { parallel_games: settings.games, ..config.selfplay };
            let tables =
                play::SelfPlay::tables(own, config.search, (&terms, &read_records(&config)?), seed);
            // A cache would not know when the caller's weights change.
            let halves = Halves::new(
                tables,
                &[Net::Callers(planes)],
                0,
                tianyuan_selfplay::threads(settings.threads),
            )?;
            anyhow::Ok((halves, recorder, terms.first()))
        };
        let (halves, recorder, terms) = py.detach(start).map_err(failure)?;
        let leaves = Leaves::new(py, halves.rows(), terms.size, (planes, settings.is_float))?;
        let state = State {
            halves: Some(halves),
            recorder,
            finished: VecDeque::new(),
            is_asking: false,
            has_leads: false,
            is_closed: false,
        };
        let terms = (terms.size.to_string(), terms.rules.name().into(), terms.komi.to_f64());
        Ok(SelfPlay { state: Mutex::new(state), leaves, terms, process: std::process::id() })
    }

    /// The observation, the legal moves, the komi and the terms.
    fn arrays(&self) -> [&Py<PyAny>; 4] {
        [&self.leaves.observation, &self.leaves.legal, &self.leaves.komi, &self.leaves.terms]
    }

    /// Fills the arrays, and returns how many of their rows are leaves.
    fn leaves(&mut self, py: Python<'_>) -> PyResult<usize> {
        let state = self.state()?;
        py.detach(|| state.wait())?;
        state.is_asking = true;
        let mailboxes = state.halves()?.mailboxes(0);
        with_batches(&mailboxes, |batches| self.leaves.show(py, batches))
    }

    fn answer(&mut self, answers: Answers<'_>) -> PyResult<()> {
        let state = self.state()?;
        if !state.is_asking {
            return Err(invalid("no leaves wait for an answer: call leaves() first"));
        }
        with_batches(&state.halves()?.mailboxes(0), |batches| answers.give(batches))?;
        (state.is_asking, state.has_leads) = (false, answers.has_leads());
        state.halves().map(Halves::go_on)
    }

    /// Each is an encoded `SelfPlayGame`.
    fn finished(&mut self, py: Python<'_>) -> PyResult<Vec<Vec<u8>>> {
        let state = self.state()?;
        py.detach(|| state.store_if(false, |it| it.has_enough() || it.is_due()))?;
        Ok(state.finished.drain(..).map(|game| game.encode_to_vec()).collect())
    }

    fn steps(&mut self) -> PyResult<u64> {
        Ok(self.state()?.recorder.as_ref().map_or(0, Recorder::steps))
    }

    fn log(&mut self, py: Python<'_>, steps: u64, figures: Vec<(String, f32)>) -> PyResult<()> {
        let state = self.state()?;
        if let Some(recorder) = state.recorder()? {
            recorder.log(steps, figures);
        }
        py.detach(|| state.store_if(false, Recorder::is_due))
    }

    fn note_rating(&mut self, wins: usize, losses: usize, draws: usize) -> PyResult<()> {
        if let Some(recorder) = self.state()?.recorder()? {
            recorder.note_rating(Rating::of(wins, losses, draws));
        }
        Ok(())
    }

    fn publish(&mut self, py: Python<'_>, model: &str) -> PyResult<()> {
        let (place, recorder) = (convert::place(model)?, self.state()?.recorder()?);
        let recorder =
            recorder.ok_or_else(|| invalid("this self-play has no run to publish in"))?;
        py.detach(|| recorder.publish(open_model(Some(&place))?)).map_err(failure)
    }

    fn close(&mut self, py: Python<'_>) -> PyResult<()> {
        // The run is the parent's to write.
        let Ok(state) = self.state() else { return Ok(()) };
        state.halves = None;
        py.detach(|| state.store_if(true, |_| true))?;
        state.is_closed = true;
        Ok(())
    }
}
