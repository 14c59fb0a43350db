//! Accepting connections, and closing those that are idle or never get to a call.
//!
//! tonic's own server is not used. It has no limit on connections, cannot close an idle one or drop an
//! answer that lies unread, and over TLS it offers only HTTP/2.

mod call;
mod load;
mod tls;

pub(super) use load::{Load, Reservation, Share};
pub(super) use tls::{Tls, TlsFiles};

use std::collections::VecDeque;
use std::convert::Infallible;
use std::net::IpAddr;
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
use tokio::sync::{Notify, Semaphore, watch};
use tonic::body::Body;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, ServiceExt};

use super::Limits;
use super::status::CallError;
use call::Calls;

/// A connection is closed once so many of its answers have lain unread.
const MOST_GIVEN_UP: usize = 16;
/// Past the limit, so many of the newest connections are kept for so long, in case one is a probe.
const EXCESS_CONNECTIONS: usize = 64;
const EXCESS_TIME: Duration = Duration::from_secs(3);

/// What a request's connection says of it.
#[derive(Clone, Copy)]
pub(super) struct Peer {
    pub address: IpAddr,
    /// The connection limit, if this connection is past it.
    exceeded: Option<u32>,
}

impl Peer {
    pub fn check_room(&self) -> Result<(), CallError> {
        self.exceeded.map_or(Ok(()), |limit| Err(CallError::ConnectionLimit(limit)))
    }
}

pub(super) type Routes = BoxCloneSyncService<Request<Body>, Response<Body>, Infallible>;

pub(super) struct Acceptor {
    pub routes: Routes,
    pub tls: Option<Tls>,
    pub limits: Limits,
    pub load: Arc<Load>,
    pub is_draining: watch::Receiver<bool>,
}

impl Acceptor {
    /// Ends when it has been told to drain, and the last connection has closed.
    pub async fn serve(self, listener: TcpListener) {
        const REFUSED: &str = "tianyuan_server_refused_connections_total";
        metrics::describe_gauge!("tianyuan_server_connections", "Open connections.");
        metrics::describe_counter!(
            REFUSED,
            "Connections past the limit, which get only a health check."
        );
        let (open, refused) = (gauge!("tianyuan_server_connections"), counter!(REFUSED));
        let (most, mut is_draining) = (self.limits.connections, self.is_draining.clone());
        let (acceptor, places) = (Arc::new(self), Arc::new(Semaphore::new(most as usize)));
        let mut excess = VecDeque::new();
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                _ = is_draining.changed() => break,
            };
            let Ok((stream, address)) = accepted.inspect_err(|error| {
                tracing::warn!(%error, "cannot accept a connection");
            }) else {
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let place = places.clone().try_acquire_owned();
            let peer = Peer {
                address: address.ip().to_canonical(),
                exceeded: place.is_err().then_some(most),
            };
            let (acceptor, open) = (acceptor.clone(), open.clone());
            let served = async move {
                if let Err(error) = acceptor.handshake(stream, peer).await {
                    tracing::debug!(%error, "a connection failed");
                }
            };
            if let Ok(place) = place {
                tokio::spawn(async move {
                    open.increment(1);
                    served.await;
                    drop(place);
                    open.decrement(1);
                });
            } else {
                refused.increment(1);
                excess.push_back(tokio::spawn(tokio::time::timeout(EXCESS_TIME, served)));
                if excess.len() > EXCESS_CONNECTIONS {
                    excess.pop_front().inspect(|oldest| oldest.abort());
                }
            }
        }
        drop(listener);
        drop(places.acquire_many(most).await);
    }

    async fn handshake(&self, stream: TcpStream, peer: Peer) -> Result<(), BoxError> {
        stream.set_nodelay(true)?;
        let Some(tls) = &self.tls else { return self.serve_connection(stream, peer).await };
        // Boxed, so that a plain connection does not hold room for TLS.
        Box::pin(async {
            let stream = tokio::time::timeout(self.limits.stall, tls.accept(stream)).await??;
            self.serve_connection(stream, peer).await
        })
        .await
    }

    async fn serve_connection(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        peer: Peer,
    ) -> Result<(), BoxError> {
        const POISONED: &str = "nothing panics while it lists calls";
        let Limits { idle, stall, .. } = self.limits;
        let (calls, has_had_its_call) = (Mutex::new(Calls::default()), Notify::new());
        let service = hyper::service::service_fn(|mut request: Request<Incoming>| {
            request.extensions_mut().insert(peer);
            if peer.exceeded.is_some() {
                has_had_its_call.notify_one();
            }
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
                // Its client then connects again, when or where there is room.
                () = has_had_its_call.notified(), if !is_closing => true,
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
