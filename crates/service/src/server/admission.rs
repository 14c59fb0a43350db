//! What a call must get past before its handler: access, the load, and then its own deadline.

use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::future::{self, BoxFuture};
use http::{HeaderMap, Request, Response};
use tonic::Status;
use tonic::body::Body;
use tower::Service;

use super::access::Caller;
use super::connection::{Load, Peer};
use super::status::CallError;

const HEALTH_CHECK: &str = "/grpc.health.v1.Health/Check";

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

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        if let Err(error) = admit(&request, &self.load) {
            return Box::pin(future::ready(Ok(Status::from(error).into_http())));
        }
        let (time, answer) = (time_allowed(request.headers()), self.inner.call(request));
        let Some(time) = time else { return Box::pin(answer) };
        let late = |_| Ok(Status::from(CallError::Late).into_http());
        Box::pin(async move { tokio::time::timeout(time, answer).await.unwrap_or_else(late) })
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
