//! `EngineService` passed on to another server, so that the page finds it on its own port.

use std::time::Duration;

use tonic::transport::Endpoint;
use tonic::{Code, Request, Response, Status};

use super::stubs::engine_service_server::EngineService;
use crate::{EngineClient, proto};

pub(super) struct EngineProxy(EngineClient);

impl EngineProxy {
    /// It connects when first called, and again whenever it must, so the engine may start later.
    pub fn new(engine: Endpoint) -> EngineProxy {
        EngineProxy(EngineClient::new(
            engine.connect_timeout(Duration::from_secs(3)).connect_lazy(),
        ))
    }
}

/// Only the message goes on: the caller's headers are for this server.
fn relayed<T>(answer: Result<Response<T>, Status>) -> Result<Response<T>, Status> {
    match answer {
        Ok(response) => Ok(Response::new(response.into_inner())),
        Err(status) if matches!(status.code(), Code::InvalidArgument | Code::ResourceExhausted) => {
            Err(Status::with_details(
                status.code(),
                status.message(),
                status.details().to_vec().into(),
            ))
        }
        Err(status) => {
            Err(Status::unavailable(format!("the engine is away: {}", status.message())))
        }
    }
}

#[tonic::async_trait]
impl EngineService for EngineProxy {
    async fn choose_move(
        &self,
        request: Request<proto::ChooseMoveRequest>,
    ) -> Result<Response<proto::ChooseMoveResponse>, Status> {
        relayed(self.0.clone().choose_move(request.into_inner()).await)
    }

    async fn analyze(
        &self,
        request: Request<proto::AnalyzeRequest>,
    ) -> Result<Response<proto::AnalyzeResponse>, Status> {
        relayed(self.0.clone().analyze(request.into_inner()).await)
    }
}
