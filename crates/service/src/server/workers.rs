//! Keeps long work off the threads that serve connections.

use std::num::NonZero;
use std::sync::Arc;

use tokio::sync::Semaphore;
use tonic::Status;

#[derive(Clone)]
pub(super) struct Workers {
    permits: Arc<Semaphore>,
}

impl Workers {
    pub fn one_per_core() -> Workers {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Workers { permits: Arc::new(Semaphore::new(cores)) }
    }

    /// Waits for a free core. The work owns its permit, so a caller that leaves frees nothing early.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Status> {
        let permit = self.permits.clone().acquire_owned().await;
        let done = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            work()
        });
        done.await.map_err(|error| {
            tracing::error!(%error, "a question could not be answered");
            Status::internal("the server failed to answer")
        })
    }
}
