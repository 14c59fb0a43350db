//! What a call must get past before its handler: access, the load, and then its own deadline.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures::TryFutureExt;
use futures::future::{self, BoxFuture};
use http::{HeaderMap, Request, Response};
use http_body::Frame;
use prost::bytes::Bytes;
use tonic::Status;
use tonic::body::Body;
use tower::Service;

use super::access::{Caller, HEALTH_CHECK};
use super::connection::{Load, Peer};
use super::keys::{KeyHash, Keys};
use super::status::CallError;

/// Probes have no key, and must get an answer above all when the server is full.
pub(super) fn admit(request: &Request<Body>, load: &Load) -> Result<(), CallError> {
    let (path, extensions) = (request.uri().path(), request.extensions());
    if path == HEALTH_CHECK {
        return Ok(());
    }
    extensions.get::<Peer>().map_or(Ok(()), Peer::check_room)?;
    extensions.get::<Caller>().ok_or(CallError::NoKey)?.check(path)?;
    load.admit()
}

#[derive(Clone)]
pub(super) struct Admission<S> {
    pub inner: S,
    pub load: Arc<Load>,
    pub keys: Option<Keys>,
}

impl<S> Service<Request<Body>> for Admission<S>
where
    S: Service<
            Request<Body>,
            Response = Response<Body>,
            Future: Send + 'static,
            Error: Send + 'static,
        >,
{
    type Response = Response<Body>;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<Response<Body>, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        if let Err(error) = admit(&request, &self.load) {
            return Box::pin(future::ready(Ok(Status::from(error).into_http())));
        }
        // Nearly every client accepts gzip, which would slow all small answers. So it must send gzip too.
        if request.headers().get("grpc-encoding").is_none_or(|encoding| encoding != "gzip") {
            request.headers_mut().remove("grpc-accept-encoding");
        }
        let key = request.extensions().get::<Caller>().and_then(|caller| caller.key);
        let (time, key) = (time_allowed(request.headers()), self.keys.clone().zip(key));
        let answer = self.inner.call(request).map_ok(|response| match key {
            Some((keys, key)) => response.map(|body| Body::new(WhileKeyHolds { body, keys, key })),
            None => response,
        });
        let Some(time) = time else { return Box::pin(answer) };
        let late = |_| Ok(Status::from(CallError::Late).into_http());
        Box::pin(async move { tokio::time::timeout(time, answer).await.unwrap_or_else(late) })
    }
}

/// An answer that ends at its next message once its key has been withdrawn.
struct WhileKeyHolds {
    body: Body,
    keys: Keys,
    key: KeyHash,
}

impl http_body::Body for WhileKeyHolds {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        Poll::Ready(match ready!(Pin::new(&mut self.body).poll_frame(context)) {
            Some(Ok(frame)) if frame.is_data() && !self.keys.has(&self.key) => {
                self.body = Body::empty();
                let mut trailers = HeaderMap::new();
                let written = Status::from(CallError::NoKey).add_header(&mut trailers);
                Some(written.map(|()| Frame::trailers(trailers)))
            }
            polled => polled,
        })
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}

/// `grpc-timeout` is up to eight digits and a unit.
fn time_allowed(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get("grpc-timeout")?.to_str().ok()?;
    let (digits, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    Some(unit * digits.parse::<u32>().ok()?)
}
