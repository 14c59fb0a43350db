//! From an analysis of each position of a game to what each move lost.

use std::future::ready;
use std::ops::Range;
use std::sync::Arc;

use futures::{Stream, StreamExt, TryStreamExt};
use tianyuan_rules::{Color, Move, Record, Replay};
use tonic::Status;

use super::Task;
use crate::proto;

const MOST_REPLIES: usize = 5;

/// Some positions of a legal game. Each has the number of the move before it.
#[derive(Clone)]
pub(super) struct Positions {
    record: Arc<Record>,
    /// The first move to review.
    first_move: usize,
}

impl Positions {
    pub fn new(record: Record, first_move: usize) -> Positions {
        Positions { record: Arc::new(record), first_move }
    }

    pub fn numbers(&self) -> Range<usize> {
        self.first_move.saturating_sub(1)..self.record.moves.len() + 1
    }

    pub fn task(&self, number: usize) -> Task {
        let mut record = Record::clone(&self.record);
        record.truncate(number);
        let Replay { mut game, komi, .. } = record.replay();
        game.resume();
        let next = self.record.moves.get(number).filter(|(color, _)| *color == game.to_move());
        // A search takes two passes for the end with every stone alive, so it cannot judge one that was played.
        let played = next.map(|&(_, mv)| mv).filter(|&mv| mv != Move::Pass);
        Task { played, game, komi, handicap: record.handicap }
    }
}

pub(super) fn moves(
    positions: Positions,
    analyses: impl Stream<Item = Result<proto::Analysis, Status>>,
) -> impl Stream<Item = Result<proto::ReviewedMove, Status>> {
    let (mut before, first, first_move) = (None, positions.numbers().start, positions.first_move);
    let moves = analyses.enumerate().map(move |(index, analysis)| {
        let (number, after) = (first + index, analysis?);
        let mut reviewed = position(number, &after);
        if let Some(&(color, mv)) = positions.record.moves.get(number.wrapping_sub(1)) {
            (reviewed.color, reviewed.r#move) = (proto::Color::from(color).into(), mv.to_string());
            before.iter().for_each(|before| judge(&mut reviewed, color, before));
        }
        before = Some(after);
        Ok(reviewed)
    });
    moves.try_filter(move |reviewed| ready(reviewed.move_number as usize >= first_move))
}

/// A chance and a lead for the other side, unless they are to stay.
fn turned((win_rate, lead): (f32, f32), stays: bool) -> (f32, f32) {
    if stays { (win_rate, lead) } else { (1.0 - win_rate, -lead) }
}

fn position(number: usize, analysis: &proto::Analysis) -> proto::ReviewedMove {
    let is_black = analysis.to_move() == proto::Color::Black;
    let (black_win_rate, black_lead) = turned((analysis.win_rate, analysis.lead), is_black);
    proto::ReviewedMove {
        move_number: number as u32,
        black_win_rate,
        black_lead,
        ownership: analysis.ownership.iter().map(|&it| if is_black { it } else { -it }).collect(),
        to_move: analysis.to_move,
        replies: analysis.moves.iter().take(MOST_REPLIES).cloned().collect(),
        visits: analysis.visits,
        ..Default::default()
    }
}

/// A move out of turn has nothing to be held against.
fn judge(reviewed: &mut proto::ReviewedMove, color: Color, before: &proto::Analysis) {
    let Some(best) = before.moves.first().filter(|_| before.to_move() == color.into()) else {
        return;
    };
    let is_pass = reviewed.r#move == Move::Pass.to_string();
    if is_pass && before.choice == reviewed.r#move {
        (reviewed.best, reviewed.best_line) = (before.choice.clone(), vec![before.choice.clone()]);
        return;
    }
    (reviewed.best, reviewed.best_line) = (best.r#move.clone(), best.variation.clone());
    if best.r#move == reviewed.r#move {
        return;
    }
    // Two moves of one search have their errors in common, so that is used if it had enough of this one.
    let beside = before.moves.iter().find(|it| it.r#move == reviewed.r#move);
    let beside = beside.filter(|it| !is_pass && it.visits > 0 && 3 * it.visits >= before.visits);
    let after = turned((reviewed.black_win_rate, reviewed.black_lead), color == Color::Black);
    let (win_rate, lead) = beside.map_or(after, |it| (it.win_rate, it.lead));
    reviewed.points_lost = (best.lead - lead).max(0.0);
    reviewed.win_rate_lost = (best.win_rate - win_rate).max(0.0);
}
