//! A saved game of a batch.

use pyo3::prelude::*;
use tianyuan_rules as rules;

use crate::game::Game;

/// A game that `BatchEnv.save` has copied out.
#[pyclass(frozen, module = "tianyuan")]
pub struct Snapshot(pub rules::Snapshot);

#[pymethods]
impl Snapshot {
    #[staticmethod]
    fn _of(game: &Game, moves_left: usize) -> Snapshot {
        Snapshot(rules::Snapshot::new(game.game.clone(), game.komi_with_compensation(), moves_left))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (Game, usize))> {
        let game = Game::replayed(self.0.game().record(), Some(self.0.komi().to_f64()))?;
        Ok((py.get_type::<Snapshot>().getattr("_of")?, (game, self.0.moves_left())))
    }
}
