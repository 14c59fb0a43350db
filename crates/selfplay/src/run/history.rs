//! A run's curves: `history.pb`, and `report.html` and `tensorboard/`, which are drawn from it.

use std::path::PathBuf;

use anyhow::ensure;
use prost::Message;
use tianyuan_service::proto::{Measurement, RunHistory};

use super::{Run, tensorboard};

const HISTORY: &str = "history.pb";
const REPORT: &str = "report.html";
const FORMAT_VERSION: u32 = 1;

impl Run {
    /// Curves that are damaged start again, with a warning.
    pub fn history(&self) -> anyhow::Result<RunHistory> {
        let bytes = self.store.get(HISTORY)?.unwrap_or_default();
        let history = RunHistory::decode(bytes.as_slice()).unwrap_or_else(|error| {
            tracing::warn!("{HISTORY} is damaged, so the curves start again: {error}");
            RunHistory::default()
        });
        let version = history.format_version;
        ensure!(
            version <= FORMAT_VERSION,
            "{HISTORY} has format version {version}, which needs a newer Tianyuan"
        );
        Ok(RunHistory { format_version: FORMAT_VERSION, ..history })
    }

    pub fn write_history(&self, history: &RunHistory) -> anyhow::Result<()> {
        self.store.put(HISTORY, history.encode_to_vec())
    }

    pub fn report_path(&self) -> PathBuf {
        self.folder().join(REPORT)
    }

    pub fn write_report(&self, page: String) -> anyhow::Result<()> {
        self.store.put(REPORT, page.into())
    }

    /// Adds a file, since an object cannot be appended to. TensorBoard reads them in order of name.
    pub fn write_events(&self, measurements: &[Measurement]) -> anyhow::Result<()> {
        let Some(last) = measurements.last() else { return Ok(()) };
        let key = format!("tensorboard/events.out.tfevents.{:.3}.tianyuan", last.unix_time);
        self.store.put(&key, tensorboard::encode(measurements))
    }
}
