//! The player in a GTP controller's game.

use std::time::Instant;

use tianyuan_rules::{Color, Game, IllegalMove, Move, Size};

use super::Options;
use super::board::Board;
use super::clock::Clock;
use crate::play::{DEFAULT_VISITS, MOST_VISITS, Player, Thought, capture_of_dead_stones};
use crate::search::{Scoring, stones_on_board};

pub struct Engine {
    pub board: Board,
    pub player: Player,
    /// An error of the device. It is answered as a failure, and then ends the program.
    pub failure: Option<anyhow::Error>,
    pub clock: Option<Clock>,
    pub options: Options,
}

impl Engine {
    pub fn game(&self) -> &Game {
        self.board.game()
    }

    pub fn takes(&self, size: Size) -> bool {
        !self.options.keeps_size || size == self.options.terms.size
    }

    pub fn clear(&mut self, size: Size) {
        self.board.clear(size);
        self.clock.iter_mut().for_each(Clock::restart);
    }

    /// Turns the player to the position, with either colour to move, and without some moves.
    pub fn look(&mut self, color: Color, avoided: &[Move]) {
        let (game, mut avoided) = (self.with_turn(color), avoided.to_vec());
        if color != self.game().to_move() {
            // A made-up pass lifts a ko ban that the real game may still have.
            let is_banned = |&mv: &Move| self.game().check_freely(color, mv).is_err();
            avoided.extend(game.size().iter().map(Move::Play).filter(is_banned));
        }
        let scoring = Scoring::of(&game, self.board.komi, self.board.handicap());
        self.player.look_at(&game, scoring, &avoided);
    }

    /// Searches for a move, on that colour's time.
    pub fn think(&mut self, color: Color, avoided: &[Move]) -> Result<Thought, String> {
        let start = Instant::now();
        let empty_points = self.game().size().points() - stones_on_board(self.game());
        let allowance = self.clock.map(|clock| clock.allowance(color, empty_points));
        self.look(color, avoided);
        let deadline = allowance.and_then(|allowance| start.checked_add(allowance));
        let visits = self.options.visits.unwrap_or(if self.clock.is_some() {
            MOST_VISITS
        } else {
            DEFAULT_VISITS
        });
        let thought = self.search(visits, deadline);
        self.clock.iter_mut().for_each(|clock| clock.spend(color, start.elapsed()));
        thought
    }

    /// Searches the position that it has been turned to.
    pub fn search(&mut self, visits: u32, deadline: Option<Instant>) -> Result<Thought, String> {
        self.player.think(visits, deadline).map_err(|error| self.failure.insert(error).to_string())
    }

    /// As [`Engine::think`], in a dispute: it neither resigns, nor passes while dead stones stand.
    pub fn clean_up(&mut self, color: Color) -> Result<Thought, String> {
        let mut thought = self.think(color, &[])?;
        if thought.choice == Move::Pass {
            let capture = capture_of_dead_stones(&self.with_turn(color), &thought.ownership);
            thought.choice =
                if self.game().check_freely(color, capture).is_ok() { capture } else { Move::Pass };
        }
        Ok(Thought { would_resign: false, ..thought })
    }

    /// Plays what it has chosen, and returns that as GTP writes it.
    pub fn act(&mut self, color: Color, thought: &Thought) -> Result<String, IllegalMove> {
        if self.options.may_resign && thought.would_resign {
            return Ok("resign".into());
        }
        self.board.play(color, thought.choice).map(|()| thought.choice.to_string())
    }

    /// The game, still in play and with this colour to move.
    fn with_turn(&self, color: Color) -> Game {
        let mut game = self.game().clone();
        if game.to_move() != color {
            // Only the move limit refuses a pass, and then it refuses the answer too.
            let _ = game.play_freely(color.opponent(), Move::Pass);
            game.resume();
        } else if game.is_over() {
            game.resume();
        }
        game
    }
}
