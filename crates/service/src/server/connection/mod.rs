//! Accepting connections, and closing those that are idle or never get to a call.

mod call;
mod load;
mod tls;

pub(super) use load::{Load, Share};
pub(super) use tls::Tls;

use std::convert::Infallible;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use http::{Request, Response};
use hyper::body::Incoming;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use metrics::{counter, gauge};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tonic::body::Body;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, ServiceExt};

use super::Limits;
use call::Calls;

/// A connection is closed once so many of its answers have lain unread.
const MOST_GIVEN_UP: usize = 16;

pub(super) type Routes = BoxCloneSyncService<Request<Body>, Response<Body>, Infallible>;

pub(super) struct Door {
    pub routes: Routes,
    pub tls: Option<Tls>,
    pub limits: Limits,
    pub load: Arc<Load>,
    pub is_draining: watch::Receiver<bool>,
}

impl Door {
    /// Ends when it has been told to drain, and the last connection has closed.
    pub async fn serve(self, listener: TcpListener) {
        const REFUSED: &str = "tianyuan_server_refused_connections_total";
        metrics::describe_gauge!("tianyuan_server_connections", "Open connections.");
        metrics::describe_counter!(REFUSED, "Connections closed at once, at the connection limit.");
        let (open, refused) = (gauge!("tianyuan_server_connections"), counter!(REFUSED));
        let (most, mut is_draining) = (self.limits.connections, self.is_draining.clone());
        let (door, places) = (Arc::new(self), Arc::new(Semaphore::new(most as usize)));
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                _ = is_draining.changed() => break,
            };
            match (accepted, places.clone().try_acquire_owned()) {
                (Ok((stream, _)), Ok(place)) => {
                    let (door, open) = (door.clone(), open.clone());
                    tokio::spawn(async move {
                        open.increment(1);
                        if let Err(error) = door.greet(stream).await {
                            tracing::debug!(%error, "a connection failed");
                        }
                        drop(place);
                        open.decrement(1);
                    });
                }
                (Ok(_), Err(_)) => refused.increment(1),
                (Err(error), _) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
        drop(listener);
        drop(places.acquire_many(most).await);
    }

    async fn greet(&self, stream: TcpStream) -> Result<(), BoxError> {
        stream.set_nodelay(true)?;
        let Some(tls) = &self.tls else { return self.converse(stream).await };
        // Boxed, so that a plain connection does not hold room for TLS.
        Box::pin(async {
            self.converse(tokio::time::timeout(self.limits.stall, tls.accept(stream)).await??).await
        })
        .await
    }

    async fn converse(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    ) -> Result<(), BoxError> {
        const POISONED: &str = "nothing panics while it lists calls";
        let Limits { idle, stall, .. } = self.limits;
        let calls = Mutex::new(Calls::default());
        let service = hyper::service::service_fn(|request: Request<Incoming>| {
            let call = calls.lock().expect(POISONED).start(&self.load);
            let answer = self.routes.clone().oneshot(call.receive(request, &self.limits));
            async move { answer.await.map(|response| call.send(response)) }
        });
        let mut builder = Builder::new(TokioExecutor::new());
        builder.http1().timer(TokioTimer::new()).header_read_timeout(None).max_buf_size(64 << 10);
        // Pings find a peer that has vanished under a quiet stream.
        builder
            .http2()
            .timer(TokioTimer::new())
            .keep_alive_interval(idle)
            .keep_alive_timeout(stall)
            .max_concurrent_streams(self.limits.calls)
            .max_pending_accept_reset_streams(1024)
            .max_send_buf_size(call::PIECE);
        let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));

        let (mut is_draining, mut is_closing) = (self.is_draining.clone(), false);
        let (mut quiet_since, mut patience) = (Instant::now(), stall);
        loop {
            let must_close = tokio::select! {
                ended = &mut connection => return ended,
                _ = is_draining.wait_for(|&it| it), if !is_closing => true,
                () = tokio::time::sleep(idle.min(stall) / 4) => {
                    let mut calls = calls.lock().expect(POISONED);
                    if calls.end_unread(stall) {
                        (quiet_since, patience) = (Instant::now(), if is_closing { stall } else { idle });
                    }
                    let is_quiet = quiet_since.elapsed() >= patience;
                    if is_quiet && is_closing || calls.given_up > MOST_GIVEN_UP {
                        return Ok(());
                    }
                    is_quiet
                }
            };
            if must_close {
                connection.as_mut().graceful_shutdown();
                (is_closing, quiet_since, patience) = (true, Instant::now(), stall);
            }
        }
    }
}
