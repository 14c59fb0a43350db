//! Rules in the JSON of KataGo's protocols.

use serde_json::{Map, Value, json};
use tianyuan_rules::{Compensation, Counting, Repetition, Rules};

/// The options that KataGo has names for.
pub fn katago_rules(rules: &Rules) -> Map<String, Value> {
    let by_territory = rules.counting == Counting::Territory;
    let ko = match rules.repetition {
        Repetition::Simple => "SIMPLE",
        Repetition::Situational => "SITUATIONAL",
        _ => "POSITIONAL",
    };
    let tax = match rules.group_tax {
        true => "ALL",
        false if by_territory && !rules.territory_in_seki => "SEKI",
        false => "NONE",
    };
    let bonus = match rules.compensation {
        Compensation::EveryStone => "N",
        Compensation::AllButOne => "N-1",
        _ => "0",
    };
    let fields = [
        ("ko", json!(ko)),
        ("scoring", json!(if by_territory { "TERRITORY" } else { "AREA" })),
        ("tax", json!(tax)),
        ("suicide", json!(rules.suicide)),
        ("hasButton", json!(false)),
        ("whiteHandicapBonus", json!(bonus)),
        ("friendlyPassOk", json!(rules.remove_dead)),
    ];
    fields.into_iter().map(|(name, value)| (name.into(), value)).collect()
}
