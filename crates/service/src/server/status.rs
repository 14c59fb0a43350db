//! The one place where a fault becomes a gRPC status.

use std::time::Duration;

use http::StatusCode;
use tianyuan_rules::referee::Refusal;
use tonic::body::Body;
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::Limits;
use crate::InvalidField;

/// Why a call fails, unless a field of it is malformed.
#[derive(Debug, thiserror::Error)]
pub(super) enum CallError {
    #[error("send a valid API key, as `authorization: Bearer KEY`")]
    NoKey,
    #[error(
        "only the operator may make this call: send an API key, or call by gRPC from this machine"
    )]
    NotOperator,
    #[error("{0} needs an API key")]
    NeedsKey(&'static str),
    #[error(
        "this server does not answer to that host name: its operator can add it with --allow-host"
    )]
    UnknownHost,
    #[error("token: is missing")]
    NoToken,
    #[error("token: is not that of {0} in this game")]
    WrongToken(&'static str),

    #[error("{0}")]
    Malformed(String),
    #[error("there is no such call")]
    NoCall,
    #[error("there is no such page")]
    NoPage,
    #[error("the message is past the request limit of {0} bytes")]
    RequestTooLarge(usize),
    #[error("the answers are past the answer limit of {0} bytes: use AskStream")]
    AnswersTooLarge(usize),
    #[error("the server is busy, at its {0} limit of {1}: try again later")]
    Busy(&'static str, String),
    #[error("you are at your limit of {1} {0}: try again later")]
    CallerLimit(&'static str, u32),
    #[error("the server is at its connection limit of {0}: try again later")]
    ConnectionLimit(u32),
    #[error("the request did not arrive within {0:?}")]
    SlowRequest(Duration),
    #[error("the answer was not read")]
    Unread,
    #[error("the call's deadline has passed")]
    Late,
    #[error("the server is stopping: rejoin from the last event")]
    Stopping,
    #[error("{0}")]
    Internal(String),

    #[error(transparent)]
    Refused(Refusal),
    #[error("there is no game {0}")]
    NoGame(String),
    #[error("request_id: another game was created with it")]
    RequestIdTaken,
    #[error("details.external_id: game {0} has it")]
    ExternalIdTaken(String),
    #[error("the service is at its open-game limit of {0}")]
    OpenGameLimit(u32),
    #[error("the game store is away; a move is safe to send again")]
    StoreAway,
    #[error(
        "after an upgrade, older games are still being indexed by turn and time; ask again later"
    )]
    Upgrading,
    #[error("game {0} is damaged in the store")]
    DamagedGame(String),
    #[error("the store is damaged")]
    DamagedStore,
    #[error("the store has gone back to an earlier state")]
    StoreWentBack,
    #[error("cursor: it is from another database, or from before a backup was restored")]
    ForeignCursor,

    #[error("this server has no engine: start it with --engine URL")]
    NoEngine,
    #[error("this server has no engine to play a seat: start it with --engine URL")]
    NoEngineForSeat,
    #[error("the engine is away: {0}")]
    EngineAway(String),
}

impl From<CallError> for Status {
    fn from(error: CallError) -> Status {
        use CallError::*;
        let code = match error {
            Refused(Refusal::Invalid { field, message }) => {
                return InvalidField::new(request_field(field), message).into();
            }
            NoKey | NoToken => Code::Unauthenticated,
            NotOperator | NeedsKey(_) | UnknownHost | WrongToken(_) => Code::PermissionDenied,
            Refused(Refusal::NotAllowed(_)) => Code::PermissionDenied,
            Malformed(_) => Code::InvalidArgument,
            NoCall | NoEngine => Code::Unimplemented,
            NoPage | NoGame(_) => Code::NotFound,
            RequestIdTaken | ExternalIdTaken(_) => Code::AlreadyExists,
            RequestTooLarge(_) | AnswersTooLarge(_) | Busy(..) | OpenGameLimit(_) => {
                Code::ResourceExhausted
            }
            Refused(Refusal::Limit(..)) | CallerLimit(..) => Code::ResourceExhausted,
            Refused(Refusal::Stale(_)) => Code::Aborted,
            Refused(_) | NoEngineForSeat => Code::FailedPrecondition,
            SlowRequest(_) | Late => Code::DeadlineExceeded,
            Unread => Code::Cancelled,
            ConnectionLimit(_) | Stopping | StoreAway | Upgrading | EngineAway(_) => {
                Code::Unavailable
            }
            DamagedGame(_) | DamagedStore | StoreWentBack | ForeignCursor => Code::DataLoss,
            Internal(_) => Code::Internal,
        };
        Status::new(code, error.to_string())
    }
}

/// A request's name for what the referee calls otherwise.
fn request_field(field: &str) -> String {
    match field {
        "event" => "event_number".into(),
        "change" => "add_seconds".into(),
        "decision" | "against" | "against_seat" | "result" => format!("ruling.{field}"),
        field => field.into(),
    }
}

impl From<InvalidField> for Status {
    fn from(error: InvalidField) -> Status {
        let details = ErrorDetails::with_bad_request_violation(error.field(), error.message());
        Status::with_error_details(Code::InvalidArgument, error.to_string(), details)
    }
}

#[cfg(feature = "games")]
impl From<crate::store::StoreError> for Status {
    fn from(error: crate::store::StoreError) -> Status {
        tracing::debug!(%error, "a read of the game store failed");
        let is_damage = matches!(error, crate::store::StoreError::Damaged { .. });
        if is_damage { CallError::DamagedStore } else { CallError::StoreAway }.into()
    }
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
            Some(CallError::RequestTooLarge(limits.request_bytes).into())
        }
        Code::Internal if status.message().starts_with("failed to decode Protobuf message") => {
            Some(CallError::Malformed(status.message().into()).into())
        }
        Code::ResourceExhausted if status.message().starts_with("Error decompressing") => {
            Some(CallError::RequestTooLarge(limits.request_bytes).into())
        }
        Code::Internal if status.message().starts_with("Error decompressing") => {
            Some(CallError::Malformed("the message is not in gzip".into()).into())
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
