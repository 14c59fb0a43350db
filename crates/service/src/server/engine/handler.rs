//! `EngineService`'s calls, whatever searches behind them.

use std::sync::Arc;

use futures::{StreamExt, stream};
use tianyuan_rules::{Record, Replay};
use tokio::sync::Semaphore;
use tonic::{Request, Response, Status};

use super::level::{self, read_level};
use super::review::{self, Positions};
use super::{Reviews, Searcher, Task};
use crate::server::encoded::Encoded;
use crate::server::questions::Judged;
use crate::server::status::CallError;
use crate::server::stubs::engine_service_server::EngineService;
use crate::server::workers::{INLINE_BYTES, Workers};
use crate::{InvalidField, proto, random};

/// The longest game that is reviewed.
const MOST_MOVES: usize = 2000;
/// The reviews under way. Each keeps a search waiting for every core, ahead of other calls.
const MOST_REVIEWS: usize = 64;

pub(super) struct EngineHandler {
    searcher: Box<dyn Fn(bool) -> Arc<dyn Searcher> + Send + Sync>,
    visit_limit: u32,
    workers: Workers,
    reviews: Arc<Semaphore>,
}

/// A request's game, and what every answer says of it.
struct Asked {
    searcher: Arc<dyn Searcher>,
    record: Record,
    task: Task,
    terms: Option<proto::Terms>,
    illegal: Option<proto::IllegalMove>,
    warnings: Vec<String>,
}

impl EngineHandler {
    /// `searcher` gives the one to use for a request, by its `built_in`.
    pub fn new(
        searcher: impl Fn(bool) -> Arc<dyn Searcher> + Send + Sync + 'static,
        visit_limit: u32,
        workers: Workers,
    ) -> EngineHandler {
        let reviews = Arc::new(Semaphore::new(MOST_REVIEWS));
        EngineHandler { searcher: Box::new(searcher), visit_limit, workers, reviews }
    }

    /// Decodes a request, and plays out the game that `game_of` finds in it.
    async fn read<T: prost::Message + Default + 'static>(
        &self,
        request: Request<Encoded>,
        game_of: fn(&T) -> Option<&proto::Game>,
    ) -> Result<(T, Judged), Status> {
        let message = Encoded::received(request)?;
        let is_small = message.0.len() <= INLINE_BYTES;
        let read = move || {
            let request = message.read()?;
            let judged = Judged::new(game_of(&request))?;
            Ok((request, judged))
        };
        if is_small { read() } else { self.workers.run(|_| read()).await? }
    }

    fn ask(&self, judged: Judged, visits: Option<u32>, built_in: bool) -> Result<Asked, Status> {
        let limit = self.visit_limit;
        if let Some(visits) = visits.filter(|visits| !(1..=limit).contains(visits)) {
            let message = format!("{visits} is not from 1 to the visit limit of {limit}");
            return Err(InvalidField::new("visits", message).into());
        }
        let Judged { record, replay, terms, illegal, .. } = judged;
        let Replay { mut game, komi, mut warnings, .. } = replay;
        game.resume();
        let searcher = (self.searcher)(built_in);
        warnings.extend(searcher.warnings(game.size(), game.rules()));
        let task = Task { game, komi, handicap: record.handicap, played: None };
        Ok(Asked { searcher, record, task, terms, illegal, warnings })
    }
}

impl Asked {
    async fn analyze(self, visits: Option<u32>) -> Result<proto::AnalyzeResponse, Status> {
        let Asked { searcher, task, terms, illegal, mut warnings, .. } = self;
        let mut analysis = None;
        if illegal.is_none() {
            let (found, more) = searcher.clone().analyze(task, visits).await?;
            analysis = Some(found);
            warnings.extend(more);
        }
        Ok(proto::AnalyzeResponse { analysis, illegal, terms, warnings, model: searcher.name() })
    }
}

#[tonic::async_trait]
impl EngineService for EngineHandler {
    async fn choose_move(
        &self,
        request: Request<Encoded>,
    ) -> Result<Response<proto::ChooseMoveResponse>, Status> {
        let (request, judged) =
            self.read(request, |it: &proto::ChooseMoveRequest| it.game.as_ref()).await?;
        let level = read_level(request.level, request.visits)?;
        let visits = level.map(|level| level.visits.min(self.visit_limit)).or(request.visits);
        let asked = self.ask(judged, visits, request.built_in)?;
        let game = asked.task.game.clone();
        let proto::AnalyzeResponse { analysis, illegal, terms, warnings, model } =
            asked.analyze(visits).await?;
        let seed = request.seed.or(level.map(|_| u64::from_le_bytes(random())));
        let drawn =
            analysis.as_ref().zip(seed).and_then(|(it, seed)| level::draw(&game, it, level, seed));
        let proto::Analysis { choice, to_move: color, resign, win_rate, lead, .. } =
            analysis.unwrap_or_default();
        Ok(Response::new(proto::ChooseMoveResponse {
            r#move: drawn.unwrap_or(choice),
            color,
            resign,
            win_rate,
            lead,
            illegal,
            terms,
            warnings,
            model,
        }))
    }

    async fn analyze(
        &self,
        request: Request<Encoded>,
    ) -> Result<Response<proto::AnalyzeResponse>, Status> {
        let (request, judged) =
            self.read(request, |it: &proto::AnalyzeRequest| it.game.as_ref()).await?;
        let asked = self.ask(judged, request.visits, request.built_in)?;
        let mut answer = asked.analyze(request.visits).await?;
        answer.analysis.iter_mut().filter(|_| !request.policy).for_each(|it| it.policy.clear());
        Ok(Response::new(answer))
    }

    type ReviewStream = Reviews;

    async fn review(&self, request: Request<Encoded>) -> Result<Response<Reviews>, Status> {
        let (request, judged) =
            self.read(request, |it: &proto::ReviewRequest| it.game.as_ref()).await?;
        let Asked { searcher, mut record, task, terms, illegal, warnings } =
            self.ask(judged, request.visits, request.built_in)?;
        let (last, first) = (task.game.move_count(), request.from_move as usize);
        if last > MOST_MOVES {
            let message = format!("its {last} moves are past a review's limit of {MOST_MOVES}");
            return Err(InvalidField::new("game", message).into());
        } else if first > last {
            return Err(InvalidField::new("from_move", format!("the last move is {last}")).into());
        }
        let place = self.reviews.clone().try_acquire_owned();
        let place = place.map_err(|_| CallError::Busy("review", MOST_REVIEWS.to_string()))?;
        record.truncate(last);
        let positions = Positions::new(record, first);
        let (model, move_count) = (searcher.name(), last as u32);
        let head = proto::ReviewResponse {
            r#move: None,
            illegal,
            terms,
            warnings,
            model: model.clone(),
            move_count,
        };
        let analyses = searcher.review(positions.clone(), request.visits);
        let moves = review::moves(positions, analyses).map(move |found| {
            let (mut reviewed, _held) = (found?, &place);
            if !request.ownership {
                reviewed.ownership.clear();
            }
            Ok(proto::ReviewResponse {
                r#move: Some(reviewed),
                model: model.clone(),
                ..Default::default()
            })
        });
        Ok(Response::new(stream::iter([Ok(head)]).chain(moves).boxed()))
    }
}
