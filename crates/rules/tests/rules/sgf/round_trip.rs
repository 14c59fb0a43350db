//! What is written comes back whole.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::{ByColor, Color, Game, Position, Preset, Record, Repetition, Turns, sgf};

use super::read;
use crate::diagram::{amount, at, size};
use crate::random::{pick, seeded, set_up};

fn empty(board: &str) -> Record {
    let mut record = Record::new(Position::new(size(board)));
    record.turns = Turns::Free;
    record
}

#[track_caller]
fn assert_comes_back(record: &Record) {
    let text = sgf::write(record);
    let mut back = read(&text);
    back.turns = record.turns;
    assert_eq!(&back, record, "{text}");
}

#[test]
fn the_text_is_plain_ff4() {
    let mut record = empty("9:7");
    (record.rules, record.komi) = (Some(Preset::Japanese.rules()), Some(amount(6.5)));
    record.moves = vec![(Black, at("C2")), (White, at("pass"))];
    let text = sgf::write(&record).replace('\n', "");
    assert!(text.starts_with("(;FF[4]GM[1]CA[UTF-8]"), "{text}");
    assert!(text.ends_with("SZ[9:7]RU[Japanese]KM[6.5];B[cf];W[])"), "{text}");
}

#[test]
fn a_name_may_hold_brackets_and_backslashes() {
    for name in ["a]b", r"a\b", r"ends in \", r"\]", "[3d]", "x[", "];B[aa]", "(;)", "吴:清", "é"]
    {
        let mut record = empty("9");
        record.players = ByColor::new(name.to_string(), name.repeat(2));
        assert_comes_back(&record);
    }
}

#[test]
fn every_preset_komi_and_kind_of_result_comes_back() {
    let komis = [0.0, 0.5, -7.5, 6.5, 7.0, 225.0, 375.0, 650.0, -1000.0];
    let results = ["B+0", "B+3.5", "W+12", "W+R", "B+T", "W+F", "B+", "0", "Void"];
    for ((preset, komi), result) in Preset::all().zip(komis).zip(results) {
        let mut record = empty("19");
        (record.rules, record.komi) = (Some(preset.rules()), Some(amount(komi)));
        record.result = Some(result.parse().unwrap());
        assert_comes_back(&record);
    }
}

#[test]
fn custom_rules_keep_their_rules_of_play() {
    let (mut record, mut rules) = (empty("9"), Preset::Japanese.rules());
    (rules.repetition, rules.suicide) = (Repetition::Situational, true);
    record.rules = Some(rules);
    let back = read(sgf::write(&record)).rules.unwrap();
    assert_eq!((back.repetition, back.suicide), (Repetition::Situational, true));
    assert_eq!((back.counting, back.territory_in_seki), (rules.counting, false));
}

#[test]
fn a_fixed_or_free_handicap_comes_back() {
    assert_comes_back(&Record::with_handicap(size("19"), Preset::Japanese.rules(), 5).unwrap());
    let mut free = Record::with_handicap(size("19"), Preset::Chinese.rules(), 2).unwrap();
    free.moves = vec![(Black, at("C3")), (Black, at("K10")), (White, at("D4"))];
    assert_comes_back(&free);
}

#[test]
fn a_free_handicap_that_is_yet_to_be_placed_gains_no_stones() {
    let record = Record::with_handicap(size("19"), Preset::Chinese.rules(), 3).unwrap();
    assert_eq!(read(sgf::write(&record)).start, record.start);
}

#[test]
fn later_set_up_and_territory_marks_come_back() {
    assert_comes_back(&read("(;SZ[5];B[aa];W[bb];AB[cc]AE[aa]PL[W];W[dd];AW[ee]TB[ab:ad]TW[ea])"));
}

#[test]
fn random_games_come_back() {
    let mut rng = seeded(1);
    for board in ["9", "19", "20", "25", "13x25", "25x7"] {
        let mut record = empty(board);
        (record.start, record.first) =
            (set_up(&mut rng, size(board)), pick(&mut rng, &Color::BOTH));
        let mut game = Game::from_position(&record.start, record.first, Preset::Chinese.rules());
        while !game.is_over() && game.move_count() < 200 {
            let mut actions: Vec<usize> = game.legal_points().indices().collect();
            actions.push(game.size().points());
            let (color, mv) =
                (game.to_move(), game.size().decode(pick(&mut rng, &actions)).unwrap());
            game.play(color, mv).unwrap();
            record.moves.push((color, mv));
        }
        assert_comes_back(&record);
        assert_eq!(read(sgf::write(&record)).replay().game.position(), game.position());
    }
}
