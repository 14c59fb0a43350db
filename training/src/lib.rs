//! `tianyuan._core`: the rules and the trainer's library as Python sees them.
//!
//! `help` shows the doc comments here, and editors show those of `python/tianyuan/_core.pyi`. A test
//! holds the two to the same words.

mod batch;
mod contest;
mod convert;
mod count;
mod entrant;
mod game;
mod gtp;
mod leaves;
mod model;
mod replay;
mod search;
mod selfplay;
mod snapshot;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    use pyo3::prelude::*;
    use pyo3::types::{PyBytes, PyTuple};
    use tianyuan_rules::{Preset, Symmetry};
    use tracing_subscriber::filter::LevelFilter;

    use crate::convert::BoardSize;
    #[pymodule_export]
    use crate::{
        batch::Batch,
        contest::{play_match, standings, terms_of},
        count::Count,
        entrant::Entrant,
        game::Game,
        gtp::gtp,
        model::{encode_model, read_model, report},
        replay::Replay,
        search::search,
        selfplay::SelfPlay,
        snapshot::Snapshot,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        // The library's warnings, such as of a damaged file, must reach the user.
        let warnings = tracing_subscriber::fmt().with_max_level(LevelFilter::WARN);
        drop(warnings.with_writer(std::io::stderr).with_ansi(false).with_target(false).try_init());
        let descriptors = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
        module.add("DESCRIPTORS", PyBytes::new(module.py(), descriptors))?;
        let rule_sets: Vec<_> = Preset::all().map(Preset::name).collect();
        module.add("RULE_SETS", PyTuple::new(module.py(), rule_sets)?)?;
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }

    /// For each symmetry of a board, where each action goes.
    #[pyfunction]
    fn symmetries(size: BoardSize) -> Vec<Vec<usize>> {
        let BoardSize(size) = size;
        let table = |it: &Symmetry| (0..size.actions()).map(|at| it.apply(size, at)).collect();
        Symmetry::of(size).iter().map(table).collect()
    }
}
