//! Who owns what at the end, and who won.

mod finish;
mod sum;
pub(crate) mod territory;

pub use finish::Finish;

use crate::board::{Bits, Grid, Wide};
use crate::life::{ChainStatus, Verdict};
use crate::{
    ByColor, Color, Counting, Game, Move, Outcome, Point, PointSet, Points, Position, Rules,
};
use finish::Finished;

/// Which stones are dead.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dead {
    /// Let the engine judge, the same way every time. Under rules that count the board as it
    /// stands, none are dead.
    Auto,
    /// The chains through these stones, which may be none.
    Chains(Vec<Point>),
}

/// A point named as a dead stone has no stone on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no stone on {0} to mark as dead")]
pub struct NoStoneError(Point);

/// A count: the owners, the dead stones, and each term of the sum.
///
/// A side's total is its `area`, or its `territory` plus `prisoners`, less its `group_tax`. White
/// adds `komi` and `compensation`.
///
/// ```
/// use tianyuan_rules::{Color, Dead, Game, Preset};
///
/// let position = ". X O . / O X O . / . X O . / . X O .".parse()?;
/// let game = Game::from_position(&position, Color::Black, Preset::Japanese.rules());
/// let count = game.count("0.5".parse()?, 0, &Dead::Chains(vec!["A3".parse()?]))?;
/// assert_eq!((count.territory[Color::Black].len(), count.prisoners[Color::Black]), (4, 1));
/// assert_eq!(count.outcome.to_string(), "B+0.5");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Count {
    /// The result: that of the totals, unless [`Game::outcome_without_count`] has one.
    pub outcome: Outcome,
    /// The rules that were applied.
    pub rules: Rules,
    /// The stones that were taken off as dead.
    pub dead: PointSet,
    /// Each side's living stones, and the other points that reach only those.
    pub area: ByColor<PointSet>,
    /// The surrounded points that count, those under dead stones included.
    pub territory: ByColor<PointSet>,
    /// The stones that each side captured in play, its opponent's dead stones, and any pass stones.
    pub prisoners: ByColor<usize>,
    /// What each side pays for its groups.
    pub group_tax: ByColor<Points>,
    /// What White gets for moving second.
    pub komi: Points,
    /// What White gets for Black's handicap stones.
    pub compensation: Points,
    /// Each side's points.
    pub totals: ByColor<Points>,
    /// The points that further play could still win or lose: open borders and unsettled groups.
    pub unsettled: PointSet,
    /// Every chain's status.
    pub chains: Vec<ChainStatus>,
    /// The living stones and the territory, as a position of their owner's colour.
    pub owners: Position,
    /// Whether the game is far from its end. Its result then says little.
    pub is_unfinished: bool,
    /// The moves that were played before the count: the last ko, the dame and the protective moves.
    /// All the other fields but `dead` and `chains` describe the board after them.
    pub finishing_moves: Vec<(Color, Point)>,
    /// Where the caller's wishes went against the rules.
    pub warnings: Vec<String>,
}

impl Count {
    /// Whether the game is finished enough for the result to be trusted.
    pub fn is_settled(&self) -> bool {
        self.unsettled.is_empty()
    }
}

impl Game {
    /// Counts the game, after finishing it where [`Finish::Auto`] does. An unfinished game gets a result
    /// too, which is not [settled](Count::is_settled).
    pub fn count(&self, komi: Points, handicap: usize, dead: &Dead) -> Result<Count, NoStoneError> {
        self.count_with(komi, handicap, dead, Finish::Auto)
    }

