//! What all calls hold at once, which is what memory grows with.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tonic::Status;

use crate::server::Limits;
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
    pub fn admit(&self) -> Result<(), Status> {
        let Limits { calls, buffered_bytes, .. } = self.limits;
        match self.calls.load(Relaxed) {
            open if open > calls as usize => Err(crate::server::status::busy("call", calls)),
            _ => self.check_bytes(buffered_bytes.saturating_mul(2)),
        }
    }

    fn check_bytes(&self, most: usize) -> Result<(), Status> {
        match self.bytes.load(Relaxed) > most {
            true => Err(crate::server::status::busy("buffer", self.limits.buffered_bytes)),
            false => Ok(()),
        }
    }
}

/// One call's part of the load, until it is dropped.
pub(in crate::server) struct Share {
    load: Arc<Load>,
    bytes: AtomicUsize,
}

impl Share {
    pub fn new(load: &Arc<Load>) -> Share {
        load.calls.fetch_add(1, Relaxed);
        Share { load: load.clone(), bytes: 0.into() }
    }

    /// Counts more of its bytes, and refuses a large call once the buffer is full.
    pub fn grow(&self, bytes: usize) -> Result<(), Status> {
        self.load.bytes.fetch_add(bytes, Relaxed);
        match self.bytes.fetch_add(bytes, Relaxed) + bytes {
            ..=INLINE_BYTES => Ok(()),
            _ => self.load.check_bytes(self.load.limits.buffered_bytes),
        }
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
