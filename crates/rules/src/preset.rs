//! The named rule sets, and the ways people spell them.

use std::str::FromStr;

use crate::{Compensation, Counting, LongCycle, ParseError, Placement, Points, Repetition, Rules};

/// A named [`Rules`] value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Preset {
    /// Area, positional superko. The default.
    Chinese,
    /// As Chinese, but a triple ko may be played and is a draw.
    ChineseTournament,
    /// Territory, simple ko.
    Japanese,
    /// As Japanese.
    Korean,
    /// American, British and French: area, situational superko.
    Aga,
    /// Area, situational superko, suicide.
    NewZealand,
    /// Area as the board stands, positional superko, suicide.
    TrompTaylor,
    /// Ing's (GOE), with situational superko standing in for its ko rules.
    Ing,
    /// The ancient count: area less two points a group.
    Stone,
}

/// Each preset's name, then its other spellings in lower case without punctuation.
const NAMES: [(Preset, &str, &str); 9] = [
    (Preset::Chinese, "chinese", "chinese china cn zh chn chinesekgs chineseogs 中国 中國"),
    (Preset::ChineseTournament, "chinese-tournament", "chinesetournament"),
    (
        Preset::Japanese,
        "japanese",
        "japanese japanese1949 japanese1989 japan jp ja jpn nihonkiin 日本 日韩 日韓",
    ),
    (Preset::Korean, "korean", "korean korea ko kr kor 韩国 韓國 韓国 한국"),
    (Preset::Aga, "aga", "aga us usa american bga british french ffg"),
    (Preset::NewZealand, "new-zealand", "newzealand nz"),
    (Preset::TrompTaylor, "tromp-taylor", "tromptaylor tt"),
    (Preset::Ing, "ing", "ing ings simplifieding goe inggoe ingsst sst 应氏 應氏"),
    (Preset::Stone, "stone", "stone stonescoring ancient ancientarea"),
];

impl Preset {
    /// Every preset, the default first.
    pub fn all() -> impl Iterator<Item = Preset> {
        NAMES.iter().map(|&(preset, ..)| preset)
    }

    /// The name that the command line and the service use.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    /// Its options.
    pub fn rules(self) -> Rules {
        let chinese = Rules {
            repetition: Repetition::Positional,
            long_cycle: LongCycle::Ordinary,
            suicide: false,
            counting: Counting::Area,
            territory_in_seki: true,
            pass_stones: false,
            group_tax: false,
            remove_dead: true,
            black_wins_ties: false,
            result_in_stones: true,
            compensation: Compensation::EveryStone,
            placement: Placement::Free,
            komi: Points::from_halves(15),
            handicap_komi: Points::ZERO,
            origin: self,
        };
        let area = Rules {
            result_in_stones: false,
            compensation: Compensation::None,
            handicap_komi: Points::from_halves(1),
            ..chinese
        };
        let situational = Rules { repetition: Repetition::Situational, ..area };
        match self {
            Preset::Chinese => chinese,
            Preset::ChineseTournament => Rules { long_cycle: LongCycle::Draw, ..chinese },
            Preset::Japanese | Preset::Korean => Rules {
                repetition: Repetition::Simple,
                long_cycle: LongCycle::NoResult,
                counting: Counting::Territory,
                territory_in_seki: false,
                placement: Placement::Fixed,
                komi: Points::from_halves(13),
                ..area
            },
            Preset::Aga => Rules {
                pass_stones: true,
                compensation: Compensation::AllButOne,
                placement: Placement::Fixed,
                ..situational
            },
            Preset::NewZealand => Rules {
                suicide: true,
                komi: Points::whole(7),
                handicap_komi: Points::ZERO,
                ..situational
            },
            Preset::TrompTaylor => Rules { suicide: true, remove_dead: false, ..area },
            Preset::Ing => Rules {
                suicide: true,
                black_wins_ties: true,
                compensation: Compensation::EveryStone,
                komi: Points::whole(8),
                ..situational
            },
            Preset::Stone => Rules {
                repetition: Repetition::Simple,
                group_tax: true,
                komi: Points::ZERO,
                ..area
            },
        }
    }
}

const EXPECTED: &str = "a rule set: choose chinese, chinese-tournament, japanese, korean, aga, \
                        new-zealand, tromp-taylor, ing or stone";

impl FromStr for Rules {
    type Err = ParseError;

    /// Reads a preset's name in any common spelling, or KataGo's form
    /// (`koPOSITIONALscoreAREAtaxNONEsui0`).
    fn from_str(text: &str) -> Result<Self, ParseError> {
        let named = |text: &str| {
            let letters = text.chars().filter(|c| c.is_alphanumeric() || *c == '-');
            let letters: String = letters.map(|c| c.to_ascii_lowercase()).collect();
            match letters.replace('-', "").as_str() {
                "ancientterritory" => katago_form("kosimplescoreterritorytaxallsui0"),
                name => preset_named(name).map(Preset::rules).or_else(|| katago_form(&letters)),
            }
        };
        // A remark may follow the name: "AGA (area)".
        let before_remark = || named(text.split_once('(')?.0);
        named(text).or_else(before_remark).ok_or_else(|| ParseError::new(text, EXPECTED))
    }
}

fn preset_named(letters: &str) -> Option<Preset> {
    let endings = ["rules", "rule", "规则", "規則", "ルール", "룰"];
    let name = endings.iter().find_map(|ending| letters.strip_suffix(ending)).unwrap_or(letters);
    let found = NAMES.iter().find(|(.., spellings)| spellings.split(' ').any(|s| s == name));
    found.map(|&(preset, ..)| preset)
}

fn katago_form(mut rest: &str) -> Option<Rules> {
    fn take<T: Copy>(rest: &mut &str, choices: &[(&str, T)]) -> Option<T> {
        let &(word, value) = choices.iter().find(|(word, _)| rest.starts_with(word))?;
        *rest = &rest[word.len()..];
        Some(value)
    }
    let rest = &mut rest;
    let kos = [
        ("kosimple", Repetition::Simple),
        ("kopositional", Repetition::Positional),
        ("kosituational", Repetition::Situational),
    ];
    let repetition = take(rest, &kos)?;
    let like = take(rest, &[("scorearea", Preset::Chinese), ("scoreterritory", Preset::Japanese)])?;
    let taxes = [("taxnone", (true, false)), ("taxseki", (false, false)), ("taxall", (true, true))];
    let mut rules = Rules { repetition, ..like.rules() };
    if let Some(tax) = take(rest, &taxes) {
        (rules.territory_in_seki, rules.group_tax) = tax;
    }
    if rules.counting == Counting::Area && !rules.territory_in_seki {
        return None;
    }
    rules.suicide = take(rest, &[("sui0", false), ("sui1", true)])?;
    take(rest, &[("button0", ())]);
    let bonuses = [
        ("whbn-1", Compensation::AllButOne),
        ("whbn", Compensation::EveryStone),
        ("whb0", Compensation::None),
    ];
    rules.compensation = take(rest, &bonuses).unwrap_or(Compensation::None);
    take(rest, &[("fpok0", ()), ("fpok1", ())]);
    rules.long_cycle = match repetition {
        Repetition::Simple => LongCycle::NoResult,
        _ => LongCycle::Ordinary,
    };
    rest.is_empty().then_some(rules)
}
