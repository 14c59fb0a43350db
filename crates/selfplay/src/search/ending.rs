//! How the search keeps games short. These are its own choices, not rules of Go: it plays no move
//! inside a pass-alive area, does not pass early, and stops once those areas cover the board.

use tianyuan_rules::{ByColor, Color, Dead, Game, PointSet, Points, Size};

use super::{Value, set_bits};
use crate::net::PLANES;

/// Stones, illegal points and pass-alive areas, by their place in [`PLANES`].
const UNPLAYABLE: [usize; 5] = [1, 2, 8, 11, 12];
const PASS_ALIVE: [usize; 2] = [11, 12];

/// The points that are in none of these planes.
fn outside<const N: usize>(packed: &[u64], planes: [usize; N]) -> impl Iterator<Item = usize> {
    let words = packed.len() / PLANES.count();
    // Plane 0 is the whole board.
    set_bits((0..words).map(move |word| {
        planes.iter().fold(packed[word], |left, plane| left & !packed[plane * words + word])
    }))
}

/// The actions to search, given a game's packed planes.
pub fn actions(game: &Game, packed: &[u64]) -> impl Iterator<Item = usize> {
    let size = game.size();
    let mut points = outside(packed, UNPLAYABLE).peekable();
    // Move 30 on 9×9. A young net that may pass at once learns to, and then learns nothing.
    let stones = size.points() - outside(packed, [1, 2]).count();
    let is_late = 27 * game.move_count().max(stones) >= 10 * size.points();
    let pass = (is_late || points.peek().is_none()).then_some(size.points());
    points.chain(pass)
}

pub fn is_finished(game: &Game, packed: &[u64]) -> bool {
    game.is_over() || outside(packed, PASS_ALIVE).next().is_none()
}

/// A game's end: its area, less the stones that are provably dead.
pub struct Ending {
    pub area: ByColor<PointSet>,
    pub black_lead: Points,
    pub winner: Option<Color>,
    size: Size,
}

impl Ending {
    pub fn of(game: &Game, komi: Points) -> Ending {
        let area = game.proven_area();
        let points = |color| Points::from_halves(2 * area[color].len() as i16);
        let mut black_lead = points(Color::Black) - points(Color::White) - komi;
        if game.rules().group_tax {
            let position = game.position();
            let dead = |color: Color| {
                position
                    .stones(color)
                    .iter()
                    .filter(move |&stone| area[color.opponent()].contains(stone))
            };
            let dead = Dead::Chains(Color::BOTH.into_iter().flat_map(dead).collect());
            let tax = game.count(komi, 0, &dead).expect("those are stones").group_tax;
            black_lead = black_lead - tax[Color::Black] + tax[Color::White];
        }
        Ending {
            area,
            black_lead,
            winner: game.rules().outcome(black_lead).winner(),
            size: game.size(),
        }
    }

    pub fn value_for(&self, color: Color) -> Value {
        let win = self.winner.map_or(0.0, |winner| if winner == Color::Black { 1.0 } else { -1.0 });
        let for_black = Value::new(win, self.black_lead.to_f64() as f32, self.size);
        if color == Color::Black { for_black } else { -for_black }
    }
}
