//! The batched simulator, writing into NumPy's memory with the GIL released.

use std::sync::Arc;

use numpy::{Element, PyReadonlyArray1, PyReadwriteArrayDyn};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use tianyuan_rules::{self as rules, BatchConfig, BatchError, Buffers, IllegalMove, Points, Reset};

use crate::convert::{self, BoardSize, illegal, invalid, parse};
use crate::game::Game;

/// What `BatchEnv` passes on of its own arguments.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    rules: String,
    planes: String,
    autoreset: String,
    max_moves: Option<usize>,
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
    let (observations, legal, rewards, terminated, truncated, to_move, ownership) = arrays;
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
    Ok(buffers)
}

/// A game that `BatchEnv.save` has copied out.
#[pyclass(frozen, module = "tianyuan")]
pub struct Snapshot(rules::Snapshot);

#[pyclass(module = "tianyuan._core")]
pub struct Batch {
    batch: rules::Batch,
    actions: Vec<u16>,
    /// The process whose threads the batch has.
    process: u32,
}

impl Batch {
    fn index(&self, game: i64) -> PyResult<usize> {
        let games = self.actions.len();
        let index = usize::try_from(game).ok().filter(|&index| index < games);
        index.ok_or_else(|| PyIndexError::new_err(format!("there is no game {game} among {games}")))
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
        (config.planes, config.threads) = (convert::planes(&settings.planes)?, settings.threads);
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
        Ok(Batch { batch, actions: vec![0; games], process: std::process::id() })
    }

    /// The planes, the rows and the columns.
    #[getter]
    fn shape(&self) -> (usize, usize, usize) {
        let BatchConfig { planes, size, .. } = self.batch.config();
        (planes.count(), size.height(), size.width())
    }

    fn seed(&mut self, seed: u64) {
        self.batch.seed(seed);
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
        let mut shared = std::collections::HashMap::new();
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

    fn observe(&mut self, py: Python<'_>, mut arrays: Arrays<'_>) -> PyResult<()> {
        let (batch, buffers) = (self.with_live_threads(), buffers(&mut arrays)?);
        py.detach(|| batch.observe(buffers)).map_err(invalid)
    }

    fn step(
        &mut self,
        py: Python<'_>,
        actions: PyReadonlyArray1<'_, i64>,
        mut arrays: Arrays<'_>,
    ) -> PyResult<()> {
        self.with_live_threads();
        let (given, buffers) = (actions.as_slice().map_err(invalid)?, buffers(&mut arrays)?);
        let Batch { batch, actions, .. } = self;
        actions
            .iter_mut()
            .zip(given)
            .for_each(|(it, &given)| *it = given.try_into().unwrap_or(u16::MAX));
        py.detach(|| batch.step(actions, buffers)).map_err(|error| match &error {
            BatchError::Illegal { game, cause, .. } => illegal(&error, cause, Some(*game)),
            &BatchError::NoSuchAction { game, .. } => {
                let message = format_args!("game {game}: there is no action {}", given[game]);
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

    fn save(&self, game: i64) -> PyResult<Snapshot> {
        Ok(Snapshot(self.batch.save(self.index(game)?)))
    }

    fn restore(&mut self, game: i64, snapshot: &Snapshot) -> PyResult<()> {
        let restored = self.batch.restore(self.index(game)?, &snapshot.0);
        restored.map_err(|error| invalid(format_args!("game {game}: {error}")))
    }

    fn copy(&mut self, source: i64, target: i64) -> PyResult<()> {
        self.batch.copy_game(self.index(source)?, self.index(target)?);
        Ok(())
    }
}
