//! From a search to what a polite player does: move, pass because the game is over, or resign.

use tianyuan_rules::Move;

use super::passing;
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
    /// That of the best line. With a pass that ends the game, its lead is the count's.
    pub value: Value,
    /// The root's.
    pub visits: u32,
    /// Best first, and never empty.
    pub lines: Vec<Line>,
    /// From −1 to 1, for each point: the mean over the visits of the best line.
    pub ownership: Vec<f32>,
    /// The net's probability for each action.
    pub policy: Vec<f32>,
}

impl Thought {
    pub(super) fn of(search: &Search) -> Thought {
        let (game, lines) = (search.root(), search.lines());
        let (size, visits) = (game.size(), search.visits());
        let (choice, counted) = passing::choose(search, &lines);
        let value = counted.map_or(lines[0].value, |lead| Value { lead, ..lines[0].value });
        // In a handicap game White starts far behind, and expects mistakes.
        let is_late = 3 * stones_on_board(game) >= size.points();
        let is_lost = value.win < HOPELESS && value.lead < CLEARLY_BEHIND;
        let would_resign =
            is_late && is_lost && visits >= LEAST_VISITS_TO_RESIGN && choice != Move::Pass;
        Thought { choice, would_resign, value, ..Thought::of_lines(search, lines) }
    }

    /// The search's own view, with no thought of manners.
    pub(super) fn of_lines(search: &Search, lines: Vec<Line>) -> Thought {
        let (choice, value, visits) = (lines[0].moves[0], lines[0].value, search.visits());
        let (ownership, policy) = (search.ownership_after(choice), search.net_policy());
        Thought { choice, would_resign: false, value, visits, lines, ownership, policy }
    }
}
