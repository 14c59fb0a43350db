//! Every call as proto3 JSON. A request is turned into gRPC and sent down the same routes, so no
//! handler, limit or metric exists twice.

use std::collections::HashMap;
use std::convert::Infallible;

use futures::StreamExt;
use http::header::{ALLOW, CONTENT_LENGTH, CONTENT_TYPE, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS};
use http::{HeaderValue, Request, Response, StatusCode, Version};
use http_body::Frame;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited, StreamBody};
use prost::Message;
use prost::bytes::{BufMut, Bytes};
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor, MethodDescriptor};
use serde_json::json;
use tonic::body::Body;
use tonic::codec::{BufferSettings, Streaming};
use tonic::{Code, Status};
use tonic_prost::ProstDecoder;
use tonic_types::StatusExt;
use tower::{BoxError, Service, ServiceExt};

use super::discard;
use crate::server::encoded::Encoded;
use crate::server::gate::Guard;
use crate::server::status::{http_status, too_large};
use crate::server::workers::{INLINE_BYTES, Workers};
use crate::server::{DESCRIPTORS, Limits};

pub(in crate::server) struct Json {
    methods: HashMap<String, MethodDescriptor>,
    limits: Limits,
    workers: Workers,
    guard: Guard,
}

impl Json {
    pub fn new(limits: Limits, workers: Workers, guard: Guard) -> Json {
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
            guard,
        }
    }

    pub fn knows(&self, path: &str) -> bool {
        self.methods.contains_key(path)
    }

    pub async fn call<S>(&self, grpc: S, request: Request<Body>) -> Response<Body>
    where
        S: Service<Request<Body>, Response = Response<Body>, Error: Into<BoxError>>,
    {
        let answered = self.relay(grpc, request).await;
        answered.unwrap_or_else(|status| failure(http_status(status.code()), &status))
    }

    async fn relay<S>(&self, grpc: S, request: Request<Body>) -> Result<Response<Body>, Status>
    where
        S: Service<Request<Body>, Response = Response<Body>, Error: Into<BoxError>>,
    {
        let (admitted, (mut head, body)) = (self.guard.admit(&request), request.into_parts());
        head.version = Version::HTTP_2;
        head.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
        for name in [CONTENT_LENGTH.as_str(), "grpc-encoding", "grpc-accept-encoding"] {
            head.headers.remove(name);
        }
        if let Err(status) = admitted {
            discard(body).await;
            // The call goes on without its body, to be counted.
            drop(grpc.oneshot(Request::from_parts(head, Body::empty())).await);
            return Err(status);
        }
        let Some(method) = self.methods.get(head.uri.path()).cloned() else {
            discard(body).await;
            return Err(Status::unimplemented("there is no such call"));
        };
        let text = match Limited::new(body, self.limits.request_bytes).collect().await {
            // Not the code's usual 429, which clients try again.
            Err(error) if error.is::<LengthLimitError>() => {
                return Ok(failure(StatusCode::PAYLOAD_TOO_LARGE, &too_large(&self.limits)));
            }
            text => text.map_err(Status::from_error)?,
        };
        let (text, called) = (text.to_bytes(), method.clone());
        let frames = match text.len() {
            ..=INLINE_BYTES => frames(&called, &text)?,
            _ => self.workers.run(move |_| frames(&called, &text)).await??,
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
                let line = answer.and_then(|answer| line(output.clone(), answer));
                let line = line.unwrap_or_else(|status| {
                    format!("{}\n", json!({"error": describe(&status)})).into()
                });
                Ok::<_, Infallible>(Frame::data(Bytes::from(line)))
            });
            return Ok(respond(
                StatusCode::OK,
                "application/x-ndjson",
                Body::new(StreamBody::new(lines)),
            ));
        }
        let answer = answers.message().await?.ok_or_else(|| Status::internal("no answer came"))?;
        answers.trailers().await?;
        let line = match answer.0.len() {
            ..=INLINE_BYTES => line(output, answer)?,
            _ => self.workers.go_on(|_| line(output, answer)).await??,
        };
        Ok(respond(StatusCode::OK, "application/json", Body::new(Full::new(Bytes::from(line)))))
    }
}

/// A request's JSON in gRPC's framing. For a stream of requests, one value follows another.
fn frames(method: &MethodDescriptor, text: &[u8]) -> Result<Vec<u8>, Status> {
    let text = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text).trim_ascii();
    let text = if text.is_empty() && !method.is_client_streaming() { b"{}" } else { text };
    let malformed = |error| {
        Status::invalid_argument(format!("the JSON is no {}: {error}", method.input().name()))
    };
    let (mut reader, mut frames) = (serde_json::Deserializer::from_slice(text), Vec::new());
    while let Err(more) = reader.end() {
        if !frames.is_empty() && !method.is_client_streaming() {
            return Err(malformed(more));
        }
        let message =
            DynamicMessage::deserialize(method.input(), &mut reader).map_err(malformed)?;
        frames.put_u8(0);
        frames.put_u32(message.encoded_len() as u32);
        message.encode_raw(&mut frames);
    }
    Ok(frames)
}

fn line(kind: MessageDescriptor, Encoded(encoded): Encoded) -> Result<Vec<u8>, Status> {
    let message =
        DynamicMessage::decode(kind, encoded).map_err(|error| Status::from_error(error.into()))?;
    let mut line =
        serde_json::to_vec(&message).map_err(|error| Status::from_error(error.into()))?;
    line.push(b'\n');
    Ok(line)
}

fn describe(status: &Status) -> serde_json::Value {
    let mut described = json!({"code": status.code() as i32, "status": code_name(status.code()), "message": status.message()});
    if let Some(violation) =
        status.get_details_bad_request().and_then(|mut it| it.field_violations.pop())
    {
        described["field"] = violation.field.into();
    }
    described
}

/// `NotFound` as `NOT_FOUND`.
fn code_name(code: Code) -> String {
    let name = format!("{code:?}");
    let words = name.char_indices().flat_map(|(index, letter)| {
        (index > 0 && letter.is_uppercase()).then_some('_').into_iter().chain(letter.to_uppercase())
    });
    words.collect()
}

pub(super) fn failure(http: StatusCode, status: &Status) -> Response<Body> {
    let body = Body::new(format!("{}\n", describe(status)));
    let mut response = respond(http, "application/json", body);
    // RFC 9110 demands these.
    let demanded = match http {
        StatusCode::METHOD_NOT_ALLOWED => Some((ALLOW, HeaderValue::from_static("POST"))),
        StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
        _ => None,
    };
    response.headers_mut().extend(demanded);
    response
}

fn respond(http: StatusCode, kind: &'static str, body: Body) -> Response<Body> {
    let response = Response::builder().status(http).header(CONTENT_TYPE, kind);
    // Tells nginx to pass a stream on as it comes.
    let response =
        response.header(X_CONTENT_TYPE_OPTIONS, "nosniff").header("x-accel-buffering", "no");
    response.body(body).expect("the headers are constants")
}
