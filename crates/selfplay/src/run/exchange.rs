//! Where workers and the learner meet: games come in through `inbox/`, and the net goes out as
//! `current.safetensors`.
//!
//! A worker numbers its files, and writes each only when the one before is stored. The learner
//! stores, with the games that it has taken in, the last number of each worker. So whoever is
//! killed, and however often a write is repeated, each file counts once.

use std::collections::{HashMap, HashSet};

use anyhow::Context;
use tianyuan_service::proto::SelfPlayGame;

use super::{Run, chunk};
use crate::config::GameConfig;
use crate::net::Model;

const CURRENT: &str = "current.safetensors";
/// The learner takes in no more at once, so that a long backlog need not fit in memory.
const MOST_BYTES: u64 = 32 << 20;

/// The last number of each worker.
pub type Sources = HashMap<String, u64>;

/// `WORKER-NUMBER.pb`.
fn source(file: &str) -> Option<(&str, u64)> {
    let (worker, number) = file.strip_suffix(".pb")?.rsplit_once('-')?;
    Some((worker, number.parse().ok()?))
}

/// The learner's place in the inbox.
pub struct Inbox {
    taken: Sources,
    listed_before: HashSet<String>,
}

impl Inbox {
    pub fn after(taken: Sources) -> Inbox {
        Inbox { taken, listed_before: HashSet::new() }
    }

    /// The games that have arrived, and how far they take their workers.
    pub fn collect(
        &mut self,
        run: &Run,
        game: GameConfig,
    ) -> anyhow::Result<(Vec<SelfPlayGame>, Sources)> {
        let (listing, mut sources) = (run.store.list("inbox")?, Sources::new());
        let (mut files, mut bytes) = (Vec::new(), 0);
        for (file, size) in &listing {
            let Some((worker, number)) = source(file) else { continue };
            let last = sources.get(worker).or(self.taken.get(worker)).copied().unwrap_or(0);
            // A listing is no snapshot: it can miss a file and show the next. A second one cannot.
            if number > last && (number - last == 1 || self.listed_before.contains(file)) {
                sources.insert(worker.into(), number);
                files.push(file.as_str());
                bytes += size;
            }
            if bytes > MOST_BYTES {
                break;
            }
        }
        let (terms, mut games) = (Some(chunk::terms(game)), Vec::new());
        for (file, bytes) in files.iter().zip(run.store.get_all("inbox", &files)?) {
            match bytes.context("it is gone").and_then(|bytes| chunk::decode(&bytes)) {
                Ok(chunk) if chunk.terms == terms => games.extend(chunk.games),
                Ok(_) => {
                    tracing::warn!("inbox/{file} is of another board or rules, and is dropped")
                }
                Err(error) if error.is::<chunk::NewerFormat>() => {
                    return Err(error.context(format!("cannot read inbox/{file}")));
                }
                Err(error) => tracing::warn!("inbox/{file} is damaged, and is dropped: {error:#}"),
            }
        }
        self.taken.extend(sources.clone());
        self.listed_before = listing.into_iter().map(|(file, _)| file).collect();
        Ok((games, sources))
    }
}

impl Run {
    /// Returns the file's name.
    pub fn send_games(
        &self,
        (worker, number): (&str, u64),
        game: GameConfig,
        games: &[SelfPlayGame],
    ) -> anyhow::Result<String> {
        let file = format!("{worker}-{number:010}.pb");
        let (bytes, _) = chunk::encode(game, games, &Sources::new());
        self.store.put(&format!("inbox/{file}"), bytes).map(|()| file)
    }

    /// Deletes the files whose games are stored for good.
    pub fn clear_inbox(&self, stored: &Sources) -> anyhow::Result<()> {
        let is_stored = |(worker, number)| stored.get(worker).is_some_and(|&last| number <= last);
        let listing = self.store.list("inbox")?;
        let spent = listing.iter().filter(|(file, _)| source(file).is_some_and(is_stored));
        self.store.delete(spent.map(|(file, _)| format!("inbox/{file}")))
    }

    pub fn publish(&self, model: &Model) -> anyhow::Result<()> {
        self.store.put(CURRENT, model.encode()?)
    }

    /// The learner's net, unless it is still the one of this tag, which is brought up to date.
    pub fn published(&self, tag: &mut Option<String>) -> anyhow::Result<Option<Model>> {
        let Some((bytes, new_tag)) = self.store.get_changed(CURRENT, tag.as_deref())? else {
            return Ok(None);
        };
        *tag = Some(new_tag);
        let warn = |error: &anyhow::Error| tracing::warn!("cannot use {CURRENT}: {error:#}");
        Ok(Model::decode(&bytes).inspect_err(warn).ok())
    }
}
