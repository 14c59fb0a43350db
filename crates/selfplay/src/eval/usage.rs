//! How busy a device is, and how full its batches are.

use std::ops::Sub;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// Running totals, so the difference of two is the use in between.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// The time in which the device had a search's batch to work on.
    pub busy: Duration,
    /// The batches that it ran.
    pub batches: u64,
    /// The positions in them.
    pub positions: u64,
    /// The positions that they had room for.
    pub capacity: u64,
}

impl Usage {
    /// How full the batches were, from 0 to 1.
    pub fn fill(&self) -> f64 {
        self.positions as f64 / self.capacity as f64
    }
}

impl Sub for Usage {
    type Output = Usage;

    fn sub(self, before: Usage) -> Usage {
        Usage {
            busy: self.busy.saturating_sub(before.busy),
            batches: self.batches - before.batches,
            positions: self.positions - before.positions,
            capacity: self.capacity - before.capacity,
        }
    }
}

/// Keeps one device's totals, and the time up to which it is known to be busy.
#[derive(Default)]
pub struct Meter(Mutex<(Usage, Option<Instant>)>);

impl Meter {
    pub fn read(&self) -> Usage {
        let (usage, until) = *self.lock();
        let ahead = until.map(|until| until.saturating_duration_since(Instant::now()));
        Usage { busy: usage.busy.saturating_sub(ahead.unwrap_or_default()), ..usage }
    }

    pub fn note_batch(&self, positions: usize, capacity: usize) {
        let (usage, _) = &mut *self.lock();
        usage.batches += 1;
        usage.positions += positions as u64;
        usage.capacity += capacity.max(positions) as u64;
    }

    /// The device has worked from then until now. Spans that overlap count once.
    #[cfg(feature = "torch")]
    pub fn note_busy_since(&self, start: Instant) {
        let (usage, until) = &mut *self.lock();
        let now = Instant::now();
        usage.busy += now - until.replace(now).map_or(start, |until| until.max(start));
    }

    /// Takes the device for so long, once it is free, and returns when that ends.
    pub fn reserve(&self, time: Duration) -> Instant {
        let (usage, until) = &mut *self.lock();
        let now = Instant::now();
        usage.busy += time;
        *until.insert(until.map_or(now, |until| until.max(now)) + time)
    }

    fn lock(&self) -> MutexGuard<'_, (Usage, Option<Instant>)> {
        self.0.lock().expect("nothing panics while it counts")
    }
}
