//! A run, in a folder or in S3. Each module below keeps one kind of its files, in a [`Store`].

mod chunk;
mod exchange;
mod games;
mod history;
mod lease;
mod place;
mod settings;
mod store;
mod tensorboard;
mod weights;

pub use exchange::{Inbox, Sources};
pub use games::to_record;
pub use place::{location, may_be_run};
pub use settings::without_version;
pub use store::wait_for_stores_until;

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use anyhow::{Context, bail};

use crate::config::Config;
use lease::Lease;
use place::in_s3;
use store::Store;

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

fn refusal(run: &Path) -> String {
    format!("another process is training the run in {}", run.display())
}

impl Run {
    /// Opens a run to read.
    pub fn open(folder: &Path) -> anyhow::Result<Run> {
        Ok(Run { store: Store::open(folder)?, _lock: None })
    }

    /// Opens a run to train, making it if need be, and stores its config.
    pub fn claim(folder: &Path, config: &Config) -> anyhow::Result<Run> {
        let (lease, lock) = match in_s3(folder) {
            Some(_) => (Some(Lease::take(folder)?), None),
            None => (None, Some(lock(folder)?)),
        };
        let mut run = Run { store: Store::open(folder)?, _lock: lock };
        run.store.lease = lease;
        run.write_config(config)?;
        Ok(run)
    }

    pub fn folder(&self) -> &Path {
        &self.store.folder
    }
}

fn lock(folder: &Path) -> anyhow::Result<File> {
    let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join(".lock")));
    let lock = lock.with_context(|| format!("cannot write to {}", folder.display()))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => bail!(refusal(folder)),
        Err(error) => tracing::warn!(%error, "the folder has no locks: start only one learner"),
        Ok(()) => {}
    }
    Ok(lock)
}
