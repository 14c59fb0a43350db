//! A finished count.

use numpy::PyArray2;
use pyo3::prelude::*;
use tianyuan_rules::{self as rules, Color, PointSet, Position};

use crate::convert::{color_name, signs};

#[pyclass(frozen, module = "tianyuan")]
pub struct Count {
    pub count: rules::Count,
    pub position: Position,
}

fn names(points: PointSet) -> Vec<String> {
    points.iter().map(|point| point.to_string()).collect()
}

fn pair<T>(value: impl Fn(Color) -> T) -> (T, T) {
    (value(Color::Black), value(Color::White))
}

#[pymethods]
impl Count {
    #[getter]
    fn result(&self) -> String {
        self.count.outcome.to_string()
    }

    #[getter]
    fn winner(&self) -> Option<&'static str> {
        self.count.outcome.winner().map(color_name)
    }

    #[getter]
    fn totals(&self) -> (f64, f64) {
        pair(|color| self.count.totals[color].to_f64())
    }

    #[getter]
    fn area(&self) -> (usize, usize) {
        pair(|color| self.count.area[color].len())
    }

    #[getter]
    fn territory(&self) -> (usize, usize) {
        pair(|color| self.count.territory[color].len())
    }

    #[getter]
    fn prisoners(&self) -> (usize, usize) {
        pair(|color| self.count.prisoners[color])
    }

    #[getter]
    fn dead(&self) -> Vec<String> {
        names(self.count.dead)
    }

    #[getter]
    fn unsettled(&self) -> Vec<String> {
        names(self.count.unsettled)
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.count.warnings.clone()
    }

    #[getter]
    fn ownership<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i8>>> {
        signs(py, &self.count.owners)
    }

    fn __repr__(&self) -> String {
        format!("<Count {}>", self.count.outcome)
    }

    fn __str__(&self) -> String {
        let (black, white) = pair(|color| self.count.sum(color));
        format!("Black: {black}\nWhite: {white}\n{}", self.count.outcome)
    }

    fn _repr_svg_(&self) -> String {
        rules::svg(&self.position, Some(&self.count))
    }
}
