//! A model that plays and analyses one position at a time, as well as it can.

use std::time::Instant;

use tianyuan_rules::{Game, Move};

use super::thinker::{CACHE_SLOTS, Thinker};
use super::{Style, Thought};
use crate::eval::{Batcher, Evaluator, LoadedNet};
use crate::features::Encoder;
use crate::search::{Budget, Scoring};

/// A search with a net of its own to ask. After an error, it must not be used again.
pub struct Player {
    thinker: Thinker,
    batcher: Batcher,
}

impl Player {
    /// The seed decides the symmetries under which the net sees positions.
    pub fn new(net: &LoadedNet, style: Style, seed: u64) -> Player {
        Player { thinker: Thinker::new(style, seed), batcher: net.batcher(CACHE_SLOTS) }
    }

    /// The same with any evaluator, which is shown positions by this encoder.
    pub fn with(
        evaluator: Box<dyn Evaluator>,
        encoder: &'static dyn Encoder,
        style: Style,
    ) -> Player {
        let batcher = Batcher::new(evaluator, encoder, CACHE_SLOTS);
        Player { thinker: Thinker::new(style, 0), batcher }
    }

    /// How it searches.
    pub fn style(&self) -> Style {
        self.thinker.style
    }

    /// Turns to a position, which must not be over. If the game has only gone on since the last one,
    /// the search keeps what it knew.
    pub fn look_at(&mut self, game: &Game, scoring: Scoring, avoided: &[Move]) {
        self.thinker.look_at(game, scoring, avoided);
    }

    /// Has the next [`Player::look_at`] start afresh.
    pub fn forget(&mut self) {
        self.thinker = Thinker::new(self.thinker.style, self.thinker.seed);
    }

    /// Searches until the root has so many visits, and returns how many it has: fewer if memory is full.
    pub fn search_to(&mut self, visits: u32) -> anyhow::Result<u32> {
        self.thinker.search_to(visits);
        self.run().map(|()| self.thinker.search.visits())
    }

    /// Searches for a move. It stops short of `visits` once the move is clear, or at the deadline.
    pub fn think(&mut self, visits: u32, deadline: Option<Instant>) -> anyhow::Result<Thought> {
        self.thinker.begin(visits, deadline);
        loop {
            self.run()?;
            if !self.thinker.goes_on() {
                return Ok(self.thought());
            }
        }
    }

    /// Ends a search that [`Player::search_to`] has run, as [`Player::think`] ends its own.
    pub fn conclude(&mut self) -> anyhow::Result<Thought> {
        if self.thinker.turn_to_pass(self.thinker.search.visits()) {
            self.run()?;
        }
        Ok(self.thought())
    }

    /// Searches a position of a game that went on with the legal move `played`, which gets half of the visits.
    pub fn review(&mut self, played: Move, visits: u32) -> anyhow::Result<Thought> {
        self.thinker.search.require(played);
        self.thinker.search.set_budget(Budget::Review { visits });
        self.run().map(|()| Thought::of_lines(&self.thinker.search, self.thinker.search.lines()))
    }

    /// What the search has found so far. It must have been run on this position.
    pub fn thought(&self) -> Thought {
        self.thinker.thought()
    }

    /// Sends its leaves in two batches, and gathers one while the other is evaluated.
    fn run(&mut self) -> anyhow::Result<()> {
        let (Thinker { search, style, seed, .. }, batcher) = (&mut self.thinker, &mut self.batcher);
        loop {
            let most = style.leaves.min(search.leaves_out() + style.leaves.div_ceil(2));
            if batcher.gather(search, 0, *seed, most) {
                return Ok(());
            }
            let has_gathered = batcher.gathered() > 0;
            if has_gathered {
                batcher.submit();
            }
            if !has_gathered || batcher.batches_out() == 2 {
                batcher.collect(|_, leaf, evaluation| search.answer(leaf, evaluation))?;
            }
        }
    }
}
