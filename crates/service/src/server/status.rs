//! The one place where a fault becomes a gRPC status.

use http::StatusCode;
use tianyuan_rules::referee::Refusal;
use tonic::body::Body;
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::Limits;
use crate::InvalidField;

impl From<InvalidField> for Status {
    fn from(error: InvalidField) -> Status {
        let details = ErrorDetails::with_bad_request_violation(error.field(), error.message());
        Status::with_error_details(Code::InvalidArgument, error.to_string(), details)
    }
}

pub(super) fn refused(refusal: Refusal) -> Status {
    let code = match refusal {
        Refusal::Invalid { field, message } => {
            // The request's name for what the referee calls otherwise.
            let field = match field {
                "event" => "event_number",
                "decision" => "ruling.decision",
                "against" => "ruling.against",
                field => field,
            };
            return InvalidField::new(field, message).into();
        }
        Refusal::NotAllowed(_) => Code::PermissionDenied,
        Refusal::Stale(_) => Code::Aborted,
        Refusal::Limit(..) => Code::ResourceExhausted,
        _ => Code::FailedPrecondition,
    };
    Status::new(code, refusal.to_string())
}

pub(super) fn too_large(limits: &Limits) -> Status {
    let limit = limits.request_bytes;
    Status::resource_exhausted(format!("the message is past the request limit of {limit} bytes"))
}

pub(super) fn busy(limit: &str, value: impl std::fmt::Display) -> Status {
    Status::resource_exhausted(format!(
        "the server is busy, at its {limit} limit of {value}: try again later"
    ))
}

/// As `google/rpc/code.proto` maps them.
pub(super) fn http_status(code: Code) -> StatusCode {
    match code {
        Code::Ok => StatusCode::OK,
        Code::Cancelled => StatusCode::from_u16(499).expect("it has three digits"),
        Code::InvalidArgument | Code::FailedPrecondition | Code::OutOfRange => {
            StatusCode::BAD_REQUEST
        }
        Code::Unauthenticated => StatusCode::UNAUTHORIZED,
        Code::PermissionDenied => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::AlreadyExists | Code::Aborted => StatusCode::CONFLICT,
        Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
        Code::Unimplemented => StatusCode::NOT_IMPLEMENTED,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        Code::DeadlineExceeded => StatusCode::GATEWAY_TIMEOUT,
        Code::Unknown | Code::Internal | Code::DataLoss => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

/// What to say instead, where tonic has refused a message before a handler could see it.
pub(super) fn clarified(status: &Status, limits: &Limits) -> Option<Status> {
    match status.code() {
        Code::OutOfRange if status.message().contains("message length too large") => {
            Some(too_large(limits))
        }
        Code::Internal if status.message().starts_with("failed to decode Protobuf message") => {
            Some(Status::invalid_argument(status.message()))
        }
        Code::Internal => from_grpc_web(status.message()),
        _ => None,
    }
}

/// `tonic-web` passes on a status that the request's body gave only as text, inside one of its own.
fn from_grpc_web(text: &str) -> Option<Status> {
    [Code::ResourceExhausted, Code::DeadlineExceeded].into_iter().find_map(|code| {
        let quoted = text.strip_prefix(&format!("tonic-web: code: '{code}', message: "))?;
        Some(Status::new(code, quoted.trim_matches('"')))
    })
}

/// The same for a unary call, whose failure travels in the headers.
pub(super) fn clarify_response(
    response: http::Response<Body>,
    limits: &Limits,
) -> http::Response<Body> {
    let status = Status::from_header_map(response.headers());
    status.and_then(|status| clarified(&status, limits)).map_or(response, Status::into_http)
}
