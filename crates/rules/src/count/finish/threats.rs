//! What threatens a side's living stones, and the moves that protect them.

use std::collections::HashMap;

use super::endgame::Endgame;
use super::search::Play;
use crate::Color;
use crate::board::Bits;
use crate::life::{Attack, Reader, hash_words};

/// The most protective moves that one dame may force.
const MOST: usize = 3;
/// A chain with more liberties is out of reach of any attack that is read.
const SHORT: usize = 4;
/// The highest order of attack that is read. Order 3 takes three times as long, and gains nothing.
const ORDER: usize = 2;
/// After so many positions only ataris are read, so that no board takes long.
const BUDGET: usize = 600_000;

pub(super) struct Threats<const W: usize> {
    reader: Reader<W>,
    /// By the stones around the chains in question.
    known: HashMap<u64, Option<Attack<W>>>,
    /// Living stones whose capture is no threat.
    pub given_up: Bits<W>,
    pub seki: Bits<W>,
}

impl<const W: usize> Threats<W> {
    pub fn new(endgame: &Endgame<W>, seki: Bits<W>) -> Self {
        // Stones inside a dead group's eye space are there to be captured, and no dame changes that.
        let (board, living) = (&endgame.board, endgame.living());
        let mut given_up = Bits::EMPTY;
        for color in Color::BOTH {
            let outside = board.grid.touching(endgame.neutral() | living[color.opponent()]);
            let inside = board
                .chains(living[color] & board.grid.touching(endgame.dead))
                .filter(|chain| !chain.meets(outside));
            given_up = inside.fold(given_up, |all, chain| all | chain);
        }
        Threats { reader: Reader::new(), known: HashMap::new(), given_up, seki }
    }

    pub fn positions(&self) -> usize {
        self.reader.positions
    }

    pub fn is_spent(&self) -> bool {
        self.positions() > BUDGET
    }

    pub fn spend(&mut self, positions: usize) {
        self.reader.positions += positions;
    }

    /// An attack on a side's living stones on or beside these points.
    pub fn against(
        &mut self,
        endgame: &Endgame<W>,
        color: Color,
        around: Bits<W>,
    ) -> Option<Attack<W>> {
        let (board, grid) = (&endgame.board, endgame.board.grid);
        let short = |points: Bits<W>| {
            let chains = board
                .chains(points & board.stones[color])
                .filter(|&chain| board.liberties(chain).len() <= SHORT);
            chains.fold(Bits::EMPTY, |all, chain| all | chain)
        };
        let beside = short(around | grid.touching(around));
        if beside.is_empty() {
            return None;
        }
        let near = beside | short(grid.touching(board.liberties(beside)));
        let mut living = endgame.living();
        living[color] -= self.given_up;

        // What an attack can depend on: these chains, their room, and the short chains around that.
        let mut seen = near | grid.touching(near);
        for _ in 0..2 {
            seen |= grid.touching(seen & board.empty());
        }
        for chain in board.chains(seen & board.occupied()) {
            let liberties = board.liberties(chain);
            if liberties.len() <= SHORT {
                seen |= chain | grid.touching(chain);
            }
        }
        let parts =
            [near, seen, seen & board.stones[color], seen & board.empty(), seen & living[color]];
        let key = hash_words(parts.into_iter().flat_map(|part| part.0));
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let order = if self.is_spent() { 1 } else { ORDER };
        let attack = self.reader.attack(board, living, color.opponent(), near, order);
        self.known.insert(key, attack);
        attack
    }

    pub fn is_safe(&mut self, endgame: &Endgame<W>, color: Color, stone: usize) -> bool {
        !endgame.board.is_in_atari(stone)
            && self.against(endgame, color, Bits::single(stone)).is_none()
    }

    /// The shortest ways to meet a threat, those that cost no point first. `None` if there is no threat,
    /// and one empty play if nothing meets it.
    pub fn answers(
        &mut self,
        endgame: &Endgame<W>,
        color: Color,
        around: Bits<W>,
    ) -> Option<Vec<Play>> {
        let threat = self.against(endgame, color, around)?;
        let mut found = (1..=if self.is_spent() { 1 } else { MOST })
            .map(|moves| self.defences(endgame, color, around, &threat, moves));
        Some(found.find(|plays| !plays.is_empty()).unwrap_or(vec![Vec::new()]))
    }

    fn defences(
        &mut self,
        endgame: &Endgame<W>,
        color: Color,
        around: Bits<W>,
        threat: &Attack<W>,
        moves: usize,
    ) -> Vec<Play> {
        let (points, neutral) = (threat.zone & endgame.harmless(color), endgame.neutral());
        let mut plays = Vec::new();
        for point in (points & neutral).iter().chain((points - neutral).iter()) {
            let (after, around) =
                (endgame.boxed_after(color, &[point]), around | Bits::single(point));
            // A snapback saves the stones, but leaves the opponent a threat that it cannot answer.
            if after.board.is_in_atari(point) && after.board.chain_size(point) == 1 {
                continue;
            }
            match self.against(&after, color, around) {
                None => plays.push(vec![point]),
                Some(next) if moves > 1 && plays.is_empty() => {
                    let rest = self.defences(&after, color, around, &next, moves - 1);
                    plays.extend(rest.into_iter().map(|rest| [vec![point], rest].concat()));
                }
                Some(_) => {}
            }
        }
        plays
    }

    /// A protective move after which a side can fill a dame safely, and that dame.
    pub fn prepared(&mut self, endgame: &Endgame<W>, color: Color, dame: usize) -> Option<Play> {
        let (board, single) = (&endgame.board, Bits::single(dame));
        if board.grid.touching(single).meets(self.seki) {
            return None;
        }
        let own = board.grid.flood(single, board.stones[color]);
        let zone = match board.breathes(color, dame) {
            true => self.against(&endgame.after(color, dame), color, single)?.zone,
            false => board.liberties(board.grid.flood(own, endgame.dead)),
        };
        let (points, neutral) = ((zone & endgame.harmless(color)) - single, endgame.neutral());
        let point = (points & neutral).iter().chain((points - neutral).iter()).find(|&point| {
            let ready = endgame.after(color, point);
            ready.harmless(color).contains(dame)
                && self.is_safe(&ready, color, point)
                && self.is_safe(&ready.after(color, dame), color, dame)
        })?;
        Some(vec![point, dame])
    }
}
