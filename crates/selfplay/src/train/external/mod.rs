//! A run whose net and learner are the caller's own.
//!
//! A [`Recorder`] stores the caller's games and keeps the run's curves, and a [`Window`] draws from its
//! games. Our own workers and learner can share that run.

mod recorder;
mod window;

pub use recorder::Recorder;
pub use window::Window;

use std::path::Path;

use anyhow::ensure;
use tianyuan_rules::Size;
use toml::Table;

use super::models::read_stored;
use super::{Config, Settings};

/// What a run's history calls such a learner.
pub const PROGRAM: &str = "python";

/// What the caller asks for. Each table has settings as a preset does.
pub struct Asked {
    /// These hold only in a new run.
    pub for_new_run: Table,
    /// These are laid over the run's own.
    pub given: Table,
    /// The one board to use. In a run that exists, it must be among the run's.
    pub size: Option<Size>,
}

impl Asked {
    /// The settings of the whole run, if there is one, or else of a new one. It writes nothing.
    pub fn resolve(&self, run: Option<&Path>) -> anyhow::Result<Config> {
        let stored = run.map(read_stored).transpose()?.flatten();
        let mut set = vec![self.given.clone()];
        if stored.is_none() {
            set.insert(0, self.for_new_run.clone());
            let size =
                self.size.map(|size| super::parse_assignments(&format!("game.size='{size}'")));
            set.extend(size.transpose()?);
        }
        let config =
            Settings { set, ..Settings::default() }.resolve(stored.as_ref(), None, false)?;
        let (size, sizes) = (self.board(&config), &config.game.size);
        ensure!(sizes.values().any(|it| it == size), "this run is on {sizes}, and not on {size}");
        Ok(config)
    }

    /// The one to use under these settings.
    pub fn board(&self, config: &Config) -> Size {
        self.size.unwrap_or(config.game.first().size)
    }
}
