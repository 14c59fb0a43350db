//! The one place where a fault becomes a gRPC status.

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

/// What to say instead, where tonic has refused a message before a handler could see it.
pub(super) fn clarified(status: &Status, limits: &Limits) -> Option<Status> {
    match status.code() {
        Code::OutOfRange if status.message().contains("message length too large") => {
            let limit = limits.request_bytes;
            Some(Status::resource_exhausted(format!(
                "the message is past the request limit of {limit} bytes"
            )))
        }
        Code::Internal if status.message().starts_with("failed to decode Protobuf message") => {
            Some(Status::invalid_argument(status.message()))
        }
        _ => None,
    }
}

/// The same for a unary call, whose failure travels in the headers.
pub(super) fn clarify_response(
    response: http::Response<Body>,
    limits: &Limits,
) -> http::Response<Body> {
    let status = Status::from_header_map(response.headers());
    status.and_then(|status| clarified(&status, limits)).map_or(response, Status::into_http)
}
