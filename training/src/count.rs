//! A finished count.

use numpy::PyArray2;
use pyo3::prelude::*;
use tianyuan_rules::{self as rules, Color, Outcome, PointSet, Position};

use crate::convert::{color_name, signs};

/// A counted game. Each pair is Black's value and then White's, and `str` writes out the sum.
///
/// `Game.count` makes one:
///
///     >>> count = Game.from_position([".XO.", ".XO.", ".XO."], komi=0.5).count(dead=[])
///     >>> count.area, count.result
///     ((6, 6), 'W+0.5')
#[pyclass(frozen, module = "tianyuan")]
pub struct Count {
    pub count: rules::Count,
    pub position: Position,
    pub stated: Option<Outcome>,
}

fn names(points: PointSet) -> Vec<String> {
    points.iter().map(|point| point.to_string()).collect()
}

fn pair<T>(value: impl Fn(Color) -> T) -> (T, T) {
    (value(Color::Black), value(Color::White))
}

#[pymethods]
impl Count {
    /// As in SGF, such as `B+3.5`.
    #[getter]
    fn result(&self) -> String {
        self.count.outcome.to_string()
    }

    /// `"black"` or `"white"`, or None for a draw.
    #[getter]
    fn winner(&self) -> Option<&'static str> {
        self.count.outcome.winner().map(color_name)
    }

    /// The points that decide the result, komi included.
    #[getter]
    fn totals(&self) -> (f64, f64) {
        pair(|color| self.count.totals[color].to_f64())
    }

    /// Living stones and the points that they surround.
    #[getter]
    fn area(&self) -> (usize, usize) {
        pair(|color| self.count.area[color].len())
    }

    /// Surrounded points, those under dead stones included.
    #[getter]
    fn territory(&self) -> (usize, usize) {
        pair(|color| self.count.territory[color].len())
    }

    /// The stones that each side has taken, with dead ones and any pass stones.
    #[getter]
    fn prisoners(&self) -> (usize, usize) {
        pair(|color| self.count.prisoners[color])
    }

    /// Every stone that was counted as dead.
    #[getter]
    fn dead(&self) -> Vec<String> {
        names(self.count.dead)
    }

    /// The points that further play could change. Trust the result only if there are none.
    #[getter]
    fn unsettled(&self) -> Vec<String> {
        names(self.count.unsettled)
    }

    /// The moves that were played before the count, such as `"W F5"`. The sums include them.
    #[getter]
    fn finishing_moves(&self) -> Vec<String> {
        let moves = self.count.finishing_moves.iter();
        moves.map(|(color, point)| format!("{} {point}", color.letter())).collect()
    }

    /// The result that the game's file states, if any.
    #[getter]
    fn stated_result(&self) -> Option<String> {
        self.stated.map(|result| result.to_string())
    }

    /// Whether the game is far from its end, so that the result says little.
    #[getter]
    fn unfinished(&self) -> bool {
        self.count.is_unfinished
    }

    /// Where the given dead stones go against the rules, or the file states another result.
    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.count.warnings.clone()
    }

    /// `[row, column]`: 1 for Black's living stones and territory, and −1 for White's.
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
