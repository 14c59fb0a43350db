//! The rules that a file names, or that what else it says points to.

use crate::text::quote;
use crate::{Compensation, Counting, Points, Preset, Repetition, Rules};

/// Words in a place, an event or a source, in lower case, and whose rules they mean. Servers come
/// before organisations.
const SIGNS: [(Preset, &str, &str); 6] = [
    (Preset::Japanese, "server", "pandanet|panda-net|no name go server|igs:|パンダネット|幽玄の間"),
    (Preset::Korean, "server", "tygem|cyberoro|wbaduk|타이젬|사이버오로|弈城"),
    (Preset::Ing, "organisation", "ing cup|应氏|應氏|응씨"),
    (
        Preset::Japanese,
        "organisation",
        "nihon ki|kansai ki|nihonki|日本棋院|関西棋院|关西棋院|일본기원",
    ),
    (
        Preset::Korean,
        "organisation",
        "hanguk ki|hankuk ki|korea baduk|korean baduk|한국기원|韓国棋院|韩国棋院|韓國棋院",
    ),
    (
        Preset::Chinese,
        "organisation",
        "zhongguo qi|chinese weiqi|china qiyuan|中国棋院|中國棋院|中国围棋协会|중국기원",
    ),
];

/// What a file says beside `RU`.
pub(super) struct Evidence<'a> {
    /// The places, events and sources.
    pub origins: &'a [&'a str],
    pub result: &'a str,
    pub komi: Option<Points>,
    pub is_komi_in_stones: bool,
    pub has_korean_komi_property: bool,
}

/// The rules of a file that names none, and the reason for them.
pub(super) fn infer(file: &Evidence<'_>) -> Option<(Preset, String)> {
    let komi = file.komi.map(Points::abs);
    let is_chinese_komi = komi == Some(Points::from_halves(15));
    if file.result.contains(['子', '¼', '¾'])
        || [".25", ".75"].iter().any(|it| file.result.ends_with(it))
    {
        return Some((Preset::Chinese, "its result is in stones".into()));
    } else if file.is_komi_in_stones {
        return Some((Preset::Chinese, "its komi is in stones".into()));
    }
    let origins: Vec<_> = file.origins.iter().map(|origin| origin.to_lowercase()).collect();
    for (preset, kind, words) in SIGNS {
        // The Korean servers also relay Chinese tournaments.
        if preset == Preset::Korean && kind == "server" && is_chinese_komi {
            continue;
        }
        if let Some(at) =
            origins.iter().position(|origin| words.split('|').any(|word| has_word(origin, word)))
        {
            return Some((preset, format!("its {kind} does: {}", quote(file.origins[at].trim()))));
        }
    }
    let is_korean = file.has_korean_komi_property || file.result.contains('집');
    match komi {
        _ if is_chinese_komi => Some((Preset::Chinese, "its komi is 7.5".into())),
        Some(komi) if [9, 11, 13].contains(&komi.halves()) => Some((
            if is_korean { Preset::Korean } else { Preset::Japanese },
            format!("its komi is {komi}"),
        )),
        _ if file.result.contains('집') => {
            Some((Preset::Korean, "its result is in Korean points".into()))
        }
        _ if file.result.contains('目') && file.result.contains("勝ち") => {
            Some((Preset::Japanese, "its result is in Japanese points".into()))
        }
        _ => None,
    }
}

/// "Ing Cup" is not in "Bailing Cup".
fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word)
        .any(|(at, _)| !word.is_ascii() || !text[..at].ends_with(|c: char| c.is_ascii_alphabetic()))
}

/// The rules that `RU` names, and a warning if they are not quite those.
pub(super) fn read(name: &str) -> (Option<Rules>, Option<String>) {
    if let Ok(rules) = name.parse() {
        return (Some(rules), None);
    }
    // Two of KataGo's options have no counterpart, and neither changes which moves are legal.
    let lower = name.to_lowercase();
    let nearest = match lower.replace(['-', '_', ' '], "").as_str() {
        "agabutton" => Some(Rules { komi: Points::whole(7), ..Preset::Aga.rules() }),
        _ => lower.replace("button1", "").replace("areataxseki", "areataxnone").parse().ok(),
    };
    let warning = match nearest {
        Some(_) => format!("RU {}: the button and a seki tax on area are not counted", quote(name)),
        None => format!("RU {} names no known rules, and was ignored", quote(name)),
    };
    (nearest, Some(warning))
}

/// The name that `RU` is given for these rules, which KataGo reads too. Rules that match no preset are
/// named in KataGo's form.
pub fn name(rules: &Rules) -> String {
    match rules.name() {
        "aga" => "AGA".into(),
        "new-zealand" => "NZ".into(),
        "ing" => "GOE".into(),
        "tromp-taylor" => "Tromp-Taylor".into(),
        "stone" => "StoneScoring".into(),
        "chinese-tournament" => "Chinese".into(),
        "custom" => katago_form(rules),
        name => name[..1].to_uppercase() + &name[1..],
    }
}

fn katago_form(rules: &Rules) -> String {
    let ko = match rules.repetition {
        Repetition::Simple => "SIMPLE",
        Repetition::Positional => "POSITIONAL",
        Repetition::Situational => "SITUATIONAL",
    };
    let score = if rules.counting == Counting::Area { "AREA" } else { "TERRITORY" };
    let tax = match (rules.group_tax, rules.territory_in_seki || rules.counting == Counting::Area) {
        (true, _) => "ALL",
        (false, true) => "NONE",
        (false, false) => "SEKI",
    };
    let bonus = match rules.compensation {
        Compensation::None => "",
        Compensation::EveryStone => "whbN",
        Compensation::AllButOne => "whbN-1",
    };
    format!("ko{ko}score{score}tax{tax}sui{}{bonus}", u8::from(rules.suicide))
}
