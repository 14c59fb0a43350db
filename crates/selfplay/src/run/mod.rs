//! A run, in a folder or in S3. Each module below keeps one kind of its files, in a store.
//!
//! It deals in bytes and messages, and knows no net.

mod chunk;
mod exchange;
mod games;
mod history;
mod lease;
mod place;
mod s3;
mod settings;
mod store;
mod tensorboard;
mod weights;

pub use chunk::{Chunk, ChunkName};
pub use exchange::{Arrivals, Inbox, Sources};
pub use history::add_measurement;
pub use place::{location, may_be_run};
pub use settings::{parse_toml, without_version};
pub use store::wait_for_stores_until;
pub use tensorboard::EventFile;

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use lease::Lease;
pub(crate) use place::in_s3;
use store::Store;

/// A caller with a net of its own claims a run for a moment each time that it stores games.
const PATIENCE: Duration = Duration::from_secs(2);

/// Another process has claimed the run.
#[derive(Debug, thiserror::Error)]
#[error("another process is training the run in {}", .0.display())]
pub struct Claimed(PathBuf);

/// An open run. Threads may share it.
pub struct Run {
    store: Store,
    /// Held by the one process that trains in a folder. The system lets go of it however that process ends.
    _lock: Option<File>,
}

/// A name that no other process has. Later ones sort after earlier ones.
pub fn process_name() -> String {
    let seconds = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    format!("{seconds:09x}{:016x}", RandomState::new().hash_one(std::process::id()))
}

impl Run {
    /// Opens a run to read.
    pub fn open(folder: &Path) -> anyhow::Result<Run> {
        Ok(Run { store: Store::open(folder)?, _lock: None })
    }

    /// Opens a run to train, making its folder if need be. No other process can then claim it.
    pub fn claim(folder: &Path) -> anyhow::Result<Run> {
        Run::claim_within(folder, PATIENCE)
    }

    /// The same, or none if another process has it.
    pub fn try_claim(folder: &Path) -> anyhow::Result<Option<Run>> {
        match Run::claim_within(folder, Duration::ZERO) {
            Err(error) if error.is::<Claimed>() => Ok(None),
            claimed => claimed.map(Some),
        }
    }

    fn claim_within(folder: &Path, patience: Duration) -> anyhow::Result<Run> {
        let (lease, lock) = match in_s3(folder) {
            Some(_) => (Some(Lease::take(folder)?), None),
            None => (None, Some(lock(folder, patience)?)),
        };
        let mut run = Run { store: Store::open(folder)?, _lock: lock };
        run.store.lease = lease;
        Ok(run)
    }

    /// Where it is: a folder, or an S3 URL.
    pub fn folder(&self) -> &Path {
        &self.store.folder
    }
}

fn lock(folder: &Path, patience: Duration) -> anyhow::Result<File> {
    let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join(".lock")));
    let lock = lock.with_context(|| format!("cannot write to {}", folder.display()))?;
    let start = Instant::now();
    while let Err(error) = lock.try_lock() {
        if let TryLockError::Error(error) = error {
            tracing::warn!(%error, "the folder has no locks: start only one learner");
            break;
        }
        ensure!(start.elapsed() < patience, Claimed(folder.into()));
        std::thread::sleep(patience / 200);
    }
    Ok(lock)
}
