//! Colours, handicap and resignation.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::Preset::{self, Chinese, Japanese};
use tianyuan_rules::referee::{
    Act, Colors, Ending, Pause, Phase, Refusal, Role, Seat, Secret, Settings,
};

use super::table::{FIRST, SECOND, Table, illegal, invalid, secs, settings, visible};
use crate::diagram::{amount, point, size};

fn colors(colors: Colors, seed: u64) -> Table {
    let mut settings = settings(Chinese);
    settings.colors = colors;
    Table::empty(settings, seed).with_players()
}

fn nigiri(stones: u32) -> Table {
    let mut table = colors(Colors::Nigiri, 0);
    table.act(FIRST, Act::Hide { stones: Secret(stones) }).unwrap();
    table
}

fn handicap(preset: Preset, stones: usize) -> Table {
    Table::seated(Settings::new(size("9"), preset.rules(), stones))
}

#[test]
fn play_begins_when_both_players_sit() {
    let mut table = Table::empty(settings(Chinese), 0);
    table.act(FIRST, Act::Join { name: "Gu".into() }).unwrap();
    let early = Act::Move { number: 1, mv: "E5".parse().unwrap() };
    assert_eq!(table.act(FIRST, early), Err(Refusal::Phase(Phase::Seating)));
    assert_eq!(table.with_players().phase(), Phase::Playing);
}

#[test]
fn colours_are_assigned() {
    for seat in Seat::BOTH {
        let table = colors(Colors::Black(seat), 0);
        assert_eq!(
            (table.color_of(seat), table.color_of(seat.other())),
            (Some(Black), Some(White))
        );
    }
}

#[test]
fn colours_are_drawn_by_a_fair_lot() {
    let is_first = |&seed: &u64| colors(Colors::Lot, seed).seat_of(Black) == Some(Seat::First);
    let firsts = (0..200).filter(is_first).count();
    assert!((75..=125).contains(&firsts), "{firsts}");
}

#[test]
fn the_lot_cannot_be_foreseen() {
    let shown = |seed| visible(&Table::empty(settings(Chinese), seed), secs(0));
    assert_eq!(shown(1), shown(2));
}

#[test]
fn in_nigiri_a_right_guess_takes_black_and_the_stones_are_shown() {
    use Seat::{First, Second};
    for (stones, odd, black) in
        [(7, true, Second), (8, false, Second), (7, false, First), (8, true, First)]
    {
        let mut table = nigiri(stones);
        table.act(SECOND, Act::Guess { odd }).unwrap();
        assert_eq!(table.events.last().unwrap().act, Act::Begin { black, hidden: Some(stones) });
        assert_eq!(table.seat_of(Black), Some(black));
    }
}

#[test]
fn the_guesser_cannot_find_out_the_hidden_stones() {
    let probe = |stones| {
        let mut table = nigiri(stones);
        let answer = table.act(SECOND, Act::Hide { stones: Secret(7) });
        (answer, visible(&table, table.now), format!("{:?}", table.events))
    };
    assert_eq!(probe(7), probe(8));
}

#[test]
fn the_stones_are_hidden_before_the_guess_and_neither_can_be_changed() {
    let mut table = colors(Colors::Nigiri, 0);
    assert_eq!(table.act(SECOND, Act::Guess { odd: true }), Err(Refusal::Phase(Phase::Hiding)));
    assert_eq!(invalid(table.act(FIRST, Act::Hide { stones: Secret(0) })), "stones");
    let mut table = nigiri(7);
    assert!(table.act(FIRST, Act::Hide { stones: Secret(8) }).is_err());
    assert_eq!(table.act(FIRST, Act::Guess { odd: false }), Err(Refusal::NotAllowed(FIRST)));
    table.act(SECOND, Act::Guess { odd: false }).unwrap();
    assert!(table.act(SECOND, Act::Guess { odd: true }).is_err());
    assert_eq!(table.act(SECOND, Act::Guess { odd: false }), Ok(()));
    assert_eq!(table.seat_of(Black), Some(Seat::First));
}

