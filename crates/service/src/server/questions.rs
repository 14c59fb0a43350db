//! Each question: convert, call the rules, convert back. Single, batched and streamed calls all
//! come through here.

use std::sync::LazyLock;

use metrics::Counter;
use tianyuan_rules::{
    ByColor, Color, Dead, Game, Ladder, Move, Offense, Point, Record, Replay, Size, svg,
};

use super::asked::{self, question};
use crate::convert::wire::WireGame;
use crate::convert::{InvalidField, colored_move, known, names, point_on};
use crate::proto::{self, answer};

/// A request to `RulesService`.
pub(super) trait Question: prost::Message + Default + 'static {
    type Answer: prost::Message;

    /// Whether even a small one may take a millisecond or more.
    fn is_heavy(&self) -> bool {
        false
    }

    fn answer(&self) -> Result<Self::Answer, InvalidField>;
}

pub(super) fn describe_metrics() {
    metrics::describe_counter!(
        "tianyuan_rules_questions_total",
        "Questions asked, alone, in batches or in streams."
    );
    metrics::describe_counter!("tianyuan_rules_moves_total", "Moves replayed to answer questions.");
    LazyLock::force(&COUNTERS);
}

static COUNTERS: LazyLock<(Counter, Counter)> = LazyLock::new(|| {
    (
        metrics::counter!("tianyuan_rules_questions_total"),
        metrics::counter!("tianyuan_rules_moves_total"),
    )
});

/// A request's game, played out.
pub(super) struct Judged {
    pub record: Record,
    pub replay: Replay,
    pub terms: Option<proto::Terms>,
    pub illegal: Option<proto::IllegalMove>,
}

impl Judged {
    pub fn new(given: Option<&WireGame>) -> Result<Judged, InvalidField> {
        let (questions, moves) = &*COUNTERS;
        questions.increment(1);
        let given = given.ok_or_else(|| InvalidField::new("game", "is missing"))?;
        let record = crate::convert::game::read(&given.fields, &given.parsed)
            .map_err(|error| error.within("game"))?;
        let mut replay = record.replay();
        moves.increment(replay.game.move_count() as u64);
        if given.fields.free_turns {
            replay.game.resume();
        }
        let terms = proto::Terms::new(
            replay.game.size(),
            replay.game.rules(),
            replay.komi,
            record.handicap,
        );
        Ok(Judged {
            terms: Some(terms),
            illegal: replay.illegal.as_ref().map(Into::into),
            record,
            replay,
        })
    }
}

fn points_on(size: Size, list: &str, texts: &[String]) -> Result<Vec<Point>, InvalidField> {
    texts.iter().enumerate().map(|(index, text)| point_on(size, list, index, text)).collect()
}

impl Question for asked::CheckMoveRequest {
    type Answer = proto::CheckMoveResponse;

    fn answer(&self) -> Result<Self::Answer, InvalidField> {
        let Judged { replay: Replay { game, warnings, .. }, terms, illegal, .. } =
            Judged::new(self.game.as_ref())?;
        let (color, mv) =
            colored_move(&self.r#move).map_err(|error| InvalidField::new("move", error))?;
        let color = color.unwrap_or(game.to_move());
        let is_free = self.game.as_ref().is_some_and(|given| given.fields.free_turns);
        let checked = if is_free { game.check_freely(color, mv) } else { game.check(color, mv) };
        let refusal = |cause| {
            proto::IllegalMove::from(&Offense { number: game.move_count() + 1, color, mv, cause })
        };
        let (effect, illegal) = match (illegal, checked) {
            (None, Ok(effect)) => (effect, None),
            (None, Err(cause)) => (Default::default(), Some(refusal(cause))),
            (earlier, _) => (Default::default(), earlier),
        };
        let (captured, self_captured) = (names(effect.captured), names(effect.self_captured));
        Ok(Self::Answer {
            legal: Some(illegal.is_none()),
            illegal,
            captured,
            self_captured,
            terms,
            warnings,
        })
    }
}

impl Question for asked::ListLegalMovesRequest {
    type Answer = proto::ListLegalMovesResponse;

    fn answer(&self) -> Result<Self::Answer, InvalidField> {
        let Judged { replay: Replay { game, warnings, .. }, terms, illegal, .. } =
            Judged::new(self.game.as_ref())?;
        let to_move = proto::Color::from(game.to_move()).into();
        let mut answer = Self::Answer { to_move, illegal, terms, warnings, ..Default::default() };
        if answer.illegal.is_none() {
            let pass = game.check(game.to_move(), Move::Pass).ok().map(|_| Move::Pass);
            let moves = game.legal_points().iter().map(Move::Play).chain(pass);
            if self.packed {
                answer.packed_moves =
                    moves.filter_map(|mv| Some(game.size().action(mv)? as u32)).collect();
            } else {
                answer.moves = moves.map(|mv| mv.to_string()).collect();
            }
        }
        Ok(answer)
    }
}

impl Question for asked::CheckGameRequest {
    type Answer = proto::CheckGameResponse;

