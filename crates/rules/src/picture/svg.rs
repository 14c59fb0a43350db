//! A board as a self-contained SVG picture.

use crate::{Color, Count, Point, Position};

/// The distance between lines, and the margin around the outer ones.
const STEP: usize = 30;
const MARGIN: usize = 42;
const CAPTION: usize = 26;

/// Draws a position, and a count of it if one is given: dead stones are faded, territory has a small
/// square of its owner's colour, finishing moves are numbered stones, unsettled points have a red ring,
/// and the result stands below.
///
/// ```
/// let picture = tianyuan_rules::svg(&"X . / . O".parse()?, None);
/// assert!(picture.starts_with("<svg"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn svg(position: &Position, count: Option<&Count>) -> String {
    draw(position, count, &[])
}

/// Draws a position under a guess at who will own each point, in reading order: from 1 for Black to
/// −1 for White. The surer the guess, the larger the point's square.
pub fn svg_with_ownership(position: &Position, ownership: &[f32]) -> String {
    draw(position, None, ownership)
}

fn draw(position: &Position, count: Option<&Count>, ownership: &[f32]) -> String {
    let size = position.size();
    let (right, bottom) = (MARGIN + STEP * (size.width() - 1), MARGIN + STEP * (size.height() - 1));
    let (width, height) = (right + MARGIN, bottom + MARGIN + count.map_or(0, |_| CAPTION));
    let centre = |point: Point| {
        (MARGIN + STEP * point.column() as usize, bottom - STEP * point.row() as usize)
    };
    let paint = |color| if color == Color::Black { "#111" } else { "#fafafa" };

    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" font-family="sans-serif" font-size="12" text-anchor="middle">"#
        ),
        format!("<title>Go board, {size}</title>"),
        format!(r##"<rect width="{width}" height="{height}" fill="#dcb35c"/>"##),
    ];
    let label =
        |x: usize, y: usize, text: String| format!(r#"<text x="{x}" y="{}">{text}</text>"#, y + 4);
    let mut lines = String::new();
    for column in 0..size.width() {
        let x = MARGIN + STEP * column;
        lines += &format!("M{x} {MARGIN}V{bottom}");
        parts.extend(
            [MARGIN - 27, bottom + 27].map(|y| label(x, y, Point::column_letter(column).into())),
        );
    }
    for row in 0..size.height() {
        let y = bottom - STEP * row;
        lines += &format!("M{MARGIN} {y}H{right}");
        parts.extend([MARGIN - 27, right + 27].map(|x| label(x, y, (row + 1).to_string())));
    }
    parts.push(format!(r##"<path d="{lines}" stroke="#3a2c0e" stroke-linecap="square"/>"##));
    for (x, y) in size.star_points().into_iter().map(centre) {
        parts.push(format!(r##"<circle cx="{x}" cy="{y}" r="3" fill="#3a2c0e"/>"##));
    }

    for point in size.iter() {
        let (x, y) = centre(point);
        if let Some(color) = position.get(point) {
            let dead = count.is_some_and(|count| count.dead.contains(point));
            let (class, opacity) = if dead { ("dead", 0.45) } else { ("stone", 1.0) };
            parts.push(format!(
                r##"<circle class="{class}" cx="{x}" cy="{y}" r="14" fill="{}" stroke="#111" opacity="{opacity}"/>"##,
                paint(color)
            ));
        }
        let Some(count) = count else { continue };
        if let Some(at) = count.finishing_moves.iter().rposition(|mv| mv.1 == point) {
            let color = count.finishing_moves[at].0;
            let (fill, ink, below, number) = (paint(color), paint(color.opponent()), y + 4, at + 1);
            parts.push(format!(
                r##"<circle class="finishing" cx="{x}" cy="{y}" r="12" fill="{fill}" stroke="#111"/><text x="{x}" y="{below}" fill="{ink}">{number}</text>"##
            ));
        }
        if let Some(owner) =
            Color::BOTH.into_iter().find(|&color| count.territory[color].contains(point))
        {
            let (x, y, fill) = (x - 5, y - 5, paint(owner));
            parts.push(format!(
                r#"<rect class="territory" x="{x}" y="{y}" width="10" height="10" fill="{fill}"/>"#
            ));
        }
        if count.unsettled.contains(point) {
            parts.push(format!(r##"<circle class="unsettled" cx="{x}" cy="{y}" r="8" fill="none" stroke="#d11" stroke-width="2"/>"##));
        }
    }
    for (point, &share) in size.iter().zip(ownership) {
        let owner = if share > 0.0 { Color::Black } else { Color::White };
        let half = (8.0 * share.abs()).min(8.0) as usize;
        if half > 0 && position.get(point) != Some(owner) {
            let ((x, y), side, fill) = (centre(point), 2 * half, paint(owner));
            let (x, y) = (x - half, y - half);
            parts.push(format!(
                r#"<rect class="ownership" x="{x}" y="{y}" width="{side}" height="{side}" fill="{fill}"/>"#
            ));
        }
    }
    if let Some(count) = count {
        let caveat = if count.is_settled() { "" } else { " (not settled)" };
        let notice = if count.is_unfinished { "Unfinished: " } else { "" };
        let (x, y) = (width / 2, height - 12);
        parts.push(format!(
            r#"<text x="{x}" y="{y}" font-size="15">{notice}{}{caveat}</text>"#,
            count.outcome
        ));
    }
    parts.join("\n") + "\n</svg>\n"
}
