//! Who can do what in a game.

use std::fmt;
use std::time::Duration;

use super::{Adjustment, Displacement, Estimate, Ruling, Start, TimeLeft};
use crate::{Color, Move, Outcome, Point};

/// A player, who may have no colour yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Seat {
    /// Hides the stones in nigiri.
    First,
    /// Guesses.
    Second,
}

impl Seat {
    /// The first, then the second.
    pub const BOTH: [Seat; 2] = [Seat::First, Seat::Second];

    /// The opponent.
    pub fn other(self) -> Seat {
        Seat::BOTH[1 - self as usize]
    }
}

/// Who acts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// One of the players.
    Player(Seat),
    /// The person who gives rulings.
    Referee,
    /// Nobody: what follows from the rules, from time passing, or from both players agreeing.
    Service,
}

impl Role {
    pub(super) fn index(self) -> usize {
        match self {
            Role::Player(seat) => seat as usize,
            Role::Referee => 2,
            Role::Service => 3,
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Role::Player(Seat::First) => "the first player",
            Role::Player(Seat::Second) => "the second player",
            Role::Referee => "the referee",
            Role::Service => "the service",
        })
    }
}

/// What must be stored but not shown. It prints as `hidden`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Secret<T>(pub T);

impl<T> fmt::Debug for Secret<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("hidden")
    }
}

/// Something that happened in a game.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// Its place among the game's events, from 1.
    pub number: usize,
    /// When.
    pub at: Duration,
    /// Who did it.
    pub by: Role,
    /// What.
    pub act: Act,
    /// The id that it was [submitted](super::Referee::submit_once) with. Store it with the rest.
    pub request: Option<u64>,
}

impl Event {
    /// An event that was stored, to be [applied](super::Referee::apply) again.
    pub fn new(number: usize, at: Duration, by: Role, act: Act) -> Event {
        Event { number, at, by, act, request: None }
    }
}

/// What can be asked for, or happen. Moves are numbered from 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's comment names its fields")]
pub enum Act {
    /// A player sits down, or changes `name` while the other seat is empty.
    Join { name: String },
    /// The first seat hides some `stones` for nigiri.
    Hide { stones: Secret<u32> },
    /// The second seat says whether their number is `odd`.
    Guess { odd: bool },
    /// Play begins, with `black` settled and the `hidden` stones shown.
    Begin { black: Seat, hidden: Option<u32> },
    /// A player makes `mv` as move `number`. The service passes for a player whose opponent is to
    /// move first when play resumes.
    Move { number: usize, mv: Move },
    /// `color` tried `mv` as move `number`, which is void for this `foul`.
    Foul { color: Color, number: usize, mv: Move, foul: Foul },
    /// A player gives up.
    Resign,
    /// When the last move is `number`, a player asks to take back their own last, and any reply.
    AskUndo { number: usize },
    /// The other gives `consent`, or does not.
    AnswerUndo { number: usize, consent: bool },
    /// Only the first `moves` stand.
    TakeBack { moves: usize },
    /// The clock of `color` has so much `left`, after an adjustment or an undo.
    SetClock { color: Color, left: TimeLeft },
    /// The service proposes the `dead` stones, having seen this `marking`. If the players do not
    /// agree in time, the referee then estimates how doubtful they are.
    Propose { marking: usize, dead: Vec<Point> },
    /// The same with its doubts, as [`Referee::estimate`](super::Referee::estimate) gives it.
    Estimate(Box<Estimate>),
    /// The chains through these `stones` are marked `dead`, or alive.
    Mark { stones: Vec<Point>, dead: bool },
    /// A player accepts the count with this `marking`.
    Accept { marking: usize },
    /// Play goes on after the two passes that ended with move `number`.
    Resume { number: usize },
    /// The players did not agree in time and play cannot resume, so the count waits for the referee.
    Refer,
    /// From a player it is a wish, which takes effect when the other has it too.
    Pause(Pause),
    /// The player to move seals `mv` as move `number`.
    Seal { number: usize, mv: Secret<Move> },
    /// A player would `leave` a stone where a `displacement` took it, or put it back.
    Agree { displacement: Displacement, leave: bool },
    /// The referee rules.
    Rule(Box<Ruling>),
    /// A player appeals against a foul, a ruling or the result, by the number of its `event`.
    Appeal { event: usize, reason: String },
    /// The game does not begin at the beginning.
    Start(Box<Start>),
    /// The referee changes a clock.
    Adjust(Box<Adjustment>),
    /// A game that its clock had ended goes on.
    Continue,
    /// The caller has given the `holder` a new proof of who they are. It is only put on record.
    Reissue { holder: Role },
    /// A request asked for what was so already. Only its id is kept, in case it arrives again.
    Note,
    /// The last move closed a long cycle. If it goes round again, the game ends.
    Cycle,
    /// The game is over with this `outcome`. A ruling can bring another `ending`.
    End { outcome: Outcome, ending: Ending },
}

/// A foul that the service sees for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Foul {
    /// Suicide. It loses the turn.
    ForbiddenPoint,
    /// Retaking a ko at once. It loses the turn.
    Ko,
    /// A second stone before the opponent has moved or passed. It loses the game.
    TwoInARow,
}

/// Stopping a game for a while, and going on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pause {
    /// Both clocks stop.
    Suspend,
    /// The player to move seals a move, and then both clocks stop.
    Adjourn,
    /// The game goes on, with any sealed move.
    Reopen,
}

/// Why a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Both players accepted the count, or the rules count the board as it stands.
    Count,
    /// They did not agree in time. What stood was counted, unless the winner was in doubt.
    CountingTime,
    /// A player resigned.
    Resignation,
    /// A clock ran out.
    Time,
    /// Two moves in a row, or a second warning.
    Foul,
    /// The referee ruled a loss, a draw, a count or another result.
    Ruling,
    /// The referee ruled that the game be played again.
    Replay,
    /// A long cycle in which neither side yielded.
    Cycle,
    /// It stood still for too long, or a clock ran out before anybody had moved.
    Abandoned,
    /// It reached the move limit.
    MoveLimit,
}
