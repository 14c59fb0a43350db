//! What browsers and curl speak, in front of the gRPC routes: JSON, and the page.

mod failure;
mod gzip;
mod json;
mod page;
mod transcode;

use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, ready};
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Method, Request, Response, StatusCode};
use http_body_util::{BodyExt, Limited};
use tonic::body::Body;
use tower::{BoxError, Service};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer, ExposeHeaders};

use super::access::Access;
use super::connection::Peer;
use super::status::CallError;
use super::workers::INLINE_BYTES;
pub(super) use json::{Json, Links};

/// Lets the pages of these other sites call, and read gRPC-Web's status. There are no cookies.
pub(super) fn cross_origin(origins: Vec<HeaderValue>) -> CorsLayer {
    let is_any = origins.iter().any(|origin| origin == "*");
    let allowed = if is_any { AllowOrigin::any() } else { AllowOrigin::list(origins) };
    let calls = CorsLayer::new().allow_origin(allowed).allow_methods([Method::POST]);
    calls.allow_headers(AllowHeaders::mirror_request()).expose_headers(ExposeHeaders::any())
}

#[derive(Clone)]
pub(super) struct Web<S> {
    pub grpc: S,
    pub json: Arc<Json>,
    pub access: Arc<Access>,
    pub has_page: bool,
}

impl<S> Service<Request<Body>> for Web<S>
where
    S: Service<
            Request<Body>,
            Response = Response<Body>,
            Future: Send,
            Error: Into<BoxError> + Send,
        >,
    S: Clone + Send + 'static,
{
    type Response = Response<Body>;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<Response<Body>, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.grpc.poll_ready(context)
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        match self.access.identify(&request) {
            Ok(caller) => drop(request.extensions_mut().insert(caller)),
            Err(error) => return answer_early(request, failure::of(error)),
        }
        let kind = request.headers().get(CONTENT_TYPE).map_or(&[][..], |kind| kind.as_bytes());
        let is =
            |name: &[u8]| kind.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name));
        let refusal = |http, message: &str| {
            failure::with_code(http, &CallError::Malformed(message.into()).into())
        };
        let response = match *request.method() {
            Method::POST if is(b"application/grpc") => return Box::pin(self.grpc.call(request)),
            Method::POST if is(b"application/json") => {
                let (json, grpc) = (self.json.clone(), self.grpc.clone());
                let call = |request| async move { json.call(grpc, request).await };
                return Box::pin(gzip::answer(request, call).map(Ok));
            }
            // Another site's form can send no JSON, so it cannot act in a visitor's name.
            Method::POST => refusal(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "send Content-Type: application/json, as curl --json does",
            ),
            _ if self.json.knows(request.uri().path()) => {
                refusal(StatusCode::METHOD_NOT_ALLOWED, "a call must be a POST")
            }
            Method::GET | Method::HEAD if self.has_page => {
                let room = request.extensions().get().map_or(Ok(()), Peer::check_room);
                let file = room.map_or_else(failure::of, |()| page::file(&request));
                return Box::pin(gzip::answer(request, |_| ready(file)).map(Ok));
            }
            _ => page::not_found(),
        };
        answer_early(request, response)
    }
}

fn answer_early<E>(
    request: Request<Body>,
    response: Response<Body>,
) -> BoxFuture<'static, Result<Response<Body>, E>> {
    Box::pin(async move {
        discard(request.into_body()).await;
        Ok(response)
    })
}

/// Lets a small body arrive before it is refused. HTTP/2 resets a stream that is answered sooner,
/// and curl then shows the reset in place of the answer.
async fn discard(body: Body) {
    let arrived = Limited::new(body, INLINE_BYTES).collect();
    let _ = tokio::time::timeout(Duration::from_millis(250), arrived).await;
}
