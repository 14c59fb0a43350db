//! A match between two players of any kind.

mod entrant;
mod program;
mod referee;
mod table;

pub use entrant::Entrant;

use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use anyhow::anyhow;
use tianyuan_rules::{Color, Record};

use super::thinker::CACHE_SLOTS;
use super::{Driver, Style};
use crate::Terms;
use crate::eval::{Backend, LoadedNet};
use table::Table;

/// The most games that one thread plays at once on a device.
const MOST_TABLES: usize = 128;
/// The positions that a device should have to work on.
const LEAVES_WANTED: usize = 512;

/// All that decides a match's games.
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
        let (threads, tables) = (threads.min(self.games as usize), self.tables(backend, threads));
        let capacity = (threads * tables * self.style.leaves).div_ceil(2);
        let models = self.entrants.iter().filter_map(Entrant::model);
        let nets = models.map(|model| LoadedNet::new(backend, model.clone(), capacity));
        let (nets, next) = (nets.collect::<anyhow::Result<Vec<_>>>()?, AtomicU32::new(0));
        let play_tables = || {
            let tables = (0..tables).map(|_| Table::new(self, &next));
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

    /// The games that each thread plays at once. Another program is a process for each, and is waited for.
    fn tables(&self, backend: &Backend, threads: usize) -> usize {
        let has_program = self.entrants.iter().any(|it| matches!(it, Entrant::Program(_)));
        match has_program || self.judge.is_some() || !backend.is_queued() {
            true => 1,
            false => (self.games as usize).div_ceil(threads).min(MOST_TABLES),
        }
    }
}
