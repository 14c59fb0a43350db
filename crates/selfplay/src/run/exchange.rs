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
use crate::{NewerFormat, Terms};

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
    /// The bytes that were waiting at the first look, less those taken in since.
    backlog: Option<u64>,
}

/// What one look at the inbox has found.
pub struct Arrivals {
    /// In each worker's order.
    pub games: Vec<SelfPlayGame>,
    /// How far they take their workers.
    pub sources: Sources,
}

impl Inbox {
    /// It passes over the files up to these numbers.
    pub fn after(taken: Sources) -> Inbox {
        Inbox { taken, listed_before: HashSet::new(), backlog: None }
    }

    /// Passes over more files, which somebody else has taken in.
    pub fn pass_over(&mut self, taken: Sources) {
        self.taken.extend(taken);
    }

    /// The last file of each worker that it has taken in, or passed over.
    pub fn taken(&self) -> &Sources {
        &self.taken
    }

    /// Whether games may still be waiting from before the first look.
    pub fn has_backlog(&self) -> bool {
        self.backlog != Some(0)
    }

    /// Whether any worker has ever sent games.
    pub fn has_workers(&self) -> bool {
        !self.taken.is_empty()
    }

    /// Reads the games that have arrived. Those of other terms are dropped.
    pub fn collect(&mut self, run: &Run, terms: Terms) -> anyhow::Result<Arrivals> {
        let (listing, mut sources) = (run.store.list("inbox")?, Sources::new());
        let mut waiting = Vec::from_iter(listing.iter().filter_map(|(file, size)| {
            let (worker, number) = source(file)?;
            let place = number.checked_sub(self.taken.get(worker).map_or(1, |last| last + 1))?;
            Some((place, worker, number, file, *size))
        }));
        // Workers take turns, so that none is left out when there is more than is taken at once.
        waiting.sort_unstable();
        let backlog = self.backlog.unwrap_or_else(|| waiting.iter().map(|it| it.4).sum());
        let (mut files, mut bytes) = (Vec::new(), 0);
        for (_, worker, number, file, size) in waiting {
            let last = sources.get(worker).or(self.taken.get(worker)).copied().unwrap_or(0);
            // A listing is no snapshot: it can miss a file and show the next. A second one cannot.
            if number == last + 1 || number > last && self.listed_before.contains(file) {
                sources.insert(worker.into(), number);
                files.push(file.as_str());
                bytes += size;
            }
            if bytes > MOST_BYTES {
                break;
            }
        }
        let mut games = Vec::new();
        for (file, bytes) in files.iter().zip(run.store.get_all("inbox", &files)?) {
            match bytes.context("it is gone").and_then(|bytes| chunk::decode(&bytes)) {
                Ok(chunk) if chunk.terms == terms => games.extend(chunk.games),
                Ok(_) => {
                    tracing::warn!("inbox/{file} is of another board or rules, and is dropped")
                }
                Err(error) if error.is::<NewerFormat>() => {
                    return Err(error.context(format!("cannot read inbox/{file}")));
                }
                Err(error) => tracing::warn!("inbox/{file} is damaged, and is dropped: {error:#}"),
            }
        }
        self.taken.extend(sources.clone());
        self.listed_before = listing.into_iter().map(|(file, _)| file).collect();
        self.backlog = Some(if bytes > MOST_BYTES { backlog.saturating_sub(bytes) } else { 0 });
        Ok(Arrivals { games, sources })
    }
}

impl Run {
    /// Stores a worker's next file, and returns its name.
    pub fn send_games(
        &self,
        (worker, number): (&str, u64),
        terms: Terms,
        games: &[SelfPlayGame],
    ) -> anyhow::Result<String> {
        let file = format!("{worker}-{number:010}.pb");
        let (bytes, _) = chunk::encode(terms, games, &Sources::new());
        self.store.put(&format!("inbox/{file}"), bytes).map(|()| file)
    }

    /// Deletes the files whose games are stored for good.
    pub fn clear_inbox(&self, stored: &Sources) -> anyhow::Result<()> {
        let is_stored = |(worker, number)| stored.get(worker).is_some_and(|&last| number <= last);
        let listing = self.store.list("inbox")?;
        let spent = listing.iter().filter(|(file, _)| source(file).is_some_and(is_stored));
        self.store.delete(spent.map(|(file, _)| format!("inbox/{file}")))
    }

    /// Replaces the model that workers play with.
    pub fn publish(&self, model: Vec<u8>) -> anyhow::Result<()> {
        self.store.put(CURRENT, model)
    }

    /// What `decode` makes of that model, unless it is damaged or still the one of this tag. The tag is
    /// brought up to date.
    pub fn published<T>(
        &self,
        tag: &mut Option<String>,
        decode: impl Fn(&[u8]) -> anyhow::Result<T>,
    ) -> anyhow::Result<Option<T>> {
        let Some((bytes, new_tag)) = self.store.get_changed(CURRENT, tag.as_deref())? else {
            return Ok(None);
        };
        *tag = Some(new_tag);
        match decode(&bytes).context(format!("cannot use {CURRENT}")) {
            Err(error) if !error.is::<NewerFormat>() => {
                tracing::warn!("{error:#}");
                Ok(None)
            }
            decoded => decoded.map(Some),
        }
    }
}
