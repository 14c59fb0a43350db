//! Keeps long work off the threads that serve connections, and refuses what would wait too long.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use metrics::{Gauge, describe_gauge, gauge};
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tonic::Status;

use super::status::CallError;

/// Light work on a message up to this size takes less time than handing it to another thread would.
pub(super) const INLINE_BYTES: usize = 8 << 10;

#[derive(Clone)]
pub(super) struct Workers {
    pool: Arc<ThreadPool>,
    cores: Arc<Semaphore>,
    longest_wait: Duration,
    waiting: Gauge,
}

/// Whether the caller has left, or its deadline has passed. Long work looks now and then.
#[derive(Clone, Default)]
pub struct Abandoned(Arc<AtomicBool>);

impl Abandoned {
    /// Whether to stop.
    pub fn is_set(&self) -> bool {
        self.0.load(Relaxed)
    }
}

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

impl Workers {
    pub fn new(cores: usize, longest_wait: Duration) -> Workers {
        const WAITING: &str = "tianyuan_server_waiting_work";
        describe_gauge!(WAITING, "Pieces of heavy work that wait for a core.");
        let pool =
            ThreadPoolBuilder::new().num_threads(cores).start_handler(|_| give_way()).build();
        let pool = Arc::new(pool.expect("a thread a core can be started"));
        Workers {
            pool,
            cores: Arc::new(Semaphore::new(cores)),
            longest_wait,
            waiting: gauge!(WAITING),
        }
    }

    pub fn cores(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// For new work, which is refused unless a core comes free in time. So the queue is never longer
    /// than that, and is gone as soon after the load is.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(Abandoned) -> T + Send + 'static,
    ) -> Result<T, Status> {
        let core = tokio::time::timeout(self.longest_wait, self.free_core()).await;
        let busy = |_| CallError::Busy("wait", format!("{:?}", self.longest_wait));
        self.run_on(core.map_err(busy)?, work).await
    }

    /// For the rest of work that has been let in, which would be wasted if it were refused now.
    pub async fn go_on<T: Send + 'static>(
        &self,
        work: impl FnOnce(Abandoned) -> T + Send + 'static,
    ) -> Result<T, Status> {
        self.run_on(self.free_core().await, work).await
    }

    async fn free_core(&self) -> OwnedSemaphorePermit {
        self.waiting.increment(1);
        let _counted = OnDrop(|| self.waiting.decrement(1));
        self.cores.clone().acquire_owned().await.expect("it is never closed")
    }

    /// The work owns its core, so a caller that leaves frees nothing early.
    async fn run_on<T: Send + 'static>(
        &self,
        core: OwnedSemaphorePermit,
        work: impl FnOnce(Abandoned) -> T + Send + 'static,
    ) -> Result<T, Status> {
        let ((reply, answer), abandoned) = (oneshot::channel(), Abandoned::default());
        let flag = abandoned.0.clone();
        let _leaving = OnDrop(move || flag.store(true, Relaxed));
        self.pool.spawn(move || {
            drop(reply.send(catch_unwind(AssertUnwindSafe(|| work(abandoned))).ok()));
            drop(core);
        });
        answer
            .await
            .ok()
            .flatten()
            .ok_or_else(|| CallError::Internal("the work failed".into()).into())
    }
}

/// Lets the threads that answer cheap calls go first. Only Linux gives each thread its own priority.
fn give_way() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
}
