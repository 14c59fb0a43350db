//! `EngineService` passed on to another server, so that the page finds it on its own port.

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

pub(super) struct EngineProxy(Grpc<Channel>);

impl EngineProxy {
    /// It connects when first called, and again whenever it must, so the engine may start later.
    pub fn new(engine: Endpoint) -> EngineProxy {
        EngineProxy(Grpc::new(engine.connect_timeout(Duration::from_secs(3)).connect_lazy()))
    }

    async fn relay<T: prost::Message + Default + 'static>(
        &self,
        path: &'static str,
        request: Request<Encoded>,
    ) -> Result<Response<T>, Status> {
        let (headers, _, message) = request.into_parts();
        let (mut request, mut engine) = (Request::new(message), self.0.clone());
        for name in PASSED_ON {
            if let Some(value) = headers.get(name) {
                request.metadata_mut().insert(name, value.clone());
            }
        }
        let away = |cause: &str| Status::unavailable(format!("the engine is away: {cause}"));
        engine.ready().await.map_err(|error| away(&error.to_string()))?;
        match engine.unary(request, PathAndQuery::from_static(path), ProstCodec::default()).await {
            Ok(response) => Ok(Response::new(response.into_inner())),
            Err(status)
                if matches!(status.code(), Code::InvalidArgument | Code::ResourceExhausted) =>
            {
                Err(Status::with_details(
                    status.code(),
                    status.message(),
                    status.details().to_vec().into(),
                ))
            }
            Err(status) => Err(away(status.message())),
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
