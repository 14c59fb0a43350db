//! A rule set: independent options.

use crate::{Color, Outcome, Points, Preset, Size, Victory};

/// A rule set. Start from a [`Preset`] and change any option.
///
/// ```
/// # use tianyuan_rules::{Preset, Repetition};
/// let mut rules = Preset::Japanese.rules();
/// rules.repetition = Repetition::Positional;
/// assert_eq!(rules.name(), "custom");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Rules {
    /// Which earlier positions a move may not bring back.
    pub repetition: Repetition,
    /// What becomes of a triple ko or a like cycle.
    pub long_cycle: LongCycle,
    /// Whether a move may take off its own chain of two or more stones.
    pub suicide: bool,
    /// What is counted.
    pub counting: Counting,
    /// Under territory counting: whether every surrounded point counts. If not, eyes in seki and
    /// false eyes that must be filled are nobody's.
    pub territory_in_seki: bool,
    /// Under territory counting: whether a pass costs a prisoner, with White passing last.
    pub pass_stones: bool,
    /// Whether each group costs its owner two points.
    pub group_tax: bool,
    /// Whether dead stones come off before the count. If not, the board is counted as it stands.
    pub remove_dead: bool,
    /// Whether Black wins a level count.
    pub black_wins_ties: bool,
    /// Whether an area count is also given in stones (*zi*).
    pub result_in_stones: bool,
    /// What White gets for Black's handicap stones.
    pub compensation: Compensation,
    /// Where handicap stones go.
    pub placement: Placement,
    /// The komi of an even game, where none is given.
    pub komi: Points,
    /// The komi of a handicap game, where none is given.
    pub handicap_komi: Points,
    /// Tells apart presets that share all their options.
    pub(crate) origin: Preset,
}

/// The ban on repeating a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Repetition {
    /// Not the position from before the opponent's last move.
    Simple,
    /// Not any earlier position.
    Positional,
    /// Not any earlier position with the same player to move.
    Situational,
}

/// What becomes of a cycle longer than a ko in which both sides capture equally.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LongCycle {
    /// Nothing special: [`Repetition`] alone decides whether it may be played.
    Ordinary,
    /// It may be played, and a game that stops in it has no result.
    NoResult,
    /// It may be played, and a game that stops in it is a draw.
    Draw,
}

/// What is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Counting {
    /// Living stones and surrounded points.
    Area,
    /// Surrounded points and prisoners.
    Territory,
}

/// The points that White gets for Black's N handicap stones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Compensation {
    /// 0.
    None,
    /// N.
    EveryStone,
    /// N − 1.
    AllButOne,
}

/// Where handicap stones go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Placement {
    /// Wherever Black likes.
    Free,
    /// On the star points, in GTP's order.
    Fixed,
}

impl Rules {
    /// The name of the preset with exactly these options, or `custom`.
    pub fn name(&self) -> &'static str {
        let same = |preset: &Preset| Rules { origin: self.origin, ..preset.rules() } == *self;
        [self.origin].into_iter().chain(Preset::all()).find(same).map_or("custom", Preset::name)
    }

    /// The komi of a game with so many handicap stones, where none is given.
    pub fn default_komi(&self, handicap: usize) -> Points {
        if handicap == 0 { self.komi } else { self.handicap_komi }
    }

    /// What White gets for so many handicap stones.
    pub fn compensation_for(&self, handicap: usize) -> Points {
        let handicap = handicap.min(Size::MAX * Size::MAX);
        Points::whole(match self.compensation {
            // It makes up for stones that an area count gives Black, as pass stones already do.
            _ if handicap < 2 || self.uses_pass_stones() => 0,
            Compensation::None => 0,
            Compensation::EveryStone => handicap,
            Compensation::AllButOne => handicap - 1,
        })
    }

    pub(crate) fn uses_pass_stones(&self) -> bool {
        self.counting == Counting::Territory && self.pass_stones
    }

    /// The result of a count in which Black leads by `lead`, komi included.
    pub fn outcome(&self, lead: Points) -> Outcome {
        match lead.halves() {
            0 if !self.black_wins_ties => Outcome::Draw,
            0.. => Outcome::Win(Color::Black, Victory::Count(lead)),
            _ => Outcome::Win(Color::White, Victory::Count(-lead)),
        }
    }
}

impl Default for Rules {
    fn default() -> Rules {
        Preset::Chinese.rules()
    }
}
