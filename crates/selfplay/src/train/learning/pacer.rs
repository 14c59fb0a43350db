//! Holds self-play and the learner to `learner.reuse`, whichever is the faster.
//!
//! It counts in the run's samples. Each that arrives is owed its training, and each step pays for
//! `batch / reuse` of them. The learner waits while nothing is owed, and self-play while much is.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard};

use metrics::{counter, gauge};
use tianyuan_service::proto::SelfPlayGame;

use crate::learn::Sample;
use crate::train::Limit;
use crate::train::threads::{TICK, Threads};

/// A game on its way to the window.
pub enum Arrival {
    /// The samples of one that counts towards this call's limit.
    New(Vec<Sample>),
    /// A sound one from before this call. It is replayed in its turn, so a long backlog fits in memory.
    Stored(Box<SelfPlayGame>),
}

#[derive(Default)]
struct State {
    queue: VecDeque<Arrival>,
    arrived: u64,
    paid: f64,
    /// The samples that may be owed before self-play pauses, and whether it is paused.
    most_owed: f64,
    is_behind: bool,
    new_games: u64,
    steps_ordered: u64,
    steps_taken: u64,
    loader_waits: bool,
}

impl State {
    fn owed(&self) -> f64 {
        self.arrived as f64 - self.paid
    }

    fn update_debt(&mut self) {
        // A pause lasts a while, so that the learner can use the cores that it frees.
        let most = if self.is_behind { 0.75 * self.most_owed } else { self.most_owed };
        self.is_behind = self.owed() > most;
        gauge!("tianyuan_train_owed_samples").set(self.owed());
    }

    fn is_learner_idle(&self) -> bool {
        self.loader_waits && self.queue.is_empty() && self.steps_taken == self.steps_ordered
    }
}

pub struct Pacer<'a> {
    threads: &'a Threads<'a>,
    limit: Limit,
    state: Mutex<State>,
    for_loader: Condvar,
    for_players: Condvar,
}

impl<'a> Pacer<'a> {
    /// `queue` holds the last of the samples that have `arrived`.
    pub fn new(
        threads: &'a Threads<'a>,
        limit: Limit,
        queue: VecDeque<Arrival>,
        arrived: u64,
        paid: f64,
    ) -> Pacer<'a> {
        let new_games = if limit.is_total { queue.len() as u64 } else { 0 };
        let most_owed = f64::INFINITY;
        let state = State { queue, arrived, paid, most_owed, new_games, ..State::default() };
        let [for_loader, for_players] = [Condvar::new(), Condvar::new()];
        Pacer { threads, limit, state: Mutex::new(state), for_loader, for_players }
    }

    /// Adds the samples of new games.
    pub fn offer(&self, games: Vec<Vec<Sample>>) {
        let mut state = self.lock();
        for samples in games {
            state.arrived += samples.len() as u64;
            state.new_games += 1;
            state.queue.push_back(Arrival::New(samples));
        }
        state.update_debt();
        self.for_loader.notify_one();
    }

    /// Waits until a self-play thread may play a round, and returns false if it is to play no more. One
    /// that shares a core with the learner plays only while that has nothing to do.
    pub fn wait_to_play(&self, shares_core: bool) -> bool {
        let mut state = self.lock();
        while !self.threads.is_ending() && !self.limit.is_out_of_games(state.new_games) {
            if state.is_learner_idle() || !shares_core && !state.is_behind {
                return true;
            }
            state = self.for_players.wait_timeout(state, TICK).expect(SOUND).0;
        }
        false
    }

    /// The next game for the window. If the loader `must_wait`, there is none only once the call ends.
    pub fn next_game(&self, must_wait: bool) -> Option<Arrival> {
        let mut state = self.lock();
        while must_wait && state.queue.is_empty() && !self.threads.is_ending() {
            state.loader_waits = true;
            self.wake_players(&state, false);
            state = self.for_loader.wait_timeout(state, TICK).expect(SOUND).0;
        }
        state.loader_waits = false;
        state.queue.pop_front()
    }

    /// Notes a step that pays for so many samples, and returns those that are then paid for.
    pub fn note_step_ordered(&self, samples: f64, most_owed: f64) -> f64 {
        let mut state = self.lock();
        let was_behind = state.is_behind;
        state.steps_ordered += 1;
        (state.paid, state.most_owed) = (state.paid + samples, most_owed);
        state.update_debt();
        self.wake_players(&state, was_behind);
        state.paid
    }

    pub fn note_step_taken(&self) {
        let mut state = self.lock();
        state.steps_taken += 1;
        self.wake_players(&state, false);
    }

    /// Lets up to so many samples go without their training, and returns how many it did. Those that
    /// may be owed without a pause are never let go.
    pub fn forgive(&self, samples: f64) -> u64 {
        let mut state = self.lock();
        let forgiven = samples.min(state.owed() - state.most_owed) as u64;
        state.paid += forgiven as f64;
        counter!("tianyuan_train_skipped_samples_total").increment(forgiven);
        forgiven
    }

    pub fn paid(&self) -> f64 {
        self.lock().paid
    }

    pub fn owed(&self) -> f64 {
        self.lock().owed()
    }

    pub fn is_behind(&self) -> bool {
        self.lock().is_behind
    }

    /// Those that the learner has taken in this call.
    pub fn steps(&self) -> u64 {
        self.lock().steps_taken
    }

    fn wake_players(&self, state: &State, was_behind: bool) {
        if state.is_learner_idle() || was_behind && !state.is_behind {
            self.for_players.notify_all();
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect(SOUND)
    }
}

const SOUND: &str = "nothing panics while it counts";
