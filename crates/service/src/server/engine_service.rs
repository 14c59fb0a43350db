//! `EngineService`'s calls. The player behind them comes from the crate that has the net.

use std::sync::Arc;

use tianyuan_rules::{Game, Points, Replay};
use tonic::{Request, Response, Status};

use super::questions::Judged;
use super::stubs::engine_service_server::EngineService;
use super::workers::Workers;
use crate::{InvalidField, proto};

/// A player that [`serve_engine`](super::serve_engine) can offer. It is called from one thread a core.
pub trait Engine: Send + Sync + 'static {
    /// The most visits that a request may ask for.
    fn visit_limit(&self) -> u32;

    /// Searches a game that is not over. `komi` leaves out any compensation for the handicap.
    fn analyze(
        &self,
        game: &Game,
        komi: Points,
        handicap: usize,
        visits: Option<u32>,
        built_in: bool,
    ) -> proto::Analysis;
}

pub(super) struct Thinker {
    engine: Arc<dyn Engine>,
    workers: Workers,
}

impl Thinker {
    pub fn new(engine: impl Engine, workers: Workers) -> Thinker {
        Thinker { engine: Arc::new(engine), workers }
    }

    async fn think(
        &self,
        proto::AnalyzeRequest { game, visits, built_in }: proto::AnalyzeRequest,
    ) -> Result<proto::AnalyzeResponse, Status> {
        let (engine, limit) = (self.engine.clone(), self.engine.visit_limit());
        if let Some(visits) = visits.filter(|visits| !(1..=limit).contains(visits)) {
            let message = format!("{visits} is not from 1 to the visit limit of {limit}");
            return Err(InvalidField::new("visits", message).into());
        }
        let answer = move || -> Result<_, InvalidField> {
            let Judged { record, replay, terms, illegal } = Judged::new(game.as_ref())?;
            let Replay { mut game, komi, warnings, .. } = replay;
            game.resume();
            let analysis = illegal
                .is_none()
                .then(|| engine.analyze(&game, komi, record.handicap, visits, built_in));
            Ok(proto::AnalyzeResponse { analysis, illegal, terms, warnings })
        };
        Ok(self.workers.run(answer).await??)
    }
}

#[tonic::async_trait]
impl EngineService for Thinker {
    async fn choose_move(
        &self,
        request: Request<proto::ChooseMoveRequest>,
    ) -> Result<Response<proto::ChooseMoveResponse>, Status> {
        let proto::ChooseMoveRequest { game, visits, built_in } = request.into_inner();
        let proto::AnalyzeResponse { analysis, illegal, terms, warnings } =
            self.think(proto::AnalyzeRequest { game, visits, built_in }).await?;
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
        request: Request<proto::AnalyzeRequest>,
    ) -> Result<Response<proto::AnalyzeResponse>, Status> {
        self.think(request.into_inner()).await.map(Response::new)
    }
}
