//! Every earlier position, kept small and indexed for the question that superko asks.
//!
//! A move that is no suicide adds exactly one stone to the mover's own. So the only positions it
//! can bring back are those in which the mover had one stone more than now, and each colour's
//! positions are listed by its number of stones. Hashes only nominate candidates: a repetition is
//! reported after the earlier position has been rebuilt and compared stone for stone.

use crate::board::{Bits, PerPoint};
use crate::simd::fetch;
use crate::{ByColor, Color};

/// A colour's hash is the sum of its stones' keys. The low ten bits of a key are its point, so the
/// difference between two hashes that are one stone apart names that stone.
const KEYS: [u32; 1024] = {
    let mut keys = [0; 1024];
    let mut point = 0;
    while point < keys.len() {
        let mut mixed = (point as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        keys[point] = ((mixed >> 42) as u32) << 10 | point as u32;
        point += 1;
    }
    keys
};

#[inline(always)]
fn key(point: usize) -> u32 {
    KEYS[point % KEYS.len()]
}

fn hash<const W: usize>(stones: Bits<W>) -> u32 {
    stones.iter().fold(0, |sum, point| sum.wrapping_add(key(point)))
}

const NONE: u16 = u16::MAX;

/// A position, and the move that led to it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ply {
    hash: ByColor<u32>,
    /// The last ply before this colour's present run in which it had as many stones. A *run* is a
    /// stretch of plies in which its stones do not change.
    earlier: ByColor<u16>,
    /// The stones of each colour taken off so far.
    pub lost: ByColor<u16>,
    /// The spare point for a pass, and for the starting position.
    pub action: u16,
    pub mover: Color,
}

impl Ply {
    #[inline(always)]
    fn removed_so_far(&self) -> usize {
        usize::from(self.lost[Color::Black] + self.lost[Color::White])
    }
}

#[repr(C)]
pub(crate) struct History<const W: usize> {
    /// The present position; also the last of `plies`.
    pub now: Ply,
    pub count: ByColor<u16>,
    /// The starting position, then one for each move.
    pub plies: Vec<Ply>,
    /// Every stone taken off, in order.
    removed: Vec<u16>,
    /// For each number of stones, the last ply in which a colour had so many.
    latest: ByColor<PerPoint<u16, W>>,
}

impl<const W: usize> History<W> {
    /// Starts from a position as if `mover` had just played `action`, which must put no stone.
    pub fn new(stones: &ByColor<Bits<W>>, mover: Color, action: usize) -> Self {
        let now = Ply {
            hash: ByColor::from_fn(|color| hash(stones[color])),
            earlier: ByColor::new(NONE, NONE),
            lost: ByColor::default(),
            action: action as u16,
            mover,
        };
        let count = ByColor::from_fn(|color| stones[color].len() as u16);
        let mut latest = ByColor::from_fn(|_| PerPoint::filled(NONE));
        for color in Color::BOTH {
            latest[color][count[color].into()] = 0;
        }
        History { now, count, plies: vec![now], removed: Vec::new(), latest }
    }

    /// Makes room, so that so many more moves allocate nothing.
    pub fn reserve(&mut self, moves: usize) {
        self.plies.reserve_exact(moves);
        let on_board = self.count[Color::Black] + self.count[Color::White];
        self.removed.reserve_exact(moves + usize::from(on_board));
    }

    #[inline(always)]
    pub fn fetch_header(&self) {
        fetch(&self.removed);
    }

    #[inline(always)]
    pub fn fetch_for_move(&self) {
        fetch(self.plies.as_ptr().wrapping_add(self.plies.len() + 1));
        for color in Color::BOTH {
            fetch(self.latest[color].address(usize::from(self.count[color]) + 1));
        }
    }

    /// The first ply that [`Self::suspects`] will read.
    #[inline(always)]
    pub fn fetch_suspect(&self, color: Color) {
        let latest = self.latest[color][usize::from(self.count[color]) + 1];
        fetch(self.plies.as_ptr().wrapping_add(usize::from(latest).min(self.plies.len())));
    }

    /// Notes a stone that the move in progress takes off.
    #[inline(always)]
    pub fn remove(&mut self, color: Color, point: usize) {
        self.now.hash[color] = self.now.hash[color].wrapping_sub(key(point));
        self.now.lost[color] += 1;
        self.count[color] -= 1;
        self.removed.push(point as u16);
    }

