//! A player: one of the library's, or a function.

use pyo3::prelude::*;
use tianyuan_rules::Size;
use tianyuan_selfplay::play::{Halves, Net, Players, contest};
use tianyuan_selfplay::train::{open_entrant, recipe_of_player};

use crate::convert::{self, failure, invalid};
use crate::leaves::{Leaves, with_batches};

#[pyclass(frozen, module = "tianyuan._core")]
pub struct Entrant {
    pub entrant: contest::Entrant,
    net: Option<Net>,
    /// With whether it takes floats.
    function: Option<(Py<PyAny>, bool)>,
    /// It is equal for runs that differ only by their seeds.
    #[pyo3(get)]
    recipe: Option<String>,
}

#[pymethods]
impl Entrant {
    #[staticmethod]
    fn named(py: Python<'_>, name: &str, visits: u32) -> PyResult<Entrant> {
        let open = || {
            let (entrant, recipe) = (open_entrant(name, visits)?, recipe_of_player(name, visits));
            Ok(Entrant { net: entrant.net()?, entrant, function: None, recipe })
        };
        py.detach(open).map_err(failure)
    }

    #[staticmethod]
    fn of_function(
        function: Py<PyAny>,
        visits: u32,
        planes: &str,
        is_float: bool,
    ) -> PyResult<Entrant> {
        let planes = convert::planes(planes)?;
        let (entrant, net) =
            (contest::Entrant::Callers(planes, visits), Some(Net::Callers(planes)));
        Ok(Entrant { entrant, net, function: Some((function, is_float)), recipe: None })
    }

    #[getter]
    pub fn visits(&self) -> Option<u32> {
        self.entrant.visits()
    }

    #[getter]
    pub fn is_model(&self) -> bool {
        self.entrant.model().is_some()
    }
}

impl Entrant {
    pub fn net(&self) -> PyResult<&Net> {
        self.net.as_ref().ok_or_else(|| invalid("this needs a function or a model"))
    }

    /// Its function with new arrays for it, if it is one.
    pub fn caller(
        &self,
        py: Python<'_>,
        rows: usize,
        size: Size,
    ) -> PyResult<Option<(Py<PyAny>, Leaves)>> {
        let (Some((function, is_float)), Some(Net::Callers(planes))) = (&self.function, &self.net)
        else {
            return Ok(None);
        };
        Ok(Some((function.clone_ref(py), Leaves::new(py, rows, size, (planes, *is_float))?)))
    }
}

/// Plays all the games, and calls the entrants' functions on this thread, with batches of so many rows.
pub fn play_out<P: Players<Finished: Send> + Send + 'static>(
    py: Python<'_>,
    mut halves: Halves<P>,
    entrants: &[&Entrant],
    (rows, size): (usize, Size),
) -> PyResult<Vec<P::Finished>> {
    let callers = entrants.iter().filter(|it| it.net.is_some()).map(|it| it.caller(py, rows, size));
    let (callers, mut finished) = (callers.collect::<PyResult<Vec<_>>>()?, Vec::new());
    while !halves.is_done() {
        let rounds = py.detach(|| halves.wait()).map_err(failure)?;
        finished.extend(rounds.into_iter().flat_map(|round| round.finished));
        for (net, caller) in callers.iter().enumerate() {
            let Some((function, leaves)) = caller else { continue };
            with_batches(&halves.mailboxes(net), |batches| leaves.ask(function.bind(py), batches))?;
        }
        halves.go_on();
        py.check_signals()?;
    }
    Ok(finished)
}
