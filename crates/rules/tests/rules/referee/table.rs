//! Two players and a referee at a table. After every step, the events so far must fold into the
//! same game.

use std::ops::Deref;
use std::time::Duration;

use tianyuan_rules::Color::{self, Black, White};
use tianyuan_rules::referee::{
    Act, Decision, Ending, Estimate, Event, Incident, Pause, Referee, Refusal, Role, Ruling, Seat,
    Secret, Settings, TimeControl,
};
use tianyuan_rules::{Move, Preset};

use crate::diagram::{at, points, position, size};

pub const FIRST: Role = Role::Player(Seat::First);
pub const SECOND: Role = Role::Player(Seat::Second);
pub const WEEK: f64 = 7.0 * 24.0 * 3600.0;

pub fn secs(seconds: impl Into<f64>) -> Duration {
    Duration::from_millis((seconds.into() * 1000.0).round() as u64)
}

pub fn settings(preset: Preset) -> Settings {
    Settings::new(size("9"), preset.rules(), 0)
}

#[derive(Clone)]
pub struct Table {
    referee: Referee,
    folded: Referee,
    pub now: Duration,
    pub events: Vec<Event>,
}

impl Deref for Table {
    type Target = Referee;

    fn deref(&self) -> &Referee {
        &self.referee
    }
}

impl Table {
    pub fn empty(settings: Settings, seed: u64) -> Table {
        let referee = Referee::new(settings, Duration::ZERO, seed).unwrap();
        Table { folded: referee.clone(), referee, now: Duration::ZERO, events: Vec::new() }
    }

    pub fn seated(settings: Settings) -> Table {
        Table::empty(settings, 0).with_players()
    }

    pub fn with_players(mut self) -> Table {
        self.act(FIRST, Act::Join { name: "Gu".into() }).unwrap();
        self.act(SECOND, Act::Join { name: "Lee".into() }).unwrap();
        self
    }

    pub fn casual() -> Table {
        Table::seated(settings(Preset::Chinese))
    }

    pub fn timed(time: TimeControl) -> Table {
        let mut settings = settings(Preset::Chinese);
        settings.time = time;
        Table::seated(settings)
    }

    /// A tournament game on an empty 9×9 board.
    pub fn tournament() -> Table {
        Table::tournament_at(&".........\n".repeat(9))
    }

    pub fn tournament_at(rows: &str) -> Table {
        let mut settings = settings(Preset::ChineseTournament);
        settings.tournament = true;
        Table::arranged(settings, rows)
    }

    /// Plays up to these stones, with Black to move. The side that has fewer passes at first.
    pub fn arranged(mut settings: Settings, rows: &str) -> Table {
        let wanted = position(rows);
        settings.size = wanted.size();
        let mut table = Table::seated(settings);
        let stones = Color::BOTH.map(|color| wanted.stones(color).iter().collect::<Vec<_>>());
        for turn in (0..stones[0].len().max(stones[1].len())).rev() {
            for (color, stones) in Color::BOTH.into_iter().zip(&stones) {
                let mv = stones.get(turn).copied().map_or(Move::Pass, Move::Play);
                table.by(color, Act::Move { number: table.next(), mv }).unwrap();
            }
        }
        assert_eq!(table.game().position(), wanted);
        table
    }

    #[track_caller]
    pub fn act(&mut self, by: Role, act: Act) -> Result<(), Refusal> {
        let mut untouched = self.referee.clone();
        untouched.advance(self.now);
        let answer = self.referee.submit(self.now, by, act);
        if answer.is_err() {
            assert_eq!(format!("{:?}", self.referee), format!("{untouched:?}"), "{answer:?}");
        }
        self.fold();
        answer
    }

    /// Unlike the other steps, it does not compare the fold, which is slow.
    pub fn act_once(&mut self, by: Role, act: Act, id: u64) -> Result<(), Refusal> {
        let answer = self.referee.submit_once(self.now, by, act, id);
        self.keep_events();
        answer
    }

    /// Goes on from the events alone, as a server does after a crash.
    pub fn restart(&mut self) {
        self.fold();
        self.referee = self.folded.clone();
    }

    pub fn wait(&mut self, seconds: impl Into<f64>) {
        self.now += secs(seconds);
        self.pass_time();
        self.fold();
    }

    pub fn pass_time(&mut self) {
        self.referee.advance(self.now);
    }

    fn keep_events(&mut self) {
        for event in self.referee.take_events() {
            self.folded.apply(&event).unwrap();
            self.events.push(event);
        }
    }

    #[track_caller]
    fn fold(&mut self) {
        self.keep_events();
        assert_eq!(visible(&self.folded, self.now), visible(&self.referee, self.now));
    }

    pub fn by(&mut self, color: Color, act: Act) -> Result<(), Refusal> {
        self.act(Role::Player(self.seat_of(color).unwrap()), act)
    }

    pub fn next(&self) -> usize {
        self.moves().len() + 1
    }

    pub fn try_move(&mut self, color: Color, name: &str) -> Result<(), Refusal> {
        self.by(color, Act::Move { number: self.next(), mv: at(name) })
    }

