//! The rules of a file that names none, and the names that are written.

use tianyuan_rules::{Counting, Preset, Record, sgf};

use super::{mentions, read};
use crate::diagram::size;

#[test]
fn a_file_without_rules_is_judged_by_what_it_does_say_and_says_why() {
    for (root, rules, reason) in [
        ("KM[6.5]", "japanese", "its komi is 6.5"),
        ("KM[5.5]", "japanese", "its komi is 5.5"),
        ("KM[4.5]", "japanese", "its komi is 4.5"),
        ("KO[6.5]", "korean", "its komi is 6.5"),
        ("KM[7.5]", "chinese", "its komi is 7.5"),
        ("KM[2.75]", "chinese", "its komi is in stones"),
        ("KM[5.5]RE[黑胜3/4子]", "chinese", "its result is in stones"),
        ("KM[0]PC[Nihon Ki-in, Tokyo]", "japanese", "its organisation"),
        ("KM[0.5]PC[한국기원]", "korean", "its organisation"),
        ("KM[5.5]PC[中国棋院]", "chinese", "its organisation"),
        ("KM[8]EV[9th Ing Cup]", "ing", "its organisation"),
        ("KM[7.5]EV[Bailing Cup]", "chinese", "its komi"),
        ("KM[0.5]US[Brought to you by IGS PANDANET]", "japanese", "its server"),
        ("KM[0.5]PC[Tygem]", "korean", "its server"),
        ("KM[7.5]PC[Tygem]", "chinese", "its komi"),
        ("RU[Uchikomi]KM[5.5]", "japanese", "its komi"),
        ("KM[0.5]", "chinese", "no rules given"),
    ] {
        let replay = read(format!("(;{root})")).replay();
        assert_eq!(replay.game.rules().name(), rules, "{root}");
        assert!(mentions(&replay.warnings, reason), "{root}: {:?}", replay.warnings);
    }
}

#[test]
fn rules_that_the_caller_sets_need_no_reason() {
    let mut record = read("(;KM[6.5])");
    record.rules = Some(Preset::Aga.rules());
    assert_eq!(record.replay().warnings, [""; 0]);
}

#[test]
fn every_preset_is_written_by_a_name_of_katagos_and_read_back() {
    let known =
        ["Chinese", "Japanese", "Korean", "AGA", "NZ", "Tromp-Taylor", "GOE", "StoneScoring"];
    for preset in Preset::all() {
        let written = sgf::write(&Record::with_handicap(size("9"), preset.rules(), 0).unwrap());
        assert!(known.iter().any(|name| written.contains(&format!("]RU[{name}]"))), "{written}");
        assert_eq!(read(&written).rules.unwrap().name(), preset.name());
    }
    assert_eq!(read("(;RU[Japanese]XRU[chinese-tournament])").rules.unwrap().name(), "japanese");
}

#[test]
fn katagos_other_names_are_read() {
    let ancient = read("(;RU[ancient-territory])").rules.unwrap();
    assert!(ancient.counting == Counting::Territory && ancient.group_tax);
    let button = read("(;RU[aga-button])").replay();
    assert!(button.game.rules().pass_stones && mentions(&button.warnings, "button"));
    assert_eq!(button.komi.to_string(), "7");
}

#[test]
fn new_zealand_has_no_komi_with_a_handicap() {
    assert_eq!(read("(;RU[NZ]HA[2]AB[dd][pp])").replay().komi.to_string(), "0");
}