    /// The same, with a choice of whether the game is finished first.
    ///
    /// ```
    /// use tianyuan_rules::{Color, Dead, Finish, Game, Preset};
    ///
    /// // Once Black has filled the dame at E1, White must connect at G1.
    /// let rows = ". X . X O O . O . / X X X X O O O O O / . . . X X X O . O / . X . X . O . O O";
    /// let game = Game::from_position(&rows.parse()?, Color::Black, Preset::Japanese.rules());
    /// let count = |finish| game.count_with(Default::default(), 0, &Dead::Chains(vec![]), finish);
    /// assert!(count(Finish::Never)?.finishing_moves.is_empty());
    /// assert_eq!(count(Finish::Always)?.finishing_moves.last(), Some(&(Color::White, "G1".parse()?)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn count_with(
        &self,
        komi: Points,
        handicap: usize,
        dead: &Dead,
        finish: Finish,
    ) -> Result<Count, NoStoneError> {
        let (rules, recorded) = (*self.rules(), self.position());
        let (size, grid) = (recorded.size(), Grid::of(recorded.size()));
        let mut life = match dead {
            Dead::Auto if rules.remove_dead => Verdict::estimated(&recorded, &rules),
            Dead::Auto => Verdict::given(&recorded, Wide::EMPTY),
            Dead::Chains(stones) => Verdict::given(&recorded, chains_through(&recorded, stones)?),
        };
        let is_finished_first = match finish {
            Finish::Auto => {
                let is_left_open =
                    *dead == Dead::Auto && !self.has_closing_passes() && !life.is_unfinished;
                is_left_open
                    && rules.counting == Counting::Territory
                    && rules.remove_dead
                    && !rules.uses_pass_stones()
                    && !self.is_in_long_cycle()
            }
            Finish::Always => true,
            Finish::Never => false,
        };
        let end = if is_finished_first {
            Finished::played_out(self, &mut life)
        } else {
            Finished::as_it_stands(recorded, &life)
        };
        let position = end.position;

        let living = ByColor::from_fn(|color| position.stones[color] - end.dead);
        let area = area(grid, living);
        let by_territory = rules.counting == Counting::Territory;
        let territory = if by_territory && !rules.territory_in_seki {
            territory::outside_seki(&position, end.dead)
        } else {
            ByColor::from_fn(|color| area[color] - living[color])
        };

        let pass_stones =
            if rules.uses_pass_stones() { self.pass_stones() } else { ByColor::default() };
        let prisoners = ByColor::from_fn(|color| {
            let dead = position.stones[color.opponent()] & end.dead;
            self.captured_by()[color]
                + end.captured_by[color]
                + dead.len()
                + pass_stones[color.opponent()]
        });
        let group_tax = ByColor::from_fn(|color| {
            Points::whole(if rules.group_tax { 2 * grid.parts(area[color]).count() } else { 0 })
        });
        let compensation = rules.compensation_for(handicap);
        let mut totals = ByColor::from_fn(|color| {
            let points = if by_territory {
                territory[color].len() + prisoners[color]
            } else {
                area[color].len()
            };
            Points::whole(points) - group_tax[color]
        });
        totals[Color::White] = totals[Color::White] + komi + compensation;

        let counted = rules.outcome(totals[Color::Black] - totals[Color::White]);
        let sets = |bits: ByColor<Wide>| ByColor::from_fn(|color| PointSet::of(size, bits[color]));
        let is_overruled = !rules.remove_dead && !life.dead.is_empty();
        let warning =
            "these rules count the board as it stands, but the dead stones given were taken off";
        Ok(Count {
            warnings: is_overruled.then(|| warning.into()).into_iter().collect(),
            finishing_moves: end.moves,
            is_unfinished: life.is_unfinished && (rules.remove_dead || !self.has_closing_passes()),
            outcome: self.outcome_without_count().unwrap_or(counted),
            rules,
            dead: PointSet::of(size, life.dead),
            area: sets(area),
            territory: sets(territory),
            prisoners,
            group_tax,
            komi,
            compensation,
            totals,
            unsettled: PointSet::of(size, end.unsettled),
            chains: life.chains,
            owners: Position::of(size, ByColor::from_fn(|color| living[color] | territory[color])),
        })
    }

    /// Whether the last two moves were passes, even if play may go on.
    fn has_closing_passes(&self) -> bool {
        self.is_over()
            || self.moves().rev().take_while(|&(_, mv)| mv == Move::Pass).nth(1).is_some()
    }

    /// The stones that each side hands over for passing, with White made to move last.
    fn pass_stones(&self) -> ByColor<usize> {
        let mut passes = self.pass_count();
        passes[Color::White] += usize::from(self.to_move() == Color::White);
        passes
    }
}

/// Each side's stones, and the other points that reach only those.
#[inline(always)]
pub(crate) fn area<const W: usize>(grid: &Grid, living: ByColor<Bits<W>>) -> ByColor<Bits<W>> {
    let open = grid.all() - living[Color::Black] - living[Color::White];
    let (black, white) =
        (grid.flood(living[Color::Black], open), grid.flood(living[Color::White], open));
    ByColor::new(black - white, white - black)
}

pub(crate) fn chains_through(position: &Position, stones: &[Point]) -> Result<Wide, NoStoneError> {
    let mut named = Wide::EMPTY;
    for &point in stones {
        let index =
            position.size().index(point).filter(|&index| position.occupied().contains(index));
        named.insert(index.ok_or(NoStoneError(point))?);
    }
    let of = |color| {
        Grid::of(position.size()).flood(named & position.stones[color], position.stones[color])
    };
    Ok(of(Color::Black) | of(Color::White))
}
