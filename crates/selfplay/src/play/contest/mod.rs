//! A match between two players of any kind.

mod entrant;
mod program;
mod referee;
mod table;

pub use entrant::Entrant;
pub use table::Table;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use anyhow::{anyhow, ensure};
use tianyuan_rules::{Color, Record};

use super::thinker::CACHE_SLOTS;
use super::{Driver, Halves, Style};
use crate::Terms;
use crate::eval::{Backend, LoadedNet};

/// The most games that one thread plays at once on a device.
const MOST_TABLES: usize = 128;
/// The positions that a device should have to work on.
const LEAVES_WANTED: usize = 512;

/// All that decides a match's games.
#[derive(Clone)]
pub struct Contest {
    /// The first is the one that is rated.
    pub entrants: [Entrant; 2],
    /// Those of every game.
    pub terms: Terms,
    /// Each opening is played twice, once with each colour.
    pub games: u32,
    /// The random moves of an opening.
    pub opening_moves: usize,
    /// Seeds the openings and the players. A game does not depend on which thread plays it.
    pub seed: u32,
    /// How models search.
    pub style: Style,
    /// A GTP command that checks every move, and whose `final_score` decides.
    pub judge: Option<String>,
    /// The address of a Tianyuan service that checks and counts each game.
    pub referee: Option<String>,
}

/// A finished game of a match.
pub struct Played {
    /// From 1.
    pub number: u32,
    /// The first entrant's colour.
    pub first: Color,
    /// With its result.
    pub record: Record,
    /// What the loser did wrong, if it forfeited.
    pub foul: Option<String>,
}

impl Played {
    /// Whether the first entrant won, unless it was a draw.
    pub fn is_win(&self) -> Option<bool> {
        self.record.result?.winner().map(|winner| winner == self.first)
    }
}

impl Contest {
    /// The leaves that each search needs to have out, for the games at once to keep a device busy.
    pub fn leaves_wanted(&self, backend: &Backend, threads: usize) -> usize {
        LEAVES_WANTED.div_ceil(threads.min(self.games as usize) * self.tables(backend, threads))
    }

    /// Plays the games on so many threads, and hands each to `keep` as it ends. After an error, the
    /// games under way on the other threads still end, and no more begin.
    pub fn play(
        &self,
        backend: &Backend,
        threads: usize,
        keep: impl Fn(Played) -> anyhow::Result<()> + Sync,
    ) -> anyhow::Result<()> {
        ensure!(!self.has_callers_net(), "only the caller can run its own net");
        let contest = Arc::new(self.clone());
        let (threads, tables) = (threads.min(self.games as usize), self.tables(backend, threads));
        let capacity = (threads * tables * self.style.leaves).div_ceil(2);
        let models = self.entrants.iter().filter_map(Entrant::model);
        let nets = models.map(|model| LoadedNet::new(backend, model.clone(), capacity));
        let (nets, next) = (nets.collect::<anyhow::Result<Vec<_>>>()?, Arc::new(AtomicU32::new(0)));
        let play_tables = || {
            let tables = (0..tables).map(|_| Table::new(&contest, &next));
            let mut driver = Driver::new(tables.collect::<Result<_, _>>()?, &nets, CACHE_SLOTS);
            while !driver.is_done() {
                driver.round()?.finished.into_iter().try_for_each(&keep)?;
            }
            anyhow::Ok(())
        };
        let work = || play_tables().inspect_err(|_| next.store(self.games, Ordering::Relaxed));
        thread::scope(|scope| {
            let threads: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            threads.into_iter().try_for_each(|thread| {
                thread.join().map_err(|_| anyhow!("a game's thread failed"))?
            })
        })
    }

    /// Starts the games on the CPU, for a caller that runs some of the nets. Those are numbered among
    /// the entrants that search.
    pub fn halves(&self, threads: usize) -> anyhow::Result<Halves<Table>> {
        let many = self.has_callers_net() && !self.has_program();
        let tables = if many { MOST_TABLES } else { 2 * threads }.min(self.games as usize);
        let (contest, next) = (Arc::new(self.clone()), Arc::default());
        let tables = (0..tables).map(|_| Table::new(&contest, &next)).collect::<Result<_, _>>()?;
        let nets = self.entrants.iter().filter_map(|it| it.net().transpose());
        Halves::new(tables, &nets.collect::<Result<Vec<_>, _>>()?, CACHE_SLOTS, threads)
    }

    /// The games that each thread plays at once.
    fn tables(&self, backend: &Backend, threads: usize) -> usize {
        match self.has_program() || !backend.is_queued() {
            true => 1,
            false => (self.games as usize).div_ceil(threads).min(MOST_TABLES),
        }
    }

    /// Another program is a process for each game at once, and is waited for.
    fn has_program(&self) -> bool {
        self.judge.is_some() || self.entrants.iter().any(|it| matches!(it, Entrant::Program(_)))
    }

    fn has_callers_net(&self) -> bool {
        self.entrants.iter().any(|it| matches!(it, Entrant::Callers(..)))
    }
}
