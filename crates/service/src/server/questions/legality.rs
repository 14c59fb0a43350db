//! Whether a move or a game is legal, and which moves are.

use tianyuan_rules::{ByColor, Color, Offense, Replay, svg};

use super::{Judged, Question};
use crate::convert::{InvalidField, colored_move, names};
use crate::proto;

impl Question for proto::CheckMoveRequest {
    type Answer = proto::CheckMoveResponse;

    fn answer(&self) -> Result<Self::Answer, InvalidField> {
        let Judged { replay: Replay { game, warnings, .. }, terms, illegal, .. } =
            Judged::new(self.game.as_ref())?;
        let (color, mv) =
            colored_move(&self.r#move).map_err(|error| InvalidField::new("move", error))?;
        let color = color.unwrap_or(game.to_move());
        let is_free = self.game.as_ref().is_some_and(|given| given.free_turns);
        let checked = if is_free { game.check_freely(color, mv) } else { game.check(color, mv) };
        let refusal = |cause| {
            proto::IllegalMove::from(&Offense::new(game.move_count() + 1, color, mv, cause))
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

impl Question for proto::ListLegalMovesRequest {
    type Answer = proto::ListLegalMovesResponse;

    fn answer(&self) -> Result<Self::Answer, InvalidField> {
        let Judged { replay: Replay { game, warnings, .. }, terms, illegal, .. } =
            Judged::new(self.game.as_ref())?;
        let to_move = proto::Color::from(game.to_move()).into();
        let mut answer = Self::Answer { to_move, illegal, terms, warnings, ..Default::default() };
        if answer.illegal.is_none() {
            let moves = game.legal_moves();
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

impl Question for proto::CheckGameRequest {
    type Answer = proto::CheckGameResponse;

    fn answer(&self) -> Result<Self::Answer, InvalidField> {
        let Judged {
            record,
            replay: Replay { game, warnings, .. },
            is_over,
            terms,
            illegal,
            sgf_games,
        } = Judged::new(self.game.as_ref())?;
        let (position, last) = (game.position(), record.moves[..game.move_count()].last());
        Ok(Self::Answer {
            legal: Some(illegal.is_none()),
            moves: record.moves.len() as u32,
            position: Some((&game).into()),
            stones: Some(ByColor::from_fn(|color| position.stones(color).len()).into()),
            over: is_over,
            sgf_games: sgf_games as u32,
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
