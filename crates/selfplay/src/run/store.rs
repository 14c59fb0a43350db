//! Whole objects in a folder or under an S3 prefix, for threads that are not async.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use metrics::{describe_gauge, gauge};
use object_store::local::LocalFileSystem;
use object_store::path::Path as Key;
use object_store::prefix::PrefixStore;
use object_store::{Error, GetOptions, ObjectStore, ObjectStoreExt, PutMode, UpdateVersion};
use tokio::runtime::{Builder, Runtime};

use super::lease::{Lease, Standing};
use super::place::in_s3;
use super::s3::{self, may_pass};
use super::settings::CONFIG;

const AT_ONCE: usize = 32;
const SILENCE: Duration = Duration::from_secs(5);
const PAUSE: Duration = Duration::from_millis(500);
/// How long a process that has been told to stop still waits.
const LAST_CHANCE: Duration = Duration::from_secs(5);

static STOP: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// From now on, an S3 store that is away is waited for, until this flag is raised.
pub fn wait_for_stores_until(stop: Arc<AtomicBool>) {
    let _ = STOP.set(stop);
}

pub struct Store {
    /// Nothing is written unless this is held. It goes first, when the store is dropped.
    pub lease: Option<Lease>,
    objects: Box<dyn ObjectStore>,
    runtime: Runtime,
    pub folder: PathBuf,
}

/// An object's bytes, and a tag that changes with them.
pub type Tagged = (Vec<u8>, String);