    /// Plays the moves in turn. None may be refused.
    #[track_caller]
    pub fn play(&mut self, moves: &str) {
        for name in moves.split_whitespace() {
            assert_eq!(self.try_move(self.to_move(), name), Ok(()), "{name}");
        }
    }

    #[track_caller]
    pub fn play_after(&mut self, seconds: impl Into<f64>, moves: &str) {
        self.wait(seconds);
        self.play(moves);
    }

    /// Both pass, and the service proposes these dead stones.
    #[track_caller]
    pub fn end_play(&mut self, dead: &str) {
        self.play("pass pass");
        self.propose(dead).unwrap();
    }

    pub fn propose(&mut self, dead: &str) -> Result<(), Refusal> {
        self.act(Role::Service, Act::Propose { marking: self.marking(), dead: points(dead) })
    }

    /// Both pass, and the service proposes these dead stones while it doubts those.
    #[track_caller]
    pub fn end_play_in_doubt(&mut self, dead: &str, doubtful: &str) {
        self.play("pass pass");
        let mut estimate = Box::<Estimate>::default();
        (estimate.marking, estimate.dead) = (self.marking(), points(dead));
        estimate.doubtful = points(doubtful);
        self.act(Role::Service, Act::Estimate(estimate)).unwrap();
    }

    pub fn mark(&mut self, color: Color, stones: &str, dead: bool) -> Result<(), Refusal> {
        self.by(color, Act::Mark { stones: points(stones), dead })
    }

    pub fn accept(&mut self, color: Color) -> Result<(), Refusal> {
        self.by(color, Act::Accept { marking: self.marking() })
    }

    pub fn resume(&mut self, color: Color) -> Result<(), Refusal> {
        self.by(color, Act::Resume { number: self.moves().len() })
    }

    pub fn seal(&mut self, color: Color, name: &str) -> Result<(), Refusal> {
        self.by(color, Act::Seal { number: self.next(), mv: Secret(at(name)) })
    }

    /// The referee's word.
    #[track_caller]
    pub fn order(&mut self, pause: Pause) {
        self.act(Role::Referee, Act::Pause(pause)).unwrap();
    }

    #[track_caller]
    pub fn both(&mut self, act: Act) {
        self.by(Black, act.clone()).unwrap();
        self.by(White, act).unwrap();
    }

    /// The next ruling, with a reason.
    pub fn draft(&self, incident: Incident, decision: Decision, against: Option<Color>) -> Ruling {
        let mut ruling = Ruling::new(self.rulings().count() + 1, incident, decision);
        (ruling.against, ruling.reason) = (against, "seen by the referee".into());
        ruling
    }

    pub fn give(&mut self, ruling: Ruling) -> Result<(), Refusal> {
        self.act(Role::Referee, Act::Rule(Box::new(ruling)))
    }

    pub fn rule(
        &mut self,
        incident: Incident,
        decision: Decision,
        against: Option<Color>,
    ) -> Result<(), Refusal> {
        self.give(self.draft(incident, decision, against))
    }

    #[track_caller]
    pub fn assert_ended(&self, outcome: &str, ending: Ending) {
        assert_eq!(self.result(), Some((outcome.parse().unwrap(), ending)));
    }
}

/// All that a game shows: its getters and its `Debug` form.
pub fn visible(game: &Referee, now: Duration) -> String {
    let sides = Color::BOTH.map(|color| {
        let name = game.seat_of(color).map(|seat| game.name(seat));
        let foul = game.foul(color, game.moves().len() + 1);
        let count = (game.has_accepted(color), game.may_resume(color));
        (name, foul, game.wish(color), game.remedy(color), count)
    });
    let play = (game.phase(), game.to_move(), game.undo_asked_by(), game.is_in_cycle());
    let time = (game.time_left(now), game.running_clock(), game.deadline(), game.next_call(now));
    let end = (game.needs_proposal(), game.marking(), game.result());
    let rest = (game.event_count(), game.has_sealed_move(), game.warnings(), game.record());
    format!("{:?}", (sides, play, time, end, rest, game.game().captured_by(), game))
}

/// The field that a refusal finds fault with.
#[track_caller]
pub fn invalid<T: std::fmt::Debug>(answer: Result<T, Refusal>) -> &'static str {
    match answer {
        Err(Refusal::Invalid { field, .. }) => field,
        other => panic!("no value is found wrong: {other:?}"),
    }
}

/// Why a move is illegal, in a word.
#[track_caller]
pub fn illegal(answer: Result<(), Refusal>) -> &'static str {
    match answer {
        Err(Refusal::Illegal(offense)) => offense.cause.reason(),
        other => panic!("no move is found illegal: {other:?}"),
    }
}

/// The seconds of main time and of the period, the periods, and the Canadian stones.
pub fn left(table: &Table, color: Color) -> (f64, f64, u32, u32) {
    let left = table.time_left(table.now).unwrap()[color];
    (left.main.as_secs_f64(), left.period.as_secs_f64(), left.periods, left.stones)
}
