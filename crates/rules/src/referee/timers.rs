//! What happens when nobody does anything.

use std::time::Duration;

use super::{Ending, Pause, Phase, Referee};
use crate::{Color, Outcome, Victory};

impl Referee {
    /// When the game will end unless somebody acts. Every game that is not over has such a time.
    pub fn deadline(&self) -> Option<Duration> {
        self.next_ending().map(|(at, _)| at)
    }

    /// Lets time pass. A game whose deadline has come ends, as of that deadline.
    pub fn advance(&mut self, now: Duration) {
        let Some((at, ending)) = self.next_ending().filter(|&(at, _)| at <= now) else { return };
        let at = at.max(self.time);
        match ending {
            Ending::Time => {
                self.end(at, Outcome::Win(self.to_move().opponent(), Victory::Time), ending)
            }
            Ending::CountingTime => {
                self.restore_proposal(at);
                self.end_by_count(at, ending);
            }
            _ => {
                let lost = |absent: Color| Outcome::Win(absent.opponent(), Victory::Forfeit);
                self.end(at, self.held_up_by().map_or(Outcome::Void, lost), ending);
            }
        }
    }

    /// Who loses if the game is abandoned now. A player who never moved does not.
    fn held_up_by(&self) -> Option<Color> {
        let is_back = |color: &Color| self.wishes[*color] == Some(Pause::Reopen);
        let absent = match self.phase() {
            Phase::Playing | Phase::Sealing => self.to_move(),
            Phase::Suspended => Color::BOTH.into_iter().find(is_back)?.opponent(),
            _ => return None,
        };
        self.record.moves.iter().any(|&(color, _)| color == absent).then_some(absent)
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
