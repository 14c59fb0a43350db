//! What happens when nobody does anything.

use std::time::Duration;

use super::{Ending, Phase, Referee};
use crate::{Outcome, Victory};

impl Referee {
    /// When the game will end unless somebody acts. Every game that is not over has such a time.
    pub fn deadline(&self) -> Option<Duration> {
        self.next_ending().map(|(at, _)| at)
    }

    /// Lets time pass. A game whose deadline has come ends, as of that deadline.
    pub fn advance(&mut self, now: Duration) {
        let Some((at, ending)) = self.next_ending().filter(|&(at, _)| at <= now) else { return };
        let (at, waiting) = (at.max(self.time), self.to_move().opponent());
        // A game that one side never played in, or that neither side holds up, has no loser.
        let is_held_up = matches!(self.phase(), Phase::Playing | Phase::Sealing)
            && self.record.moves.iter().any(|&(color, _)| color == self.to_move());
        match ending {
            Ending::Time => self.end(at, Outcome::Win(waiting, Victory::Time), ending),
            Ending::CountingTime => {
                self.restore_proposal(at);
                self.end_by_count(at, ending);
            }
            _ if is_held_up => self.end(at, Outcome::Win(waiting, Victory::Forfeit), ending),
            _ => self.end(at, Outcome::Void, ending),
        }
    }

    fn next_ending(&self) -> Option<(Duration, Ending)> {
        let proposal = self.marking.as_ref().and_then(|marking| marking.proposal);
        match (self.phase(), self.clocks.deadline(self.to_move()), proposal) {
            (Phase::Over, ..) => None,
            (_, Some(at), _) => Some((at, Ending::Time)),
            (Phase::Counting, _, Some((_, at))) => Some((at, Ending::CountingTime)),
            _ => Some((self.progress + self.settings.idle_time, Ending::Abandoned)),
        }
    }
}
