//! A batch of questions.

use std::sync::Arc;
use std::time::{Duration, Instant};

use prost::Message;
use prost::bytes::Bytes;
use tonic::{Request, Status};

use super::Limits;
use super::connection::Share;
use super::encoded::Encoded;
use super::questions::Question;
use super::status::CallError;
use super::workers::Workers;
use crate::{InvalidField, proto};

/// A batch gives up its core this often, so that others get a turn and it ends when its caller leaves.
const TURN: Duration = Duration::from_millis(10);
/// The most that a batch's answers may come to. A question of ten bytes can ask for a picture.
const ANSWER_BYTES: usize = 64 << 20;

/// A batch's request or response with its items still encoded. A decoded one can be hundreds of times
/// its size, so they are counted first, and decoded one at a time.
#[derive(Message)]
pub(super) struct EncodedItems {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    pub items: Vec<Bytes>,
}

struct Batch {
    questions: std::vec::IntoIter<Bytes>,
    /// An encoded `AskBatchResponse`, which grows by appending.
    answers: Vec<u8>,
}

pub(super) async fn answer(
    request: Request<Encoded>,
    workers: &Workers,
    limits: &Limits,
) -> Result<Encoded, Status> {
    let (share, mut counted) = (request.extensions().get::<Arc<Share>>().cloned(), 0);
    let (limit, request) = (limits.batch_questions, Encoded::received(request)?);
    let mut batch = workers.run(move |_| Batch::new(request, limit)?.take_turn()).await??;
    while batch.questions.len() > 0 {
        let grown = batch.answers.len() - std::mem::replace(&mut counted, batch.answers.len());
        share.iter().try_for_each(|share| share.grow(grown))?;
        batch = workers.go_on(|_| batch.take_turn()).await??;
    }
    Ok(Encoded(batch.answers.into()))
}

impl Batch {
    fn new(request: Encoded, limit: usize) -> Result<Batch, Status> {
        let EncodedItems { items: questions } = request.read()?;
        if questions.len() > limit {
            let message = format!("{} are past the batch limit of {limit}", questions.len());
            return Err(InvalidField::new("questions", message).into());
        }
        Ok(Batch { questions: questions.into_iter(), answers: Vec::new() })
    }

    fn take_turn(mut self) -> Result<Batch, Status> {
        let start = Instant::now();
        while start.elapsed() < TURN
            && let Some(question) = self.questions.next()
        {
            prost::encoding::message::encode(1, &answer_one(&question), &mut self.answers);
        }
        if self.answers.len() > ANSWER_BYTES {
            return Err(CallError::AnswersTooLarge(ANSWER_BYTES).into());
        }
        Ok(self)
    }
}

fn answer_one(encoded: &[u8]) -> proto::Answer {
    let question =
        proto::Question::decode(encoded).map_err(|error| InvalidField::new("question", error));
    let refusal =
        |error: InvalidField| proto::Answer { kind: Some(error.into()), ..Default::default() };
    question.and_then(|question| question.answer()).unwrap_or_else(refusal)
}
