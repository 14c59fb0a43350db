//! A layer that counts and times every call as the usual `grpc_server_*` metrics, and traces it.

mod method;

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures::future::BoxFuture;
use http::{Request, Response};
use http_body::Frame;
use metrics::Counter;
use prost::bytes::Bytes;
use tonic::body::Body;
use tower::{Layer, Service};

use super::traces::Traces;
use method::{Call, Method};

#[derive(Clone)]
pub(super) struct GrpcMetrics {
    known: Arc<HashMap<String, Arc<Method>>>,
    /// Stands for every other path, so that no label takes a value from a caller.
    unknown: Arc<Method>,
    traces: Option<Traces>,
}

impl GrpcMetrics {
    pub fn new(descriptors: &[&[u8]], served: &[&str], traces: Option<Traces>) -> Self {
        use tonic_reflection::pb::{v1, v1alpha};
        let sets = descriptors
            .iter()
            .copied()
            .chain([v1::FILE_DESCRIPTOR_SET, v1alpha::FILE_DESCRIPTOR_SET]);
        GrpcMetrics {
            known: Arc::new(Method::all(sets, served)),
            unknown: Method::new("unary", "unknown", "unknown"),
            traces,
        }
    }
}

impl<S> Layer<S> for GrpcMetrics {
    type Service = Measured<S>;

    fn layer(&self, inner: S) -> Measured<S> {
        Measured { inner, metrics: self.clone() }
    }
}

#[derive(Clone)]
pub(super) struct Measured<S> {
    inner: S,
    metrics: GrpcMetrics,
}

impl<S> Service<Request<Body>> for Measured<S>
where
    S: Service<Request<Body>, Response = Response<Body>, Future: Send + 'static>,
{
    type Response = Response<CountedBody>;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<Self::Response, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let method = self.metrics.known.get(request.uri().path()).unwrap_or(&self.metrics.unknown);
        let mut call = Call::start(method.clone(), self.metrics.traces.as_ref(), request.headers());
        let received = method.received.clone();
        let response =
            self.inner.call(request.map(|body| Body::new(CountedBody::new(body, received, None))));
        Box::pin(async move {
            let response = response.await?;
            // A call that fails at once has its status in the headers, and no trailers.
            call.note_status(response.headers());
            Ok(response.map(|body| CountedBody::new(body, call.method.sent.clone(), Some(call))))
        })
    }
}

/// Counts the messages that pass through it, and ends its call when it is dropped.
pub(super) struct CountedBody {
    inner: Body,
    messages: Counter,
    framing: Framing,
    call: Option<Call>,
}

impl CountedBody {
    fn new(inner: Body, messages: Counter, call: Option<Call>) -> Self {
        CountedBody { inner, messages, framing: Framing::default(), call }
    }
}

impl http_body::Body for CountedBody {
    type Data = Bytes;
    type Error = tonic::Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Self::Error>>> {
        let this = self.get_mut();
        let polled = ready!(Pin::new(&mut this.inner).poll_frame(context));
        if let Some(Ok(frame)) = &polled {
            if let Some(data) = frame.data_ref() {
                this.messages.increment(this.framing.messages_begun(data));
            } else if let (Some(trailers), Some(call)) = (frame.trailers_ref(), &mut this.call) {
                call.note_status(trailers);
            }
        }
        Poll::Ready(polled)
    }

    fn is_end_stream(&self) -> bool {
        self.inner.is_end_stream()
    }

    fn size_hint(&self) -> http_body::SizeHint {
        self.inner.size_hint()
    }
}

/// Follows gRPC's framing: a flag byte, four bytes of length, then the message.
#[derive(Default)]
struct Framing {
    prefix_seen: u8,
    length: u32,
    to_skip: usize,
}

impl Framing {
    fn messages_begun(&mut self, mut data: &[u8]) -> u64 {
        let mut messages = 0;
        loop {
            let skipped = self.to_skip.min(data.len());
            self.to_skip -= skipped;
            let Some((&byte, rest)) = data[skipped..].split_first() else { return messages };
            // The flag byte is shifted out by the four after it.
            (data, self.length) = (rest, self.length << 8 | u32::from(byte));
            self.prefix_seen = (self.prefix_seen + 1) % 5;
            if self.prefix_seen == 0 {
                (self.to_skip, messages) = (self.length as usize, messages + 1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn messages_are_counted_wherever_the_frames_are_cut() {
        let stream = [&[1, 0, 0, 0, 2, 7, 7][..], &[0; 5], &[0, 0, 0, 1, 0], &[9; 256]].concat();
        for length in 1..=stream.len() {
            let mut framing = super::Framing::default();
            assert_eq!(
                stream.chunks(length).map(|data| framing.messages_begun(data)).sum::<u64>(),
                3
            );
        }
    }
}
