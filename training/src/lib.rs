//! `tianyuan._core`: the rules crate as Python sees it.
//!
//! `help` shows the doc comments here, and editors show those of `python/tianyuan/_core.pyi`. A test
//! holds the two to the same words.

mod batch;
mod convert;
mod count;
mod game;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    use pyo3::prelude::*;
    use pyo3::types::{PyBytes, PyTuple};
    use tianyuan_rules::{Preset, Symmetry};

    #[pymodule_export]
    use crate::batch::{Batch, Snapshot};
    use crate::convert::BoardSize;
    #[pymodule_export]
    use crate::count::Count;
    #[pymodule_export]
    use crate::game::Game;

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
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
