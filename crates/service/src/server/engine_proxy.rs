//! `EngineService` passed on to another server, so that the page finds it on its own port.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use http::uri::PathAndQuery;
use tokio::sync::Notify;
use tonic::client::Grpc;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Response, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_prost::ProstCodec;

use super::encoded::Encoded;
use super::status::CallError;
use super::stubs::engine_service_server::{EngineService, SERVICE_NAME};
use crate::proto;

/// The caller's other headers, its key among them, are for this server.
const PASSED_ON: [&str; 2] = ["traceparent", "tracestate"];
/// An engine answers a health check while it searches, so one that takes this long is frozen.
const LONGEST_SILENCE: Duration = Duration::from_secs(5);

/// The engine behind a service.
pub struct EngineConfig {
    /// Where it is.
    pub endpoint: Endpoint,
    /// How long a call that has no deadline of its own may take.
    pub timeout: Duration,
}

pub(super) struct EngineProxy {
    engine: Option<(Channel, Duration)>,
    was_away: AtomicBool,
    is_frozen: Notify,
}

impl EngineProxy {
    /// It connects when first called, and again whenever it must, so the engine may start later.
    pub fn new(config: Option<EngineConfig>) -> EngineProxy {
        let connect = |it: Endpoint| it.connect_timeout(Duration::from_secs(3)).connect_lazy();
        let engine = config.map(|config| (connect(config.endpoint), config.timeout));
        EngineProxy { engine, was_away: AtomicBool::new(false), is_frozen: Notify::new() }
    }

    /// Whether the engine would take a call. If it is frozen, the calls that wait for it fail.
    pub async fn probe(&self) -> bool {
        let Some((channel, _)) = &self.engine else { return false };
        let request = HealthCheckRequest { service: SERVICE_NAME.into() };
        // Unlike `Check`, this needs any key that a search would.
        let ask = async {
            HealthClient::new(channel.clone()).watch(request).await?.into_inner().message().await
        };
        match tokio::time::timeout(LONGEST_SILENCE, ask).await {
            Ok(Ok(answer)) => answer.is_some_and(|it| it.status() == ServingStatus::Serving),
            Ok(Err(status)) => {
                matches!(status.code(), Code::Unimplemented | Code::ResourceExhausted)
            }
            Err(_) => {
                self.is_frozen.notify_waiters();
                false
            }
        }
    }

    /// Warns once, until the engine has answered again.
    fn away(&self, cause: &str) -> Status {
        if !self.was_away.swap(true, Ordering::Relaxed) {
            tracing::warn!(cause, "the engine is away");
        }
        CallError::EngineAway(cause.into()).into()
    }

    async fn relay<T: prost::Message + Default + 'static>(
        &self,
        path: &'static str,
        request: Request<Encoded>,
    ) -> Result<Response<T>, Status> {
        let (channel, timeout) = self.engine.clone().ok_or(CallError::NoEngine)?;
        let (headers, _, message) = request.into_parts();
        let (mut request, mut engine) = (Request::new(message), Grpc::new(channel));
        for name in PASSED_ON {
            if let Some(value) = headers.get(name) {
                request.metadata_mut().insert(name, value.clone());
            }
        }
        let call = async {
            engine.ready().await.map_err(|error| Status::from_error(error.into()))?;
            engine.unary(request, PathAndQuery::from_static(path), ProstCodec::default()).await
        };
        let answer = tokio::select! {
            answer = call => answer,
            () = self.is_frozen.notified() => return Err(self.away("it does not answer")),
            () = tokio::time::sleep(timeout), if !headers.contains_key("grpc-timeout") => {
                return Err(self.away(&format!("it did not answer within {timeout:?}")));
            }
        };
        match answer {
            Ok(response) => {
                if self.was_away.swap(false, Ordering::Relaxed) {
                    tracing::info!("the engine is back");
                }
                Ok(Response::new(response.into_inner()))
            }
            Err(mut status) => Err(match status.code() {
                Code::InvalidArgument | Code::ResourceExhausted => {
                    status.metadata_mut().clear();
                    status
                }
                Code::Unauthenticated => {
                    self.away("it asks for an API key, and the service sends none")
                }
                _ => self.away(status.message()),
            }),
        }
    }
}

#[tonic::async_trait]
impl EngineService for EngineProxy {
    async fn choose_move(
        &self,
        request: Request<Encoded>,
    ) -> Result<Response<proto::ChooseMoveResponse>, Status> {
        self.relay("/tianyuan.v1.EngineService/ChooseMove", request).await
    }

    async fn analyze(
        &self,
        request: Request<Encoded>,
    ) -> Result<Response<proto::AnalyzeResponse>, Status> {
        self.relay("/tianyuan.v1.EngineService/Analyze", request).await
    }
}
