//! `EngineService`'s calls. The player behind them comes from the crate that has the net.

use std::sync::Arc;
use std::time::Duration;

use tianyuan_rules::{Game, Points, Replay};
use tonic::service::Routes;
use tonic::{Request, Response, Status};

use super::encoded::Encoded;
use super::questions::Judged;
use super::status::CallError;
use super::stubs::engine_service_server::{EngineService, EngineServiceServer, SERVICE_NAME};
use super::workers::{Abandoned, Workers};
use super::{Config, Services, serve_routes};
use crate::{InvalidField, proto};

/// A position to search.
pub struct Task {
    /// It is not over.
    pub game: Game,
    /// Without any compensation for the handicap.
    pub komi: Points,
    /// The number of handicap stones.
    pub handicap: usize,
    /// As in the request.
    pub visits: Option<u32>,
    /// As in the request.
    pub built_in: bool,
    /// Once it is set, nobody will read the answer.
    pub abandoned: Abandoned,
}

/// A player that [`serve_engine`] can offer. It is called from one thread a core.
pub trait Engine: Send + Sync + 'static {
    /// The most visits that a request may ask for.
    fn visit_limit(&self) -> u32;

    /// Searches. An error is the server's own fault, such as a device that has failed.
    fn analyze(&self, task: Task) -> anyhow::Result<proto::Analysis>;
}

/// Serves `EngineService` until `stop` ends, and the calls under way have finished.
pub async fn serve_engine(
    engine: impl Engine,
    config: Config,
    stop: impl Future<Output = ()> + Send,
) {
    let workers = Workers::one_per_core(config.limits.wait.unwrap_or(Duration::from_secs(10)));
    let handler = EngineHandler { engine: Arc::new(engine), workers: workers.clone() };
    let service =
        EngineServiceServer::new(handler).max_decoding_message_size(config.limits.request_bytes);
    let services = Services {
        routes: Routes::new(service),
        names: vec![SERVICE_NAME],
        down: None,
        workers,
        links: None,
    };
    serve_routes(services, config, Box::new(|_| Box::pin(stop))).await;
}

struct EngineHandler {
    engine: Arc<dyn Engine>,
    workers: Workers,
}

impl EngineHandler {
    async fn search(
        &self,
        read: impl FnOnce() -> Result<proto::AnalyzeRequest, Status> + Send + 'static,
    ) -> Result<proto::AnalyzeResponse, Status> {
        let (engine, limit) = (self.engine.clone(), self.engine.visit_limit());
        let answer = move |abandoned| {
            let proto::AnalyzeRequest { game, visits, built_in } = read()?;
            if let Some(visits) = visits.filter(|visits| !(1..=limit).contains(visits)) {
                let message = format!("{visits} is not from 1 to the visit limit of {limit}");
                return Err(InvalidField::new("visits", message).into());
            }
            let Judged { record, replay, terms, illegal, .. } = Judged::new(game.as_ref())?;
            let Replay { mut game, komi, warnings, .. } = replay;
            game.resume();
            let task = Task { game, komi, handicap: record.handicap, visits, built_in, abandoned };
            let analysis = illegal.is_none().then(|| engine.analyze(task)).transpose();
            let analysis = analysis.map_err(|error| {
                tracing::error!("a search failed: {error:#}");
                CallError::Internal("the search failed".into())
            })?;
            Ok(proto::AnalyzeResponse { analysis, illegal, terms, warnings })
        };
        self.workers.run(answer).await?
    }
}

#[tonic::async_trait]
impl EngineService for EngineHandler {
    async fn choose_move(
        &self,
        request: Request<Encoded>,
    ) -> Result<Response<proto::ChooseMoveResponse>, Status> {
        let read = || {
            let proto::ChooseMoveRequest { game, visits, built_in } =
                request.into_inner().read()?;
            Ok(proto::AnalyzeRequest { game, visits, built_in })
        };
        let proto::AnalyzeResponse { analysis, illegal, terms, warnings } =
            self.search(read).await?;
        let proto::Analysis { choice, to_move: color, resign, win_rate, lead, .. } =
            analysis.unwrap_or_default();
        Ok(Response::new(proto::ChooseMoveResponse {
            r#move: choice,
            color,
            resign,
            win_rate,
            lead,
            illegal,
            terms,
            warnings,
        }))
    }

    async fn analyze(
        &self,
        request: Request<Encoded>,
    ) -> Result<Response<proto::AnalyzeResponse>, Status> {
        self.search(|| request.into_inner().read()).await.map(Response::new)
    }
}