    /// Notes the stone that the move in progress puts down.
    #[inline(always)]
    pub fn add(&mut self, color: Color, point: usize) {
        self.now.hash[color] = self.now.hash[color].wrapping_add(key(point));
        self.count[color] += 1;
    }

    /// Ends the move in progress.
    #[inline(always)]
    pub fn push(&mut self, mover: Color, action: usize) {
        let number = self.plies.len() as u16;
        for color in Color::BOTH {
            let latest = &mut self.latest[color][self.count[color].into()];
            // Within one move, a colour's stones change only if their number does.
            let same_run = *latest == number - 1;
            self.now.earlier[color] =
                std::hint::select_unpredictable(same_run, self.now.earlier[color], *latest);
            *latest = number;
        }
        (self.now.mover, self.now.action) = (mover, action as u16);
        self.plies.push(self.now);
    }

    /// The last ply of each run in which `color` had `count` stones, latest first.
    #[inline(always)]
    fn runs(&self, color: Color, count: usize) -> impl Iterator<Item = (usize, &Ply)> {
        let mut next = usize::from(self.latest[color][count]);
        std::iter::from_fn(move || {
            let (number, ply) = (next, self.plies.get(next)?);
            next = ply.earlier[color].into();
            Some((number, ply))
        })
    }

    /// Every point where one more stone may give `color` stones that it has had before. No other
    /// move, suicide apart, can repeat a position.
    #[inline(always)]
    pub fn suspects(&self, color: Color) -> impl Iterator<Item = usize> {
        self.runs(color, usize::from(self.count[color]) + 1).filter_map(move |(_, ply)| {
            let difference = ply.hash[color].wrapping_sub(self.now.hash[color]);
            let point = difference as usize % KEYS.len();
            (key(point) == difference && point < W * 64).then_some(point)
        })
    }

    /// The plies whose position may be `wanted`, latest first. Confirm with [`Self::stones_at`].
    pub fn candidates(&self, wanted: &ByColor<Bits<W>>) -> impl Iterator<Item = usize> {
        let hashes = ByColor::from_fn(|color| hash(wanted[color]));
        let same_black =
            move |&ply: &usize| self.plies[ply].hash[Color::Black] == hashes[Color::Black];
        self.runs(Color::Black, wanted[Color::Black].len())
            .flat_map(move |(last, _)| (0..=last).rev().take_while(same_black))
            .filter(move |&ply| self.plies[ply].hash == hashes)
    }

    /// The position at an earlier ply, rebuilt from the present `stones`.
    pub fn stones_at(&self, ply: usize, mut stones: ByColor<Bits<W>>) -> ByColor<Bits<W>> {
        (ply + 1..self.plies.len()).rev().for_each(|later| self.take_back(later, &mut stones));
        stones
    }

    /// Turns the position at a ply into the one before it.
    #[inline(always)]
    pub fn take_back(&self, ply: usize, stones: &mut ByColor<Bits<W>>) {
        let (before, after) = (&self.plies[ply - 1], &self.plies[ply]);
        // One move takes off stones of one colour only.
        let black_lost = after.lost[Color::Black] != before.lost[Color::Black];
        let loser = if black_lost { Color::Black } else { Color::White };
        for &point in &self.removed[before.removed_so_far()..after.removed_so_far()] {
            stones[loser].insert(point.into());
        }
        stones[after.mover].remove(after.action.into());
    }
}

impl<const W: usize> Clone for History<W> {
    fn clone(&self) -> Self {
        History { plies: self.plies.clone(), removed: self.removed.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        (self.now, self.count, self.latest) = (source.now, source.count, source.latest);
        self.plies.clone_from(&source.plies);
        self.removed.clone_from(&source.removed);
    }
}

#[cfg(test)]
pub(super) fn colliding_sets(points: usize) -> [Vec<usize>; 2] {
    let mut seen = std::collections::HashMap::new();
    let sets =
        (0..points).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| vec![a, b, c])));
    for set in sets {
        if let Some(other) = seen.insert(hash::<10>(set.iter().copied().collect()), set.clone()) {
            return [other, set];
        }
    }
    panic!("no two sets of three stones share a hash");
}
