//! Games for a caller that runs a net itself. Threads search one half of them while the caller
//! evaluates the leaves of the other.
//!
//! The caller takes turns at [`Halves::wait`], answering the [`Halves::mailboxes`], and
//! [`Halves::go_on`]. Nothing depends on the number of threads, or on which of them is quicker.

use std::sync::mpsc::{self, Receiver};

use anyhow::Context;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Driver, Players, Round};
use crate::eval::{Batcher, LoadedNet, Mailbox};
use crate::features::Observation;

/// What answers a search.
#[derive(Clone)]
pub enum Net {
    /// One of ours, which the threads run themselves.
    Loaded(LoadedNet),
    /// The caller's, which is shown these planes.
    Callers(&'static Observation),
}

/// A driver that has had its round.
type Back<P> = (Driver<P>, anyhow::Result<Round<<P as Players>::Finished>>);

/// One thread's share of a half.
struct Part<P: Players> {
    /// It is here, or else away on a thread.
    driver: Option<Driver<P>>,
    away: Option<Receiver<Back<P>>>,
    /// One for each net. That of a loaded net stays empty.
    mailboxes: Vec<Mailbox>,
}

/// The games, and the threads. After an error, it must not be used again.
pub struct Halves<P: Players> {
    /// The first is the caller's.
    halves: [Vec<Part<P>>; 2],
    pool: ThreadPool,
    rows: usize,
}

impl<P: Players<Finished: Send> + Send + 'static> Halves<P> {
    /// Starts a game for each of the `players`. Each thread remembers up to `cache` evaluations of each net.
    pub fn new(
        mut players: Vec<P>,
        nets: &[Net],
        cache: usize,
        threads: usize,
    ) -> anyhow::Result<Halves<P>> {
        let rows = players.len().div_ceil(2);
        let threads = threads.min(players.len()).max(1);
        let second = players.split_off(rows);
        let halves = [players, second].map(|half| {
            let (each, mut half) = (half.len().div_ceil(threads), half.into_iter().peekable());
            let parts = std::iter::from_fn(|| {
                half.peek()?;
                Some(Part::new(half.by_ref().take(each).collect(), nets, cache))
            });
            parts.collect()
        });
        // A panic drops its sender, and so reaches the caller as an error.
        let pool = ThreadPoolBuilder::new().num_threads(threads).panic_handler(drop).build()?;
        let mut halves = Halves { halves, pool, rows };
        halves.go_on();
        halves.go_on();
        Ok(halves)
    }

    /// The most leaves that a half has for one net.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Waits until the caller's half needs its answers, and returns what it has done since the last.
    pub fn wait(&mut self) -> anyhow::Result<Vec<Round<P::Finished>>> {
        let mut rounds = Vec::new();
        for part in &mut self.halves[0] {
            if let Some(away) = part.away.take() {
                let (driver, round) = away.recv().ok().context("a search's thread failed")?;
                part.driver = Some(driver);
                rounds.push(round?);
            }
        }
        Ok(rounds)
    }

    /// Those of one net in the caller's half, in the order of their games.
    pub fn mailboxes(&self, net: usize) -> Vec<Mailbox> {
        self.halves[0].iter().map(|part| part.mailboxes[net].clone()).collect()
    }

    /// Sends the caller's half on with its answers, and turns to the other.
    pub fn go_on(&mut self) {
        for part in &mut self.halves[0] {
            if let Some(mut driver) = part.driver.take().filter(|driver| !driver.is_done()) {
                let (sender, away) = mpsc::sync_channel(1);
                part.away = Some(away);
                self.pool.spawn(move || {
                    let round = driver.round();
                    drop(sender.send((driver, round)));
                });
            }
        }
        self.halves.reverse();
    }

    /// Whether all the players have run out of games. Ask it after [`Halves::go_on`].
    pub fn is_done(&self) -> bool {
        self.halves.iter().flatten().all(|part| part.away.is_none())
    }
}

impl<P: Players> Part<P> {
    fn new(players: Vec<P>, nets: &[Net], cache: usize) -> Part<P> {
        let mailboxes = Vec::from_iter(nets.iter().map(|_| Mailbox::default()));
        let batchers = nets.iter().zip(&mailboxes).map(|(net, mailbox)| match net {
            Net::Loaded(net) => (net.batcher(cache), true),
            &Net::Callers(planes) => {
                (Batcher::new(Box::new(mailbox.clone()), planes, cache), false)
            }
        });
        Part { driver: Some(Driver::with_batchers(players, batchers)), away: None, mailboxes }
    }
}
