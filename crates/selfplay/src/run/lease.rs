//! One learner to a run in S3, where there are no locks.
//!
//! The holder keeps rewriting one object, each time on condition that nobody else has. It writes to
//! the run only soon after such a renewal, and another takes over only when it has seen none for
//! twice as long. Each measures that on its own clock, so no two clocks need agree.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::ensure;

use super::store::Store;
use super::{Claimed, process_name};

pub const LEASE: &str = "lease";
const RENEW_EVERY: Duration = Duration::from_secs(2);
const HOLDS_FOR: Duration = Duration::from_secs(5);
const EXPIRES_AFTER: Duration = Duration::from_secs(10);

#[derive(Clone, PartialEq)]
pub enum Standing {
    Held,
    /// Perhaps still ours: the next renewal will tell.
    Lapsed,
    Lost,
    /// It has lapsed, for a cause that waiting would not cure.
    Failed(String),
}

struct Renewal {
    /// When the last one that succeeded began; nothing once the lease is lost.
    at: Option<Instant>,
    /// Why the last one failed, if it did.
    failure: Option<String>,
}

type Renewed = Arc<Mutex<Renewal>>;

fn lock(renewed: &Renewed) -> MutexGuard<'_, Renewal> {
    renewed.lock().expect("nothing panics while it notes a time")
}

pub struct Lease {
    renewed: Renewed,
    renewer: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

fn standing(renewed: &Renewed) -> Standing {
    let Renewal { at, failure } = &*lock(renewed);
    match at {
        Some(at) if at.elapsed() < HOLDS_FOR => Standing::Held,
        Some(_) => failure.clone().map_or(Standing::Lapsed, Standing::Failed),
        None => Standing::Lost,
    }
}

struct Holder {
    store: Store,
    name: String,
    renewals: u64,
    tag: Option<String>,
}

impl Holder {
    /// Whether it was written over the object that `tag` names.
    fn write(&mut self) -> anyhow::Result<bool> {
        self.renewals += 1;
        let text = format!("{} {}\n", self.name, self.renewals);
        let mut tag = self.store.swap(LEASE, text.as_bytes(), self.tag.as_deref())?;
        if tag.is_none() {
            // A write of ours may have arrived although its answer did not.
            let found = self.store.get_changed(LEASE, None)?;
            tag = found.filter(|(text, _)| text.starts_with(self.name.as_bytes())).map(|it| it.1);
        }
        self.tag = tag;
        Ok(self.tag.is_some())
    }

    fn renew(mut self, renewed: &Renewed, ended: &mpsc::Receiver<()>) {
        let note = |at| *lock(renewed) = Renewal { at, failure: None };
        loop {
            let start = Instant::now();
            match self.write() {
                Ok(true) => note(Some(start)),
                Ok(false) => return note(None),
                // The store has already waited out any error that can pass.
                Err(error) => lock(renewed).failure = Some(format!("{error:#}")),
            }
            if ended.recv_timeout(RENEW_EVERY.saturating_sub(start.elapsed()))
                != Err(RecvTimeoutError::Timeout)
            {
                break;
            }
        }
        if standing(renewed) == Standing::Held {
            // If this fails, the next learner only waits for it to expire.
            drop(self.store.delete([LEASE.into()]));
        }
    }
}

impl Lease {
    /// Waits out a lease that is no longer renewed, and refuses one that is.
    pub fn take(run: &Path) -> anyhow::Result<Lease> {
        let store = Store::open(run)?;
        let look = || anyhow::Ok(store.get_changed(LEASE, None)?.map(|(_, tag)| tag));
        let (mut tag, seen) = (look()?, Instant::now());
        if tag.is_some() {
            tracing::info!("the run has a lease: watching whether its learner is alive");
        }
        while tag.is_some() && seen.elapsed() < EXPIRES_AFTER {
            thread::sleep(RENEW_EVERY / 8);
            let later = look()?;
            ensure!(later.is_none() || later == tag, Claimed(run.into()));
            tag = later;
        }
        let mut holder = Holder { store, name: process_name(), renewals: 0, tag };
        let renewed = Arc::new(Mutex::new(Renewal { at: Some(Instant::now()), failure: None }));
        ensure!(holder.write()?, Claimed(run.into()));
        let probe = holder.store.swap(LEASE, b"", Some("\"0\""))?;
        ensure!(
            probe.is_none(),
            "this S3 store ignores If-Match, so two learners could write at once"
        );

        let ((end, ended), shared) = (mpsc::channel(), renewed.clone());
        let renewer = thread::spawn(move || holder.renew(&shared, &ended));
        Ok(Lease { renewed, renewer: Some((end, renewer)) })
    }

    pub fn standing(&self) -> Standing {
        standing(&self.renewed)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some((end, renewer)) = self.renewer.take() {
            drop(end);
            drop(renewer.join());
        }
    }
}
