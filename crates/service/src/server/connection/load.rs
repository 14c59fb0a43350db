//! What all calls hold at once, which is what memory grows with.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use crate::server::Limits;
use crate::server::status::CallError;
use crate::server::workers::INLINE_BYTES;

pub(in crate::server) struct Load {
    calls: AtomicUsize,
    bytes: AtomicUsize,
    limits: Limits,
}

impl Load {
    pub fn new(limits: Limits) -> Arc<Load> {
        Arc::new(Load { calls: 0.into(), bytes: 0.into(), limits })
    }

    /// Large requests fill the buffer first, so small ones go on until unread answers double it.
    pub fn admit(&self) -> Result<(), CallError> {
        let Limits { calls, buffered_bytes, .. } = self.limits;
        match self.calls.load(Relaxed) {
            open if open > calls as usize => Err(CallError::Busy("call", calls.to_string())),
            _ => self.check_bytes(buffered_bytes.saturating_mul(2)),
        }
    }

    /// Counts bytes that a call holds beside its request and its answer.
    pub fn reserve(self: &Arc<Self>, bytes: usize) -> Reservation {
        self.bytes.fetch_add(bytes, Relaxed);
        Reservation { load: self.clone(), bytes }
    }

    fn check_bytes(&self, most: usize) -> Result<(), CallError> {
        match self.bytes.load(Relaxed) > most {
            true => Err(CallError::Busy("buffer", self.limits.buffered_bytes.to_string())),
            false => Ok(()),
        }
    }
}

pub(in crate::server) struct Reservation {
    load: Arc<Load>,
    bytes: usize,
}

impl Reservation {
    /// Refuses it if the buffer is full.
    pub fn checked(self) -> Result<Reservation, CallError> {
        self.load.check_bytes(self.load.limits.buffered_bytes).map(|()| self)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.load.bytes.fetch_sub(self.bytes, Relaxed);
    }
}

/// One call's part of the load, until it is dropped.
pub(in crate::server) struct Share {
    load: Arc<Load>,
    bytes: AtomicUsize,
    /// Its place among the calls that its caller may have.
    pub place: OnceLock<Arc<()>>,
}

impl Share {
    pub fn new(load: &Arc<Load>) -> Share {
        load.calls.fetch_add(1, Relaxed);
        Share { load: load.clone(), bytes: 0.into(), place: OnceLock::new() }
    }

    /// Counts more of its bytes, and refuses a large call once the buffer is full.
    pub fn grow(&self, bytes: usize) -> Result<(), CallError> {
        self.load.bytes.fetch_add(bytes, Relaxed);
        match self.bytes.fetch_add(bytes, Relaxed) + bytes {
            ..=INLINE_BYTES => Ok(()),
            _ => self.load.check_bytes(self.load.limits.buffered_bytes),
        }
    }

    /// The same, if it has fewer than these.
    pub fn grow_to(&self, bytes: usize) -> Result<(), CallError> {
        bytes
            .checked_sub(self.bytes())
            .filter(|&more| more > 0)
            .map_or(Ok(()), |more| self.grow(more))
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    pub fn hold(&self, bytes: usize) {
        // An atomic wraps, so adding the difference also takes away.
        self.load.bytes.fetch_add(bytes.wrapping_sub(self.bytes.swap(bytes, Relaxed)), Relaxed);
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.hold(0);
        self.load.calls.fetch_sub(1, Relaxed);
    }
}
