//! Boards drawn for people.

mod svg;

pub use svg::{svg, svg_with_ownership};

use std::fmt;

use crate::{Color, Count, Point, Position};

/// Draws a board as text: `X` and `O` for stones; in a count, `x` and `o` for dead ones, and `b` and
/// `w` for empty territory.
pub(crate) fn text(
    position: &Position,
    count: Option<&Count>,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    let size = position.size();
    let stars = size.star_points();
    let symbol = |point: Point| {
        let dead = count.is_some_and(|count| count.dead.contains(point));
        let finisher =
            count.and_then(|count| count.finishing_moves.iter().rfind(|mv| mv.1 == point));
        match (position.get(point), count.and_then(|count| count.owners.get(point))) {
            _ if finisher.is_some_and(|mv| mv.0 == Color::Black) => '#',
            _ if finisher.is_some() => '@',
            (Some(Color::Black), _) if dead => 'x',
            (Some(Color::White), _) if dead => 'o',
            (Some(Color::Black), _) => 'X',
            (Some(Color::White), _) => 'O',
            (None, Some(owner)) => owner.letter().to_ascii_lowercase(),
            (None, None) if stars.contains(&point) => '+',
            (None, None) => '.',
        }
    };
    f.write_str("  ")?;
    (0..size.width()).try_for_each(|column| write!(f, " {}", Point::column_letter(column)))?;
    for point in size.iter() {
        if point.column() == 0 {
            write!(f, "\n{:2}", point.row() + 1)?;
        }
        write!(f, " {}", symbol(point))?;
    }
    Ok(())
}

impl Count {
    /// The counted position as text: `X` and `O` for living stones, `x` and `o` for dead ones,
    /// `#` and `@` for Black's and White's finishing moves, and `b` and `w` for empty territory.
    pub fn diagram(&self, position: &Position) -> String {
        struct Diagram<'a>(&'a Position, &'a Count);
        impl fmt::Display for Diagram<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                text(self.0, Some(self.1), f)
            }
        }
        Diagram(position, self).to_string()
    }
}
