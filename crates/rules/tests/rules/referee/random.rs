//! Seeded requests of every kind, from anybody at any time.

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use tianyuan_rules::referee::{
    Act, Colors, Decision, Displacement, Incident, Pause, Phase, Referee, Role, Seat, Secret,
    Settings, TimeControl,
};
use tianyuan_rules::{Color, Move, Point, Preset, Size, sgf};

use super::table::{FIRST, SECOND, Table, secs};

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.random_range(0..choices.len())]
}

pub fn terms(rng: &mut Rng, preset: Preset) -> Settings {
    let size = Size::new(pick(rng, &[2, 3, 4, 7]), pick(rng, &[2, 3, 7])).unwrap();
    let mut settings = Settings::new(size, preset.rules(), pick(rng, &[0, 0, 1, 2, 3]));
    let (main, period) = (secs(200), secs(20));
    let clocks = [
        TimeControl::None,
        TimeControl::Absolute { main },
        TimeControl::Fischer { main, increment: period, most: Some(main) },
        TimeControl::Fischer { main, increment: period, most: None },
        TimeControl::Japanese { main: secs(0), period, periods: 3 },
        TimeControl::Canadian { main: period, period: main, stones: 3 },
        TimeControl::Chinese { limit: main, period, periods: 5 },
    ];
    settings.time = pick(rng, &clocks);
    settings.colors = pick(rng, &[Colors::Black(Seat::Second), Colors::Lot, Colors::Nigiri]);
    settings.tournament = rng.random();
    (settings.counting_time, settings.idle_time) = (secs(40), secs(100));
    settings
}

/// Now and then it is off the board.
fn point(rng: &mut Rng, size: Size) -> Point {
    let on_board: Vec<_> = size.iter().collect();
    if rng.random_bool(0.03) {
        Point::new(rng.random(), rng.random())
    } else {
        pick(rng, &on_board)
    }
}

pub fn request(rng: &mut Rng, table: &Table) -> (Role, Act) {
    use Decision::*;
    use Incident::*;
    let size = table.settings().size;
    let (from, to) = (point(rng, size), point(rng, size));
    let displacement = Displacement { from, to };
    let mv = if rng.random_bool(0.25) { Move::Pass } else { Move::Play(to) };
    let slip = if rng.random_bool(0.05) { rng.random_range(1..3) } else { 0 };
    let (last, marking) = (table.moves().len().wrapping_sub(slip), table.marking() + slip);
    let number = last.wrapping_add(1);
    let player = pick(rng, &[FIRST, SECOND]);
    let mover = table.seat_of(table.to_move()).map_or(player, Role::Player);
    let anybody = pick(rng, &[player, player, Role::Referee]);
    let asked = Color::BOTH.into_iter().find_map(|color| table.remedy(color));
    let agreed = asked.map(|remedy| (remedy.displacement, remedy.leave));
    let (by, act) = match (table.phase(), rng.random_range(0..100)) {
        (Phase::Seating, ..60) | (_, 60) => (player, Act::Join { name: format!("]\\{slip}") }),
        (Phase::Hiding, ..60) | (_, 61) => {
            (player, Act::Hide { stones: Secret(rng.random_range(0..9)) })
        }
        (Phase::Guessing, ..60) | (_, 62) => (player, Act::Guess { odd: rng.random() }),
        (Phase::Sealing, ..50) | (_, 63) => (mover, Act::Seal { number, mv: Secret(mv) }),
        (Phase::Suspended, ..40) => (anybody, Act::Pause(Pause::Reopen)),
        (Phase::Counting, ..15) | (_, 64) => {
            (Role::Service, Act::Propose { marking, dead: vec![from; rng.random_range(0..2)] })
        }
        (Phase::Counting, ..30) | (_, 65) => {
            (anybody, Act::Mark { stones: vec![from], dead: rng.random() })
        }
        (Phase::Counting, ..45) | (_, 66) => (player, Act::Accept { marking }),
        (Phase::Counting, ..60) | (_, 67) => (anybody, Act::Resume { number: last }),
        (_, ..60) => (mover, Act::Move { number, mv }),
        (_, ..72) => (player, Act::AskUndo { number: last }),
        (_, ..78) => (player, Act::AnswerUndo { number: last, consent: rng.random() }),
        (_, ..83) => {
            (anybody, Act::Pause(pick(rng, &[Pause::Suspend, Pause::Adjourn, Pause::Reopen])))
        }
        (_, ..91) => {
            let (displacement, leave) = agreed.unwrap_or((displacement, rng.random_bool(0.8)));
            (player, Act::Agree { displacement, leave })
        }
        (_, ..94) => {
            let event = table.minutes().last().map_or(0, |minute| minute.number);
            (player, Act::Appeal { event, reason: String::new() })
        }
        (_, 99) if rng.random_bool(0.2) => (player, Act::Resign),
        _ => {
            let incident =
                pick(rng, &[MovedStone, DroppedStone, DisplacedStone, LongCycle, Appeal, Other]);
            let decision =
                pick(rng, &[Restore, Leave, TakeBack, Warning, Pardon, Count, Draw, Replay, Loss]);
            let against = pick(rng, &[None, Some(Color::Black), Some(Color::White)]);
            let mut ruling = table.draft(incident, decision, against);
            ruling.displacement = Some(displacement);
            (Role::Referee, Act::Rule(Box::new(ruling)))
        }
    };
    let stranger = pick(rng, &[FIRST, SECOND, Role::Referee, Role::Service]);
    (if rng.random_bool(0.04) { stranger } else { by }, act)
}

/// The table itself checks the fold and the refusals after every step.
#[test]
fn no_requests_break_the_referee_and_every_game_ends_with_a_legal_record() {
    let mut moves = 0;
    for (seed, preset) in (0..300).zip(Preset::all().collect::<Vec<_>>().into_iter().cycle()) {
        let rng = &mut Rng::seed_from_u64(seed);
        let settings = terms(rng, preset);
        if Referee::new(settings, secs(0), seed).is_err() {
            continue;
        }
        let mut table = Table::empty(settings, seed);
        let mut steps = 150;
        while steps > 0 {
            table.now +=
                secs(if rng.random_bool(0.02) { 40.0 } else { pick(rng, &[0.0, 0.5, 2.0]) });
            let (by, act) = request(rng, &table);
            let _ = table.act(by, act);
            assert!(table.deadline().is_none_or(|deadline| deadline > table.now), "seed {seed}");
            steps -= if table.result().is_some() { 15 } else { 1 };
        }
        table.wait(1000);
        if table.waits_for_referee() {
            table.rule(Incident::Other, Decision::Replay, None).unwrap();
        }
        assert_eq!(table.phase(), Phase::Over, "seed {seed}");

        let text = sgf::write(&table.record());
        let replay = sgf::read_one(text.as_bytes()).unwrap().replay();
        let board = (table.game().position(), table.game().captured_by());
        assert_eq!(replay.illegal, None, "{text}");
        assert_eq!((replay.game.position(), replay.game.captured_by()), board, "{text}");
        moves += table.moves().len();
    }
    assert!(moves > 2000, "only {moves} moves were made");
}
