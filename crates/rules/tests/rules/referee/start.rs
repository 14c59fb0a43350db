//! Games that were begun elsewhere.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::Preset::{self, Aga, Chinese, Japanese, TrompTaylor};
use tianyuan_rules::referee::{
    Act, Colors, Ending, Phase, Refusal, Role, Seat, Settings, Start, TimeControl, TimeLeft,
};
use tianyuan_rules::{ByColor, Dead, Finish, sgf};

use super::table::{Table, illegal, invalid, left, secs, settings};
use super::{KO, WALLS};

fn from(file: &str) -> Start {
    Start::of(&sgf::read_text(file).unwrap())
}

fn started(mut settings: Settings, start: Start) -> Result<Table, Refusal> {
    settings.size = start.position.size();
    let mut table = Table::empty(settings, 0);
    table.act(Role::Service, Act::Start(Box::new(start)))?;
    Ok(table.with_players())
}

fn moved(table: &Table) -> Table {
    started(*table.settings(), Start::of(&table.record())).unwrap()
}

#[test]
fn a_game_that_is_moved_keeps_its_ko_and_its_prisoners() {
    let mut first = Table::arranged(settings(Japanese), KO);
    first.play("C2");
    let mut table = moved(&first);
    assert_eq!((table.moves(), table.game().captured_by()), (first.moves(), ByColor::new(1, 0)));
    assert_eq!(illegal(table.try_move(White, "B2")), "ko");
}

#[test]
fn after_two_passes_it_begins_with_the_same_count() {
    for preset in [Chinese, Japanese, Aga] {
        let mut first = Table::arranged(settings(preset), WALLS);
        first.play("pass pass");
        let mut table = moved(&first);
        for table in [&mut first, &mut table] {
            table.propose("A3").unwrap();
            table.both(Act::Accept { marking: table.marking() });
        }
        assert_eq!((table.result(), table.phase()), (first.result(), Phase::Over), "{preset:?}");
    }
}

#[test]
fn only_passes_that_end_play_begin_a_count() {
    let phase = |preset: Preset, moves: &str| {
        started(settings(preset), from(&format!("(;SZ[5];B[cc]{moves})")))
            .map(|table| table.phase())
    };
    assert_eq!(phase(Chinese, ";W[];B[];W[]"), Ok(Phase::Playing));
    assert_eq!(phase(Chinese, ";W[];B[];W[];B[]"), Ok(Phase::Counting));
    assert_eq!(phase(Chinese, ";W[];B[];W[aa];B[]"), Ok(Phase::Playing));
    assert_eq!(invalid(phase(TrompTaylor, ";W[];B[]")), "start");
}

#[test]
fn each_seat_has_its_clock_as_it_stood_and_can_lose_on_it_before_any_move() {
    let mut settings = settings(Chinese);
    settings.time = TimeControl::Japanese { main: secs(600), period: secs(30), periods: 5 };
    settings.colors = Colors::Black(Seat::Second);
    let mut start = from("(;SZ[9]AB[cc]AW[gg]PL[W])");
    start.clocks =
        [TimeLeft::new(secs(0), secs(12), 2, 0), TimeLeft::new(secs(50), secs(0), 0, 0)].map(Some);
    let mut table = started(settings, start).unwrap();
    assert_eq!((left(&table, White), left(&table, Black)), ((0.0, 12.0, 2, 0), (50.0, 30.0, 5, 0)));
    assert_eq!(table.deadline(), Some(secs(42)));
    table.wait(42);
    table.assert_ended("B+T", Ending::Time);
}

#[test]
fn an_undo_reaches_into_the_given_moves_and_takes_only_the_time_that_was_earned_here() {
    let mut settings = settings(Chinese);
    settings.time = TimeControl::Fischer { main: secs(60), increment: secs(5), most: None };
    let mut table = started(settings, from("(;SZ[9];B[cc];W[gg];B[cg])")).unwrap();
    table.play("E5");
    table.by(Black, Act::AskUndo { number: 4 }).unwrap();
    table.by(White, Act::AnswerUndo { number: 4, consent: true }).unwrap();
    assert_eq!(
        (table.moves().len(), left(&table, Black).0, left(&table, White).0),
        (2, 60.0, 60.0)
    );
}

#[test]
fn stones_set_up_in_the_middle_become_the_position_and_earlier_prisoners_outlast_an_export() {
    let start = from("(;SZ[5];B[ab];W[aa];B[ba];AW[dd];W[ee])");
    let table = started(settings(Japanese), start).unwrap();
    assert_eq!((table.moves().len(), table.game().captured_by()), (1, ByColor::new(1, 0)));
    let read = sgf::read_text(&sgf::write(&table.record())).unwrap().replay();
    let count = read.count(0, Some(&Dead::Chains(vec![])), Finish::Never).unwrap();
    assert_eq!((read.game.position(), count.prisoners[Black]), (table.game().position(), 1));
}

#[test]
fn a_start_that_cannot_be_played_from_is_refused() {
    let refusal = |file| started(settings(Chinese), from(file)).map(drop);
    assert_eq!(illegal(refusal("(;SZ[5];B[cc];W[cc])")), "occupied");
    assert_eq!(invalid(refusal("(;SZ[5]AB[aa]AW[ab][ba])")), "start");
    assert_eq!(invalid(refusal("(;SZ[5]XPR[20000:0];B[ab];W[aa];B[ba];AW[dd])")), "start");
    let start = || Act::Start(Box::new(from("(;SZ[5])")));
    assert_eq!(invalid(Table::empty(settings(Chinese), 0).act(Role::Service, start())), "start");
    assert!(matches!(Table::casual().act(Role::Service, start()), Err(Refusal::Unmet(_))));
}
