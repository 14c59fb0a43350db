//! Whole objects under one prefix, for threads that are not async.

use std::path::{Path, PathBuf};

use anyhow::Context;
use object_store::local::LocalFileSystem;
use object_store::path::Path as Key;
use object_store::{ObjectStore, ObjectStoreExt};
use tokio::runtime::{Builder, Runtime};

pub struct Store {
    objects: Box<dyn ObjectStore>,
    runtime: Runtime,
    pub folder: PathBuf,
}

impl Store {
    pub fn open(folder: &Path) -> anyhow::Result<Store> {
        let objects = Box::new(LocalFileSystem::new_with_prefix(folder)?.with_fsync(true));
        Ok(Store {
            objects,
            runtime: Builder::new_current_thread().build()?,
            folder: folder.into(),
        })
    }

    /// The object appears whole or not at all.
    pub fn put(&self, key: &str, bytes: Vec<u8>) -> anyhow::Result<()> {
        let written = self.runtime.block_on(self.objects.put(&Key::from(key), bytes.into()));
        written.map(drop).with_context(|| self.failed("write", key))
    }

    pub fn get(&self, key: &str) -> anyhow::Result<Option<Vec<u8>>> {
        match self
            .runtime
            .block_on(async { self.objects.get(&Key::from(key)).await?.bytes().await })
        {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            read => Ok(Some(read.with_context(|| self.failed("read", key))?.into())),
        }
    }

    pub fn delete(&self, key: &str) -> anyhow::Result<()> {
        self.runtime
            .block_on(self.objects.delete(&Key::from(key)))
            .with_context(|| self.failed("delete", key))
    }

    /// The names directly under a prefix, in order, each with its size in bytes.
    pub fn list(&self, prefix: &str) -> anyhow::Result<Vec<(String, u64)>> {
        let listing =
            self.runtime.block_on(self.objects.list_with_delimiter(Some(&Key::from(prefix))));
        let objects = listing.with_context(|| self.failed("list", prefix))?.objects;
        let named = objects.iter().filter_map(|it| Some((it.location.filename()?.into(), it.size)));
        let mut entries: Vec<_> = named.collect();
        entries.sort_unstable();
        Ok(entries)
    }

    fn failed(&self, verb: &str, key: &str) -> String {
        format!("cannot {verb} {}", self.folder.join(key).display())
    }
}
