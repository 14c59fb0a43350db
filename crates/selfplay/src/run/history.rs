//! A run's curves: `history.pb`, and `report.html`, which is drawn from it.

use std::path::PathBuf;

use anyhow::Context;
use prost::Message;
use tianyuan_service::proto::{Measurement, RunHistory};

use super::Run;
use crate::NewerFormat;

const HISTORY: &str = "history.pb";
const REPORT: &str = "report.html";
const FORMAT_VERSION: u32 = 1;
/// Past this, measurements are thinned to half as many, evenly spaced.
const MOST_MEASUREMENTS: usize = 1000;

/// Adds a point to the curves, and thins them if they have too many.
pub fn add_measurement(history: &mut RunHistory, measurement: Measurement) {
    if history.measurements.len() >= MOST_MEASUREMENTS {
        let span = 2.0 * measurement.seconds / MOST_MEASUREMENTS as f64;
        history.measurements.dedup_by_key(|measurement| (measurement.seconds / span) as u64);
    }
    history.measurements.push(measurement);
}

impl Run {
    /// Curves that are damaged start again, with a warning.
    pub fn history(&self) -> anyhow::Result<RunHistory> {
        let bytes = self.store.get(HISTORY)?.unwrap_or_default();
        let history = RunHistory::decode(bytes.as_slice()).unwrap_or_else(|error| {
            tracing::warn!("{HISTORY} is damaged, so the curves start again: {error}");
            RunHistory::default()
        });
        if history.format_version > FORMAT_VERSION {
            let newer = NewerFormat::version(history.format_version);
            return Err(newer).context(format!("cannot read {HISTORY}"));
        }
        Ok(RunHistory { format_version: FORMAT_VERSION, ..history })
    }

    /// Replaces the curves.
    pub fn write_history(&self, history: &RunHistory) -> anyhow::Result<()> {
        self.store.put(HISTORY, history.encode_to_vec())
    }

    /// Where its report is.
    pub fn report_path(&self) -> PathBuf {
        self.folder().join(REPORT)
    }

    /// Replaces the report.
    pub fn write_report(&self, page: String) -> anyhow::Result<()> {
        self.store.put(REPORT, page.into())
    }
}
