//! A game record, as a game to learn from.

use anyhow::{Context, bail, ensure};
use tianyuan_rules::{Color, Finish, Move, Outcome, Points, Record, Replay, Victory};
use tianyuan_service::proto::SelfPlayGame;

use crate::stored_game::pack_owners;
use crate::{StoredGame, Terms};

/// A count that is further than this from the stated result is of a record that lacks moves.
const MOST_DISAGREEMENT: f64 = 5.0;

/// Its terms, its moves and its stated result, or why it cannot be learnt from.
pub fn without_count(record: &Record, replay: &Replay) -> anyhow::Result<SelfPlayGame> {
    if let Some(offense) = &replay.illegal {
        bail!("move {} is illegal: {}", offense.number, offense.cause);
    }
    let (size, start) = (record.start.size(), &record.start);
    ensure!(start.stones(Color::White).is_empty(), "it starts with white stones on the board");
    let is_placed_in_play = record.handicap > 1 && start.stones(Color::Black).is_empty();
    // White may pass between such stones.
    let blacks = (1..).zip(&record.moves).filter(|(_, (color, _))| *color == Color::Black);
    let placing = blacks.take(if is_placed_in_play { record.handicap } else { 0 }).last();
    let (placed, moves) = record.moves.split_at(placing.map_or(0, |(number, _)| number));
    ensure!(!moves.is_empty(), "it has no moves");
    let action = |mv: Move| Some(size.action(mv)? as u32);
    let stones =
        start.stones(Color::Black).iter().map(Move::Play).chain(placed.iter().map(|&(_, mv)| mv));
    let game = SelfPlayGame {
        handicap_stones: stones.filter(|&mv| mv != Move::Pass).filter_map(action).collect(),
        packed_moves: moves.iter().filter_map(|&(_, mv)| action(mv)).collect(),
        is_record: true,
        result: record.result.map(|result| result.to_string()).unwrap_or_default(),
        ..SelfPlayGame::under(Terms { size, rules: *replay.game.rules(), komi: replay.komi })
    };

    let (mut plain, _) = game.start()?;
    for (number, &(color, mv)) in (placed.len() + 1..).zip(moves) {
        ensure!(color == plain.to_move(), "{color} plays move {number} out of turn");
        plain.play_freely(color, mv).ok().context(REARRANGED)?;
    }
    ensure!(plain.position() == replay.game.position(), REARRANGED);
    Ok(game)
}

const REARRANGED: &str = "it sets up stones after its first move";

/// Adds the owners and the lead, if the game was played to its end.
pub fn add_count(game: &mut SelfPlayGame, record: &Record, replay: &Replay) {
    let stated = match record.result {
        Some(Outcome::Win(Color::Black, Victory::Count(margin))) => Some(margin),
        Some(Outcome::Win(Color::White, Victory::Count(margin))) => Some(-margin),
        Some(Outcome::Draw) => Some(Points::ZERO),
        None | Some(Outcome::Win(_, Victory::Unstated)) if replay.game.is_over() => None,
        _ => return,
    };
    let Ok(count) = replay.count(game.handicap_stones.len(), None, Finish::Never) else { return };
    let counted = count.totals[Color::Black] - count.totals[Color::White];
    let lead = stated.unwrap_or(counted);
    if !count.is_unfinished && (lead - counted).abs().to_f64() <= MOST_DISAGREEMENT {
        game.owners = pack_owners(record.start.size(), &count.area);
        game.black_lead = lead.to_f64() as f32;
    }
}
