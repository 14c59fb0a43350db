//! A player behind the Go Text Protocol.

use std::collections::VecDeque;

use anyhow::Context;
use pyo3::prelude::*;
use tianyuan_selfplay::eval::{Batch, Evaluator};
use tianyuan_selfplay::gtp::{Options, serve};
use tianyuan_selfplay::play::{Net, Player, Style};

use crate::contest::{GivenTerms, settle};
use crate::convert::{self, failure};
use crate::entrant::Entrant;
use crate::leaves::Leaves;

/// What `gtp` passes on of its own arguments.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    terms: GivenTerms,
    visits: Option<u32>,
    batch: usize,
    resign: bool,
    name: String,
    constants: String,
}

#[pyfunction]
pub fn gtp(py: Python<'_>, entrant: Py<Entrant>, settings: Settings) -> PyResult<()> {
    let (keeps_size, names_rules) = (settings.terms.0.is_some(), settings.terms.1.is_some());
    let terms = settle(&[entrant.get()], settings.terms)?;
    let options = Options {
        terms,
        keeps_size,
        rules: names_rules.then_some(terms.rules),
        visits: settings.visits,
        may_resign: settings.resign,
        name: settings.name,
        version: env!("CARGO_PKG_VERSION").into(),
    };
    // A player sends its leaves in two batches.
    let style =
        Style { search: convert::constants(&settings.constants)?, leaves: 2 * settings.batch - 1 };
    let player = match entrant.get().net()?.clone() {
        Net::Loaded(net) => Player::new(&net, style, 0),
        Net::Callers(planes) => {
            let function =
                Function { entrant, rows: settings.batch, caller: None, done: VecDeque::new() };
            Player::with(Box::new(function), planes, style)
        }
    };
    py.detach(|| serve(player, options)).map_err(failure)
}

/// Calls an entrant's function on the searching thread, which is the caller's own.
struct Function {
    entrant: Py<Entrant>,
    rows: usize,
    /// For the last board.
    caller: Option<(Py<PyAny>, Leaves)>,
    done: VecDeque<PyResult<Batch>>,
}

impl Evaluator for Function {
    fn submit(&mut self, mut batch: Batch) {
        let answered = Python::attach(|py| {
            let size = batch.inputs.size;
            if self.caller.as_ref().is_none_or(|(_, leaves)| leaves.size != size) {
                self.caller = self.entrant.get().caller(py, self.rows, size)?;
            }
            let mut callers = self.caller.iter();
            callers
                .try_for_each(|(function, leaves)| leaves.ask(function.bind(py), &mut [&mut batch]))
        });
        self.done.push_back(answered.map(|()| batch));
    }

    fn collect(&mut self) -> anyhow::Result<Batch> {
        Ok(self.done.pop_front().context("no batch is out")??)
    }

    fn model_steps(&self) -> u64 {
        0
    }

    fn takes_symmetries(&self) -> bool {
        false
    }
}
