//! A position, as a query.

use serde_json::{Value, json};
use tianyuan_rules::{Color, Counting, Points, Record};

use crate::server::engine::Task;
use crate::server::katago_rules;

/// All but its `id`. Without `visits`, KataGo's own configuration has them.
pub(super) fn of(
    Task { game, komi, handicap, .. }: &Task,
    visits: Option<u32>,
    priority: i32,
) -> Value {
    let (rules, size, mut record) = (game.rules(), game.size(), game.record());
    // KataGo takes the side to move from the last move, so otherwise it gets only the stones.
    if record.next_color() != game.to_move() {
        record = Record::new(game.position());
        (record.first, record.captured_by) = (game.to_move(), game.captured_by());
    }
    let placed = |color: Color, point: String| json!([color.letter().to_string(), point]);
    let stones = Color::BOTH.into_iter().flat_map(|color| {
        record.start.stones(color).iter().map(move |point| placed(color, point.to_string()))
    });
    let moves = record.moves.iter().map(|&(color, mv)| placed(color, mv.to_string()));

    // KataGo would guess the handicap from the stones, so all that White gets goes into the komi.
    let mut described = katago_rules(rules);
    described.insert("whiteHandicapBonus".into(), "0".into());
    let mut komi = Points::to_f64(*komi + rules.compensation_for(*handicap));
    if rules.counting == Counting::Territory && rules.pass_stones {
        // A pass costs what a stone does, which makes it a count of area but for the handicap.
        described.insert("scoring".into(), "AREA".into());
        komi += handicap.saturating_sub(1) as f64;
    } else if rules.counting == Counting::Territory {
        komi += record.captured_by[Color::White] as f64 - record.captured_by[Color::Black] as f64;
    }
    let mut query = json!({
        "boardXSize": size.width(),
        "boardYSize": size.height(),
        "rules": described,
        "komi": komi,
        "initialStones": Vec::from_iter(stones),
        "initialPlayer": record.first.letter().to_string(),
        "moves": Vec::from_iter(moves),
        "includeOwnership": true,
        "includePolicy": true,
        "priority": priority,
        "overrideSettings": {"reportAnalysisWinratesAs": "SIDETOMOVE"},
    });
    if let Some(visits) = visits {
        query["maxVisits"] = visits.into();
    }
    query
}
