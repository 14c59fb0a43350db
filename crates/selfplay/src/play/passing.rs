//! When to pass, and what to do first.
//!
//! Self-play goes on until every stone is proven alive or dead, which people find tiresome. And a net's
//! lead is too rough to notice the one point that a needless stone costs under territory rules. So
//! near the end, the search's choice is held against an exact count.

use std::cell::{LazyCell, OnceCell};

use tianyuan_rules::{Color, Count, Dead, Finish, Game, Move, Point, Points};

use crate::search::{Line, Search, counted_area, stones_on_board};

/// The net is sure of a point's owner beyond this share.
const SURE: f32 = 0.8;
/// A move may be needless if the net leans so far to an owner of its point.
const LIKELY: f32 = 0.4;
/// Against a count that is settled, the search must expect so many times its usual error.
const AGAINST_SETTLED: f32 = 3.0;
/// The stones of the largest shape that is given up to fill a dead eye.
const LARGEST_SACRIFICE: usize = 5;

/// The move to make, and the mover's exact lead if that is a pass which ends the game with a count
/// that can be trusted. `lines` are the search's.
pub(super) fn choose(search: &Search, lines: &[Line]) -> (Move, Option<f32>) {
    let ownership = &search.ownership();
    let (game, best, scoring) = (search.root(), lines[0].moves[0], search.scoring());
    let end = End { game, lines, ownership, komi: scoring.komi, standing: OnceCell::new() };
    let choice = match scoring.charges_stones {
        _ if !is_in_question(search, ownership) => best,
        true => end.by_territory(),
        false if best != Move::Pass && has_passed(game) && end.is_over_by_area() => Move::Pass,
        false => best,
    };
    match choice {
        Move::Pass if !game.rules().remove_dead => (capture_of_dead_stones(game, ownership), None),
        Move::Pass if has_passed(game) && end.is_count_sure() => (choice, Some(end.lead())),
        _ => (choice, None),
    }
}

/// Whether the game may be over: a side wants to pass, or the best move is where little is in doubt.
pub(super) fn is_in_question(search: &Search, ownership: &[f32]) -> bool {
    let (game, size) = (search.root(), search.root().size());
    let Move::Play(best) = search.choice().0 else { return true };
    let least = if search.scoring().charges_stones { LIKELY } else { SURE };
    let is_idle = size.index(best).is_some_and(|at| ownership[at].abs() > least);
    has_passed(game) || is_idle && 5 * stones_on_board(game) >= size.points()
}

/// A step towards taking the opponent's dead stones off the board, or a pass if there is none.
/// `ownership` is for the side to move.
pub fn capture_of_dead_stones(game: &Game, ownership: &[f32]) -> Move {
    let (proven, size) = (game.pass_alive()[game.to_move()], game.size());
    let estimated = LazyCell::new(|| {
        // The game's own rules may count no stone as dead.
        let usual = Game::from_position(&game.position(), game.to_move(), Default::default());
        let count = usual.count_with(Points::ZERO, 0, &Dead::Auto, Finish::Never);
        count.expect("no stones are named").dead
    });
    let is_dead = |stone| {
        let share = size.index(stone).map_or(0.0, |at| ownership[at]);
        proven.contains(stone) || share > SURE || share > 0.0 && estimated.contains(stone)
    };
    match capture(game, is_dead, 0) {
        Move::Pass => capture(game, is_dead, LARGEST_SACRIFICE),
        safe => safe,
    }
}

/// Fills a liberty of an enemy chain that is dead, and leaves at most so many own stones in atari.
fn capture(game: &Game, is_dead: impl Fn(Point) -> bool, sacrifice: usize) -> Move {
    let (mover, position) = (game.to_move(), game.position());
    let dead =
        position.chains().filter(|chain| chain.color != mover && chain.stones.iter().all(&is_dead));
    let is_safe = |&point: &Point| {
        let mut after = game.clone();
        after.play(mover, point.into()).is_ok_and(|effect| {
            let chain = after.position().chain(point);
            !effect.captured.is_empty()
                || chain.is_some_and(|chain| {
                    chain.liberties.len() > 1 || chain.stones.len() <= sacrifice
                })
        })
    };
    dead.flat_map(|chain| chain.liberties.iter()).find(is_safe).map_or(Move::Pass, Move::Play)
}

fn has_passed(game: &Game) -> bool {
    game.moves().next_back() == Some((game.to_move().opponent(), Move::Pass))
}

/// The error that a net's lead may have. It is less exact the larger it is.
fn slack(lead: f32) -> f32 {
    1.5 + 0.1 * lead.abs()
}

