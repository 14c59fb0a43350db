//! A game as it was written down, before anyone has judged it.

use std::sync::Arc;

use crate::board::Wide;
use crate::{
    ByColor, Color, HandicapError, Move, Outcome, Placement, Point, Points, Position, Preset,
    Rules, Size,
};

/// One line of play, and what its source says about it. Nothing in it has been checked against the
/// rules: [`Record::replay`] does that. To judge it by other rules or komi, set them here first.
///
/// ```
/// use tianyuan_rules::{Preset, Record};
///
/// let mut record = Record::with_handicap("9".parse()?, Preset::Japanese.rules(), 2)?;
/// for mv in ["E5", "E4", "C3"] {
///     record.moves.push((record.next_color(), mv.parse()?));
/// }
/// let offense = record.replay().illegal.ok_or("C3 has a handicap stone")?;
/// assert_eq!((offense.number, offense.cause.reason()), (3, "occupied"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// The board before the first move, with set-up and handicap stones.
    pub start: Position,
    /// Who is to move in that position.
    pub first: Color,
    /// The prisoners that each side took before that position.
    pub captured_by: ByColor<usize>,
    /// The moves.
    pub moves: Vec<(Color, Move)>,
    /// How strictly turns are held.
    pub turns: Turns,
    /// Play went on after so many moves, so no pass among them counts towards ending it. That is so
    /// after a dispute about the count, and after a turn lost to a foul. SGF has no place for it.
    pub resumed_after: Option<usize>,
    /// The rules, if the source names them, or says something else that points to them.
    pub rules: Option<Rules>,
    /// The komi, if the source gives it.
    pub komi: Option<Points>,
    /// The number of handicap stones. 1 only means that Black moves first without the usual komi.
    pub handicap: usize,
    /// The points that the source marks as each side's territory at the end.
    pub marked_territory: ByColor<Vec<Point>>,
    /// The result that the source states.
    pub result: Option<Outcome>,
    /// The players' names.
    pub players: ByColor<String>,
    /// What had to be guessed in reading it.
    pub warnings: Vec<String>,
    pub(crate) set_ups: Vec<SetUp>,
    pub(crate) source: Source,
}

/// What is kept of the file that a record was read from. It makes no two records unequal.
#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    /// The game as SGF, with all that the record has no field for.
    pub text: Option<Arc<str>>,
    /// The rules that were taken for a file that names none, and why.
    pub inference: Option<(Preset, String)>,
}

impl PartialEq for Source {
    fn eq(&self, _: &Source) -> bool {
        true
    }
}

/// Stones added or cleared in the middle of a record.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SetUp {
    /// The number of moves before it.
    pub after: usize,
    pub added: ByColor<Wide>,
    pub cleared: Wide,
    pub to_move: Option<Color>,
}

impl SetUp {
    pub fn apply(&self, position: &mut Position) {
        for color in Color::BOTH {
            let kept = position.stones[color] - self.cleared - self.added[color.opponent()];
            position.stones[color] = kept | self.added[color];
        }
    }
}

/// How strictly turns are held in a replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Turns {
    /// The sides alternate, and nothing follows two passes.
    Strict,
    /// As in files: one colour moving twice is a warning, and a move after two passes resumes play.
    Free,
}

impl Record {
    /// A record with no moves yet, Black to move and strict turns.
    pub fn new(start: Position) -> Record {
        Record {
            start,
            first: Color::Black,
            captured_by: ByColor::default(),
            moves: Vec::new(),
            turns: Turns::Strict,
            resumed_after: None,
            rules: None,
            komi: None,
            handicap: 0,
            marked_territory: ByColor::default(),
            result: None,
            players: ByColor::default(),
            warnings: Vec::new(),
            set_ups: Vec::new(),
            source: Source::default(),
        }
    }

    /// The start of a game with a handicap. Under fixed placement its stones are put on the star
    /// points; under free placement they are Black's first moves. Below two there are no stones.
    pub fn with_handicap(size: Size, rules: Rules, stones: usize) -> Result<Record, HandicapError> {
        if stones >= size.points() {
            return Err(HandicapError { size, stones });
        }
        let mut record =
            Record { rules: Some(rules), handicap: stones, ..Record::new(Position::new(size)) };
        if stones > 1 && rules.placement == Placement::Fixed {
            let places = size.fixed_handicap(stones)?;
            record.start.stones[Color::Black] =
                places.into_iter().filter_map(|point| size.index(point)).collect();
            record.first = Color::White;
        }
        Ok(record)
    }

    /// Keeps only the first moves, and the stones that were set up before the next one. Marked
    /// territory goes with the last move.
    pub fn truncate(&mut self, moves: usize) {
        if moves < self.moves.len() {
            self.marked_territory = ByColor::default();
        }
        self.moves.truncate(moves);
        self.resumed_after.take_if(|after| *after > moves);
        self.set_ups.retain(|set_up| set_up.after <= moves);
    }

    /// Whose turn it is after the moves so far.
    #[inline]
    pub fn next_color(&self) -> Color {
        match self.moves.last() {
            None => self.first,
            Some(_) if self.is_placing_handicap(self.moves.len()) => Color::Black,
            Some(&(last, _)) => last.opponent(),
        }
    }

    /// Whether Black has handicap stones left to play after so many moves.
    #[inline]
    pub(crate) fn is_placing_handicap(&self, moves: usize) -> bool {
        moves < self.handicap
            && self.start.occupied().is_empty()
            && self.moves[..moves]
                .iter()
                .all(|&(color, mv)| color == Color::Black && mv != Move::Pass)
    }
}
