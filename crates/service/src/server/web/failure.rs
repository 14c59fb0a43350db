//! A failed call, as JSON over HTTP.

use http::header::{ALLOW, WWW_AUTHENTICATE};
use http::{HeaderValue, Response, StatusCode};
use serde_json::json;
use tonic::body::Body;
use tonic::{Code, Status};
use tonic_types::StatusExt;

use super::json::respond;
use crate::server::status::http_status;

/// With the usual HTTP status for its code.
pub(super) fn of(status: impl Into<Status>) -> Response<Body> {
    let status = status.into();
    with_code(http_status(status.code()), &status)
}

pub(super) fn with_code(http: StatusCode, status: &Status) -> Response<Body> {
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

pub(super) fn describe(status: &Status) -> serde_json::Value {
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