impl Store {
    pub fn open(folder: &Path) -> anyhow::Result<Store> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let objects: Box<dyn ObjectStore> = match in_s3(folder) {
            None => Box::new(LocalFileSystem::new_with_prefix(folder)?.with_fsync(true)),
            Some((bucket, prefix)) => {
                // Its own retries would not look at the lease in between.
                let max_retries = if STOP.get().is_some() { 0 } else { 4 };
                let bucket = s3::connect(bucket, max_retries, &runtime)?;
                Box::new(PrefixStore::new(bucket, Key::parse(prefix)?))
            }
        };
        describe_gauge!("tianyuan_run_store_up", "0 while the run's store is being waited for.");
        Ok(Store { lease: None, objects, runtime, folder: folder.into() })
    }

    /// The object appears whole or not at all.
    pub fn put(&self, key: &str, bytes: Vec<u8>) -> anyhow::Result<()> {
        // A write would make the folder again, as something that is no run.
        let is_gone = in_s3(&self.folder).is_none()
            && key != CONFIG
            && matches!(self.folder.join(CONFIG).try_exists(), Ok(false));
        ensure!(!is_gone, "the run {} was moved or deleted", self.folder.display());
        let (path, payload) = (Key::from(key), object_store::PutPayload::from(bytes));
        self.attempt("write", key, async || {
            self.objects.put(&path, payload.clone()).await.map(drop)
        })
    }

    /// Makes an object that holds the first `stored` of these bytes hold them all. A file is appended to,
    /// since a reader that has it open would not see it replaced.
    pub fn extend(&self, key: &str, bytes: &[u8], stored: usize) -> anyhow::Result<()> {
        let path = self.folder.join(key);
        if in_s3(&self.folder).is_some() || stored == 0 || !path.exists() {
            return self.put(key, bytes.into());
        }
        let file = File::options().append(true).open(&path);
        file.and_then(|mut file| file.write_all(&bytes[stored..]))
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Writes only over the object with this tag, or over none. Returns the new tag if it did.
    pub fn swap(
        &self,
        key: &str,
        bytes: &[u8],
        tag: Option<&str>,
    ) -> anyhow::Result<Option<String>> {
        let version = |tag: &str| UpdateVersion { e_tag: Some(tag.into()), version: None };
        let (path, mode) =
            (Key::from(key), tag.map(version).map_or(PutMode::Create, PutMode::Update));
        self.attempt("write", key, async || {
            match self.objects.put_opts(&path, bytes.to_vec().into(), mode.clone().into()).await {
                Err(Error::AlreadyExists { .. } | Error::Precondition { .. }) => Ok(None),
                written => Ok(Some(written?.e_tag.unwrap_or_default())),
            }
        })
    }

    pub fn get(&self, key: &str) -> anyhow::Result<Option<Vec<u8>>> {
        Ok(self.get_changed(key, None)?.map(|(bytes, _)| bytes))
    }

    /// Nothing if there is no such object, or if it still has this tag.
    pub fn get_changed(&self, key: &str, tag: Option<&str>) -> anyhow::Result<Option<Tagged>> {
        self.attempt("read", key, async || self.fetch(key, tag).await)
    }

    /// Many objects under one prefix, fetched side by side.
    pub fn get_all(&self, prefix: &str, names: &[&str]) -> anyhow::Result<Vec<Option<Vec<u8>>>> {
        let fetch =
            async |name| Ok(self.fetch(&format!("{prefix}/{name}"), None).await?.map(|it| it.0));
        self.attempt("read", prefix, async || {
            stream::iter(names).map(fetch).buffered(AT_ONCE).try_collect().await
        })
    }

    async fn fetch(&self, key: &str, tag: Option<&str>) -> Result<Option<Tagged>, Error> {
        let options = GetOptions { if_none_match: tag.map(Into::into), ..GetOptions::default() };
        let found = match self.objects.get_opts(&Key::from(key), options).await {
            Err(Error::NotFound { .. } | Error::NotModified { .. }) => return Ok(None),
            found => found?,
        };
        let tag = found.meta.e_tag.clone().unwrap_or_default();
        Ok(Some((found.bytes().await?.into(), tag)))
    }

    /// One that is gone already is no error.
    pub fn delete(&self, keys: impl IntoIterator<Item = String>) -> anyhow::Result<()> {
        let keys: Vec<_> = keys.into_iter().collect();
        let Some(first) = keys.first() else { return Ok(()) };
        self.attempt("delete", first, async || {
            let paths = stream::iter(keys.clone()).map(|key| Ok(Key::from(key))).boxed();
            let deleted = self.objects.delete_stream(paths).collect::<Vec<_>>().await.into_iter();
            deleted
                .filter_map(Result::err)
                .find(|it| !matches!(it, Error::NotFound { .. }))
                .map_or(Ok(()), Err)
        })
    }

    /// The names directly under a prefix, in order, each with its size in bytes. A folder has none.
    pub fn list(&self, prefix: &str) -> anyhow::Result<Vec<(String, u64)>> {
        let path = Key::from(prefix);
        let listing = self.attempt("list", prefix, async || {
            self.objects.list_with_delimiter(Some(&path)).await
        })?;
        let files = listing.objects.iter().map(|it| (&it.location, it.size));
        let folders = listing.common_prefixes.iter().map(|folder| (folder, 0));
        let named =
            files.chain(folders).filter_map(|(path, size)| Some((path.filename()?.into(), size)));
        let mut entries: Vec<_> = named.collect();
        entries.sort_unstable();
        Ok(entries)
    }

    /// Every operation here can be repeated without harm.
    fn attempt<T>(
        &self,
        verb: &str,
        key: &str,
        operation: impl AsyncFn() -> Result<T, Error>,
    ) -> anyhow::Result<T> {
        let failed = || format!("cannot {verb} {}", self.folder.join(key).display());
        let stop = STOP.get().filter(|_| in_s3(&self.folder).is_some());
        let lease = self.lease.as_ref().filter(|_| matches!(verb, "write" | "delete"));
        let (mut has_waited, mut stopped) = (false, None);
        loop {
            let cause = match lease.map_or(Standing::Held, Lease::standing) {
                Standing::Lost => bail!("another process has taken over {}", self.folder.display()),
                Standing::Failed(cause) => bail!("the lease could not be renewed: {cause}"),
                Standing::Lapsed => "the lease could not be renewed".into(),
                Standing::Held => match self.runtime.block_on(watched(operation(), lease)) {
                    None => continue,
                    Some(Err(error)) if stop.is_some() && may_pass(&error) => error.to_string(),
                    Some(ended) => {
                        gauge!("tianyuan_run_store_up").set(1);
                        if has_waited {
                            tracing::info!("the run's store is back");
                        }
                        // Its own words hold those of its causes already.
                        return ended.map_err(|error| anyhow!("{}: {error}", failed()));
                    }
                },
            };
            gauge!("tianyuan_run_store_up").set(0);
            if !std::mem::replace(&mut has_waited, true) {
                tracing::warn!(cause, "waiting for the run's store: {}", failed());
            }
            let is_stopped = stop.is_none_or(|stop| stop.load(Ordering::Relaxed));
            if is_stopped && stopped.get_or_insert_with(Instant::now).elapsed() > LAST_CHANCE {
                bail!("{}: {cause}", failed());
            }
            std::thread::sleep(PAUSE);
        }
    }
}

/// Cuts a write off when its lease lapses, and shows a silent store as away before the call times out.
async fn watched<T>(operation: impl Future<Output = T>, lease: Option<&Lease>) -> Option<T> {
    let (mut operation, start) = (Box::pin(operation), Instant::now());
    while lease.is_none_or(|lease| lease.standing() == Standing::Held) {
        if let Ok(done) = tokio::time::timeout(PAUSE, &mut operation).await {
            return Some(done);
        }
        if start.elapsed() > SILENCE {
            gauge!("tianyuan_run_store_up").set(0);
        }
    }
    // The connection is closed only when its own task next runs.
    drop(operation);
    tokio::time::sleep(PAUSE / 10).await;
    None
}
