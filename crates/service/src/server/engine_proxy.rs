//! `EngineService` passed on to another server, so that the page finds it on its own port.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use http::uri::PathAndQuery;
use tonic::client::Grpc;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Response, Status};
use tonic_prost::ProstCodec;

use super::encoded::Encoded;
use super::stubs::engine_service_server::EngineService;
use crate::proto;

/// The caller's other headers, its key among them, are for this server.
const PASSED_ON: [&str; 2] = ["traceparent", "tracestate"];

pub(super) struct EngineProxy {
    engine: Option<Grpc<Channel>>,
    was_away: AtomicBool,
}

impl EngineProxy {
    /// It connects when first called, and again whenever it must, so the engine may start later.
    pub fn new(engine: Option<Endpoint>) -> EngineProxy {
        let channel = engine.map(|it| it.connect_timeout(Duration::from_secs(3)).connect_lazy());
        EngineProxy { engine: channel.map(Grpc::new), was_away: AtomicBool::new(false) }
    }

    /// Warns once, until the engine has answered again.
    fn away(&self, cause: &str) -> Status {
        if !self.was_away.swap(true, Ordering::Relaxed) {
            tracing::warn!(cause, "the engine is away");
        }
        Status::unavailable(format!("the engine is away: {cause}"))
    }

    async fn relay<T: prost::Message + Default + 'static>(
        &self,
        path: &'static str,
        request: Request<Encoded>,
    ) -> Result<Response<T>, Status> {
        let (headers, _, message) = request.into_parts();
        let none =
            || Status::unimplemented("this server has no engine: start it with --engine URL");
        let (mut request, mut engine) =
            (Request::new(message), self.engine.clone().ok_or_else(none)?);
        for name in PASSED_ON {
            if let Some(value) = headers.get(name) {
                request.metadata_mut().insert(name, value.clone());
            }
        }
        engine.ready().await.map_err(|error| self.away(&error.to_string()))?;
        match engine.unary(request, PathAndQuery::from_static(path), ProstCodec::default()).await {
            Ok(response) => {
                if self.was_away.swap(false, Ordering::Relaxed) {
                    tracing::info!("the engine is back");
                }
                Ok(Response::new(response.into_inner()))
            }
            Err(status)
                if matches!(status.code(), Code::InvalidArgument | Code::ResourceExhausted) =>
            {
                Err(Status::with_details(
                    status.code(),
                    status.message(),
                    status.details().to_vec().into(),
                ))
            }
            Err(status) if status.code() == Code::Unauthenticated => {
                Err(self.away("it asks for an API key, and the service sends none"))
            }
            Err(status) => Err(self.away(status.message())),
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
