//! `RulesService`'s calls: where each question runs.

use futures::stream::{BoxStream, StreamExt};
use tianyuan_rules::Preset;
use tonic::{Request, Response, Status, Streaming};

use super::encoded::Encoded;
use super::questions::Question;
use super::status::clarified;
use super::stubs::rules_service_server::RulesService;
use super::workers::{INLINE_BYTES, Workers};
use super::{Limits, batch};
use crate::proto;

#[derive(Clone)]
pub(super) struct RulesHandler {
    pub workers: Workers,
    pub limits: Limits,
}

type Reply<T = Encoded> = Result<Response<T>, Status>;

impl RulesHandler {
    /// A stream's question waits its turn however long it takes, since refusing it ends the stream.
    async fn ask<Q: Question>(
        &self,
        request: Encoded,
        is_streamed: bool,
    ) -> Result<Encoded, Status> {
        let answer = |question: Q| Ok(Encoded::of(&question.answer()?));
        let small =
            (request.0.len() <= INLINE_BYTES).then(|| Encoded(request.0.clone()).read::<Q>());
        let question = match small.transpose()? {
            Some(question) if !question.is_heavy() => return answer(question),
            question => question,
        };
        let work = move |_| answer(question.map_or_else(|| request.read(), Ok)?);
        if is_streamed { self.workers.go_on(work).await? } else { self.workers.run(work).await? }
    }

    async fn reply<Q: Question>(&self, request: Request<Encoded>) -> Reply {
        self.ask::<Q>(Encoded::received(request)?, false).await.map(Response::new)
    }
}

#[tonic::async_trait]
impl RulesService for RulesHandler {
    async fn check_move(&self, request: Request<Encoded>) -> Reply {
        self.reply::<proto::CheckMoveRequest>(request).await
    }

    async fn list_legal_moves(&self, request: Request<Encoded>) -> Reply {
        self.reply::<proto::ListLegalMovesRequest>(request).await
    }

    async fn check_game(&self, request: Request<Encoded>) -> Reply {
        self.reply::<proto::CheckGameRequest>(request).await
    }

    async fn score(&self, request: Request<Encoded>) -> Reply {
        self.reply::<proto::ScoreRequest>(request).await
    }

    async fn list_chains(&self, request: Request<Encoded>) -> Reply {
        self.reply::<proto::ListChainsRequest>(request).await
    }

    async fn read_record(&self, request: Request<Encoded>) -> Reply {
        self.reply::<proto::ReadRecordRequest>(request).await
    }

    async fn ask_batch(&self, request: Request<Encoded>) -> Reply {
        batch::answer(request, &self.workers, &self.limits).await.map(Response::new)
    }

    type AskStreamStream = BoxStream<'static, Result<Encoded, Status>>;

    async fn ask_stream(
        &self,
        request: Request<Streaming<Encoded>>,
    ) -> Reply<Self::AskStreamStream> {
        let rules = self.clone();
        // A question is read only when its answer is wanted, so a slow reader holds back its own sending.
        let answers = request.into_inner().then(move |request| {
            let rules = rules.clone();
            async move {
                // Questions that have all arrived would otherwise keep the thread.
                tokio::task::coop::consume_budget().await;
                let request = request
                    .map_err(|status| clarified(&status, &rules.limits).unwrap_or(status))?;
                rules.ask::<proto::AskStreamRequest>(request, true).await
            }
        });
        Ok(Response::new(answers.boxed()))
    }

    async fn list_rule_sets(
        &self,
        _: Request<proto::ListRuleSetsRequest>,
    ) -> Reply<proto::ListRuleSetsResponse> {
        let rule_sets = Preset::all().map(|preset| (&preset.rules()).into()).collect();
        Ok(Response::new(proto::ListRuleSetsResponse { rule_sets }))
    }
}
