//! Subtree value bias, as KataGo describes it. A net that misjudges a local exchange does so in every
//! branch that holds it. So what deeper search finds of its error in one branch corrects the others.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use tianyuan_rules::{Game, Move};

/// An error counts by this power of the visits that found it.
const VISITS_POWER: f32 = 0.8;

/// What nodes must share to be taken as alike: the last two moves, and the stones around the last.
/// It is none after a pass.
pub fn pattern(game: &Game) -> Option<u64> {
    let mut moves = game.moves().rev();
    let (color, Move::Play(last)) = moves.next()? else { return None };
    let (position, size) = (game.position(), game.size());
    let (width, at) = (size.width(), size.index(last)?);
    let near = |at: usize, side: usize| at.saturating_sub(2)..side.min(at + 3);
    let points = near(at / width, size.height())
        .flat_map(|row| near(at % width, width).map(move |column| row * width + column));
    let stones = points.fold(0u64, |bits, point| {
        let stone = size
            .decode(point)
            .and_then(|mv| if let Move::Play(point) = mv { position.get(point) } else { None });
        bits << 2 | stone.map_or(0, |stone| 1 + stone as u64)
    });
    Some(FixedState::default().hash_one((color, last, moves.next(), stones)))
}

/// One node's part in its pattern's mean error.
#[derive(Clone, Copy, Default)]
pub struct Bias {
    pattern: Option<u64>,
    /// The weighted error, and its weight.
    given: [f32; 2],
    /// What has been added to the node's utility.
    pub correction: f32,
}

impl Bias {
    pub fn of(pattern: Option<u64>) -> Bias {
        Bias { pattern, ..Bias::default() }
    }
}

/// The sums of what the nodes have given, by pattern.
#[derive(Default)]
pub struct Errors(HashMap<u64, [f32; 2]>);

impl Errors {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Counts a node that comes from another tree.
    pub fn adopt(&mut self, bias: Bias) {
        if let Some(pattern) = bias.pattern {
            let sums = self.0.entry(pattern).or_default();
            *sums = [sums[0] + bias.given[0], sums[1] + bias.given[1]];
        }
    }

    /// Takes the sum of a node's errors over so many visits below it, and returns the change in its
    /// correction, which is this share of its pattern's mean error.
    pub fn update(&mut self, bias: &mut Bias, errors: f32, visits: u32, share: f32) -> f32 {
        let Some(pattern) = bias.pattern else { return 0.0 };
        let (sums, weight) =
            (self.0.entry(pattern).or_default(), (visits as f32).powf(VISITS_POWER));
        let given = [weight * errors / visits.max(1) as f32, weight];
        *sums = [0, 1].map(|part| sums[part] + given[part] - bias.given[part]);
        let (before, correction) = (bias.correction, share * sums[0] / sums[1].max(1.0));
        (bias.given, bias.correction) = (given, correction);
        correction - before
    }
}

#[cfg(test)]
mod tests {
    use tianyuan_rules::Rules;

    use super::*;

    fn after(moves: &str) -> Option<u64> {
        let mut game = Game::new("9".parse().unwrap(), Rules::default());
        moves
            .split(' ')
            .for_each(|mv| drop(game.play(game.to_move(), mv.parse().unwrap()).unwrap()));
        pattern(&game)
    }

    #[test]
    fn an_exchange_is_the_same_whatever_stands_far_from_it() {
        assert_eq!(after("G7 G3 C3 C4"), after("H8 F8 C3 C4"));
        assert_ne!(after("G7 G3 C3 C4"), after("E6 G3 C3 C4"));
        assert_ne!(after("G7 G3 C3 C4"), after("C3 G3 G7 C4"));
        assert_eq!(after("G7 pass"), None);
    }

    #[test]
    fn a_new_node_is_corrected_by_the_latest_error_of_its_like() {
        let (mut errors, [mut deep, mut new, mut other]) =
            (Errors::default(), [1, 1, 2].map(|pattern| Bias::of(Some(pattern))));
        errors.update(&mut deep, -3.0, 9, 0.5);
        errors.update(&mut deep, 2.0, 10, 0.5);
        assert!((errors.update(&mut new, 0.0, 0, 0.5) - 0.1).abs() < 1e-6);
        assert_eq!(errors.update(&mut other, 0.0, 0, 0.5), 0.0);
    }
}
