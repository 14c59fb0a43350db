//! Rules as KataGo's commands give them: by name, or as JSON.

use serde_json::{Map, Value, json};
use tianyuan_rules::{Counting, Rules};
use tianyuan_service::server::katago_rules;

/// A name, or JSON. What the JSON leaves out stays as it is in `now`.
pub fn read(text: &str, now: &Rules) -> Result<Rules, String> {
    if !text.starts_with('{') {
        return text.parse().map_err(|error| format!("unknown rules: {error}"));
    }
    changed(
        now,
        serde_json::from_str(text).map_err(|error| format!("the rules are not JSON: {error}"))?,
    )
}

pub fn changed(now: &Rules, changes: Map<String, Value>) -> Result<Rules, String> {
    let mut fields = katago_rules(now);
    for (name, value) in changes {
        *fields.get_mut(&name).ok_or_else(|| format!("unknown rule {name:?}"))? = value;
    }
    let text =
        |name: &str| fields[name].as_str().map_or_else(|| fields[name].to_string(), String::from);
    let flag = |name: &str| {
        text(name).parse::<bool>().map_err(|_| format!("{name} must be true or false"))
    };
    if flag("hasButton")? {
        return Err("rules with a button are not supported".into());
    }
    let (ko, scoring, tax, bonus) =
        (text("ko"), text("scoring"), text("tax"), text("whiteHandicapBonus"));
    let form = format!("ko{ko}score{scoring}tax{tax}sui{}whb{bonus}", u8::from(flag("suicide")?));
    let mut rules: Rules =
        form.parse().map_err(|_| format!("these rules are not supported: {}", json!(fields)))?;
    // KataGo has this off for Japanese rules, under which it settles life and death by its own play.
    rules.remove_dead = flag("friendlyPassOk")? || rules.counting == Counting::Territory;
    Ok(rules)
}
