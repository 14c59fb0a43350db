//! Model files, and reports.

use std::collections::BTreeMap;

use numpy::{PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use tianyuan_selfplay::model::{Archive, Array, Model};
use tianyuan_selfplay::train::open_model;

use crate::convert::{failure, place, rows};

type Facts = BTreeMap<String, String>;

/// The metadata and the tensors of a model, a run's newest, or `built-in`.
#[pyfunction]
pub fn read_model<'py>(
    py: Python<'py>,
    model: &str,
) -> PyResult<(Facts, BTreeMap<String, Bound<'py, PyAny>>)> {
    let place = place(model)?;
    let Archive { metadata, arrays, .. } =
        py.detach(|| open_model(Some(&place))).map_err(failure)?.to_archive();
    let arrays = arrays.into_iter().map(|(name, it)| Ok((name, rows(py, it.values, &it.shape)?)));
    Ok((metadata, arrays.collect::<PyResult<_>>()?))
}

/// The file of such a model, if it is one that we can run.
#[pyfunction]
pub fn encode_model(
    metadata: Facts,
    tensors: BTreeMap<String, PyReadonlyArrayDyn<'_, f32>>,
) -> PyResult<Vec<u8>> {
    let array = |it: &PyReadonlyArrayDyn<'_, f32>| Array {
        shape: it.shape().into(),
        values: it.as_array().iter().copied().collect(),
    };
    let arrays = tensors.iter().map(|(name, it)| (name.clone(), array(it))).collect();
    let mut archive = Archive { metadata, arrays, ..Archive::default() };
    let model = Model::take_from(&mut archive).map_err(failure)?;
    match archive.arrays.keys().next() {
        Some(name) => Err(failure(anyhow::anyhow!("a model has no place for the tensor {name}"))),
        None => model.encode().map_err(failure),
    }
}

/// The page of one run, or of several.
#[pyfunction]
pub fn report(py: Python<'_>, runs: Vec<String>) -> PyResult<String> {
    let places = runs.iter().map(|run| place(run)).collect::<PyResult<Vec<_>>>()?;
    py.detach(|| tianyuan_selfplay::report::draw(&places)).map_err(failure)
}
