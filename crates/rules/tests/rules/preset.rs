//! The named rule sets, and their spellings.

use tianyuan_rules::Compensation::{AllButOne, EveryStone};
use tianyuan_rules::Counting::{Area, Territory};
use tianyuan_rules::Preset::{
    Aga, Chinese, ChineseTournament, Ing, Japanese, Korean, NewZealand, Stone, TrompTaylor,
};
use tianyuan_rules::Repetition::{Positional, Simple, Situational};
use tianyuan_rules::{Preset, Rules};

use crate::diagram::amount;

#[test]
fn each_preset_has_its_repetition_suicide_count_and_komi() {
    let table = [
        (Chinese, Positional, false, Area, 7.5, 0.0),
        (ChineseTournament, Positional, false, Area, 7.5, 0.0),
        (Japanese, Simple, false, Territory, 6.5, 0.5),
        (Korean, Simple, false, Territory, 6.5, 0.5),
        (Aga, Situational, false, Area, 7.5, 0.5),
        (NewZealand, Situational, true, Area, 7.0, 0.0),
        (TrompTaylor, Positional, true, Area, 7.5, 0.5),
        (Ing, Situational, true, Area, 8.0, 0.5),
        (Stone, Simple, false, Area, 0.0, 0.5),
    ];
    assert_eq!(Vec::from_iter(Preset::all()), table.map(|row| row.0));
    for (preset, repetition, suicide, counting, komi, handicap_komi) in table {
        let rules = preset.rules();
        let found = (rules.repetition, rules.suicide, rules.counting);
        assert_eq!(found, (repetition, suicide, counting), "{preset:?}");
        let found = [0, 4].map(|handicap| rules.default_komi(handicap));
        assert_eq!(found, [komi, handicap_komi].map(amount), "{preset:?}");
        assert_eq!(rules.remove_dead, preset != TrompTaylor, "{preset:?}");
    }
}

#[test]
fn the_default_is_chinese() {
    assert_eq!(Rules::default(), Chinese.rules());
}

#[test]
fn a_preset_is_known_by_its_name_until_an_option_changes() {
    for preset in Preset::all() {
        let mut rules: Rules = preset.name().parse().unwrap();
        assert_eq!((rules, rules.name()), (preset.rules(), preset.name()));
        rules.group_tax = !rules.group_tax;
        assert_eq!(rules.name(), "custom");
    }
}

#[test]
fn the_spellings_that_servers_use_are_understood() {
    for (name, spellings) in [
        ("chinese", "Chinese, CHINESE, cn, zh, Chinese rules, 中国规则"),
        ("chinese-tournament", "chinese-tournament, Chinese_Tournament"),
        ("japanese", "Japanese, jp, JP, 日本ルール"),
        ("korean", "Korean, ko, 한국"),
        ("aga", "AGA, us, bga, British, french, AGA (area)"),
        ("new-zealand", "NZ, New Zealand, new_zealand"),
        ("tromp-taylor", "tt, Tromp-Taylor, TrompTaylor"),
        ("ing", "Ing, GOE, Ing's, 应氏规则"),
        ("stone", "stone, stone-scoring, ancient"),
    ] {
        for spelling in spellings.split(',') {
            assert_eq!(spelling.parse::<Rules>().map(|rules| rules.name()), Ok(name), "{spelling}");
        }
    }
}

#[test]
fn katago_names_each_option() {
    let read = |text: &str| {
        let rules: Rules = text.parse().unwrap();
        (rules.repetition, rules.counting, rules.territory_in_seki, rules.group_tax, rules.suicide)
    };
    assert_eq!(read("koPOSITIONALscoreAREAtaxNONEsui0"), (Positional, Area, true, false, false));
    assert_eq!(read("koSIMPLEscoreTERRITORYtaxSEKIsui0"), (Simple, Territory, false, false, false));
    assert_eq!(read("koSITUATIONALscoreAREAtaxALLsui1"), (Situational, Area, true, true, true));
    for (bonus, compensation) in [("whbN", EveryStone), ("whbN-1", AllButOne)] {
        let rules: Rules = format!("koSIMPLEscoreAREAtaxNONEsui0{bonus}").parse().unwrap();
        assert_eq!(rules.compensation, compensation);
    }
}

#[test]
fn an_unknown_name_is_refused_with_the_choices() {
    for text in ["", "chess", "koPOSITIONAL", "koSIMPLEscoreAREAtaxNONEsui0button1"] {
        let message = text.parse::<Rules>().unwrap_err().to_string();
        assert!(Preset::all().all(|preset| message.contains(preset.name())), "{message}");
    }
}
