//! Seeded games over a network that delays and repeats requests, on a server that restarts. A ledger
//! that knows only the events and the time checks that nobody gains by silence, a repeat or an undo.

use std::collections::HashMap;
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use tianyuan_rules::referee::{Act, Ending, Event, Pause, Phase, Referee, Role, TimeControl};
use tianyuan_rules::{ByColor, Color, Dead, Outcome, Point, Position, Preset, Victory, sgf};

use super::random::{pick, request, terms};
use super::table::{Table, secs};

/// How often each thing that is checked has come about, so that no check passes for lack of cases.
type Seen = HashMap<&'static str, usize>;

#[derive(Default)]
struct Ledger {
    last_time: Duration,
    thought: ByColor<Duration>,
    /// Whose each standing move is, unless the service made it.
    movers: Vec<Option<Color>>,
    has_anybody_moved: bool,
    is_stopped_by_referee: bool,
    proposed: Vec<Point>,
    doubtful: Vec<Point>,
    /// Whether a role last called a stone dead.
    said: HashMap<(Role, Point), bool>,
    counted: Option<Position>,
    may_carry_over: bool,
}

impl Ledger {
    /// `before` is the game as it was just before the event.
    fn note(&mut self, before: &Referee, event: &Event, seen: &mut Seen) {
        if let Some(color) = before.running_clock() {
            self.thought[color] += event.at - self.last_time;
        }
        self.last_time = event.at;
        let position = before.game().position();
        let whole = |stones: &[Point]| -> Vec<Point> {
            stones.iter().flat_map(|&stone| position.chain(stone).unwrap().stones.iter()).collect()
        };
        match &event.act {
            Act::Move { .. } | Act::Foul { .. } => {
                self.movers.push((event.by != Role::Service).then(|| before.to_move()));
                self.has_anybody_moved = true;
            }
            Act::TakeBack { moves } => {
                self.movers.truncate(*moves);
                *seen.entry("undo").or_default() += 1;
            }
            Act::Pause(pause) if event.by == Role::Referee => {
                self.is_stopped_by_referee = *pause != Pause::Reopen;
            }
            Act::Estimate(estimate) => {
                (self.proposed, self.doubtful) = (whole(&estimate.dead), whole(&estimate.doubtful));
                // What was said carries over while the board is as it was, and may where it is not.
                let is_unchanged = self.counted.replace(position.clone()) == Some(position);
                self.may_carry_over |=
                    !is_unchanged && self.said.keys().any(|it| it.0 == Role::Referee);
                self.said.retain(|_, _| is_unchanged);
            }
            Act::Mark { stones, dead } => {
                self.said.extend(whole(stones).into_iter().map(|stone| ((event.by, stone), *dead)));
            }
            Act::Accept { .. } => {
                let dead = before.count().unwrap().dead;
                let stones = position.chains().flat_map(|chain| chain.stones.iter());
                self.said.extend(stones.map(|stone| ((event.by, stone), dead.contains(stone))));
            }
            Act::Resume { .. } if event.by == Role::Service => {
                *seen.entry("resumption by silence").or_default() += 1;
            }
            Act::Resume { .. } => self.said.retain(|&(by, _), _| by == Role::Referee),
            Act::End { ending: Ending::Time, .. } => assert!(self.has_anybody_moved),
            Act::End { ending: Ending::Abandoned, .. } if before.running_clock().is_none() => {
                assert!(!self.is_stopped_by_referee);
            }
            Act::End { ending: Ending::CountingTime, outcome }
                if *outcome != Outcome::Void && !self.may_carry_over =>
            {
                self.check_silence(before, *outcome);
                *seen.entry("count by silence").or_default() += 1;
            }
            _ => {}
        }
    }

    /// A chain differs from the proposal only by the word of the referee or of the player whom that
    /// hurts, and no doubt that is left could change the winner.
    fn check_silence(&self, game: &Referee, outcome: Outcome) {
        let (settings, counted) = (game.settings(), game.count().unwrap().dead);
        let role = |color| Role::Player(game.seat_of(color).unwrap());
        let mut undecided = Vec::new();
        for chain in game.game().position().chains() {
            let stone = chain.stones.iter().next().unwrap();
            let (is_dead, said) =
                (counted.contains(stone), |by| self.said.get(&(by, stone)).copied());
            let hurt = if is_dead { chain.color } else { chain.color.opponent() };
            match said(Role::Referee) {
                Some(ruled) => assert_eq!(is_dead, ruled, "{stone}"),
                None if said(role(hurt)) == Some(is_dead) => {}
                None => {
                    assert_eq!(is_dead, self.proposed.contains(&stone), "{stone}");
                    undecided.extend(self.doubtful.contains(&stone).then_some(chain));
                }
            }
        }
        for favoured in Color::BOTH {
            let is_dead =
                |stone: &Point| match undecided.iter().find(|it| it.stones.contains(*stone)) {
                    Some(chain) => chain.color != favoured,
                    None => counted.contains(*stone),
                };
            let dead = Dead::Chains(settings.size.iter().filter(is_dead).collect());
            let count = game.game().count(settings.komi, settings.handicap, &dead).unwrap();
            assert_eq!(count.outcome.winner(), outcome.winner());
        }
    }

