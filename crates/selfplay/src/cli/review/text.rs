//! A review for the terminal: the worst moves, or a line of JSON for each.

use std::io::{self, Write};

use serde_json::{Value, json};
use tianyuan_service::proto::{Color, ReviewResponse, ReviewedMove};

/// A loss below this is within any net's error, and is not listed.
const LEAST_LOSS: f32 = 0.5;

pub fn color_name(color: Color) -> &'static str {
    if color == Color::Black { "Black" } else { "White" }
}

/// As a result is written: `B+3.2`.
pub fn lead(black_lead: f32) -> String {
    format!("{}+{:.1}", if black_lead < 0.0 { 'W' } else { 'B' }, black_lead.abs())
}

pub fn json(it: &ReviewedMove, model: &str) -> Value {
    let rounded = |value: f32, scale: f64| (f64::from(value) * scale).round() / scale;
    json!({
        "move_number": it.move_number,
        "color": color_name(it.color()).to_lowercase(),
        "move": it.r#move,
        "black_lead": rounded(it.black_lead, 1e2),
        "black_win_rate": rounded(it.black_win_rate, 1e4),
        "points_lost": rounded(it.points_lost, 1e2),
        "win_rate_lost": rounded(it.win_rate_lost, 1e4),
        "best": (!it.best.is_empty()).then_some(&it.best),
        "best_line": it.best_line,
        "model": model,
    })
}

/// `moves` starts with the position before the first.
pub fn print(head: &ReviewResponse, moves: &[ReviewedMove], most: usize) -> io::Result<()> {
    let (mut out, terms) = (io::stdout().lock(), head.terms.clone().unwrap_or_default());
    let rules = terms.rules.unwrap_or_default().name;
    let (width, height, komi) = (terms.width, terms.height, terms.komi);
    writeln!(out, "{} moves on {width}×{height}, {rules} rules, komi {komi}", head.move_count)?;
    writeln!(out, "Reviewed by {}", head.model)?;

    let mut worst = Vec::from_iter(moves.iter().filter(|it| it.points_lost >= LEAST_LOSS));
    worst.sort_by(|a, b| b.points_lost.total_cmp(&a.points_lost));
    worst.truncate(most);
    if !worst.is_empty() {
        writeln!(out, "\nmove  played      points lost  best  lead after  Black's chance")?;
    }
    for it in worst {
        let (played, chance) =
            (format!("{} {}", color_name(it.color()), it.r#move), 100.0 * it.black_win_rate);
        let (number, lost, best, lead) =
            (it.move_number, it.points_lost, &it.best, lead(it.black_lead));
        writeln!(
            out,
            "{number:>4}  {played:<10}  {lost:>11.1}  {best:<4}  {lead:>10}  {chance:>13.0}%"
        )?;
    }
    writeln!(out)?;
    for color in [Color::Black, Color::White] {
        let losses =
            Vec::from_iter(moves.iter().filter(|it| it.color() == color).map(|it| it.points_lost));
        if !losses.is_empty() {
            let mean = losses.iter().sum::<f32>() / losses.len() as f32;
            writeln!(out, "{} lost {mean:.1} points a move.", color_name(color))?;
        }
    }
    moves
        .last()
        .map_or(Ok(()), |last| writeln!(out, "The lead at the end is {}.", lead(last.black_lead)))
}
