//! Reads games into memory beside the writer, so that a long or a damaged one delays no other.

use std::collections::HashMap;

use tokio::task::JoinSet;

use super::game::CachedGame;
use super::id::GameId;
use super::job::Job;
use super::token::TokenHashes;
use crate::store::{Change, Readers, StoreError, Stored};

/// A game with more events is folded on a thread of its own.
const SHORT_GAME: usize = 500;

pub(super) enum Loaded {
    Whole(Box<CachedGame>),
    Missing,
    Damaged(Damage),
    /// It must be read again: it was removed meanwhile, or a newer event does not fit it.
    Outdated,
    /// The store did not answer.
    Failed,
}

pub(super) struct Damage {
    pub cause: String,
    pub tokens: Option<TokenHashes>,
    /// Whether its rows can be read, and so deleted.
    pub is_readable: bool,
}

#[derive(Default)]
struct Pending {
    jobs: Vec<Job>,
    /// What the writer has seen since it asked, which the read may have come too early for.
    changes: Vec<Change>,
}

pub(super) struct Loader {
    readers: Readers,
    pending: HashMap<GameId, Pending>,
    /// Those that are asked for in a transaction are read only after its commit.
    unstarted: Vec<GameId>,
    reads: JoinSet<(GameId, Loaded)>,
    finished: Vec<(GameId, Loaded)>,
}

impl Loader {
    pub fn new(readers: Readers) -> Loader {
        let (pending, unstarted, reads, finished) = Default::default();
        Loader { readers, pending, unstarted, reads, finished }
    }

    /// Forgets every read, and drops the jobs that wait for them.
    pub fn clear(&mut self) {
        *self = Loader::new(self.readers.clone());
    }

    /// Asks for a game, perhaps for a job that must wait for it.
    pub fn request(&mut self, id: GameId, job: Option<Job>) {
        let pending = self.pending.entry(id).or_insert_with(|| {
            self.unstarted.push(id);
            Pending::default()
        });
        pending.jobs.extend(job);
    }

    pub fn follow(&mut self, id: GameId, change: Change) {
        if let Some(pending) = self.pending.get_mut(&id) {
            pending.changes.push(change);
        }
    }

    pub fn start_reads(&mut self) {
        for id in self.unstarted.drain(..) {
            let readers = self.readers.clone();
            self.reads.spawn(async move {
                let loaded = load(&readers, id).await.unwrap_or_else(|error| {
                    tracing::debug!(%error, game = id.prefix(), "a game could not be read");
                    Loaded::Failed
                });
                (id, loaded)
            });
        }
    }

    /// Ends when a read has. It can be cancelled.
    pub async fn until_finished(&mut self) {
        match self.reads.join_next().await {
            Some(read) => self.finished.push(read.expect("a read does not panic")),
            None => std::future::pending().await,
        }
    }

    /// Each game that has been read, brought up to date, with the jobs that waited for it.
    pub fn take_finished(&mut self) -> Vec<(GameId, Loaded, Vec<Job>)> {
        self.finished.extend(std::iter::from_fn(|| self.reads.try_join_next()).flatten());
        let catch_up = |(id, mut loaded)| {
            let Pending { jobs, changes } = self.pending.remove(&id).unwrap_or_default();
            for change in changes {
                let is_current = match (&mut loaded, change) {
                    (Loaded::Whole(game), Change::Event(event)) => game.fold(&event).is_ok(),
                    (Loaded::Damaged(_), Change::Event(_)) => true,
                    _ => false,
                };
                if !is_current {
                    loaded = Loaded::Outdated;
                }
            }
            (id, loaded, jobs)
        };
        std::mem::take(&mut self.finished).into_iter().map(catch_up).collect()
    }
}

async fn load(readers: &Readers, id: GameId) -> Result<Loaded, StoreError> {
    let (row, events, is_aside) = match readers.game(id.0).await? {
        (Stored::Nothing, _) => return Ok(Loaded::Missing),
        (Stored::Unreadable(row, cause), _) => {
            let tokens = row.map(|row| TokenHashes(row.tokens));
            return Ok(Loaded::Damaged(Damage { cause, tokens, is_readable: false }));
        }
        (Stored::Whole(row, events), is_aside) => (row, events, is_aside),
    };
    let (tokens, is_short) = (Some(TokenHashes(row.tokens.clone())), events.len() <= SHORT_GAME);
    let fold = move || CachedGame::load(row, &events);
    let folded = match is_short {
        true => fold(),
        false => tokio::task::spawn_blocking(fold).await.map_err(std::io::Error::from)?,
    };
    Ok(match folded {
        // It was a write that met the damage.
        Ok(_) if is_aside => Loaded::Damaged(Damage {
            cause: "it cannot be written".into(),
            tokens,
            is_readable: false,
        }),
        Ok(game) => Loaded::Whole(Box::new(game)),
        Err(cause) => Loaded::Damaged(Damage { cause, tokens, is_readable: true }),
    })
}
