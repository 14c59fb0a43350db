//! What a stored game says of itself.

use anyhow::Context;
use tianyuan_rules::{
    ByColor, Color, Game, Move, Outcome, PointSet, Points, Position, Record, Size, Turns, sgf,
};
use tianyuan_service::proto::SelfPlayGame;

use crate::Terms;
use crate::search::Scoring;

/// Each side's area, as [`SelfPlayGame::owners`] holds it.
pub fn pack_owners(size: Size, area: &ByColor<PointSet>) -> Vec<u8> {
    let mut owners = vec![0; size.points()];
    for (code, color) in (1..).zip(Color::BOTH) {
        area[color].indices().for_each(|point| owners[point] = code);
    }
    owners
}

/// The last moves of a record, in which the board alone says who is ahead. They are 60 on 19×19.
pub fn late_moves(size: Size) -> usize {
    size.points() / 6
}

/// Reads a [`SelfPlayGame`] in the types of the rules.
pub trait StoredGame: Sized {
    /// A game of no moves yet.
    fn under(terms: Terms) -> Self;

    /// Its board, rules and komi.
    fn terms(&self) -> anyhow::Result<Terms>;

    /// The position before its first move, and how that is counted.
    fn start(&self) -> anyhow::Result<(Game, Scoring)>;

    /// Its result, unless it is a record that has none.
    fn outcome(&self) -> anyhow::Result<Option<Outcome>>;

    /// The positions that it gives to learn from.
    fn sample_count(&self) -> usize;

    /// Its moves, its terms and its result.
    fn to_record(&self) -> anyhow::Result<Record>;
}

impl StoredGame for SelfPlayGame {
    fn under(Terms { size, rules, komi }: Terms) -> SelfPlayGame {
        SelfPlayGame {
            width: size.width() as u32,
            height: size.height() as u32,
            rules: if rules.name() == "custom" {
                sgf::rules_name(&rules)
            } else {
                rules.name().into()
            },
            komi: komi.to_f64() as f32,
            ..SelfPlayGame::default()
        }
    }

    fn terms(&self) -> anyhow::Result<Terms> {
        Ok(Terms {
            size: Size::new(self.width as usize, self.height as usize)?,
            rules: self.rules.parse()?,
            komi: f64::from(self.komi).try_into()?,
        })
    }

    fn start(&self) -> anyhow::Result<(Game, Scoring)> {
        let (Terms { size, rules, komi }, handicap) = (self.terms()?, self.handicap_stones.len());
        let mut position = Position::new(size);
        for &stone in &self.handicap_stones {
            let Some(Move::Play(point)) = size.decode(stone as usize) else {
                anyhow::bail!("a handicap stone is off the board")
            };
            position.set(point, Some(Color::Black))?;
        }
        let game = Game::from_position(&position, Color::BOTH[usize::from(handicap > 0)], rules);
        let scoring = if self.counted_by_area {
            Scoring::by_area(komi)
        } else {
            Scoring::of(&game, komi, handicap)
        };
        Ok((game, scoring))
    }

    fn outcome(&self) -> anyhow::Result<Option<Outcome>> {
        if !self.result.is_empty() {
            return Ok(Some(self.result.parse()?));
        }
        let (rules, lead) =
            (self.terms()?.rules, Points::from_halves((2.0 * self.black_lead) as i16));
        Ok((!self.owners.is_empty()).then(|| rules.outcome(lead)))
    }

    fn sample_count(&self) -> usize {
        if self.is_record { self.packed_moves.len() } else { self.targets.len() }
    }

    fn to_record(&self) -> anyhow::Result<Record> {
        let (Terms { size, komi, .. }, mut record) = (self.terms()?, self.start()?.0.record());
        (record.komi, record.handicap) = (Some(komi), self.handicap_stones.len());
        // Under territory rules, self-play goes on after two passes.
        (record.result, record.turns) = (self.outcome()?, Turns::Free);
        let colors = [record.first, record.first.opponent()].into_iter().cycle();
        for (&action, color) in self.packed_moves.iter().zip(colors) {
            record
                .moves
                .push((color, size.decode(action as usize).context("a move is off the board")?));
        }
        if self.start()?.1.charges_stones && !self.is_record {
            // Stones after those passes were free. A prisoner for each makes a count give the same result.
            let is_end = |pair: &[(Color, Move)]| pair.iter().all(|&(_, mv)| mv == Move::Pass);
            let end = record.moves.windows(2).position(is_end).unwrap_or(record.moves.len());
            for &(color, _) in record.moves[end..].iter().filter(|(_, mv)| *mv != Move::Pass) {
                record.captured_by[color] += 1;
            }
        }
        Ok(record)
    }
}
