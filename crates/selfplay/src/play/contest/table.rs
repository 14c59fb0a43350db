//! Two entrants and their officials, who play one game of a match after another.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::Context;
use rand::{Rng, SeedableRng};
use tianyuan_rules::{Color, Dead, Game, Move, Outcome, Position, Record, Victory};

use super::entrant::{Choice, Seat};
use super::program::Program;
use super::referee::Referee;
use super::{Contest, Played};
use crate::play::{Players, Searching, Start, Turn, opening};
use crate::{Random, Terms};

/// One game of a match at a time.
pub struct Table {
    contest: Arc<Contest>,
    /// The games that all tables have begun.
    begun: Arc<AtomicU32>,
    seats: [Seat; 2],
    judge: Option<Program>,
    referee: Option<Referee>,
    /// Of the game in hand, from 0.
    index: u32,
    foul: Option<String>,
}

impl Table {
    pub(super) fn new(contest: &Arc<Contest>, begun: &Arc<AtomicU32>) -> anyhow::Result<Table> {
        let [first, second] = &contest.entrants;
        Ok(Table {
            contest: contest.clone(),
            begun: begun.clone(),
            seats: [first.seat(contest.style)?, second.seat(contest.style)?],
            judge: contest.judge.as_deref().map(Program::start).transpose()?,
            referee: contest.referee.as_deref().map(Referee::connect).transpose()?,
            index: 0,
            foul: None,
        })
    }

    fn first(&self) -> Color {
        Color::BOTH[self.index as usize % 2]
    }

    fn seat_of(&self, color: Color) -> usize {
        usize::from(color != self.first())
    }

    /// Names the game in an error.
    fn in_game<T>(
        &mut self,
        act: impl FnOnce(&mut Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        act(self).with_context(|| format!("game {}", self.index + 1))
    }
}

impl Players for Table {
    type Finished = Played;

    fn start(&mut self) -> anyhow::Result<Option<Start>> {
        let Contest { terms, games, opening_moves, seed, .. } = *self.contest;
        self.index = self.begun.fetch_add(1, Ordering::Relaxed);
        if self.index >= games {
            return Ok(None);
        }
        let mut rng = Random::seed_from_u64(u64::from(seed) << 32 | u64::from(self.index / 2));
        let opening = opening::varied(terms.size, opening_moves, &mut rng);
        self.in_game(|table| {
            table.seats.iter_mut().try_for_each(|seat| seat.new_game(terms, rng.next_u64()))?;
            table.judge.iter_mut().try_for_each(|judge| judge.new_game(terms.size, terms.komi))
        })?;
        let game = Game::new(terms.size, terms.rules);
        Ok(Some(Start { game, resumes: false, opening, move_limit: 4 * terms.size.points() }))
    }

    fn turn(&mut self, game: &Game) -> anyhow::Result<Turn> {
        let (color, komi) = (game.to_move(), self.contest.terms.komi);
        let seat = self.seat_of(color);
        let foul = match self.in_game(|table| table.seats[seat].choose(game, komi))? {
            Choice::Search => return Ok(Turn::Search),
            Choice::Resign => return Ok(Turn::Concede(Victory::Resignation)),
            Choice::Move(mv) => match game.check(color, mv) {
                Ok(_) => return Ok(Turn::Play(mv)),
                Err(cause) => format!("playing {mv}: {cause}"),
            },
            Choice::Unreadable(answer) => format!("answering {answer:?}, which is no move"),
        };
        self.foul = Some(format!("{color} forfeits by {foul}"));
        Ok(Turn::Concede(Victory::Forfeit))
    }

    fn searching(&mut self, color: Color) -> Searching<'_> {
        let seat = self.seat_of(color);
        let net = self.contest.entrants[..seat].iter().filter_map(|it| it.visits()).count();
        let Seat::Model { thinker, .. } = &mut self.seats[seat] else {
            unreachable!("only a net asks to search")
        };
        thinker.searching(net)
    }

    fn played(&mut self, color: Color, mv: Move, is_opening: bool) -> anyhow::Result<()> {
        let mover = self.seat_of(color);
        self.in_game(|table| {
            if is_opening {
                table.seats[mover].tell(color, mv)?;
            }
            table.seats[1 - mover].tell(color, mv)?;
            table.judge.iter_mut().try_for_each(|judge| judge.tell(color, mv))
        })
    }

    fn finish(&mut self, game: &Game, conceded: Option<Outcome>) -> anyhow::Result<Played> {
        let Terms { size, rules, komi } = self.contest.terms;
        let mut record = Record::new(Position::new(size));
        (record.rules, record.komi, record.moves) =
            (Some(rules), Some(komi), game.moves().collect());
        let outcome = self.in_game(|table| {
            let refereed = table.referee.as_mut().map(|it| it.count(&record)).transpose()?;
            Ok(match (conceded.or(refereed), &mut table.judge) {
                (Some(outcome), _) => outcome,
                (None, Some(judge)) => judge.ask("final_score")?.parse()?,
                (None, None) => game.count(komi, 0, &Dead::Auto)?.outcome,
            })
        })?;
        record.result = Some(outcome);
        Ok(Played { number: self.index + 1, first: self.first(), record, foul: self.foul.take() })
    }
}
