//! How many eyes an eye space is worth: none, one or two. Doubt goes to the defender, whom the
//! players have agreed to be alive.

use super::Ending;
use crate::Color;
use crate::board::Wide;

struct Space<'a> {
    ending: &'a Ending,
    enemy: Wide,
    /// The space without its false eyes.
    real: Wide,
    /// Enemy stones on false eyes.
    thrown_in: Wide,
    /// The real points that are walled in, and those that one move at most would wall in.
    closed: Wide,
    closable: Wide,
    /// The real points where the defender could play.
    playable: Wide,
}

pub(super) fn eye_value(ending: &Ending, color: Color, space: Wide, false_eyes: Wide) -> usize {
    let space = Space::new(ending, color, space, false_eyes & space);
    let prisoners = (space.real & space.enemy).len();
    let two = prisoners >= 8
        || space.is_roomy()
        || space.splits_at_one_point()
        || space.splits_at_two_points()
        || prisoners > 0 && space.capture_leaves_living_shape();
    if two { 2 } else { usize::from(prisoners >= 5 || !space.closable.is_empty()) }
}

impl<'a> Space<'a> {
    fn new(ending: &'a Ending, color: Color, space: Wide, false_eyes: Wide) -> Self {
        let (grid, empty, enemy) = (ending.grid, ending.empty, ending.stones[color.opponent()]);
        let real = space - false_eyes;
        let (thrown_in, open_false) = (false_eyes & enemy, false_eyes & empty);
        // An enemy stone that is joined to a throw-in, or has two ways to be, spoils all beside it.
        let pokes = (real & enemy)
            .filter(|p| ending.degree(p, thrown_in) > 0 || ending.degree(p, open_false) >= 2);
        let leaks = (empty - real)
            | (real & empty & grid.touching(thrown_in))
            | (real & enemy & grid.touching(open_false));
        let closable =
            (real - grid.touching(thrown_in | pokes)).filter(|p| ending.degree(p, leaks) <= 1);

        let in_atari = |stone: usize| {
            let chain = grid.flood(Wide::single(stone), enemy);
            (grid.touching(chain) & empty).len() <= 1
        };
        let playable =
            (real & empty).filter(|p| grid.neighbors(p).any(|n| !enemy.contains(n) || in_atari(n)));
        Space {
            ending,
            enemy,
            real,
            thrown_in,
            closed: closable - grid.touching(leaks),
            closable,
            playable,
        }
    }

    fn degree(&self, point: usize) -> usize {
        self.ending.degree(point, self.real)
    }

    /// Six sound points, or a wide open middle.
    fn is_roomy(&self) -> bool {
        let weak = (self.real - self.closed).len() + (self.real - self.closable).len();
        let intruders = (self.real & self.enemy).filter(|point| self.degree(point) >= 2).len();
        let middle: usize =
            (self.real & self.ending.empty).iter().map(|p| self.degree(p).saturating_sub(2)).sum();
        self.real.len() >= 6 + weak + intruders || middle >= 6
    }

    /// One move divides the space into two eyes.
    fn splits_at_one_point(&self) -> bool {
        self.playable.iter().any(|point| {
            // A move beside a throw-in also does the work of blocking it.
            let blocks = self.ending.degree(point, self.thrown_in) == 1;
            let eye = if blocks { self.closable } else { self.closed };
            self.ending
                .grid
                .parts(self.real - Wide::single(point))
                .filter(|part| part.meets(eye))
                .count()
                >= 2
        })
    }

    /// Two central points side by side divide it, and the defender gets one or the other.
    fn splits_at_two_points(&self) -> bool {
        let (grid, empty) = (self.ending.grid, self.ending.empty);
        let central = self.closable.filter(|point| self.degree(point) >= 3);
        ((central & self.playable) - grid.edge()).iter().any(|first| {
            grid.neighbors(first).filter(|&second| central.contains(second)).any(|second| {
                let taken = !empty.contains(second);
                let rest = self.real - Wide::single(first) - Wide::single(second);
                let parts_with = |points| {
                    grid.parts(rest).filter(|&part| (part & self.closed).len() >= points).count()
                };
                (!taken || self.ending.degree(second, self.real & empty) >= 2)
                    && parts_with(1) >= 2
                    && parts_with(2) > usize::from(taken)
            })
        })
    }

    /// The dead stones, once captured, leave a shape that lives, whichever of the points that only
    /// the opponent can play it leaves empty.
    fn capture_leaves_living_shape(&self) -> bool {
        let grid = self.ending.grid;
        let whole = self.real - self.playable;
        let omissions = (whole - self.enemy).iter().map(Wide::single).chain([Wide::EMPTY]);
        omissions.map(|omitted| whole - omitted).all(|shape| {
            let parts = grid.parts(shape).count();
            let vital = shape.filter(|point| {
                self.ending.degree(point, shape) >= 3
                    || grid.parts(shape - Wide::single(point)).count() > parts
            });
            // Vital points are shared out in turn, and seven points are worth one more.
            parts + (vital.len() + usize::from(shape.len() >= 7)) / 2 >= 2 + self.thrown_in.len()
        })
    }
}
