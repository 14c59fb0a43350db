//! `EngineService` on another server.

use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use http::Uri;
use http::uri::PathAndQuery;
use tonic::client::Grpc;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Response, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_prost::ProstCodec;

use super::Reviews;
use crate::proto;
use crate::server::encoded::Encoded;
use crate::server::status::CallError;
use crate::server::stubs::engine_service_server::{EngineService, SERVICE_NAME};

/// The caller's other headers, its key among them, are for this server.
const PASSED_ON: [&str; 2] = ["traceparent", "tracestate"];

#[derive(Clone)]
pub(super) struct Remote(Channel);

impl Remote {
    /// It connects when first called, and again whenever it must, so the engine may start later.
    pub fn new(url: Uri) -> Remote {
        Remote(Endpoint::from(url).connect_timeout(Duration::from_secs(3)).connect_lazy())
    }

    /// Whether it would take a call.
    pub async fn is_serving(&self) -> bool {
        let request = HealthCheckRequest { service: SERVICE_NAME.into() };
        // Unlike `Check`, this needs any key that a search would.
        let ask = async {
            HealthClient::new(self.0.clone()).watch(request).await?.into_inner().message().await
        };
        match ask.await {
            Ok(answer) => answer.is_some_and(|it| it.status() == ServingStatus::Serving),
            Err(status) => matches!(status.code(), Code::Unimplemented | Code::ResourceExhausted),
        }
    }

    async fn prepare(
        &self,
        request: Request<Encoded>,
    ) -> Result<(Grpc<Channel>, Request<Encoded>), Status> {
        let headers = request.metadata().clone();
        let (mut request, mut engine) =
            (Request::new(Encoded::received(request)?), Grpc::new(self.0.clone()));
        for name in PASSED_ON {
            if let Some(value) = headers.get(name) {
                request.metadata_mut().insert(name, value.clone());
            }
        }
        engine.ready().await.map_err(|error| as_ours(Status::from_error(error.into())))?;
        Ok((engine, request))
    }

    async fn relay<T: prost::Message + Default + 'static>(
        &self,
        path: &'static str,
        request: Request<Encoded>,
    ) -> Result<Response<T>, Status> {
        let (mut engine, request) = self.prepare(request).await?;
        let answer = engine.unary(request, PathAndQuery::from_static(path), ProstCodec::default());
        Ok(Response::new(answer.await.map_err(as_ours)?.into_inner()))
    }
}

/// Only a fault of the request, or a limit, is the caller's business.
fn as_ours(mut status: Status) -> Status {
    match status.code() {
        Code::InvalidArgument | Code::ResourceExhausted => {
            status.metadata_mut().clear();
            status
        }
        Code::Unauthenticated => {
            CallError::EngineAway("it asks for an API key, and the service sends none".into())
                .into()
        }
        _ => CallError::EngineAway(status.message().into()).into(),
    }
}

#[tonic::async_trait]
impl EngineService for Remote {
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

    type ReviewStream = Reviews;

    async fn review(&self, request: Request<Encoded>) -> Result<Response<Reviews>, Status> {
        let (mut engine, request) = self.prepare(request).await?;
        let path = PathAndQuery::from_static("/tianyuan.v1.EngineService/Review");
        let answers = engine.server_streaming(request, path, ProstCodec::default()).await;
        Ok(Response::new(answers.map_err(as_ours)?.into_inner().map_err(as_ours).boxed()))
    }
}
