//! Every call as proto3 JSON. A request is turned into gRPC and sent down the same routes, so no
//! handler, limit or metric exists twice.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;

use futures::future::BoxFuture;
use futures::{StreamExt, stream};
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use http::{HeaderValue, Request, Response, StatusCode, Version};
use http_body::Frame;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited, StreamBody};
use prost::bytes::Bytes;
use prost_reflect::{DescriptorPool, MessageDescriptor, MethodDescriptor};
use serde_json::json;
use tonic::body::Body;
use tonic::codec::{BufferSettings, Streaming};
use tonic::{Code, Status};
use tonic_prost::ProstDecoder;
use tower::{BoxError, Service, ServiceExt};

use super::transcode::{BatchText, frames, item_of, line};
use super::{discard, failure, gzip};
use crate::server::access::Caller;
use crate::server::admission::admit;
use crate::server::connection::{Load, Share};
use crate::server::encoded::Encoded;
use crate::server::status::CallError;
use crate::server::workers::{INLINE_BYTES, Workers};
use crate::server::{DESCRIPTORS, Limits};

/// The header in which a visitor shows the link to a game, in order to review it.
const LINK: &str = "x-game-id";

/// Says whether there is a game with this id.
pub(in crate::server) type Links = Box<dyn Fn(String) -> BoxFuture<'static, bool> + Send + Sync>;

pub(in crate::server) struct Json {
    methods: HashMap<String, MethodDescriptor>,
    limits: Limits,
    workers: Workers,
    load: Arc<Load>,
    links: Option<Links>,
}

impl Json {
    pub fn new(limits: Limits, workers: Workers, load: Arc<Load>, links: Option<Links>) -> Json {
        let mut pool = DescriptorPool::new();
        for set in DESCRIPTORS {
            pool.decode_file_descriptor_set(set).expect("built in");
        }
        let methods = pool.services().flat_map(|service| service.methods().collect::<Vec<_>>());
        let path =
            |it: &MethodDescriptor| format!("/{}/{}", it.parent_service().full_name(), it.name());
        Json {
            methods: methods.map(|method| (path(&method), method)).collect(),
            limits,
            workers,
            load,
            links,
        }
    }

    pub fn knows(&self, path: &str) -> bool {
        self.methods.contains_key(path)
    }

    pub async fn call<S>(&self, grpc: S, request: Request<Body>) -> Response<Body>
    where
        S: Service<Request<Body>, Response = Response<Body>, Error: Into<BoxError>>,
    {
        self.relay(grpc, self.with_link(request).await).await.unwrap_or_else(failure::of)
    }

    async fn with_link(&self, mut request: Request<Body>) -> Request<Body> {
        let id = request.headers().get(LINK).and_then(|id| id.to_str().ok()).map(str::to_owned);
        if let (Some(id), Some(has_game)) = (id, &self.links)
            && let Some(caller) = request.extensions_mut().get_mut::<Caller>()
            && caller.gains_by_link()
        {
            caller.holds_link = has_game(id).await;
        }
        request
    }

