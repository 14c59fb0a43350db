//! A batch of questions.

use std::time::{Duration, Instant};

use prost::Message;
use prost::bytes::Bytes;
use tonic::Status;

use super::Limits;
use super::questions::Question;
use super::workers::Workers;
use crate::{InvalidField, proto};

/// A batch gives up its core this often, so that others get a turn and it ends when its caller leaves.
const TURN: Duration = Duration::from_millis(10);

/// `AskBatchRequest` as it is on the wire. A decoded question can be hundreds of times its size, so
/// they are counted first, and decoded one at a time.
#[derive(Message)]
pub struct EncodedBatch {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    questions: Vec<Bytes>,
}

impl EncodedBatch {
    pub(super) async fn answer(
        self,
        workers: &Workers,
        limits: &Limits,
    ) -> Result<Vec<proto::Answer>, Status> {
        let (asked, limit) = (self.questions.len(), limits.batch_questions);
        if asked > limit {
            return Err(InvalidField::new(
                "questions",
                format!("{asked} are past the batch limit of {limit}"),
            )
            .into());
        }
        let (mut questions, mut answers) = (self.questions.into_iter(), Vec::with_capacity(asked));
        while answers.len() < asked {
            let turn = move || {
                let start = Instant::now();
                while start.elapsed() < TURN
                    && let Some(question) = questions.next()
                {
                    answers.push(answer(question));
                }
                (questions, answers)
            };
            (questions, answers) = workers.run(turn).await?;
        }
        Ok(answers)
    }
}

fn answer(encoded: Bytes) -> proto::Answer {
    let question =
        proto::Question::decode(encoded).map_err(|error| InvalidField::new("question", error));
    let refusal =
        |error: InvalidField| proto::Answer { kind: Some(error.into()), ..Default::default() };
    question.and_then(|question| question.answer()).unwrap_or_else(refusal)
}
