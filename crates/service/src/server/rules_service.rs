//! `RulesService`'s calls: where each question runs.

use futures::stream::{BoxStream, StreamExt};
use tianyuan_rules::Preset;
use tonic::{Request, Response, Status, Streaming};

use super::Limits;
use super::batch::EncodedBatch;
use super::questions::Question;
use super::status::clarified;
use super::stubs::rules_service_server::RulesService;
use super::workers::Workers;
use crate::proto;

/// A light question up to this size takes less time than handing it to another thread would.
const INLINE_BYTES: usize = 8 << 10;

#[derive(Clone)]
pub(super) struct Rules {
    workers: Workers,
    limits: Limits,
}

type Reply<T> = Result<Response<T>, Status>;

impl Rules {
    pub fn new(limits: &Limits, workers: Workers) -> Rules {
        Rules { workers, limits: *limits }
    }

    async fn ask<Q: Question>(&self, question: Q) -> Result<Q::Answer, Status> {
        if question.is_heavy() || question.encoded_len() > INLINE_BYTES {
            Ok(self.workers.run(move || question.answer()).await??)
        } else {
            Ok(question.answer()?)
        }
    }

    async fn reply<Q: Question>(&self, request: Request<Q>) -> Reply<Q::Answer> {
        self.ask(request.into_inner()).await.map(Response::new)
    }
}

#[tonic::async_trait]
impl RulesService for Rules {
    async fn check_move(
        &self,
        request: Request<proto::CheckMoveRequest>,
    ) -> Reply<proto::CheckMoveResponse> {
        self.reply(request).await
    }

    async fn list_legal_moves(
        &self,
        request: Request<proto::ListLegalMovesRequest>,
    ) -> Reply<proto::ListLegalMovesResponse> {
        self.reply(request).await
    }

    async fn check_game(
        &self,
        request: Request<proto::CheckGameRequest>,
    ) -> Reply<proto::CheckGameResponse> {
        self.reply(request).await
    }

    async fn score(&self, request: Request<proto::ScoreRequest>) -> Reply<proto::ScoreResponse> {
        self.reply(request).await
    }

    async fn list_chains(
        &self,
        request: Request<proto::ListChainsRequest>,
    ) -> Reply<proto::ListChainsResponse> {
        self.reply(request).await
    }

    async fn ask_batch(&self, request: Request<EncodedBatch>) -> Reply<proto::AskBatchResponse> {
        let answers = request.into_inner().answer(&self.workers, &self.limits).await?;
        Ok(Response::new(proto::AskBatchResponse { answers }))
    }

    type AskStreamStream = BoxStream<'static, Result<proto::AskStreamResponse, Status>>;

    async fn ask_stream(
        &self,
        request: Request<Streaming<proto::AskStreamRequest>>,
    ) -> Reply<Self::AskStreamStream> {
        let rules = self.clone();
        // A question is read only when its answer is wanted, so a slow reader holds back its own sending.
        let answers = request.into_inner().then(move |request| {
            let rules = rules.clone();
            async move {
                let request = request
                    .map_err(|status| clarified(&status, &rules.limits).unwrap_or(status))?;
                let answer = rules.ask(request.question.unwrap_or_default()).await?;
                Ok(proto::AskStreamResponse { answer: Some(answer) })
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
