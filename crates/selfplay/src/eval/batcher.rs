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

/// One thread's way to a net, for one board at a time.
pub struct Batcher {
    evaluator: Box<dyn Evaluator>,
    encoder: &'static dyn Encoder,
    symmetries: Symmetries,
    cache: Cache,
    model_steps: u64,
    filling: (Batch, Vec<Ticket>),
    /// Oldest first. An empty one was never sent.
    out: VecDeque<Vec<Ticket>>,
    spare: Vec<(Batch, Vec<Ticket>)>,
    packed: Vec<u64>,
    evaluation: Evaluation,
    work: Work,
}

impl Batcher {
    /// It remembers up to `cache` evaluations.
    pub fn new(evaluator: Box<dyn Evaluator>, encoder: &'static dyn Encoder, cache: usize) -> Self {
        let size = Size::square(Size::MIN).expect("it is a size");
        Batcher {
            model_steps: evaluator.model_steps(),
            evaluator,
            encoder,
            symmetries: Symmetries::of(size),
            cache: Cache::new(cache),
            filling: (Batch::new(size), Vec::new()),
            out: VecDeque::new(),
            spare: Vec::new(),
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
    ///
    /// # Panics
    /// If leaves of another board are out.
    pub fn gather(&mut self, search: &mut Search, owner: usize, seed: u64, most: usize) -> bool {
        self.turn_to(search.root().size());
        if self.gathered() == 0 {
            self.model_steps = self.evaluator.model_steps();
        }
        while search.leaves_out() < most {
            let leaf = match search.step() {
                Step::Evaluate(leaf) => leaf,
                Step::Wait => break,
                Step::Done => return true,
            };
            let (start, (batch, tickets)) = (Instant::now(), &mut self.filling);
            self.encoder.pack(leaf.game, leaf.komi, &mut self.packed);
            let seen = (self.model_steps, batch.inputs.size, &self.packed);
            let (key, leaf) = (FixedState::with_seed(seed).hash_one(seen), leaf.id);
            let known = self.cache.get(key);
            if known.is_none() {
                self.encoder.unpack(&self.packed, self.symmetries.pick(key), &mut batch.inputs);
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
        self.filling.1.len()
    }

    /// The submissions that are not yet collected.
    pub fn batches_out(&self) -> usize {
        self.out.len()
    }

    /// Sends what it has gathered, even if that is nothing.
    pub fn submit(&mut self) {
        if self.gathered() == 0 {
            return self.out.push_back(Vec::new());
        }
        let size = self.filling.0.inputs.size;
        let next = self.spare.pop().unwrap_or_else(|| (Batch::new(size), Vec::new()));
        let ((batch, tickets), start) =
            (std::mem::replace(&mut self.filling, next), Instant::now());
        self.evaluator.submit(batch);
        self.work.evaluating += start.elapsed();
        self.out.push_back(tickets);
    }

    /// Waits for the oldest submission, and hands each answer over with its owner and its leaf.
    pub fn collect(
        &mut self,
        mut deliver: impl FnMut(usize, LeafId, &Evaluation),
    ) -> anyhow::Result<()> {
        let Some(mut tickets) = self.out.pop_front().filter(|tickets| !tickets.is_empty()) else {
            return Ok(());
        };
        let start = Instant::now();
        let mut batch = self.evaluator.collect()?;
        self.work.evaluating += start.elapsed();
        self.work.evaluations += tickets.len() as u64;
        for (index, Ticket { owner, leaf, key }) in tickets.drain(..).enumerate() {
            batch.read(index, self.symmetries.pick(key), &mut self.evaluation);
            deliver(owner, leaf, &self.evaluation);
            self.cache.keep(key, &mut self.evaluation);
        }
        batch.inputs.clear();
        self.spare.push((batch, tickets));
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

    fn turn_to(&mut self, size: Size) {
        if size != self.filling.0.inputs.size {
            let is_idle = self.gathered() == 0 && self.out.iter().all(Vec::is_empty);
            assert!(is_idle, "leaves of another board are out");
            (self.symmetries, self.filling.0) = (Symmetries::of(size), Batch::new(size));
            self.spare.clear();
        }
    }
}
