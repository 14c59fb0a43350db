//! The arrays in which a caller's net sees leaves, and the way back for its answers.

use numpy::{Element, PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use tianyuan_rules::Size;
use tianyuan_selfplay::eval::{Batch, Mailbox};
use tianyuan_selfplay::features::{Encoder, Observation, TERMS};

use crate::convert::{invalid, rows};

/// Rounding may take a value so far past 1.
const SLACK: f32 = 1.01;

/// They keep their shape and their memory. Rows that no leaf fills keep what they had.
pub struct Leaves {
    pub observation: Py<PyAny>,
    pub legal: Py<PyAny>,
    pub komi: Py<PyAny>,
    pub terms: Py<PyAny>,
    pub size: Size,
    is_float: bool,
}

impl Leaves {
    pub fn new(
        py: Python<'_>,
        count: usize,
        size: Size,
        (planes, is_float): (&Observation, bool),
    ) -> PyResult<Leaves> {
        let shape = [count, planes.planes(), size.height(), size.width()];
        let observation = match is_float {
            true => PyArrayDyn::<f32>::zeros(py, &shape[..], false).into_any(),
            false => PyArrayDyn::<u8>::zeros(py, &shape[..], false).into_any(),
        };
        Ok(Leaves {
            observation: observation.unbind(),
            legal: rows(py, vec![true; count * size.actions()], &[count, size.actions()])?.unbind(),
            komi: rows(py, vec![0f32; count], &[count])?.unbind(),
            terms: rows(py, vec![0f32; count * TERMS], &[count, TERMS])?.unbind(),
            size,
            is_float,
        })
    }

    /// Writes the batches' positions into its first rows, and returns how many they are.
    pub fn show(&self, py: Python<'_>, batches: &[&mut Batch]) -> PyResult<usize> {
        let inputs = || batches.iter().map(|batch| &batch.inputs);
        let planes = inputs().map(|it| &it.planes[..]);
        match self.is_float {
            true => fill(self.observation.bind(py), planes, f32::from)?,
            false => fill(self.observation.bind(py), planes, |byte| byte)?,
        }
        fill(self.legal.bind(py), inputs().map(|it| &it.legal[..]), |byte| byte != 0)?;
        fill(self.komi.bind(py), inputs().map(|it| &it.komi[..]), |komi| komi)?;
        fill(self.terms.bind(py), inputs().map(|it| &it.terms[..]), |term| term)?;
        Ok(inputs().map(|it| it.len()).sum())
    }

    /// Has a function answer the batches, unless they are empty.
    pub fn ask(&self, function: &Bound<'_, PyAny>, batches: &mut [&mut Batch]) -> PyResult<()> {
        if self.show(function.py(), batches)? == 0 {
            return Ok(());
        }
        let answers = function.call1((&self.observation, &self.legal, &self.terms))?;
        answers.extract::<Answers<'_>>()?.give(batches)
    }
}

fn fill<'a, T: Copy + 'a, U: Element>(
    array: &Bound<'_, PyAny>,
    parts: impl Iterator<Item = &'a [T]>,
    convert: impl Fn(T) -> U,
) -> PyResult<()> {
    let mut array = array.cast::<PyArrayDyn<U>>()?.try_readwrite().map_err(invalid)?;
    let mut rest = array.as_slice_mut().map_err(invalid)?;
    for part in parts {
        let out = rest
            .split_off_mut(..part.len())
            .ok_or_else(|| invalid("the leaves' arrays were resized"))?;
        out.iter_mut().zip(part).for_each(|(out, &value)| *out = convert(value));
    }
    Ok(())
}

/// Calls `use_them` with the batches that wait in these mailboxes.
pub fn with_batches<T>(mailboxes: &[Mailbox], use_them: impl FnOnce(&mut [&mut Batch]) -> T) -> T {
    let mut opened = Vec::from_iter(mailboxes.iter().map(Mailbox::batches));
    use_them(&mut Vec::from_iter(opened.iter_mut().flat_map(|batches| batches.iter_mut())))
}

/// The logits, the values, the leads and the ownership. Python has checked their shapes.
#[derive(FromPyObject)]
pub struct Answers<'py>(
    PyReadonlyArrayDyn<'py, f32>,
    PyReadonlyArrayDyn<'py, f32>,
    Option<PyReadonlyArrayDyn<'py, f32>>,
    Option<PyReadonlyArrayDyn<'py, f32>>,
);

impl Answers<'_> {
    pub fn has_leads(&self) -> bool {
        self.2.is_some()
    }

    /// Gives each position its row. After a refusal, all must be given again.
    pub fn give(&self, batches: &mut [&mut Batch]) -> PyResult<()> {
        let (logits, values) = (self.0.as_slice()?, self.1.as_slice()?);
        let leads = self.2.as_ref().map(|it| it.as_slice()).transpose()?;
        let owners = self.3.as_ref().map(|it| it.as_slice()).transpose()?;
        let mut row = 0;
        for batch in batches {
            let (actions, points) = (batch.inputs.size.actions(), batch.inputs.size.points());
            batch.outputs.clear();
            for index in 0..batch.inputs.len() {
                let (logits, value) = (&logits[row * actions..][..actions], values[row]);
                let lead = leads.map_or(0.0, |leads| leads[row]);
                let owners = owners.map(|owners| &owners[row * points..][..points]);
                let legal = logits.iter().zip(&batch.inputs.legal[index * actions..]);
                let is_share = |share: &f32| share.abs() <= SLACK;
                let fault = if !legal
                    .fold(true, |all, (&it, &legal)| all & ((it < f32::INFINITY) | (legal == 0)))
                {
                    "a legal move's logit is NaN or infinitely large".into()
                } else if !is_share(&value) {
                    format!("the value is {value}, and not from -1 to 1")
                } else if !lead.is_finite() {
                    format!("the lead is {lead}")
                } else if !owners.into_iter().flatten().all(is_share) {
                    "the ownership is not from -1 to 1".into()
                } else {
                    batch.push_answer(logits, value, lead, owners);
                    row += 1;
                    continue;
                };
                return Err(invalid(format_args!("row {row} of the net's answer: {fault}")));
            }
        }
        Ok(())
    }
}
