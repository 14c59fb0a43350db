//! The batched simulator, writing into NumPy's memory with the GIL released.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use numpy::{Element, PyReadonlyArray1, PyReadwriteArrayDyn};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use tianyuan_rules::{self as rules, BatchConfig, BatchError, Buffers, IllegalMove, Points, Reset};
use tianyuan_selfplay::features::Observation;
use tianyuan_selfplay::search::Scoring;

use crate::convert::{self, BoardSize, illegal, invalid, parse};
use crate::game::Game;
use crate::snapshot::Snapshot;

/// What `BatchEnv` passes on of its own arguments.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    rules: String,
    planes: String,
    autoreset: String,
    max_moves: Option<usize>,
    count_truncated: bool,
    threads: usize,
}

/// The arrays of a `Step`, in its order, with `legal` viewed as bytes.
type Arrays<'py> = (
    Option<Observations<'py>>,
    PyReadwriteArrayDyn<'py, u8>,
    PyReadwriteArrayDyn<'py, f32>,
    PyReadwriteArrayDyn<'py, bool>,
    PyReadwriteArrayDyn<'py, bool>,
    PyReadwriteArrayDyn<'py, u8>,
    Option<PyReadwriteArrayDyn<'py, i8>>,
    Option<PyReadwriteArrayDyn<'py, f32>>,
    Option<PyReadwriteArrayDyn<'py, u64>>,
);

#[derive(FromPyObject)]
enum Observations<'py> {
    Bytes(PyReadwriteArrayDyn<'py, u8>),
    Floats(PyReadwriteArrayDyn<'py, f32>),
    Bits(PyReadwriteArrayDyn<'py, u64>),
}

fn buffers<'a>(arrays: &'a mut Arrays<'_>) -> PyResult<Buffers<'a>> {
    fn slice<'a, T: Element>(
        array: &'a mut PyReadwriteArrayDyn<'_, T>,
    ) -> PyResult<Option<&'a mut [T]>> {
        array.as_slice_mut().map(Some).map_err(invalid)
    }
    let (observations, legal, rewards, terminated, truncated, to_move, ownership, leads, hashes) =
        arrays;
    let mut buffers = Buffers::default();
    match observations {
        Some(Observations::Bytes(array)) => buffers.observations = slice(array)?,
        Some(Observations::Floats(array)) => buffers.float_observations = slice(array)?,
        Some(Observations::Bits(array)) => buffers.packed_observations = slice(array)?,
        None => {}
    }
    (buffers.legal, buffers.to_move) = (slice(legal)?, slice(to_move)?);
    (buffers.terminated, buffers.truncated) = (slice(terminated)?, slice(truncated)?);
    buffers.rewards = slice(rewards)?;
    buffers.ownership = ownership.as_mut().map_or(Ok(None), slice)?;
    buffers.black_leads = leads.as_mut().map_or(Ok(None), slice)?;
    buffers.hashes = hashes.as_mut().map_or(Ok(None), slice)?;
    Ok(buffers)
}

#[pyclass(module = "tianyuan._core")]
pub struct Batch {
    pub batch: rules::Batch,
    planes: &'static Observation,
    actions: Vec<u16>,
    /// The process whose threads the batch has.
    process: u32,
}

impl Batch {
    pub fn index(&self, game: i64) -> PyResult<usize> {
        let games = self.actions.len();
        let index = usize::try_from(game).ok().filter(|&index| index < games);
        index.ok_or_else(|| PyIndexError::new_err(format!("there is no game {game} among {games}")))
    }

    /// How a game is won here.
    pub fn scoring(&self, game: usize) -> Scoring {
        Scoring { as_it_stands: true, ..Scoring::by_area(self.batch.komi(game)) }
    }

