//! Reads whether living stones can be captured, by lambda search (Thomsen 2000).
//!
//! A move of order 1 is an atari. A move of a higher order threatens to win by moves of the order
//! below. Only threats are tried, and only the answers that touch what the threat depends on.

use crate::board::{Bits, Board};
use crate::{ByColor, Color};

/// The attacker's moves in one line. A longer chase does not fit inside a territory.
const DEPTH: usize = 10;
/// What a move of each order uses up of that depth.
const COSTS: [usize; 4] = [0, 1, 2, 3];
/// The positions that one question may look at, for each order.
const BUDGET: usize = 4_000;
const TABLE: usize = 1 << 14;

/// An attack that works.
#[derive(Clone, Copy)]
pub(crate) struct Attack<const W: usize> {
    pub first: usize,
    /// A move of the defender anywhere else leaves the attack as it is.
    pub zone: Bits<W>,
    /// Whether it needs the attacker to win a ko.
    pub is_ko: bool,
    pub order: usize,
    /// The stones that it captures if the defender plays elsewhere.
    pub prey: Bits<W>,
}

/// What a line of play has come to, apart from the board.
#[derive(Clone, Copy)]
struct Line<const W: usize> {
    /// The stones whose capture wins.
    prey: Bits<W>,
    /// The attack stays among the chains on these points.
    near: Bits<W>,
    depth: usize,
    has_ko_threat: bool,
}

pub(crate) struct Reader<const W: usize> {
    attacker: Color,
    /// The attacker's living stones, which it may not give up.
    guarded: Bits<W>,
    budget: usize,
    /// The positions in which the attack failed during this question: a hash, and the depth read.
    failures: Vec<(u64, u8)>,
    question: u64,
    pub positions: usize,
}

impl<const W: usize> Reader<W> {
    pub fn new() -> Self {
        let failures = vec![(0, 0); TABLE];
        Reader {
            attacker: Color::Black,
            guarded: Bits::EMPTY,
            budget: 0,
            failures,
            question: 0,
            positions: 0,
        }
    }

    /// An attack of at most this order on the living chains that have a stone in `near`.
    pub fn attack(
        &mut self,
        board: &Board<W>,
        living: ByColor<Bits<W>>,
        attacker: Color,
        near: Bits<W>,
        most: usize,
    ) -> Option<Attack<W>> {
        (self.attacker, self.guarded) = (attacker, living[attacker]);
        self.question += 1;
        let line =
            Line { prey: living[attacker.opponent()], near, depth: DEPTH, has_ko_threat: true };
        (0..=most).find_map(|order| {
            self.budget = BUDGET;
            let found = self.search(board, line, order);
            self.positions += BUDGET - self.budget;
            found.map(|attack| Attack { order, ..attack })
        })
    }

    fn search(&mut self, board: &Board<W>, line: Line<W>, order: usize) -> Option<Attack<W>> {
        let chains = line.near & board.stones[self.attacker.opponent()];
        if let Some(capture) = self.capture(board, line, chains) {
            return Some(capture);
        }
        if order == 0 || line.depth == 0 || self.budget == 0 {
            return None;
        }
        let key = self.key(board, line, order);
        let (known, depth) = self.failures[key as usize % TABLE];
        if known == key && usize::from(depth) >= line.depth {
            return None;
        }
        let mut tried = Bits::EMPTY;
        for moves in self.attacks(board, line, chains, order) {
            for point in (moves - tried).iter() {
                if let Some(attack) = self.threaten(board, line, order, point) {
                    return Some(attack);
                }
            }
            tried |= moves;
        }
        self.failures[key as usize % TABLE] = (key, line.depth as u8);
        None
    }

    /// A capture of prey that is not lost again in a snapback.
    fn capture(&self, board: &Board<W>, line: Line<W>, chains: Bits<W>) -> Option<Attack<W>> {
        let attacker = self.attacker;
        let in_atari = (chains & line.prey).filter(|stone| board.is_in_atari(stone));
        board.chains(in_atari).find_map(|chain| {
            let first = board.liberties(chain).first()?;
            let (taken, liberties) = (
                board.removed_by(attacker, first)[attacker.opponent()],
                board.liberties_after(attacker, first),
            );
            let joined = board.grid.flood(Bits::single(first), board.stones[attacker]);
            let is_ko = liberties.len() == 1 && joined.len() == 1 && taken.len() == 1;
            let is_snapback = liberties.len() == 1 && !is_ko && joined.len() >= taken.len();
            // One stone taken deep inside a territory gives the attacker no life.
            let is_cut_off =
                !joined.meets(self.guarded) && !board.grid.touching(taken).meets(self.guarded);
            if is_cut_off && taken.len() == 1 {
                return None;
            }
            let zone = Bits::single(first) | self.weak_liberties(board, chain | joined, 2);
            (!is_snapback && (line.has_ko_threat || !board.is_ko(attacker, first)))
                .then_some(Attack { first, zone, is_ko, order: 0, prey: chain })
        })
    }

