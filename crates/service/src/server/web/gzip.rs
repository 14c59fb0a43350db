//! gzip for JSON and the page. gRPC has its own.

use std::convert::Infallible;
use std::io::Read;

use flate2::read::MultiGzDecoder;
use futures::FutureExt;
use http::header::ACCEPT_ENCODING;
use http::{Request, Response};
use prost::bytes::Bytes;
use tonic::body::Body;
use tower::ServiceExt;
use tower_http::CompressionLevel;
use tower_http::compression::predicate::{NotForContentType, SizeAbove};
use tower_http::compression::{Compression, Predicate};

use crate::server::status::CallError;

/// The answer to a request, compressed if it is large and the request accepts that. A stream's lines
/// are left as they are, so that nothing on the way holds one back.
pub(super) async fn answer<F: Future<Output = Response<Body>>>(
    request: Request<Body>,
    answer: impl FnOnce(Request<Body>) -> F,
) -> Response<Body> {
    if !request.headers().contains_key(ACCEPT_ENCODING) {
        return answer(request).await;
    }
    let mut answer = Some(answer);
    let once = tower::service_fn(|request| {
        answer.take().expect("it is called once")(request).map(Ok::<_, Infallible>)
    });
    let is_worth_it =
        SizeAbove::new(1024).and(NotForContentType::const_new("application/x-ndjson"));
    let compressing =
        Compression::new(once).quality(CompressionLevel::Fastest).compress_when(is_worth_it);
    let Ok(response) = compressing.oneshot(request).await;
    response.map(Body::new)
}

/// A request's body, as far as one byte past the limit.
pub(super) fn inflate(body: &[u8], limit: usize) -> Result<Bytes, CallError> {
    let mut text = Vec::new();
    let read = MultiGzDecoder::new(body).take(limit as u64 + 1).read_to_end(&mut text);
    read.map(|_| text.into())
        .map_err(|error| CallError::Malformed(format!("the body is not in gzip: {error}")))
}
