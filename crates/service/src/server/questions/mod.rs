//! Each question: convert, call the rules, convert back. Single, batched and streamed calls all
//! come through here.

mod chains;
mod judged;
mod legality;
mod record;
mod score;

pub(super) use judged::{Judged, describe_metrics};

use tianyuan_rules::{Point, Size};

use crate::convert::{InvalidField, point_on};
use crate::proto::{self, answer, question};

/// A request to `RulesService`.
pub(super) trait Question: prost::Message + Default + 'static {
    type Answer: prost::Message;

    /// Whether even a small one may take a millisecond or more.
    fn is_heavy(&self) -> bool {
        false
    }

    fn answer(&self) -> Result<Self::Answer, InvalidField>;
}

fn points_on(size: Size, list: &str, texts: &[String]) -> Result<Vec<Point>, InvalidField> {
    texts.iter().enumerate().map(|(index, text)| point_on(size, list, index, text)).collect()
}

/// One of a batch or a stream, where a malformed question fails alone.
impl Question for proto::Question {
    type Answer = proto::Answer;

    fn is_heavy(&self) -> bool {
        match &self.kind {
            Some(question::Kind::Score(request)) => request.is_heavy(),
            Some(question::Kind::ListChains(request)) => request.is_heavy(),
            _ => false,
        }
    }

    fn answer(&self) -> Result<proto::Answer, InvalidField> {
        let answered = match &self.kind {
            Some(question::Kind::CheckMove(request)) => {
                request.answer().map(answer::Kind::CheckMove)
            }
            Some(question::Kind::ListLegalMoves(request)) => {
                request.answer().map(answer::Kind::ListLegalMoves)
            }
            Some(question::Kind::CheckGame(request)) => {
                request.answer().map(answer::Kind::CheckGame)
            }
            Some(question::Kind::Score(request)) => request.answer().map(answer::Kind::Score),
            Some(question::Kind::ListChains(request)) => {
                request.answer().map(answer::Kind::ListChains)
            }
            None => Err(InvalidField::new("kind", "is missing: the question asks nothing")),
        };
        let kind = answered.unwrap_or_else(Into::into);
        Ok(proto::Answer { id: self.id.clone(), kind: Some(kind) })
    }
}

impl Question for proto::AskStreamRequest {
    type Answer = proto::AskStreamResponse;

    fn is_heavy(&self) -> bool {
        self.question.as_ref().is_some_and(Question::is_heavy)
    }

    fn answer(&self) -> Result<Self::Answer, InvalidField> {
        let answer = self.question.as_ref().unwrap_or(&proto::Question::default()).answer()?;
        Ok(Self::Answer { answer: Some(answer) })
    }
}

impl From<InvalidField> for answer::Kind {
    fn from(error: InvalidField) -> Self {
        let (field, message) = (error.field().into(), error.message().into());
        answer::Kind::InvalidArgument(proto::InvalidArgument { field, message })
    }
}
