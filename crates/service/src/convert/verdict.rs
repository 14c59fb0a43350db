//! Illegal moves, positions and chains, as messages.

use tianyuan_rules::{Chain, Game, IllegalMove, Move, Offense};

use super::names;
use crate::proto::{self, Reason};

impl From<&Offense> for proto::IllegalMove {
    fn from(offense: &Offense) -> Self {
        let (reason, stones, repeats) = match (&offense.cause, offense.mv) {
            (IllegalMove::Occupied { .. }, Move::Play(point)) => {
                (Reason::Occupied, vec![point], None)
            }
            (IllegalMove::Suicide { stones }, _) => (Reason::Suicide, stones.clone(), None),
            (&IllegalMove::Ko { stone, repeats }, _) => (Reason::Ko, vec![stone], Some(repeats)),
            (&IllegalMove::Superko { repeats }, _) => (Reason::Superko, vec![], Some(repeats)),
            (IllegalMove::OffBoard, _) => (Reason::OffBoard, vec![], None),
            (IllegalMove::OutOfTurn { .. }, _) => (Reason::OutOfTurn, vec![], None),
            (IllegalMove::GameOver, _) => (Reason::GameOver, vec![], None),
            (IllegalMove::MoveLimit, _) => (Reason::MoveLimit, vec![], None),
            _ => (Reason::Unspecified, vec![], None),
        };
        proto::IllegalMove {
            move_number: offense.number as u32,
            color: proto::Color::from(offense.color).into(),
            point: offense.mv.to_string(),
            reason: reason.into(),
            message: offense.to_string(),
            stones: names(stones),
            repeats_move: repeats.map(|number| number as u32),
        }
    }
}

impl From<&Game> for proto::Position {
    fn from(game: &Game) -> Self {
        proto::Position {
            rows: game.position().rows(),
            to_move: proto::Color::from(game.to_move()).into(),
            captured_by: Some(game.captured_by().into()),
            ..Default::default()
        }
    }
}

impl From<&Chain> for proto::Chain {
    fn from(chain: &Chain) -> Self {
        proto::Chain {
            color: proto::Color::from(chain.color).into(),
            stones: names(chain.stones.iter()),
            liberties: names(chain.liberties.iter()),
        }
    }
}
