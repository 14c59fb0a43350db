//! The state of a count that is under way: what is marked dead, and who has said what.

use std::sync::Arc;
use std::time::Duration;

use crate::board::{Grid, Wide};
use crate::{ByColor, Color, Point, Position};

/// The service's proposal of the dead stones, with its doubts.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The marking that it replaces.
    pub marking: usize,
    /// A stone of each dead chain.
    pub dead: Vec<Point>,
    /// A stone of each chain that may have been judged wrongly.
    pub doubtful: Vec<Point>,
    /// The [confidence](crate::ChainStatus::confidence) in the verdict on each chain, in reading order.
    pub confidence: Vec<f32>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Marking {
    pub dead: Wide,
    pub proposal: Option<Proposal>,
    /// When the players' time to agree is up. There is none while the count waits for the referee.
    pub deadline: Option<Duration>,
    pub accepted: ByColor<bool>,
    pub players: ByColor<Opinion>,
    pub referee: Opinion,
}

#[derive(Clone, Debug)]
pub(super) struct Proposal {
    pub dead: Wide,
    /// Nothing, if only the dead stones were given.
    pub doubtful: Option<Wide>,
    pub confidence: Arc<[f32]>,
}

/// What was said in a count from which play has resumed.
#[derive(Clone, Debug)]
pub(super) struct EarlierCount {
    pub position: Position,
    pub players: ByColor<Opinion>,
    pub referee: Opinion,
}

impl EarlierCount {
    /// A new count, with what still holds: the referee's word on each chain around which nothing has
    /// changed, and the players' words if nothing has changed at all.
    pub fn carried_to(&self, now: &Position) -> Marking {
        let (grid, then) = (Grid::of(now.size()), &self.position);
        let differing =
            |it| (then.stones[it] - now.stones[it]) | (now.stones[it] - then.stones[it]);
        let changed = differing(Color::Black) | differing(Color::White);
        let disturbed = |color: Color| {
            let room = grid.all() - then.stones[color.opponent()];
            grid.flood((changed | grid.touching(changed)) & room, room)
        };
        let disturbed = disturbed(Color::Black) | disturbed(Color::White);
        let Opinion { dead, alive } = self.referee;
        Marking {
            referee: Opinion { dead: dead - disturbed, alive: alive - disturbed },
            players: if changed.is_empty() { self.players } else { ByColor::default() },
            ..Marking::default()
        }
    }
}

/// What somebody last said of each chain, by marking it or by accepting a marking.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Opinion {
    pub dead: Wide,
    pub alive: Wide,
}

impl Opinion {
    pub fn say(&mut self, chains: Wide, are_dead: bool) {
        self.dead = with(self.dead, chains, are_dead);
        self.alive = with(self.alive, chains, !are_dead);
    }

    /// The chains of which nothing, or the opposite, has been said.
    pub fn news(&self, chains: Wide, are_dead: bool) -> Wide {
        chains - if are_dead { self.dead } else { self.alive }
    }

    /// These dead stones, as this opinion would have them.
    pub fn applied_to(&self, dead: Wide) -> Wide {
        (dead - self.alive) | self.dead
    }

    pub fn chains(&self) -> Wide {
        self.dead | self.alive
    }
}

/// A set with some stones put in, or else taken out.
pub(super) fn with(set: Wide, stones: Wide, are_in: bool) -> Wide {
    if are_in { set | stones } else { set - stones }
}
