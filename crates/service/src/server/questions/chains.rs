//! The chains on the board, their liberties, their ladders and their life.

use tianyuan_rules::{Fate, Game, Ladder, Point, Reading, Replay};

use super::{Judged, Question, points_on};
use crate::convert::{InvalidField, move_names};
use crate::proto;

impl Question for proto::ListChainsRequest {
    type Answer = proto::ListChainsResponse;

    fn is_heavy(&self) -> bool {
        self.ladders || self.life
    }

    fn answer(&self) -> Result<Self::Answer, InvalidField> {
        let Judged { replay: Replay { game, warnings, .. }, terms, illegal, .. } =
            Judged::new(self.game.as_ref())?;
        let mut points = points_on(game.size(), "points", &self.points)?;
        points.sort_unstable_by_key(|&point| game.size().index(point));
        points.dedup();
        let position = game.position();
        let chosen: Vec<_> = position
            .chains()
            .filter(|_| illegal.is_none())
            .filter(|chain| {
                points.is_empty() || points.iter().any(|&point| chain.stones.contains(point))
            })
            .filter(|chain| !self.in_atari || chain.liberties.len() == 1)
            .collect();
        let stones: Vec<_> = chosen.iter().filter_map(|chain| chain.stones.iter().next()).collect();
        let report = |(chain, &stone)| proto::ChainReport {
            chain: Some(proto::Chain::from(chain)),
            ..ladder(&game, self.ladders.then_some(stone))
        };
        let mut chains: Vec<_> = chosen.iter().zip(&stones).map(report).collect();
        if self.life {
            chains
                .iter_mut()
                .zip(game.read_life(&stones))
                .for_each(|(report, reading)| add_life(report, reading));
        }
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
    proto::ChainReport {
        ladder: ladder.into(),
        ladder_moves: move_names(&moves),
        ..Default::default()
    }
}

fn add_life(report: &mut proto::ChainReport, reading: Option<Reading>) {
    let fate = |fate| match fate {
        Some(Fate::Alive) => proto::Fate::Alive,
        Some(Fate::Seki) => proto::Fate::Seki,
        Some(Fate::Ko) => proto::Fate::Ko,
        Some(Fate::Dead) => proto::Fate::Dead,
        _ => proto::Fate::Unknown,
    };
    let name = |point: Option<Point>| point.map(|point| point.to_string()).unwrap_or_default();
    report.set_defender_first(fate(reading.map(|it| it.defender_first)));
    report.set_attacker_first(fate(reading.map(|it| it.attacker_first)));
    (report.defence, report.attack) =
        (name(reading.and_then(|it| it.defence)), name(reading.and_then(|it| it.attack)));
}
