//! Go, slowly: a grid, flood fills and a list of every earlier position. It shares no logic with the
//! crate. A move is an action: a point's number, or the number after the last point for a pass.

mod benson;
mod grid;
mod planes;

pub use grid::Grid;
pub use planes::without_ladders;

use tianyuan_rules::{
    ByColor, Color, IllegalMove, LongCycle, Outcome, Position, Repetition, Rules,
};

pub struct Model {
    rules: Rules,
    /// The start, and then the state after each move.
    moments: Vec<Moment>,
    pub moves: Vec<(Color, usize)>,
}

/// A position, and what the move that made it took off.
#[derive(Debug)]
pub struct Moment {
    grid: Grid,
    to_move: Color,
    pub captured: Vec<usize>,
    pub self_captured: Vec<usize>,
    pub prisoners: ByColor<usize>,
}

impl Model {
    pub fn new(start: &Position, to_move: Color, rules: Rules) -> Model {
        let start = Moment {
            grid: Grid::of(start),
            to_move,
            captured: Vec::new(),
            self_captured: Vec::new(),
            prisoners: ByColor::new(0, 0),
        };
        Model { rules, moments: vec![start], moves: Vec::new() }
    }

    pub fn now(&self) -> &Moment {
        self.moments.last().unwrap()
    }

    pub fn grid(&self) -> &Grid {
        &self.now().grid
    }

    pub fn to_move(&self) -> Color {
        self.now().to_move
    }

    pub fn pass(&self) -> usize {
        self.grid().stones.len()
    }

    fn passes_in_a_row(&self) -> usize {
        self.moves.iter().rev().take_while(|&&(_, action)| action == self.pass()).count()
    }

    pub fn is_over(&self) -> bool {
        self.passes_in_a_row() >= 2
    }

    pub fn pass_alive(&self, color: Color) -> Vec<usize> {
        benson::pass_alive(self.grid(), color, self.rules.suicide)
    }

    pub fn play(&mut self, color: Color, action: usize) -> Result<(), IllegalMove> {
        let next = self.judge(color, action)?;
        self.moments.push(next);
        self.moves.push((color, action));
        Ok(())
    }

    /// What a move would lead to, whoever's turn it is.
    pub fn judge(&self, color: Color, action: usize) -> Result<Moment, IllegalMove> {
        let (mut grid, enemy) = (self.grid().clone(), color.opponent());
        let (mut captured, mut self_captured) = (Vec::new(), Vec::new());
        if action != self.pass() {
            if let Some(by) = grid.stones[action] {
                return Err(IllegalMove::Occupied { by });
            }
            grid.stones[action] = Some(color);
            for neighbor in grid.neighbors(action) {
                if grid.stones[neighbor] == Some(enemy) {
                    captured.extend(grid.capture(neighbor));
                }
            }
            captured.sort_unstable();
            self_captured = grid.capture(action);
            if self_captured.len() == 1 || !(self_captured.is_empty() || self.rules.suicide) {
                return Err(IllegalMove::Suicide { stones: grid.points(&self_captured) });
            }
        }
        let mut prisoners = self.now().prisoners;
        prisoners[color] += captured.len();
        prisoners[enemy] += self_captured.len();
        let next = Moment { grid, to_move: enemy, captured, self_captured, prisoners };
        if action != self.pass() {
            self.refuse_ko(color, &next)?;
            self.refuse_superko(&next)?;
        }
        Ok(next)
    }

    /// Not the position from before the opponent's last move. Where one colour moves twice, that
    /// holds until it has played a stone: a later capture is not a retake "at once".
    fn refuse_ko(&self, color: Color, next: &Moment) -> Result<(), IllegalMove> {
        match self.moves.iter().rposition(|&played| played != (color, self.pass())) {
            Some(last) if self.moves[last].0 != color && self.moments[last].grid == next.grid => {
                Err(IllegalMove::Ko { stone: next.grid.point(self.moves[last].1), repeats: last })
            }
            _ => Ok(()),
        }
    }

    fn refuse_superko(&self, next: &Moment) -> Result<(), IllegalMove> {
        if self.rules.repetition == Repetition::Simple {
            return Ok(());
        }
        let positional = self.rules.repetition == Repetition::Positional;
        let same =
            |then: &Moment| (positional || then.to_move == next.to_move) && then.grid == next.grid;
        let Some(repeats) = self.moments.iter().rposition(same) else { return Ok(()) };
        let may_cycle = self.rules.long_cycle != LongCycle::Ordinary;
        if may_cycle && self.is_long_and_even(repeats, next, self.stones_since(repeats) + 1) {
            return Ok(());
        }
        Err(IllegalMove::Superko { repeats })
    }

    /// The result of stopping now, if the last move closed a long cycle that the rules judge.
    pub fn outcome_of_cycle(&self) -> Option<Outcome> {
        let outcome = match self.rules.long_cycle {
            LongCycle::NoResult => Outcome::Void,
            LongCycle::Draw => Outcome::Draw,
            _ => return None,
        };
        let (now, earlier) = self.moments.split_last().unwrap();
        let start = earlier.iter().rposition(|then| then.grid == now.grid)?;
        self.is_long_and_even(start, now, self.stones_since(start)).then_some(outcome)
    }

    fn stones_since(&self, start: usize) -> usize {
        self.moves[start..].iter().filter(|&&(_, action)| action != self.pass()).count()
    }

    /// More than a ko's two stones were played, and both sides captured equally.
    fn is_long_and_even(&self, start: usize, end: &Moment, stones: usize) -> bool {
        let taken = |color: Color| end.prisoners[color] - self.moments[start].prisoners[color];
        stones > 2 && taken(Color::Black) == taken(Color::White)
    }
}
