//! A count, as a message.

use tianyuan_rules::{ChainStatus, Color, Count, Outcome, Points, Status, Victory};

use super::{move_names, names};
use crate::proto;

impl From<&Count> for proto::ScoreResponse {
    fn from(count: &Count) -> Self {
        proto::ScoreResponse {
            result: count.outcome.to_string(),
            winner: count.outcome.winner().map_or(proto::Color::Unspecified, Into::into).into(),
            margin: match count.outcome {
                Outcome::Win(_, Victory::Count(margin)) => margin.to_f64(),
                _ => 0.0,
            },
            black: Some(side(count, Color::Black)),
            white: Some(side(count, Color::White)),
            sum_in_stones: count.sum_in_stones().unwrap_or_default(),
            dead: names(count.dead.iter()),
            owner: count.owners.rows(),
            settled: Some(count.is_settled()),
            unsettled: names(count.unsettled.iter()),
            chains: count.chains.iter().map(chain_status).collect(),
            finishing_moves: move_names(&count.finishing_moves),
            unfinished: count.is_unfinished,
            ..Default::default()
        }
    }
}

fn side(count: &Count, color: Color) -> proto::SideCount {
    let for_white = |points: Points| if color == Color::White { points.to_f64() } else { 0.0 };
    proto::SideCount {
        total: count.totals[color].to_f64(),
        area: count.area[color].len() as u32,
        territory: count.territory[color].len() as u32,
        prisoners: count.prisoners[color] as u32,
        group_tax: count.group_tax[color].to_f64(),
        komi: for_white(count.komi),
        compensation: for_white(count.compensation),
        sum: count.sum(color),
    }
}

fn chain_status(verdict: &ChainStatus) -> proto::ChainStatus {
    let life = match verdict.status {
        Status::Alive => proto::Life::Alive,
        Status::Seki => proto::Life::Seki,
        Status::Dead => proto::Life::Dead,
        _ => proto::Life::Unspecified,
    };
    proto::ChainStatus {
        chain: Some((&verdict.chain).into()),
        life: life.into(),
        confidence: verdict.confidence,
    }
}