    fn answer(&self) -> Result<Self::Answer, InvalidField> {
        let Judged { record, replay: Replay { game, warnings, .. }, terms, illegal } =
            Judged::new(self.game.as_ref())?;
        let (position, last) = (game.position(), record.moves[..game.move_count()].last());
        Ok(Self::Answer {
            legal: Some(illegal.is_none()),
            moves: record.moves.len() as u32,
            position: Some((&game).into()),
            stones: Some(ByColor::from_fn(|color| position.stones(color).len()).into()),
            over: game.moves().rev().take(2).filter(|&(_, mv)| mv == Move::Pass).count() == 2,
            svg: if self.svg { svg(&position, None) } else { String::new() },
            last_move: last.map(|(_, mv)| mv.to_string()).unwrap_or_default(),
            black_name: record.players[Color::Black].clone(),
            white_name: record.players[Color::White].clone(),
            stated_result: record.result.map(|result| result.to_string()).unwrap_or_default(),
            illegal,
            terms,
            warnings,
        })
    }
}

impl Question for asked::ScoreRequest {
    type Answer = proto::ScoreResponse;

    fn is_heavy(&self) -> bool {
        true
    }

    fn answer(&self) -> Result<Self::Answer, InvalidField> {
        let Judged { record, replay, terms, illegal } = Judged::new(self.game.as_ref())?;
        let Replay { game, komi, dead: marked, warnings, .. } = replay;
        let named = points_on(game.size(), "dead", &self.dead)?;
        let dead = match (known("dead_stones", self.dead_stones)?, named.is_empty()) {
            (proto::DeadStones::Unspecified, true) => marked,
            (proto::DeadStones::Auto, true) => Dead::Auto,
            (proto::DeadStones::Auto, false) => {
                return Err(InvalidField::new("dead", "cannot be given with DEAD_STONES_AUTO"));
            }
            _ => Dead::Chains(named),
        };
        if illegal.is_some() {
            return Ok(Self::Answer { illegal, terms, warnings, ..Default::default() });
        }
        let count = game
            .count(komi, record.handicap, &dead)
            .map_err(|error| InvalidField::new("dead", error))?;
        let svg = if self.svg { svg(&game.position(), Some(&count)) } else { String::new() };
        let warnings = warnings.into_iter().chain(count.warnings.clone());
        let warnings = warnings.chain(record.disagreement_with(count.outcome)).collect();
        Ok(Self::Answer { terms, warnings, svg, ..(&count).into() })
    }
}

impl Question for asked::ListChainsRequest {
    type Answer = proto::ListChainsResponse;

    fn is_heavy(&self) -> bool {
        self.ladders
    }

    fn answer(&self) -> Result<Self::Answer, InvalidField> {
        let Judged { replay: Replay { game, warnings, .. }, terms, illegal, .. } =
            Judged::new(self.game.as_ref())?;
        let mut points = points_on(game.size(), "points", &self.points)?;
        points.sort_unstable_by_key(|&point| game.size().index(point));
        points.dedup();
        let position = game.position();
        let chains = position
            .chains()
            .filter(|_| illegal.is_none())
            .filter(|chain| {
                points.is_empty() || points.iter().any(|&point| chain.stones.contains(point))
            })
            .filter(|chain| !self.in_atari || chain.liberties.len() == 1)
            .map(|chain| {
                let hunted = chain.stones.iter().next().filter(|_| self.ladders);
                proto::ChainReport { chain: Some((&chain).into()), ..ladder(&game, hunted) }
            })
            .collect();
        Ok(Self::Answer { chains, illegal, terms, warnings })
    }
}

fn ladder(game: &Game, stone: Option<Point>) -> proto::ChainReport {
    let (ladder, moves) = match stone.and_then(|stone| game.ladder(stone)) {
        None => (proto::Ladder::Unspecified, vec![]),
        Some(Ladder::Captured(moves)) => (proto::Ladder::Captured, moves),
        Some(Ladder::Escapes) => (proto::Ladder::Escapes, vec![]),
        Some(_) => (proto::Ladder::Unknown, vec![]),
    };
    let ladder_moves =
        moves.iter().map(|(color, point)| format!("{} {point}", color.letter())).collect();
    proto::ChainReport { chain: None, ladder: ladder.into(), ladder_moves }
}

/// One of a batch or a stream, where a malformed question fails alone.
impl Question for asked::Question {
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

impl Question for asked::AskStreamRequest {
    type Answer = proto::AskStreamResponse;

    fn is_heavy(&self) -> bool {
        self.question.as_ref().is_some_and(Question::is_heavy)
    }

    fn answer(&self) -> Result<Self::Answer, InvalidField> {
        let answer = self.question.as_ref().unwrap_or(&asked::Question::default()).answer()?;
        Ok(Self::Answer { answer: Some(answer) })
    }
}

impl From<InvalidField> for answer::Kind {
    fn from(error: InvalidField) -> Self {
        let (field, message) = (error.field().into(), error.message().into());
        answer::Kind::InvalidArgument(proto::InvalidArgument { field, message })
    }
}