    /// A player has no more time than the standing moves have earned, less what thinking has taken.
    fn check_clocks(&self, game: &Referee) {
        let Some(left) = game.time_left(self.last_time) else { return };
        for color in Color::BOTH {
            let moves = self.movers.iter().filter(|&&mover| mover == Some(color)).count() as u32;
            let (has, granted) = match game.settings().time {
                TimeControl::Absolute { main } => (left[color].main, main),
                TimeControl::Fischer { main, increment, .. } => {
                    (left[color].main, main + increment * moves)
                }
                TimeControl::Canadian { main, period, stones } => {
                    (left[color].main + left[color].period, main + period * (1 + moves / stones))
                }
                _ => continue,
            };
            assert!(has + self.thought[color] <= granted, "{color} has {has:?}");
        }
    }
}

/// The record, by way of SGF, is the live game.
fn check_record(game: &Referee) {
    let (record, settings) = (game.record(), game.settings());
    let text = sgf::write(&record);
    let mut read = sgf::read_one(text.as_bytes()).unwrap();
    (read.resumed_after, read.rules) = (record.resumed_after, Some(settings.rules));
    let replay = read.replay();
    let seen = (replay.illegal, replay.game.position(), replay.game.to_move(), read.handicap);
    assert_eq!(seen, (None, game.game().position(), game.to_move(), settings.handicap), "{text}");
    assert_eq!(replay.game.is_over(), game.count().is_some(), "{text}");
    if game.phase() == Phase::Playing {
        assert_eq!(replay.game.legal_points(), game.game().legal_points(), "{text}");
    }
    if let Some((
        outcome @ Outcome::Win(_, Victory::Count(_)),
        Ending::Count | Ending::CountingTime,
    )) = game.result()
    {
        let count = replay.game.count(replay.komi, read.handicap, &replay.dead).unwrap();
        assert_eq!(count.outcome, outcome, "{text}");
    }
}

fn play(seed: u64, preset: Preset, seen: &mut Seen) {
    let rng = &mut Rng::seed_from_u64(seed);
    let settings = terms(rng, preset);
    let Ok(mut shadow) = Referee::new(settings, secs(0), seed) else { return };
    let (mut table, mut ledger) = (Table::empty(settings, seed), Ledger::default());
    // Each request, its id, and whether it has been granted.
    let mut sent: Vec<(Role, Act, u64, bool)> = Vec::new();
    for id in 0..200 {
        let is_silent =
            rng.random_bool(if table.phase() == Phase::Counting { 0.12 } else { 0.005 });
        table.now += secs(if is_silent { 40.0 } else { pick(rng, &[0.0, 0.5, 2.0]) });
        let answerer = table.undo_asked_by().and_then(|asker| table.seat_of(asker.opponent()));
        let (by, act) = match request(rng, &table) {
            _ if table.needs_proposal() => (Role::Service, table.estimate()),
            _ if answerer.is_some() && rng.random_bool(0.5) => {
                let number = table.moves().len();
                (Role::Player(answerer.unwrap()), Act::AnswerUndo { number, consent: true })
            }
            // A game that is ruled on or resigned at once shows little.
            (_, Act::Rule(_) | Act::Resign) if rng.random_bool(0.8) => continue,
            request => request,
        };
        sent.push((by, act, id, false));
        let is_late = by != Role::Service && rng.random_bool(0.3);
        let back = if is_late { rng.random_range(0..sent.len().min(20)) } else { 0 };
        let (by, act, id, was_granted) = sent.iter_mut().rev().nth(back).unwrap();
        table.pass_time();
        let events = table.event_count();
        let answer = table.act_once(*by, act.clone(), *id);
        if *was_granted {
            assert_eq!((&answer, table.event_count()), (&Ok(()), events), "{act:?}");
            *seen.entry("repeat").or_default() += 1;
        }
        let names_no_state = matches!(act, Act::Mark { .. } | Act::Pause(_));
        *was_granted |= answer.is_ok()
            && *by != Role::Service
            && (table.event_count() > events || names_no_state);
        if rng.random_bool(0.05) {
            table.restart();
        }
        let is_changed = shadow.event_count() < table.event_count();
        for event in &table.events[shadow.event_count()..] {
            ledger.note(&shadow, event, seen);
            shadow.apply(event).unwrap();
        }
        if is_changed {
            ledger.check_clocks(&table);
            check_record(&table);
        }
        if table.result().is_some() && rng.random_bool(0.3) {
            break;
        }
    }
}

#[test]
fn nobody_gains_by_silence_a_repeated_request_or_an_undo_and_the_record_is_the_game() {
    let mut seen = Seen::new();
    for (seed, preset) in (0..150).zip(Preset::all().collect::<Vec<_>>().into_iter().cycle()) {
        println!("seed {seed}");
        play(seed, preset, &mut seen);
    }
    assert!(seen.len() == 4 && seen.values().all(|&cases| cases >= 15), "{seen:?}");
}
