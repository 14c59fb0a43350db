//! How the search keeps games short. These are its own choices, not rules of Go: it plays no move
//! inside a pass-alive area, does not pass early, and stops once those areas cover the board.

use tianyuan_rules::{ByColor, Color, Dead, Game, PointSet, Points, Size};

use super::Value;
use crate::net::planes::{
    BOARD, ENEMY_PASS_ALIVE, ENEMY_STONES, ILLEGAL, OWN_PASS_ALIVE, OWN_STONES, PLANES, set_bits,
};

const STONES: [usize; 2] = [OWN_STONES, ENEMY_STONES];
const PASS_ALIVE: [usize; 2] = [OWN_PASS_ALIVE, ENEMY_PASS_ALIVE];
const UNPLAYABLE: [usize; 5] =
    [OWN_STONES, ENEMY_STONES, ILLEGAL, OWN_PASS_ALIVE, ENEMY_PASS_ALIVE];

/// The points that are in none of these planes.
fn outside<const N: usize>(packed: &[u64], planes: [usize; N]) -> impl Iterator<Item = usize> {
    let words = packed.len() / PLANES.count();
    set_bits((0..words).map(move |word| {
        let board = packed[BOARD * words + word];
        planes.iter().fold(board, |left, plane| left & !packed[plane * words + word])
    }))
}

/// The actions to search, given a game's packed planes.
pub fn actions(game: &Game, packed: &[u64]) -> impl Iterator<Item = usize> {
    let size = game.size();
    let mut points = outside(packed, UNPLAYABLE).peekable();
    // Move 30 on 9×9. A young net that may pass at once learns to, and then learns nothing.
    let stones = size.points() - outside(packed, STONES).count();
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