    /// Has the batch write its arrays, with the GIL released.
    fn write(
        &mut self,
        py: Python<'_>,
        mut arrays: Arrays<'_>,
        run: impl Send + FnOnce(&mut rules::Batch, Buffers<'_>) -> Result<(), BatchError>,
    ) -> PyResult<Result<(), BatchError>> {
        let (batch, written) = (self.with_live_threads(), buffers(&mut arrays)?);
        let ran = py.detach(|| run(batch, written));
        if ran.is_ok() && *self.planes == Observation::Trainer {
            let written = buffers(&mut arrays)?;
            py.detach(|| {
                self.convert(written.observations.unwrap_or_default());
                self.convert(written.float_observations.unwrap_or_default());
            });
        }
        Ok(ran)
    }

    fn convert<T: Copy + From<u8> + std::ops::MulAssign>(&self, planes: &mut [T]) {
        let config = self.batch.config();
        for (game, planes) in planes.chunks_mut(config.planes.values(config.size)).enumerate() {
            let received = self.scoring(game).received_by(self.batch.games()[game].to_move());
            self.planes.convert(planes, received.halves());
        }
    }

    fn with_live_threads(&mut self) -> &mut rules::Batch {
        if self.process != std::process::id() {
            self.process = std::process::id();
            self.batch.set_threads(self.batch.config().threads);
        }
        &mut self.batch
    }
}

#[pymethods]
impl Batch {
    #[new]
    fn new(games: usize, size: BoardSize, settings: Settings) -> PyResult<Batch> {
        let mut config = BatchConfig::new(games, size.0, parse(&settings.rules)?);
        let planes = convert::planes(&settings.planes)?;
        (config.planes, config.threads) = (planes.source().unwrap_or_default(), settings.threads);
        config.counts_truncated = settings.count_truncated;
        config.max_moves = settings.max_moves.unwrap_or(config.max_moves);
        config.reset = match settings.autoreset.as_str() {
            "next-step" => Reset::NextStep,
            "same-step" => Reset::SameStep,
            "never" => Reset::Never,
            other => Err(invalid(format_args!(
                "autoreset is {other:?}, not \"next-step\", \"same-step\" or \"never\""
            )))?,
        };
        let batch = rules::Batch::new(config).map_err(invalid)?;
        Ok(Batch { batch, planes, actions: vec![0; games], process: std::process::id() })
    }

    /// The planes, the rows and the columns.
    #[getter]
    fn shape(&self) -> (usize, usize, usize) {
        let BatchConfig { planes, size, .. } = self.batch.config();
        (planes.count(), size.height(), size.width())
    }

    /// Seeds it, as if it had then sampled so many actions.
    fn seed(&mut self, seed: u64, sampled: u64) {
        self.batch.seed(seed);
        self.batch.skip_samples(sampled);
    }

    /// The arguments of `seed` that would bring another batch to where this is.
    fn sampling(&self) -> (u64, u64) {
        (self.batch.config().seed, self.batch.sampled())
    }

    /// What each game starts from. Those that share a start share its object.
    fn starts(&self, py: Python<'_>) -> PyResult<Vec<Py<Game>>> {
        let mut shared = HashMap::<String, Py<Game>>::new();
        let start = |game| {
            let start = Game::replayed(self.batch.start(game).record(), None)?;
            let (key, start) = (start.to_sgf(), Py::new(py, start)?);
            Ok(shared.entry(key).or_insert(start).clone_ref(py))
        };
        (0..self.actions.len()).map(start).collect()
    }

    fn komi(&self) -> Vec<f64> {
        (0..self.actions.len()).map(|game| self.batch.komi(game).to_f64()).collect()
    }

    /// Each entry is a game's place, what it starts from, and its komi. All are checked before any is made.
    fn restart(
        &mut self,
        entries: Vec<(i64, Option<PyRef<'_, Game>>, Option<f64>)>,
    ) -> PyResult<()> {
        type Checked = (usize, Option<Arc<rules::Game>>, Option<Points>);
        let mut shared = HashMap::new();
        let mut check =
            |game, start: Option<&PyRef<'_, Game>>, komi: Option<f64>| -> PyResult<Checked> {
                let index = self.index(game)?;
                let named =
                    |error: &dyn std::fmt::Display| invalid(format_args!("game {game}: {error}"));
                let komi = komi.map(Points::try_from).transpose();
                let komi = komi.map_err(|error| named(&format_args!("komi: {error}")))?;
                let Some(start) = start else { return Ok((index, None, komi)) };
                self.batch.check_start(&start.game).map_err(|error| named(&error))?;
                let game =
                    shared.entry(start.as_ptr()).or_insert_with(|| Arc::new(start.game.clone()));
                Ok((index, Some(game.clone()), komi.or(Some(start.komi_with_compensation()))))
            };
        let checked = entries.iter().map(|(game, start, komi)| check(*game, start.as_ref(), *komi));
        for (game, start, komi) in checked.collect::<PyResult<Vec<_>>>()? {
            match start {
                Some(start) => self.batch.set_start(game, start).map_err(invalid)?,
                None => self.batch.reset_game(game),
            }
            self.batch.set_komi(game, komi.unwrap_or(self.batch.komi(game)));
        }
        Ok(())
    }