#[test]
fn a_fixed_handicap_stands_on_the_star_points_and_white_begins() {
    let table = handicap(Japanese, 2);
    let board = table.game().position();
    assert_eq!(["C3", "G7"].map(|name| board.get(point(name))), [Some(Black); 2]);
    assert_eq!((table.to_move(), table.next(), table.settings().komi), (White, 1, amount(0.5)));
}

#[test]
fn black_places_a_free_handicap_anywhere_before_white_may_move() {
    let mut table = handicap(Chinese, 3);
    for name in ["A1", "B2", "J9"] {
        assert_eq!(illegal(table.try_move(White, "E5")), "out-of-turn");
        assert!(table.try_move(Black, "pass").is_err());
        table.try_move(Black, name).unwrap();
    }
    assert_eq!((table.to_move(), table.settings().komi), (White, amount(0.0)));
}

#[test]
fn a_handicap_of_one_has_no_stone_to_place() {
    let mut table = handicap(Chinese, 1);
    table.play("pass");
    assert_eq!(table.to_move(), White);
}

#[test]
fn a_player_may_resign_at_any_time_also_out_of_turn() {
    let steps: [fn(&mut Table); 4] = [
        |_| {},
        |table| table.order(Pause::Suspend),
        |table| table.order(Pause::Adjourn),
        |table| table.end_play(""),
    ];
    for step in steps {
        let mut table = Table::casual();
        step(&mut table);
        table.by(White, Act::Resign).unwrap();
        assert_eq!(table.by(White, Act::Resign), Ok(()));
        assert_eq!(table.by(Black, Act::Resign), Err(Refusal::Phase(Phase::Over)));
        table.assert_ended("B+R", Ending::Resignation);
    }
}

#[test]
fn resigning_before_there_are_colours_calls_the_game_off() {
    let mut table = nigiri(7);
    table.act(SECOND, Act::Resign).unwrap();
    table.assert_ended("Void", Ending::Resignation);
}

#[test]
fn nobody_may_act_in_another_role() {
    let mut table = Table::casual();
    let won = Act::End { outcome: "B+R".parse().unwrap(), ending: Ending::Resignation };
    for (by, act) in [
        (FIRST, won.clone()),
        (Role::Referee, won),
        (FIRST, Act::TakeBack { moves: 0 }),
        (FIRST, Act::Cycle),
        (FIRST, Act::Propose { marking: 0, dead: Vec::new() }),
        (SECOND, Act::Begin { black: Seat::Second, hidden: None }),
        (Role::Referee, Act::Resign),
        (Role::Referee, Act::Move { number: 1, mv: "E5".parse().unwrap() }),
    ] {
        assert_eq!(table.act(by, act), Err(Refusal::NotAllowed(by)));
    }
}

#[test]
fn a_name_cannot_change_once_both_players_are_seated() {
    let join = |name: &str| Act::Join { name: name.into() };
    let mut waiting = Table::empty(settings(Chinese), 0);
    for name in ["Go", "Gu"] {
        waiting.act(FIRST, join(name)).unwrap();
    }
    for mut table in [waiting.with_players(), colors(Colors::Nigiri, 0)] {
        assert!(matches!(table.act(FIRST, join("Nobody")), Err(Refusal::Unmet(_))));
        assert_eq!((table.act(FIRST, join("Gu")), table.name(Seat::First)), (Ok(()), Some("Gu")));
    }
}

#[test]
fn nobody_rules_in_a_game_without_a_referee() {
    let mut settings = settings(Chinese);
    settings.has_referee = false;
    let answer = Table::seated(settings).act(Role::Referee, Act::Pause(Pause::Suspend));
    assert_eq!(answer, Err(Refusal::NotAllowed(Role::Referee)));
}
