//! Sitting down, settling the colours, and giving up.

use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::refusal::check_text;
use super::{Act, Colors, Ending, Phase, Referee, Refusal, Role, Seat, Secret};
use crate::{Outcome, Victory};

const LONGEST_NAME: usize = 64;
/// All the stones in White's bowl.
const MOST_HIDDEN: u32 = 180;

impl Referee {
    pub(super) fn join(&mut self, now: Duration, seat: Seat, name: String) -> Result<(), Refusal> {
        check_text("name", &name, LONGEST_NAME)?;
        if self.name(seat) == Some(&name) {
            return Ok(());
        }
        self.expect_open()?;
        if self.phase() != Phase::Seating {
            return Err(Refusal::Unmet("a name cannot change once both players are seated"));
        }
        self.request(now, Role::Player(seat), Act::Join { name })?;
        if self.black.is_none() && self.names.iter().all(Option::is_some) {
            let black = match self.settings.colors {
                Colors::Black(seat) => seat,
                Colors::Lot => {
                    Seat::BOTH[Xoshiro256PlusPlus::seed_from_u64(self.seed.0).random_range(0..2)]
                }
                Colors::Nigiri => return Ok(()),
            };
            self.happen(now, Role::Service, Act::Begin { black, hidden: None });
        }
        Ok(())
    }

    pub(super) fn hide(
        &mut self,
        now: Duration,
        seat: Seat,
        stones: Secret<u32>,
    ) -> Result<(), Refusal> {
        // First, or the answer would tell the guesser whether a number was the hidden one.
        if seat != Seat::First {
            return Err(Refusal::NotAllowed(Role::Player(seat)));
        }
        if !(1..=MOST_HIDDEN).contains(&stones.0) {
            return Err(Refusal::invalid("stones", format!("must be from 1 to {MOST_HIDDEN}")));
        }
        if self.hidden != Some(stones) {
            self.expect_phase(&[Phase::Hiding])?;
            self.happen(now, Role::Player(seat), Act::Hide { stones });
        }
        Ok(())
    }

    pub(super) fn guess(&mut self, now: Duration, seat: Seat, odd: bool) -> Result<(), Refusal> {
        if seat != Seat::Second {
            return Err(Refusal::NotAllowed(Role::Player(seat)));
        }
        let Secret(stones) = self.hidden.ok_or(Refusal::Phase(self.phase()))?;
        let black = if odd == (stones % 2 == 1) { seat } else { seat.other() };
        if self.black != Some(black) {
            self.expect_phase(&[Phase::Guessing])?;
            self.happen(now, Role::Player(seat), Act::Guess { odd });
            self.happen(now, Role::Service, Act::Begin { black, hidden: Some(stones) });
        }
        Ok(())
    }

    /// Before there are colours, it calls the game off.
    pub(super) fn resign(&mut self, now: Duration, seat: Seat) -> Result<(), Refusal> {
        let won = |loser: crate::Color| Outcome::Win(loser.opponent(), Victory::Resignation);
        let outcome = self.color_of(seat).map_or(Outcome::Void, won);
        if self.result != Some((outcome, Ending::Resignation)) {
            self.expect_open()?;
            self.happen(now, Role::Player(seat), Act::Resign);
            self.end(now, outcome, Ending::Resignation);
        }
        Ok(())
    }

    pub(super) fn expect_open(&self) -> Result<(), Refusal> {
        if self.result.is_some() { Err(Refusal::Phase(Phase::Over)) } else { Ok(()) }
    }
}
