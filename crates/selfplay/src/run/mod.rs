//! A run, in a folder or in S3: its settings, models and checkpoints here, and its games and curves in the modules below.

mod chunk;
mod exchange;
mod games;
mod history;
mod lease;
mod store;
mod tensorboard;

pub use exchange::{Inbox, Sources};
pub use games::to_record;
pub use store::wait_for_stores_until;

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use toml::Table;

use crate::config::{Config, parse_toml};
use crate::net::Model;
use lease::{LEASE, Lease};
use store::{Store, in_s3};

const CONFIG: &str = "config.toml";
const FORMAT_VERSION: i64 = 1;
/// The newest, and one to fall back on.
const CHECKPOINTS_KEPT: usize = 2;

pub struct Run {
    store: Store,
    /// Held by the one process that trains in a folder. The system lets go of it however that process ends.
    _lock: Option<File>,
}

/// Reads a folder, or a `file://` or `s3://` URL.
pub fn location(text: &str) -> anyhow::Result<PathBuf> {
    ensure!(!text.is_empty(), "it is empty");
    match text.split_once("://") {
        None => Ok(text.into()),
        Some(("file", path)) => Ok(path.into()),
        Some(("s3", path)) if !path.is_empty() && !path.starts_with('/') => Ok(text.into()),
        Some(("s3", _)) => bail!("write s3://BUCKET/PREFIX"),
        Some((scheme, _)) => bail!("a run is a folder or in S3: {scheme}:// is not supported"),
    }
}

/// Whether there is a folder, or it is an S3 URL.
pub fn may_be_run(place: &Path) -> bool {
    place.is_dir() || in_s3(place).is_some()
}

/// A name that no other process has. Later ones sort after earlier ones.
pub fn process_name() -> String {
    let seconds = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    format!("{seconds:09x}{:016x}", RandomState::new().hash_one(std::process::id()))
}

fn refusal(run: &Path) -> String {
    format!("another process is training the run {}", run.display())
}

/// Takes the version out of a run's config, which may also be given as a preset.
pub fn without_version(mut config: Table) -> anyhow::Result<Table> {
    if let Some(version) = config.remove("format_version") {
        ensure!(
            version.as_integer() == Some(FORMAT_VERSION),
            "it has format version {version}, which needs a newer Tianyuan"
        );
    }
    Ok(config)
}

impl Run {
    /// Opens a run to read.
    pub fn open(folder: &Path) -> anyhow::Result<Run> {
        Ok(Run { store: Store::open(folder)?, _lock: None })
    }

    /// The same, where it must be a run, with its settings.
    pub fn open_with_config(folder: &Path) -> anyhow::Result<(Run, Config)> {
        let settings = Run::settings(folder)?;
        let settings =
            settings.with_context(|| format!("there is no run at {}", folder.display()))?;
        Ok((Run::open(folder)?, Config::layered([settings])?))
    }

    /// The stored settings, or none where there is no run yet. It writes nothing.
    pub fn settings(folder: &Path) -> anyhow::Result<Option<Table>> {
        if in_s3(folder).is_none() && !folder.exists() {
            return Ok(None);
        }
        let unreadable = || format!("cannot open the run {}", folder.display());
        if in_s3(folder).is_none() {
            fs::read_dir(folder).with_context(unreadable)?;
        }
        let store = Store::open(folder).with_context(unreadable)?;
        let Some(bytes) = store.get(CONFIG)? else {
            // A first start that was killed leaves at most its lock and an unfinished config.
            let is_foreign = |name: &str| {
                !name.starts_with('.')
                    && !name.starts_with(CONFIG)
                    && ![LEASE, "lost+found"].contains(&name)
            };
            let entries = store.list("")?;
            // A learner may have made the run since the look above.
            let is_new = entries.iter().any(|(name, _)| name == CONFIG);
            ensure!(
                is_new || !entries.iter().any(|(name, _)| is_foreign(name)),
                "{} is not empty and is not a run: it has no {CONFIG}",
                folder.display()
            );
            return Ok(None);
        };
        let read = || {
            let settings = parse_toml(&bytes)?;
            ensure!(
                settings.contains_key("format_version"),
                "it has no format_version, so this is not a run"
            );
            without_version(settings)
        };
        read().map(Some).with_context(|| format!("cannot read {}", folder.join(CONFIG).display()))
    }

    /// Opens a run to train, making it if need be, and stores its config.
    pub fn claim(folder: &Path, config: &Config) -> anyhow::Result<Run> {
        let (lease, lock) = match in_s3(folder) {
            Some(_) => (Some(Lease::take(folder)?), None),
            None => (None, Some(lock(folder)?)),
        };
        let mut run = Run { store: Store::open(folder)?, _lock: lock };
        run.store.lease = lease;
        let text = format!("format_version = {FORMAT_VERSION}\n{}", toml::to_string(config)?);
        run.store.put(CONFIG, text.into())?;
        Ok(run)
    }

    pub fn folder(&self) -> &Path {
        &self.store.folder
    }

    /// Writes a model, unless there is one of that step: models never change.
    pub fn write_model(&self, model: &Model) -> anyhow::Result<PathBuf> {
        let key = numbered("models", model.steps);
        if self.store.get(&key)?.is_none() {
            self.store.put(&key, model.encode()?)?;
        }
        Ok(self.folder().join(key))
    }

    pub fn newest_model(&self) -> anyhow::Result<Model> {
        self.model(self.steps_in("models")?.pop().context("it holds no model")?)
    }

    pub fn model(&self, steps: u64) -> anyhow::Result<Model> {
        Model::decode(&self.read(&numbered("models", steps))?)
    }

    pub fn write_checkpoint(&self, steps: u64, bytes: Vec<u8>) -> anyhow::Result<()> {
        self.store.put(&numbered("checkpoints", steps), bytes)?;
        let older = self.steps_in("checkpoints")?.into_iter().rev().filter(|&other| other <= steps);
        self.store.delete(older.skip(CHECKPOINTS_KEPT).map(|old| numbered("checkpoints", old)))
    }

    /// What `restore` makes of the newest checkpoint that it accepts, or none if the run is new.
    pub fn restore<T>(
        &self,
        restore: impl Fn(&[u8]) -> anyhow::Result<T>,
    ) -> anyhow::Result<Option<T>> {
        let stored = self.steps_in("checkpoints")?;
        for key in stored.iter().rev().map(|&steps| numbered("checkpoints", steps)) {
            match restore(&self.read(&key)?) {
                Ok(restored) => return Ok(Some(restored)),
                Err(error) => tracing::warn!("cannot use {key}: {error:#}"),
            }
        }
        ensure!(
            stored.is_empty() && self.steps_in("models")?.is_empty(),
            "no checkpoint of {} can be read; --init starts a new run from its newest model",
            self.folder().display()
        );
        Ok(None)
    }

    fn steps_in(&self, prefix: &str) -> anyhow::Result<Vec<u64>> {
        let names = self.store.list(prefix)?;
        Ok(names
            .iter()
            .filter_map(|(name, _)| name.strip_suffix(".safetensors")?.parse().ok())
            .collect())
    }

    fn read(&self, key: &str) -> anyhow::Result<Vec<u8>> {
        self.store.get(key)?.with_context(|| format!("{key} is gone"))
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

fn numbered(prefix: &str, steps: u64) -> String {
    format!("{prefix}/{steps:010}.safetensors")
}