    fn observe(&mut self, py: Python<'_>, arrays: Arrays<'_>) -> PyResult<()> {
        self.write(py, arrays, rules::Batch::observe)?.map_err(invalid)
    }

    /// The actions are for these games, or else for all.
    fn step(
        &mut self,
        py: Python<'_>,
        actions: PyReadonlyArray1<'_, i64>,
        games: Option<Vec<i64>>,
        arrays: Arrays<'_>,
    ) -> PyResult<()> {
        let given = actions.as_slice().map_err(invalid)?;
        let narrow = |action: i64| action.try_into().unwrap_or(u16::MAX);
        let stepped = if let Some(games) = &games {
            let mut some = vec![None; self.actions.len()];
            for (&game, &action) in games.iter().zip(given) {
                if some[self.index(game)?].replace(narrow(action)).is_some() {
                    return Err(invalid(format_args!("game {game} is named twice")));
                }
            }
            self.write(py, arrays, |batch, buffers| batch.step_some(&some, buffers))?
        } else {
            let all = Vec::from_iter(given.iter().map(|&action| narrow(action)));
            self.write(py, arrays, |batch, buffers| batch.step(&all, buffers))?
        };
        stepped.map_err(|error| match &error {
            BatchError::Illegal { game, cause, .. } => illegal(&error, cause, Some(*game)),
            &BatchError::NoSuchAction { game, .. } => {
                let at = games.iter().flatten().position(|&it| it == game as i64).unwrap_or(game);
                let message = format_args!("game {game}: there is no action {}", given[at]);
                illegal(message, &IllegalMove::OffBoard, Some(game))
            }
            _ => invalid(error),
        })
    }

    fn sample_actions<'py>(
        &mut self,
        py: Python<'py>,
    ) -> PyResult<Bound<'py, numpy::PyArray1<i64>>> {
        self.batch.sample_actions(&mut self.actions).map_err(invalid)?;
        Ok(numpy::PyArray1::from_iter(py, self.actions.iter().map(|&action| action.into())))
    }

    fn game(&self, game: i64) -> PyResult<Game> {
        let game = self.index(game)?;
        Game::replayed(self.batch.games()[game].record(), Some(self.batch.komi(game).to_f64()))
    }

    fn save(&self, games: Vec<i64>) -> PyResult<Vec<Snapshot>> {
        games.into_iter().map(|game| Ok(Snapshot(self.batch.save(self.index(game)?)))).collect()
    }

    /// All are checked before any is made.
    fn restore(&mut self, entries: Vec<(i64, PyRef<'_, Snapshot>)>) -> PyResult<()> {
        for (game, snapshot) in &entries {
            self.index(*game)?;
            let fits = self.batch.check_fit(snapshot.0.game());
            fits.map_err(|error| invalid(format_args!("game {game}: {error}")))?;
        }
        let restore = |(game, snapshot): (i64, PyRef<'_, Snapshot>)| {
            self.batch.restore(game as usize, &snapshot.0)
        };
        entries.into_iter().try_for_each(restore).map_err(invalid)
    }

    /// Each pair is a source and a target. Every source is taken as it was before the call.
    fn copy(&mut self, pairs: Vec<(i64, i64)>) -> PyResult<()> {
        let pairs = pairs.into_iter().map(|(from, to)| Ok((self.index(from)?, self.index(to)?)));
        let pairs = pairs.collect::<PyResult<Vec<_>>>()?;
        let targets = HashSet::<usize>::from_iter(pairs.iter().map(|pair| pair.1));
        let mut saved = HashMap::new();
        for &(from, _) in pairs.iter().filter(|pair| targets.contains(&pair.0)) {
            saved.entry(from).or_insert_with(|| self.batch.save(from));
        }
        for (from, to) in pairs {
            match saved.get(&from) {
                Some(snapshot) => self.batch.restore(to, snapshot).map_err(invalid)?,
                None => self.batch.copy_game(from, to),
            }
        }
        Ok(())
    }
}
