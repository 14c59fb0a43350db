//! The threads of one call. The first to fail ends them all.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::Scope;
use std::time::Duration;

use anyhow::anyhow;

/// The longest that a waiting thread goes without a look at whether the call is ending.
pub const TICK: Duration = Duration::from_millis(50);

pub struct Threads<'a> {
    /// Raised by a signal or an error. A store that is away is then no longer waited for.
    stop: &'a AtomicBool,
    is_done: AtomicBool,
    error: Mutex<Option<anyhow::Error>>,
}

impl<'a> Threads<'a> {
    pub fn new(stop: &'a AtomicBool) -> Threads<'a> {
        Threads { stop, is_done: AtomicBool::new(false), error: Mutex::default() }
    }

    pub fn is_ending(&self) -> bool {
        self.is_done.load(Relaxed) || self.stop.load(Relaxed)
    }

    pub fn end(&self) {
        self.is_done.store(true, Relaxed);
    }

    pub fn spawn<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        name: &'static str,
        work: impl FnOnce() -> anyhow::Result<()> + Send + 'scope,
    ) {
        let thread = std::thread::Builder::new().name(name.into());
        if let Err(error) = thread.spawn_scoped(scope, move || self.run(name, work)) {
            self.run(name, || Err(error.into()));
        }
    }

    /// Does the work on the calling thread.
    pub fn run(&self, name: &str, work: impl FnOnce() -> anyhow::Result<()>) {
        let ended = catch_unwind(AssertUnwindSafe(work));
        if let Err(error) = ended.unwrap_or_else(|_| Err(anyhow!("the {name} thread failed"))) {
            self.error.lock().expect("nothing panics while it notes an error").get_or_insert(error);
            self.stop.store(true, Relaxed);
        }
    }

    /// The first error, once all threads have ended.
    pub fn result(&self) -> anyhow::Result<()> {
        self.error
            .lock()
            .expect("nothing panics while it notes an error")
            .take()
            .map_or(Ok(()), Err)
    }
}
