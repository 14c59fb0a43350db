//! A referee for one whole game: colours, clocks, moves, fouls, suspension and the count.
//!
//! It is a pure state machine. [`Referee::submit`] judges what somebody asks for, and
//! [`Referee::advance`] what the passing of time brings about. Both leave [`Event`]s, and a game is
//! its events: [`Referee::apply`] folds stored ones back into the same state, deciding nothing anew.
//! Time is a [`Duration`] from any origin that the caller keeps to.
//!
//! ```
//! use std::time::Duration;
//! use tianyuan_rules::referee::{Act, Referee, Role, Seat, Settings, TimeControl};
//! use tianyuan_rules::{Rules, Size};
//!
//! let mut settings = Settings::new(Size::square(9)?, Rules::default(), 0);
//! settings.time = TimeControl::Absolute { main: Duration::from_secs(600) };
//! let mut referee = Referee::new(settings, Duration::ZERO, 0)?;
//! for seat in Seat::BOTH {
//!     referee.submit(Duration::ZERO, Role::Player(seat), Act::Join { name: String::new() })?;
//! }
//! let opening = Act::Move { number: 1, mv: "E5".parse()? };
//! referee.submit(Duration::from_secs(3), Role::Player(Seat::First), opening)?;
//! referee.advance(Duration::from_secs(3600));
//! assert_eq!(referee.result().map(|(outcome, _)| outcome.to_string()), Some("B+T".into()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod adjustment;
mod appeal;
mod call;
mod clock;
mod consequence;
mod counting;
mod disagreement;
mod displacement;
mod event;
mod fold;
mod marking;
mod moves;
mod pause;
mod refusal;
mod ruling;
mod seating;
mod settings;
mod start;
mod time_control;
mod timers;
mod transcript;
mod undo;
mod view;

pub use adjustment::{Adjustment, ClockChange};
pub use call::Call;
pub use displacement::{Displacement, Remedy};
pub use event::{Act, Ending, Event, Foul, Pause, Role, Seat, Secret};
pub use marking::Estimate;
pub use refusal::Refusal;
pub use ruling::{Decision, Incident, Ruling};
pub use settings::{Colors, Settings};
pub use start::Start;
pub use time_control::{TimeControl, TimeLeft};
pub use transcript::Transcript;
pub use view::Phase;

use std::time::Duration;

use crate::{ByColor, Color, Game, MAX_MOVES, Move, Outcome, Position, Record};
use clock::Clocks;
use marking::{EarlierCount, Marking};

/// The most requests that one player, or the referee, may put on record. Moves and answers are
/// not counted.
const MAX_REQUESTS: u16 = 1000;

/// The state of a refereed game.
#[derive(Clone, Debug)]
pub struct Referee {
    settings: Settings,
    seed: Secret<u64>,
    events: usize,
    untaken: Vec<Event>,
    /// The time of the last event.
    time: Duration,
    /// When the game last got any further. Requests that change nothing do not keep it alive.
    progress: Duration,
    requests: [u16; 4],
    /// The ids of each role's requests that left events, and of the one that is being judged.
    granted: [Vec<u64>; 4],
    request_id: Option<u64>,

    names: [Option<String>; 2],
    hidden: Option<Secret<u32>>,
    black: Option<Seat>,

    /// A turn lost to a foul stands in it as a pass.
    record: Record,
    game: Game,
    clocks: Clocks,
    /// An undo does not change it.
    has_moved: ByColor<bool>,
    undo_asked_by: Option<Color>,
    undos: usize,
    /// The positions since a long cycle closed, while nobody has left it.
    cycle: Vec<Position>,

    marking: Option<Box<Marking>>,
    earlier_count: Option<Box<EarlierCount>>,
    markings: usize,
    resumed_after: Option<usize>,
    /// No pass among so many moves counts towards ending play.
    spent_passes: usize,
    resumptions: ByColor<usize>,

    wishes: ByColor<Option<Pause>>,
    suspended: Option<(Role, Duration)>,
    adjourned_by: Option<Role>,
    sealed: Option<Secret<Move>>,

    remedies: ByColor<Option<Remedy>>,
    warnings: ByColor<usize>,
    minutes: Vec<Event>,
    result: Option<(Outcome, Ending)>,
}

impl Referee {
    /// A game that waits for its players to [join](Act::Join). The seed decides a lot for colours.
    pub fn new(settings: Settings, now: Duration, seed: u64) -> Result<Referee, Refusal> {
        let settings = settings.checked()?;
        let record = settings.first_record()?;
        Ok(Referee {
            game: Game::from_position(&record.start, record.first, settings.rules),
            clocks: Clocks::new(&settings),
            record,
            settings,
            seed: Secret(seed),
            events: 0,
            untaken: Vec::new(),
            time: now,
            progress: now,
            requests: [0; 4],
            granted: Default::default(),
            request_id: None,
            has_moved: ByColor::default(),
            names: [None, None],
            hidden: None,
            black: None,
            undo_asked_by: None,
            undos: 0,
            cycle: Vec::new(),
            marking: None,
            earlier_count: None,
            markings: 0,
            resumed_after: None,
            spent_passes: 0,
            resumptions: ByColor::default(),
            wishes: ByColor::default(),
            suspended: None,
            adjourned_by: None,
            sealed: None,
            remedies: ByColor::default(),
            warnings: ByColor::default(),
            minutes: Vec::new(),
            result: None,
        })
    }

