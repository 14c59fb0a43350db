//! The replay window.

use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use tianyuan_selfplay::features::{Encoder, Observation, TERMS};
use tianyuan_selfplay::model::lead_unit;
use tianyuan_selfplay::train::external::Window;
use tianyuan_service::prost::Message;
use tianyuan_service::proto::SelfPlayGame;

use crate::convert::{self, BoardSize, failure, invalid, rows};

/// What `Replay` passes on of its own arguments.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    run: Option<String>,
    size: Option<BoardSize>,
    tables: (String, String),
    planes: String,
    is_float: bool,
    augment: bool,
    seed: u64,
}

#[pyclass(module = "tianyuan._core")]
pub struct Replay {
    /// The lock is only for Python, which wants its objects to be `Sync`.
    window: Mutex<Window>,
    planes: &'static Observation,
    is_float: bool,
}

impl Replay {
    fn window(&mut self) -> &mut Window {
        self.window.get_mut().expect("it is never locked")
    }
}

#[pymethods]
impl Replay {
    #[new]
    fn new(py: Python<'_>, settings: Settings) -> PyResult<Replay> {
        let place = settings.run.as_deref().map(convert::place).transpose()?;
        let (asked, planes) =
            (convert::asked(settings.tables, settings.size)?, convert::planes(&settings.planes)?);
        let open = || Window::new(place.as_deref(), &asked, planes, settings.seed);
        let mut window = py.detach(open).map_err(failure)?;
        window.replay.augments = settings.augment;
        Ok(Replay { window: Mutex::new(window), planes, is_float: settings.is_float })
    }

    fn refresh(&mut self, py: Python<'_>) -> PyResult<()> {
        py.detach(|| self.window().refresh()).map_err(failure)
    }

    fn add(&mut self, py: Python<'_>, game: &[u8]) -> PyResult<()> {
        let game = SelfPlayGame::decode(game).map_err(invalid)?;
        py.detach(|| self.window().add(&game)).map_err(failure)
    }

    /// The samples that it holds, and all that it has had.
    fn counts(&mut self) -> (usize, u64) {
        (self.window().replay.len(), self.window().replay.seen)
    }

    /// The fields of `Samples`.
    fn sample<'py>(&mut self, py: Python<'py>, count: usize) -> PyResult<Bound<'py, PyDict>> {
        let batch = py.detach(|| self.window().draw(count)).map_err(failure)?;
        let (inputs, arrays) = (batch.inputs, PyDict::new(py));
        let (size, unit) = (inputs.size, lead_unit(inputs.size));
        let (by_action, by_point) = ([count, size.actions()], [count, size.height(), size.width()]);
        let planes = [count, self.planes.planes(), size.height(), size.width()];
        let signed = |shares: Vec<f32>| Vec::from_iter(shares.into_iter().map(|it| 2.0 * it - 1.0));
        let observation = match self.is_float {
            true => rows(py, inputs.planes.into_iter().map(f32::from).collect(), &planes),
            false => rows(py, inputs.planes, &planes),
        };
        for (name, array) in [
            ("observation", observation),
            ("legal", rows(py, inputs.legal.into_iter().map(|it| it != 0).collect(), &by_action)),
            ("komi", rows(py, inputs.komi, &[count])),
            ("terms", rows(py, inputs.terms, &[count, TERMS])),
            ("policy", rows(py, batch.policy, &by_action)),
            ("value", rows(py, signed(batch.win), &[count])),
            ("lead", rows(py, batch.lead.into_iter().map(|it| it * unit).collect(), &[count])),
            ("ownership", rows(py, signed(batch.ownership), &by_point)),
            ("has_value", rows(py, batch.has_result, &[count])),
            ("has_lead", rows(py, batch.has_lead, &[count])),
            ("has_ownership", rows(py, batch.has_count, &[count])),
        ] {
            arrays.set_item(name, array?)?;
        }
        Ok(arrays)
    }
}
