//! How the search keeps games short. These are its own choices, not rules of Go: it plays no move
//! inside a pass-alive area, does not pass early, and stops once those areas cover the board.

use tianyuan_rules::{
    ByColor, Color, Count, Counting, Dead, Game, Move, Outcome, PointSet, Points, Size,
};

use super::scoring::{Scoring, whole};

/// The stones of both colours.
pub fn stones_on_board(game: &Game) -> usize {
    let position = game.position();
    Color::BOTH.map(|side| position.stones(side).len()).iter().sum()
}

/// Whether nothing is left to play for: the game is over, or every point is provably decided.
pub fn is_finished(game: &Game) -> bool {
    has_stopped(game, Scoring::default()) || covers_board(&game.pass_alive(), game.size())
}

pub(super) fn has_stopped(game: &Game, scoring: Scoring) -> bool {
    game.is_over() || !scoring.as_it_stands && cycle_outcome(game).is_some()
}

/// A long cycle that would void the game is taken to do so when it first closes. One in which a side
/// can afford to pass, as in a double ko, is no deadlock.
fn cycle_outcome(game: &Game) -> Option<Outcome> {
    game.outcome_without_count()
        .filter(|_| game.moves().rev().take(6).all(|(_, mv)| mv != Move::Pass))
}

pub(super) fn covers_board(alive: &ByColor<PointSet>, size: Size) -> bool {
    alive[Color::Black].len() + alive[Color::White].len() >= size.points()
}

/// Lists the actions to search, which without the game's pass-alive areas are all that are legal.
pub(super) fn list_actions(game: &Game, alive: Option<&ByColor<PointSet>>, actions: &mut Vec<u16>) {
    let points = game.size().points();
    actions.clear();
    actions.extend(game.legal_points().indices().map(|point| point as u16));
    let Some(alive) = alive else { return actions.push(points as u16) };
    if Color::BOTH.iter().any(|&side| !alive[side].is_empty()) {
        let mut is_decided = [false; Size::MAX * Size::MAX];
        for side in Color::BOTH {
            alive[side].indices().for_each(|point| is_decided[point] = true);
        }
        actions.retain(|&point| !is_decided[usize::from(point)]);
    }
    // Move 30 on 9×9. A young net that may pass at once learns to, and then learns nothing.
    let is_late = |moves: usize| 27 * moves >= 10 * points;
    if actions.is_empty() || is_late(game.move_count()) || is_late(stones_on_board(game)) {
        actions.push(points as u16);
    }
}

/// A game's end, counted without the stones that are provably dead.
pub struct Ending {
    /// Each side's area.
    pub area: ByColor<PointSet>,
    /// By the game's rules. It is 0 for a game that stops in a long cycle.
    pub black_lead: Points,
    /// The result.
    pub outcome: Outcome,
}

impl Ending {
    /// Counts the game as it stands.
    pub fn of(game: &Game, scoring: Scoring) -> Ending {
        let is_plain = scoring.as_it_stands;
        let area = if is_plain && game.is_over() { game.area() } else { game.proven_area() };
        if !is_plain && let Some(outcome) = cycle_outcome(game) {
            return Ending { area, black_lead: Points::ZERO, outcome };
        }
        let taxes = if is_plain { ByColor::default() } else { taxes(game, &area) };
        let points = |color| whole(area[color].len()) - taxes[color];
        let black_lead = points(Color::Black) - points(Color::White) - scoring.komi;
        Ending { area, black_lead, outcome: game.rules().outcome(black_lead) }
    }

    /// One side's result, from −1 to 1, and its lead in points.
    pub(super) fn for_side(&self, color: Color) -> (f32, f32) {
        let sign = |side: Color| if side == color { 1.0 } else { -1.0 };
        (
            self.outcome.winner().map_or(0.0, sign),
            sign(Color::Black) * self.black_lead.to_f64() as f32,
        )
    }
}

/// The points of each side's area that do not count: its group tax, and its eyes in seki.
fn taxes(game: &Game, area: &ByColor<PointSet>) -> ByColor<Points> {
    let rules = game.rules();
    let taxes_seki = rules.counting == Counting::Territory && !rules.territory_in_seki;
    if !rules.group_tax && !taxes_seki {
        return ByColor::default();
    }
    let position = game.position();
    let dead = |color: Color| {
        position.stones(color).iter().filter(move |&stone| area[color.opponent()].contains(stone))
    };
    let dead = Dead::Chains(Color::BOTH.into_iter().flat_map(dead).collect());
    let count = game.count(Points::ZERO, 0, &dead).expect("those are stones");
    ByColor::from_fn(|color| whole(count.area[color].len()) - counted_area(&count, color))
}

/// A side's area in a count, less its group tax and any eyes in seki that its rules leave out.
pub fn counted_area(count: &Count, color: Color) -> Points {
    whole(count.area[color].len().min(count.owners.stones(color).len())) - count.group_tax[color]
}