    /// The moves that may be threats of this order, the likeliest first.
    fn attacks(
        &self,
        board: &Board<W>,
        line: Line<W>,
        chains: Bits<W>,
        order: usize,
    ) -> [Bits<W>; 5] {
        let mut moves = [Bits::EMPTY; 5];
        for chain in board.chains(chains) {
            let liberties = board.liberties(chain);
            let count = liberties.len();
            if count == 0 || count > order + 1 || count > 1 && !chain.meets(line.prey) {
                continue;
            }
            moves[count - 1] |= liberties;
            if count <= order {
                // A net, or a move that makes an approach safe.
                moves[4] |=
                    board.liberties(liberties) | self.weak_liberties(board, chain | liberties, 1);
            }
        }
        let mut playable = board.playable(self.attacker);
        playable.insert_if(line.has_ko_threat, board.ko(self.attacker));
        moves.map(|moves| moves & playable)
    }

    /// The attack that starts with this move, if it is a threat that has no answer.
    #[inline(never)]
    fn threaten(
        &mut self,
        board: &Board<W>,
        mut line: Line<W>,
        order: usize,
        first: usize,
    ) -> Option<Attack<W>> {
        let (attacker, defender) = (self.attacker, self.attacker.opponent());
        let retakes = board.is_ko(attacker, first);
        line.has_ko_threat &= !retakes;
        let board = &self.after(board, &mut line, attacker, first);
        let (below, threat) =
            (0..order).filter(|&below| COSTS[below + 1] <= line.depth).find_map(|below| {
                let line = Line { depth: line.depth - COSTS[below + 1], ..line };
                Some((below, self.search(board, line, below)?))
            })?;
        line.depth -= COSTS[below + 1];

        let single = Bits::single(first);
        let mut zone = threat.zone | single | self.weak_liberties(board, single, below + 2);
        let mut is_ko = retakes || threat.is_ko || board.ko(defender) != board.grid.spare();
        let answers = zone & board.playable(defender);
        let is_capture = |point| {
            board.grid.neighbors(point).any(|it| board.holds(attacker, it) && board.is_in_atari(it))
        };
        let captures = answers.filter(is_capture);
        let direct = answers & Bits::single(threat.first);
        for point in captures
            .iter()
            .chain((direct - captures).iter())
            .chain((answers - direct - captures).iter())
        {
            let attack = self.answer(board, line, order, point)?;
            zone |= attack.zone;
            is_ko |= attack.is_ko;
        }
        Some(Attack { first, zone, is_ko, order, prey: threat.prey })
    }

    #[inline(never)]
    fn answer(
        &mut self,
        board: &Board<W>,
        mut line: Line<W>,
        order: usize,
        point: usize,
    ) -> Option<Attack<W>> {
        let board = &self.after(board, &mut line, self.attacker.opponent(), point);
        if !self.guarded.is_within(board.stones[self.attacker]) {
            return None;
        }
        // A throw-in is there to be captured.
        line.prey.insert_if(!board.is_in_atari(point), point);
        let mut attack =
            (order.min(1)..=order).find_map(|order| self.search(board, line, order))?;
        attack.zone.insert(point);
        Some(attack)
    }

    #[inline(always)]
    fn after(
        &mut self,
        board: &Board<W>,
        line: &mut Line<W>,
        color: Color,
        point: usize,
    ) -> Board<W> {
        self.budget = self.budget.saturating_sub(1);
        let mut next = *board;
        next.play(color, point, |_, removed| line.prey.remove(removed));
        let single = Bits::single(point);
        let beside = board.grid.touching(single);
        line.near |= single | beside | board.grid.touching(beside & next.empty());
        if color == self.attacker && next.chain_size(point) > 1 {
            line.near |= board.grid.touching(next.chain(point) - self.guarded);
        }
        next
    }

    /// The liberties of the attacker's chains, on or beside these points, that have at most `most`.
    fn weak_liberties(&self, board: &Board<W>, points: Bits<W>, most: usize) -> Bits<W> {
        let stones = (points | board.grid.touching(points)) & board.stones[self.attacker];
        let few = stones.filter(|stone| board.contacts(stone) <= 4 * most);
        let liberties = board.chains(few).map(|chain| board.liberties(chain));
        liberties
            .filter(|liberties| liberties.len() <= most)
            .fold(Bits::EMPTY, |all, some| all | some)
    }

    fn key(&self, board: &Board<W>, line: Line<W>, order: usize) -> u64 {
        let rest = [
            self.question,
            order as u64,
            board.ko(self.attacker) as u64,
            line.has_ko_threat.into(),
        ];
        super::hash(board, rest)
    }
}