struct End<'a> {
    game: &'a Game,
    lines: &'a [Line],
    ownership: &'a [f32],
    /// As in [`Scoring`](crate::search::Scoring).
    komi: Points,
    standing: OnceCell<Count>,
}

impl End<'_> {
    /// Whether the count, the net and the search all agree that nothing is left.
    fn is_over_by_area(&self) -> bool {
        let (count, lead, value) = (self.standing(), self.lead(), self.lines[0].value);
        let is_no_worse = lead > value.lead - slack(lead) && (lead > 0.0 || value.win < -0.8);
        let agrees = |color| count.area[color].iter().all(|point| self.share(color, point) > 0.0);
        count.is_settled() && Color::BOTH.into_iter().all(agrees) && is_no_worse
    }

    /// Whether the count is settled, or the net takes the same chains for dead as it does.
    fn is_count_sure(&self) -> bool {
        let dead = &self.standing().dead;
        self.standing().is_settled()
            || self.game.position().chains().all(|chain| {
                let kept: f32 =
                    chain.stones.iter().map(|stone| self.share(chain.color, stone)).sum();
                chain.stones.iter().all(|stone| dead.contains(stone) == (kept < 0.0))
            })
    }

    /// The mover's, as the game stands.
    fn lead(&self) -> f32 {
        let (count, mover) = (self.standing(), self.game.to_move());
        let points = |color| counted_area(count, color);
        let lead = (points(mover) - points(mover.opponent())).to_f64() as f32;
        lead + self.sign(Color::White) * self.komi.to_f64() as f32
    }

    fn by_territory(&self) -> Move {
        let (mover, standing) = (self.game.to_move(), self.standing());
        let stone = self.lines.iter().find(|line| line.moves[0] != Move::Pass);
        let pass = self.lines.iter().find(|line| line.moves[0] == Move::Pass);
        let gain = stone.zip(pass).map_or(0.0, |(stone, pass)| stone.value.lead - pass.value.lead);
        // Early on, no pass is searched, and a count may take a whole side of a fight for dead.
        let is_disputed_early = |line: &&Line| {
            let lead = line.value.lead;
            pass.is_none() && (self.lead() - lead).abs() > AGAINST_SETTLED * slack(lead)
        };
        if let Some(stone) = stone.filter(|it| standing.is_unfinished || is_disputed_early(it)) {
            return stone.moves[0];
        }

        let finished = self.count(Finish::Always);
        // A protective move is in the standing territory, but not in the finished one.
        let costs_a_point = |mv| {
            let Move::Play(point) = mv else { return false };
            let territories = [(mover, &finished), (mover.opponent(), standing)];
            territories.iter().any(|&(color, count)| {
                count.territory[color].contains(point) && self.share(color, point) > 0.0
            })
        };
        let is_worth_it = |line: &&Line| {
            let is_doubtful = finished.is_settled() && costs_a_point(line.moves[0]);
            gain > slack(line.value.lead) * if is_doubtful { AGAINST_SETTLED } else { 1.0 }
        };
        if let Some(stone) = stone.filter(is_worth_it) {
            return stone.moves[0];
        }
        let is_disputed = |stone| !standing.dead.contains(stone) && self.share(mover, stone) > SURE;
        let proof = capture(self.game, is_disputed, 0);
        if standing.totals == finished.totals && finished.is_settled() && proof == Move::Pass {
            return Move::Pass;
        }
        let searched =
            stone.map(|line| line.moves[0]).filter(|&mv| gain > -1.0 && !costs_a_point(mv));
        let own = finished.finishing_moves.iter().filter(|(color, _)| *color == mover);
        let finishing =
            own.map(|&(_, point)| point.into()).find(|&mv| self.game.check(mover, mv).is_ok());
        searched.or(finishing).unwrap_or(proof)
    }

    fn standing(&self) -> &Count {
        self.standing.get_or_init(|| self.count(Finish::Never))
    }

    fn count(&self, finish: Finish) -> Count {
        self.game.count_with(Points::ZERO, 0, &Dead::Auto, finish).expect("no stones are named")
    }

    fn sign(&self, color: Color) -> f32 {
        if color == self.game.to_move() { 1.0 } else { -1.0 }
    }

    /// How far the net takes a point for this side's, from −1 to 1.
    fn share(&self, color: Color, point: Point) -> f32 {
        self.game.size().index(point).map_or(0.0, |at| self.sign(color) * self.ownership[at])
    }
}