    /// Lets time pass until `now`, then judges a request. A refused one changes nothing, and
    /// a move, seal, acceptance, ruling or appeal that was already granted just succeeds again.
    pub fn submit(&mut self, now: Duration, by: Role, act: Act) -> Result<(), Refusal> {
        self.advance(now);
        let now = now.max(self.time);
        match (by, act) {
            (Role::Referee, _) if !self.settings.has_referee => Err(Refusal::NotAllowed(by)),
            (Role::Player(seat), Act::Join { name }) => self.join(now, seat, name),
            (Role::Player(seat), Act::Hide { stones }) => self.hide(now, seat, stones),
            (Role::Player(seat), Act::Guess { odd }) => self.guess(now, seat, odd),
            (Role::Player(seat), Act::Move { number, mv }) => self.play(now, seat, number, mv),
            (Role::Player(seat), Act::Resign) => self.resign(now, seat),
            (Role::Player(seat), Act::AskUndo { number }) => self.ask_undo(now, seat, number),
            (Role::Player(seat), Act::AnswerUndo { number, consent }) => {
                self.answer_undo(now, seat, number, consent)
            }
            (Role::Service, Act::Propose { marking, dead }) => self.propose(now, marking, dead),
            (Role::Service, Act::Estimate(estimate)) => self.propose_estimate(now, *estimate),
            (Role::Player(_) | Role::Referee, Act::Mark { stones, dead }) => {
                self.mark(now, by, stones, dead)
            }
            (Role::Player(seat), Act::Accept { marking }) => self.accept(now, seat, marking),
            (Role::Player(_) | Role::Referee, Act::Resume { number }) => {
                self.resume(now, by, number)
            }
            (Role::Player(_) | Role::Referee, Act::Pause(pause)) => self.pause(now, by, pause),
            (Role::Player(seat), Act::Seal { number, mv }) => self.seal(now, seat, number, mv),
            (Role::Player(seat), Act::Agree { displacement, leave }) => {
                self.agree(now, seat, displacement, leave)
            }
            (Role::Service, Act::Start(start)) => self.start_from(now, *start),
            (Role::Service, act @ Act::Reissue { .. }) => self.request(now, by, act),
            (Role::Referee, Act::Adjust(adjustment)) => self.adjust(now, *adjustment),
            (Role::Referee, Act::Rule(ruling)) => self.rule(now, *ruling),
            (Role::Player(seat), Act::Appeal { event, reason }) => {
                self.appeal(now, seat, event, reason)
            }
            _ => Err(Refusal::NotAllowed(by)),
        }
    }

    /// As [`Referee::submit`], for a request that can arrive twice. Once this role's request with this
    /// `id` has been granted, it succeeds and changes nothing, even if its move has been taken back.
    pub fn submit_once(
        &mut self,
        now: Duration,
        by: Role,
        act: Act,
        id: u64,
    ) -> Result<(), Refusal> {
        self.advance(now);
        if self.granted[by.index()].contains(&id) {
            return Ok(());
        }
        self.request_id = Some(id);
        // These name no state of the game, so one that changes nothing now could do so later.
        let is_timeless = matches!(act, Act::Mark { .. } | Act::Pause(_));
        let has_room = self.granted[by.index()].len() < MAX_MOVES;
        let verdict = self.submit(now, by, act);
        if verdict.is_ok() && self.request_id.is_some() && is_timeless && has_room {
            self.happen(now.max(self.time), by, Act::Note);
        }
        self.request_id = None;
        verdict
    }

    /// The events since this was last called, to be stored in order.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.untaken)
    }

    /// Puts something that has been judged on record.
    fn happen(&mut self, at: Duration, by: Role, act: Act) {
        let event = Event { number: self.events + 1, at, by, act, request: self.request_id.take() };
        self.apply(&event).expect("what was just judged fits the game");
        self.untaken.push(event);
    }

    /// The same for a request that could otherwise be made without end.
    fn request(&mut self, at: Duration, by: Role, act: Act) -> Result<(), Refusal> {
        if self.requests[by.index()] >= MAX_REQUESTS {
            return Err(Refusal::Limit("request", MAX_REQUESTS.into()));
        }
        self.happen(at, by, act);
        Ok(())
    }

    fn end(&mut self, at: Duration, outcome: Outcome, ending: Ending) {
        self.happen(at, Role::Service, Act::End { outcome, ending });
    }

    fn expect_phase(&self, allowed: &[Phase]) -> Result<(), Refusal> {
        let phase = self.phase();
        if allowed.contains(&phase) { Ok(()) } else { Err(Refusal::Phase(phase)) }
    }

    fn color(&self, seat: Seat) -> Result<Color, Refusal> {
        self.color_of(seat).ok_or(Refusal::Phase(self.phase()))
    }
}
