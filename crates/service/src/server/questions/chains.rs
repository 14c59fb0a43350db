//! The chains on the board, their liberties and their ladders.

use tianyuan_rules::{Game, Ladder, Point, Replay};

use super::{Judged, Question, points_on};
use crate::convert::InvalidField;
use crate::proto;

impl Question for proto::ListChainsRequest {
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
