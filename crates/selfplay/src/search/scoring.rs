//! Every rule set, as a count of area.
//!
//! Territory and prisoners come to the area less a point for each stone that has been played. So the
//! search charges each stone to the komi. After two passes, play goes on at no charge until life and
//! death is plain, as in KataGo's rules.

use tianyuan_rules::{Color, Counting, Game, IllegalMove, Move, Points};

/// How a position's areas give its result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scoring {
    /// All that White gets beside its area, if no more stones are charged.
    pub komi: Points,
    /// Whether the next stone costs its player a point.
    pub charges_stones: bool,
    /// Whether only two passes end the game, and every stone then counts as alive, as in the simulator.
    pub as_it_stands: bool,
}

pub(super) fn whole(points: usize) -> Points {
    Points::from_halves(2 * points.min(i16::MAX as usize / 2) as i16)
}

impl Scoring {
    /// That of a game in play, with this komi and so many handicap stones.
    pub fn of(game: &Game, komi: Points, handicap: usize) -> Scoring {
        let (rules, komi) = (game.rules(), komi + game.rules().compensation_for(handicap));
        if rules.counting != Counting::Territory {
            return Scoring::by_area(komi);
        } else if rules.pass_stones {
            // A pass costs what a stone does, so only the handicap sets the two sides apart.
            return Scoring::by_area(komi + whole(handicap.saturating_sub(1)));
        }
        let (position, captured_by) = (game.position(), game.captured_by());
        let played =
            |color: Color| whole(position.stones(color).len() + captured_by[color.opponent()]);
        let komi = komi + played(Color::Black) - played(Color::White);
        Scoring { charges_stones: true, ..Scoring::by_area(komi) }
    }

    /// Stones are free, and White gets this much.
    pub fn by_area(komi: Points) -> Scoring {
        Scoring { komi, charges_stones: false, as_it_stands: false }
    }

    /// The points that one side gets beside its area.
    pub fn received_by(self, color: Color) -> Points {
        if color == Color::White { self.komi } else { -self.komi }
    }

    /// Plays the next move of the game that this is the scoring of.
    #[inline]
    pub fn play(&mut self, game: &mut Game, mv: Move) -> Result<(), IllegalMove> {
        let mover = game.to_move();
        game.play_freely(mover, mv)?;
        if self.charges_stones && mv != Move::Pass {
            self.komi = self.komi + if mover == Color::Black { whole(1) } else { -whole(1) };
        } else if self.charges_stones && game.is_over() {
            game.resume();
            self.charges_stones = false;
        }
        Ok(())
    }
}
