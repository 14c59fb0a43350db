//! A run's `config.toml`, which is what makes a folder a run.

use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use toml::Table;

use super::Run;
use super::lease::LEASE;
use super::place::in_s3;
use super::store::Store;
use crate::NewerFormat;

pub(super) const CONFIG: &str = "config.toml";
const FORMAT_VERSION: i64 = 2;

impl Run {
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
        // In this order, a run that a learner makes meanwhile is not taken for foreign files.
        let listing = store.list("");
        let Some(bytes) = store.get(CONFIG)? else {
            ensure!(
                !listing?.iter().any(|(name, _)| is_foreign(name)),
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

    /// Stores the settings, which are TOML. In a new run, this must be the first write.
    pub fn write_settings(&self, settings: &str) -> anyhow::Result<()> {
        self.store.put(CONFIG, format!("format_version = {FORMAT_VERSION}\n{settings}").into())
    }
}

/// Reads TOML as editors save it: UTF-8, or UTF-16 with a byte-order mark.
pub fn parse_toml(bytes: &[u8]) -> anyhow::Result<Table> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    Ok(text.parse()?)
}

/// A first start that was killed leaves at most its lock and an unfinished config.
fn is_foreign(name: &str) -> bool {
    !name.starts_with('.') && !name.starts_with(CONFIG) && ![LEASE, "lost+found"].contains(&name)
}

/// Takes the version out of a run's config, which may also be given as a preset.
pub fn without_version(mut config: Table) -> anyhow::Result<Table> {
    if let Some(version) = config.remove("format_version") {
        ensure!(
            matches!(version.as_integer(), Some(1..=FORMAT_VERSION)),
            NewerFormat::version(version)
        );
    }
    Ok(config)
}
