//! What a call must get past before its handler: the key, the load, and then its own deadline.

use std::collections::HashSet;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use anyhow::ensure;
use futures::future::{self, BoxFuture};
use http::header::AUTHORIZATION;
use http::{HeaderMap, Request, Response};
use sha2::{Digest, Sha256};
use tonic::Status;
use tonic::body::Body;
use tower::Service;

use super::connection::Load;

const SHORTEST_KEY: usize = 16;

/// Hashed, so that the time of a comparison says nothing of a key.
#[derive(Clone)]
pub(super) struct Keys(Arc<HashSet<[u8; 32]>>);

impl Keys {
    /// No key at all is an error, so that an empty secret never opens the service.
    pub fn parse(text: &str) -> anyhow::Result<Keys> {
        let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        let keys =
            lines.flat_map(|line| line.split(',')).map(str::trim).filter(|key| !key.is_empty());
        let mut hashes = HashSet::new();
        for (number, key) in (1..).zip(keys) {
            ensure!(
                key.len() >= SHORTEST_KEY && key.bytes().all(|byte| byte.is_ascii_graphic()),
                "API key {number} must be at least {SHORTEST_KEY} ASCII characters, without spaces"
            );
            hashes.insert(Sha256::digest(key).into());
        }
        ensure!(!hashes.is_empty(), "API keys were asked for, but none is given");
        Ok(Keys(hashes.into()))
    }

    fn check(&self, headers: &HeaderMap) -> Result<(), Status> {
        let bearer =
            headers.get(AUTHORIZATION).and_then(|value| value.as_bytes().split_at_checked(7));
        let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"bearer "));
        let given =
            [bearer.map(|(_, key)| key), headers.get("x-api-key").map(|key| key.as_bytes())];
        let is_known =
            |key: &[u8]| self.0.contains(&<[u8; 32]>::from(Sha256::digest(key.trim_ascii())));
        match given.into_iter().flatten().any(is_known) {
            true => Ok(()),
            false => {
                Err(Status::unauthenticated("send a valid API key, as `authorization: Bearer KEY`"))
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct Guard {
    pub keys: Option<Keys>,
    pub load: Arc<Load>,
}

impl Guard {
    /// Probes have no key, and must get an answer above all when the server is full.
    pub fn admit(&self, request: &Request<Body>) -> Result<(), Status> {
        if request.uri().path() == "/grpc.health.v1.Health/Check" {
            return Ok(());
        }
        self.keys.iter().try_for_each(|keys| keys.check(request.headers()))?;
        self.load.admit()
    }
}

#[derive(Clone)]
pub(super) struct Gate<S> {
    pub inner: S,
    pub guard: Guard,
}

impl<S> Service<Request<Body>> for Gate<S>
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
        if let Err(status) = self.guard.admit(&request) {
            return Box::pin(future::ready(Ok(status.into_http())));
        }
        let (time, answer) = (time_allowed(request.headers()), self.inner.call(request));
        let Some(time) = time else { return Box::pin(answer) };
        let late = |_| Ok(Status::deadline_exceeded("the call's deadline has passed").into_http());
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