    async fn relay<S>(&self, grpc: S, request: Request<Body>) -> Result<Response<Body>, Status>
    where
        S: Service<Request<Body>, Response = Response<Body>, Error: Into<BoxError>>,
    {
        let (admitted, (mut head, body)) = (admit(&request, &self.load), request.into_parts());
        head.version = Version::HTTP_2;
        head.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
        for name in [CONTENT_LENGTH.as_str(), "grpc-encoding", "grpc-accept-encoding"] {
            head.headers.remove(name);
        }
        if let Err(error) = admitted {
            discard(body).await;
            // The call goes on without its body, to be counted.
            drop(grpc.oneshot(Request::from_parts(head, Body::empty())).await);
            return Err(error.into());
        }
        let Some(method) = self.methods.get(head.uri.path()).cloned() else {
            discard(body).await;
            return Err(CallError::NoCall.into());
        };
        let Some(text) = self.text(&head, body).await? else {
            // Not the code's usual 429, which clients try again.
            let status = CallError::RequestTooLarge(self.limits.request_bytes).into();
            return Ok(failure::with_code(StatusCode::PAYLOAD_TOO_LARGE, &status));
        };
        let (called, load) = (method.clone(), self.load.clone());
        let frames = match text.len() {
            ..=INLINE_BYTES => frames(&called, &text, &load)?,
            _ => self.workers.run(move |_| frames(&called, &text, &load)).await??,
        };

        let request = Request::from_parts(head, Body::new(Full::new(Bytes::from(frames))));
        let response =
            grpc.oneshot(request).await.map_err(|error| Status::from_error(error.into()))?;
        if let Some(status) =
            Status::from_header_map(response.headers()).filter(|it| it.code() != Code::Ok)
        {
            return Err(status);
        }
        let mut answers = Streaming::new_response(
            ProstDecoder::<Encoded>::new(BufferSettings::default()),
            response.into_body(),
            StatusCode::OK,
            None,
            Some(usize::MAX),
        );
        let output = method.output();
        if method.is_server_streaming() {
            let lines = answers.map(move |answer| {
                let line = answer.and_then(|answer| Ok(line(&output, answer.0)?));
                let line = line.unwrap_or_else(|status| {
                    format!("{}\n", json!({"error": failure::describe(&status)})).into()
                });
                Ok::<_, Infallible>(Frame::data(Bytes::from(line)))
            });
            return Ok(respond(
                StatusCode::OK,
                "application/x-ndjson",
                Body::new(StreamBody::new(lines)),
            ));
        }
        let answer = answers.message().await?;
        let Encoded(answer) = answer.ok_or_else(|| CallError::Internal("no answer came".into()))?;
        answers.trailers().await?;
        Ok(respond(StatusCode::OK, "application/json", self.text_of(output, answer).await?))
    }

    /// A request's JSON, unless it is past the request limit.
    async fn text(&self, head: &http::request::Parts, body: Body) -> Result<Option<Bytes>, Status> {
        let limit = self.limits.request_bytes;
        let body = match Limited::new(body, limit).collect().await {
            Err(error) if error.is::<LengthLimitError>() => return Ok(None),
            body => body.map_err(Status::from_error)?.to_bytes(),
        };
        let encoding = head.headers.get(CONTENT_ENCODING);
        if !encoding.is_some_and(|it| it.as_bytes().eq_ignore_ascii_case(b"gzip")) {
            return Ok(Some(body));
        }
        let text = self.workers.run(move |_| gzip::inflate(&body, limit)).await??;
        head.extensions.get::<Arc<Share>>().map_or(Ok(()), |share| share.grow_to(text.len()))?;
        Ok((text.len() <= limit).then_some(text))
    }

    async fn text_of(&self, kind: MessageDescriptor, answer: Bytes) -> Result<Body, Status> {
        let whole = |line| Body::new(Full::new(Bytes::from(line)));
        if answer.len() <= INLINE_BYTES {
            return Ok(whole(line(&kind, answer)?));
        }
        let Some(item) = item_of(&kind) else {
            return Ok(whole(self.workers.go_on(move |_| line(&kind, answer)).await??));
        };
        let state = (BatchText::new(item, answer, &self.load)?, self.workers.clone());
        let pieces = stream::try_unfold(state, async |(mut text, workers)| {
            let (piece, text) = workers.go_on(move |_| (text.next_piece(), text)).await?;
            Ok::<_, Status>(piece?.map(|piece| (Frame::data(piece), (text, workers))))
        });
        Ok(Body::new(StreamBody::new(pieces)))
    }
}

pub(super) fn respond(http: StatusCode, kind: &'static str, body: Body) -> Response<Body> {
    let response = Response::builder().status(http).header(CONTENT_TYPE, kind);
    // Tells nginx to pass a stream on as it comes.
    let response =
        response.header(X_CONTENT_TYPE_OPTIONS, "nosniff").header("x-accel-buffering", "no");
    response.body(body).expect("the headers are constants")
}
