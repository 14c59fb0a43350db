//! Python's values as the rules' types, and the rules' errors as Python's.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;
use std::str::FromStr;

use numpy::{Element, PyArray1, PyArray2, PyArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use tianyuan_rules::{Color, IllegalMove, Move, Points, Position, Size};
use tianyuan_selfplay::features::Observation;
use tianyuan_selfplay::run;
use tianyuan_selfplay::search::SearchConfig;
use tianyuan_selfplay::train::external::Asked;

const NOT_SETTINGS: &str = "a setting must be a finite number, text, a bool or a list of those";

pyo3::import_exception!(tianyuan, IllegalMoveError);

pub fn invalid(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// `game` is its place in a batch.
pub fn illegal(message: impl Display, cause: &IllegalMove, game: Option<usize>) -> PyErr {
    IllegalMoveError::new_err((message.to_string(), cause.reason(), game))
}

pub fn parse<T: FromStr<Err: Display>>(text: &str) -> PyResult<T> {
    text.parse().map_err(invalid)
}

pub fn komi(points: f64) -> PyResult<Points> {
    Points::try_from(points).map_err(|error| invalid(format_args!("komi: {error}")))
}

/// An error of the trainer's library. One that Python raised inside it stays as it was.
pub fn failure(error: anyhow::Error) -> PyErr {
    let message = format!("{error:#}");
    match (error.downcast_ref::<io::Error>().map(io::Error::kind), error.downcast::<PyErr>()) {
        (_, Ok(raised)) => raised,
        (Some(kind), _) => io::Error::new(kind, message).into(),
        (None, _) => invalid(message),
    }
}

pub fn planes(name: &str) -> PyResult<&'static Observation> {
    let known = r#""alphago-zero", "tactical" or "trainer""#;
    Observation::named(name).ok_or_else(|| invalid(format_args!("planes is {name:?}, not {known}")))
}

/// Settings come as JSON, and have the form of a preset.
pub fn asked((for_new_run, given): (String, String), size: Option<BoardSize>) -> PyResult<Asked> {
    let table = |json: &str| serde_json::from_str(json).map_err(|_| invalid(NOT_SETTINGS));
    Ok(Asked {
        for_new_run: table(&for_new_run)?,
        given: table(&given)?,
        size: size.map(|it| it.0),
    })
}

/// The search's default constants, with those of a JSON object in their place.
pub fn constants(json: &str) -> PyResult<SearchConfig> {
    SearchConfig::with(serde_json::from_str(json).map_err(|_| invalid(NOT_SETTINGS))?)
        .map_err(failure)
}

/// A folder, or a URL of one or in S3.
pub fn place(text: &str) -> PyResult<PathBuf> {
    run::location(text).map_err(|error| invalid(format_args!("{text:?}: {error}")))
}

/// Rows of this shape, end to end.
pub fn rows<'py, T: Element>(
    py: Python<'py>,
    values: Vec<T>,
    shape: &[usize],
) -> PyResult<Bound<'py, PyAny>> {
    Ok(PyArray1::from_vec(py, values).reshape(shape)?.into_any())
}

pub fn color_name(color: Color) -> &'static str {
    if color == Color::Black { "black" } else { "white" }
}

/// `[row][column]`: 1 for Black and −1 for White.
pub fn signs<'py>(py: Python<'py>, position: &Position) -> PyResult<Bound<'py, PyArray2<i8>>> {
    let size = position.size();
    let sign = |point| position.get(point).map_or(0, |it| if it == Color::Black { 1 } else { -1 });
    PyArray1::from_iter(py, size.iter().map(sign)).reshape([size.height(), size.width()])
}

/// A side, `(width, height)`, or text such as `"9x13"`.
pub struct BoardSize(pub Size);

impl FromPyObject<'_, '_> for BoardSize {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<BoardSize> {
        let text = if let Ok([width, height]) = value.extract::<[i64; 2]>() {
            format!("{width}x{height}")
        } else if let Ok(side) = value.extract::<i64>() {
            side.to_string()
        } else {
            let expected = "size must be a whole number, (width, height) or text such as \"9x13\"";
            value.extract().map_err(|_| PyTypeError::new_err(expected))?
        };
        parse(&text).map(BoardSize)
    }
}

/// An action's number, or text such as `"D4"` or `"pass"`.
pub fn to_move(value: &Bound<'_, PyAny>, size: Size) -> PyResult<Move> {
    if let Ok(text) = value.extract::<&str>() {
        return parse(text);
    }
    let expected = "a move must be an action's number, or text such as \"D4\" or \"pass\"";
    let action: i64 = value.extract().map_err(|_| PyTypeError::new_err(expected))?;
    let decoded = usize::try_from(action).ok().and_then(|action| size.decode(action));
    decoded.ok_or_else(|| {
        illegal(format_args!("there is no action {action} on {size}"), &IllegalMove::OffBoard, None)
    })
}
