//! From a search to what a polite player does: move, pass because the game is over, or resign.

use tianyuan_rules::{Color, Counting, Dead, Finish, Game, Move, Points};

use crate::search::{Line, Search, Value, stones_on_board};

/// It resigns below this expected result, a chance of 1%, if it is also clearly behind.
const HOPELESS: f32 = -0.98;
const CLEARLY_BEHIND: f32 = -4.0;
/// The net's own view is not enough to give a game up on.
const LEAST_VISITS_TO_RESIGN: u32 = 8;

/// What a search has come to. Every figure is for the side to move.
pub struct Thought {
    /// The move to make, which is a pass where the game is as good as over.
    pub choice: Move,
    /// Whether the game is hopeless.
    pub would_resign: bool,
    /// That of the best line.
    pub value: Value,
    /// The root's.
    pub visits: u32,
    /// Best first, and never empty.
    pub lines: Vec<Line>,
    /// From −1 to 1, for each point.
    pub ownership: Vec<f32>,
}

impl Thought {
    pub(super) fn of(search: &Search) -> Thought {
        let (game, komi, lines) = (search.root(), search.komi(), search.lines());
        let (size, visits, value, best) =
            (game.size(), search.visits(), lines[0].value, lines[0].moves[0]);
        let ownership: Vec<_> =
            search.ownership().iter().map(|logit| (logit / 2.0).tanh()).collect();
        let choice = if is_over(game, komi, best, value, &ownership) { Move::Pass } else { best };
        // In a handicap game White starts far behind, and expects mistakes.
        let is_late = 3 * stones_on_board(game) >= size.points();
        let is_lost = value.win < HOPELESS && value.lead < CLEARLY_BEHIND;
        let would_resign =
            is_late && is_lost && visits >= LEAST_VISITS_TO_RESIGN && choice != Move::Pass;
        Thought { choice, would_resign, value, visits, lines, ownership }
    }
}

/// Self-play goes on until every stone is proven alive or dead, which people find tiresome, and which
/// costs points under territory counting. So it passes where the count, the net and the search all
/// agree that nothing is left: after the opponent's pass, or under those rules before it.
fn is_over(game: &Game, komi: Points, best: Move, value: Value, ownership: &[f32]) -> bool {
    let (mover, size) = (game.to_move(), game.size());
    let by_territory = game.rules().counting == Counting::Territory;
    let Move::Play(point) = best else { return true };
    let is_idle = size.index(point).is_some_and(|index| ownership[index].abs() > 0.8);
    let has_passed = game.moves().next_back() == Some((mover.opponent(), Move::Pass));
    if !(has_passed || by_territory && is_idle) {
        return false;
    }
    let Ok(count) = game.count_with(komi, 0, &Dead::Auto, Finish::Never) else { return false };
    let sign = |color: Color| if color == mover { 1.0 } else { -1.0 };
    let agrees =
        |color: Color| count.area[color].indices().all(|at| sign(color) * ownership[at] > 0.0);
    let area: f32 =
        Color::BOTH.map(|color| sign(color) * count.area[color].len() as f32).iter().sum();
    let tax = count.group_tax[mover] - count.group_tax[mover.opponent()];
    let lead = area + sign(Color::White) * komi.to_f64() as f32 - tax.to_f64() as f32;
    // The net's lead is less exact the larger it is.
    let slack = 1.5 + 0.1 * lead.abs();
    let is_no_worse = lead > value.lead - slack && (lead > 0.0 || value.win < -0.8);
    count.is_settled() && Color::BOTH.into_iter().all(agrees) && is_no_worse
}
