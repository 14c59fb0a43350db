//! Fills an evaluator's batches with the leaves of searches, and gives each search its answers.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::ops::AddAssign;
use std::time::{Duration, Instant};

use foldhash::quality::FixedState;
use tianyuan_rules::Size;

use super::cache::Cache;
use super::{Batch, Evaluator};
use crate::features::{Encoder, Symmetries};
use crate::search::{Evaluation, LeafId, Search, Step};

/// What a [`Batcher`] has done, and how long that took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    /// The positions that went to the net.
    pub evaluations: u64,
    /// Those that the cache knew instead.
    pub cache_hits: u64,
    /// The time spent turning games into inputs.
    pub encoding: Duration,
    /// The time spent in the net, or waiting for it.
    pub evaluating: Duration,
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Work) {
        self.evaluations += other.evaluations;
        self.cache_hits += other.cache_hits;
        self.encoding += other.encoding;
        self.evaluating += other.evaluating;
    }
}

/// Whose a position of a batch is.
struct Ticket {
    owner: usize,
    leaf: LeafId,
    key: u64,
}

/// The positions of one board.
struct Board {
    symmetries: Symmetries,
    filling: (Batch, Vec<Ticket>),
    spare: Vec<(Batch, Vec<Ticket>)>,
}

/// One thread's way to a net. Each board has batches of its own.
pub struct Batcher {
    evaluator: Box<dyn Evaluator>,
    encoder: &'static dyn Encoder,
    cache: Cache,
    model_steps: u64,
    boards: Vec<Board>,
    /// The batches of each submission, oldest first, with the place of their board.
    out: VecDeque<Vec<(usize, Vec<Ticket>)>>,
    packed: Vec<u64>,
    evaluation: Evaluation,
    work: Work,
}

impl Batcher {
    /// It remembers up to `cache` evaluations.
    pub fn new(evaluator: Box<dyn Evaluator>, encoder: &'static dyn Encoder, cache: usize) -> Self {
        Batcher {
            model_steps: evaluator.model_steps(),
            evaluator,
            encoder,
            cache: Cache::new(cache),
            boards: Vec::new(),
            out: VecDeque::new(),
            packed: Vec::new(),
            evaluation: Evaluation::default(),
            work: Work::default(),
        }
    }

    /// Runs a search until it has `most` leaves out or must wait, and says whether it is done instead.
    /// Its answers will come under the number `owner`.
    ///
    /// The net sees each position under a symmetry that the position and `seed` decide. So a search
    /// does not depend on what the cache holds, nor on which other searches share the batch.
    pub fn gather(&mut self, search: &mut Search, owner: usize, seed: u64, most: usize) -> bool {
        let board = self.board_of(search.root().size());
        if self.gathered() == 0 {
            self.model_steps = self.evaluator.model_steps();
        }
        while search.leaves_out() < most {
            let leaf = match search.step() {
                Step::Evaluate(leaf) => leaf,
                Step::Wait => break,
                Step::Done => return true,
            };
            let (start, Board { symmetries, filling: (batch, tickets), .. }) =
                (Instant::now(), &mut self.boards[board]);
            self.encoder.pack(leaf.game, leaf.scoring, &mut self.packed);
            let seen = (self.model_steps, batch.inputs.size, &self.packed);
            let (key, leaf) = (FixedState::with_seed(seed).hash_one(seen), leaf.id);
            let known = self.cache.get(key);
            if known.is_none() {
                self.encoder.unpack(&self.packed, symmetries.pick(key), &mut batch.inputs);
                tickets.push(Ticket { owner, leaf, key });
            }
            self.work.encoding += start.elapsed();
            if let Some(known) = known {
                search.answer(leaf, known);
                self.work.cache_hits += 1;
            }
        }
        false
    }

    /// The positions gathered since the last [`Batcher::submit`].
    pub fn gathered(&self) -> usize {
        self.boards.iter().map(|board| board.filling.1.len()).sum()
    }

    /// The submissions that are not yet collected.
    pub fn batches_out(&self) -> usize {
        self.out.len()
    }

    /// Sends what it has gathered, even if that is nothing.
    pub fn submit(&mut self) {
        let (start, mut sent) = (Instant::now(), Vec::new());
        for (place, Board { filling, spare, .. }) in self.boards.iter_mut().enumerate() {
            if !filling.1.is_empty() {
                let next =
                    spare.pop().unwrap_or_else(|| (Batch::new(filling.0.inputs.size), Vec::new()));
                let (batch, tickets) = std::mem::replace(filling, next);
                self.evaluator.submit(batch);
                sent.push((place, tickets));
            }
        }
        self.work.evaluating += start.elapsed();
        self.out.push_back(sent);
    }

    /// Waits for the oldest submission, and hands each answer over with its owner and its leaf.
    pub fn collect(
        &mut self,
        mut deliver: impl FnMut(usize, LeafId, &Evaluation),
    ) -> anyhow::Result<()> {
        for (place, mut tickets) in self.out.pop_front().unwrap_or_default() {
            let (start, board) = (Instant::now(), &mut self.boards[place]);
            let mut batch = self.evaluator.collect()?;
            self.work.evaluating += start.elapsed();
            self.work.evaluations += tickets.len() as u64;
            for (index, Ticket { owner, leaf, key }) in tickets.drain(..).enumerate() {
                batch.read(index, board.symmetries.pick(key), &mut self.evaluation);
                deliver(owner, leaf, &self.evaluation);
                self.cache.keep(key, &mut self.evaluation);
            }
            batch.inputs.clear();
            board.spare.push((batch, tickets));
        }
        Ok(())
    }

    /// The training steps behind the weights that it last gathered for.
    pub fn model_steps(&self) -> u64 {
        self.model_steps
    }

    /// What it has done since the last call.
    pub fn take_work(&mut self) -> Work {
        std::mem::take(&mut self.work)
    }

    fn board_of(&mut self, size: Size) -> usize {
        self.boards.iter().position(|board| board.filling.0.inputs.size == size).unwrap_or_else(
            || {
                let turns = self.evaluator.takes_symmetries();
                let symmetries = if turns { Symmetries::of(size) } else { Symmetries::none(size) };
                let filling = (Batch::new(size), Vec::new());
                self.boards.push(Board { symmetries, filling, spare: Vec::new() });
                self.boards.len() - 1
            },
        )
    }
}
