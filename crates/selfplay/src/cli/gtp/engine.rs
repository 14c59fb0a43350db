//! The game that a GTP controller is running, and the player in it.

use std::time::Instant;

use tianyuan_rules::{
    Color, Count, Dead, Game, IllegalMove, Move, Points, Position, Record, Size, Turns,
};
use tianyuan_selfplay::Terms;
use tianyuan_selfplay::play::{Player, Thought, area_komi};
use tianyuan_selfplay::search::stones_on_board;

use super::clock::Clock;

pub struct Engine {
    pub player: Player,
    /// An error of the device. It is answered as a failure, and then ends the program.
    pub failure: Option<anyhow::Error>,
    visits: u32,
    may_resign: bool,
    pub clock: Option<Clock>,
    pub komi: Points,
    /// The moves so far. An undo replays them, which also takes the position out of the history.
    record: Record,
    game: Game,
}

impl Engine {
    pub fn new(player: Player, visits: u32, may_resign: bool, terms: Terms) -> Engine {
        let Terms { size, rules, komi } = terms;
        let (record, game) = (Record::new(Position::new(size)), Game::new(size, rules));
        let mut engine =
            Engine { player, failure: None, visits, may_resign, clock: None, komi, record, game };
        engine.clear(size);
        engine
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn clear(&mut self, size: Size) {
        self.start_from(Position::new(size));
        self.clock.iter_mut().for_each(Clock::restart);
    }

    /// Starts from an empty board, or from Black's handicap stones.
    pub fn start_from(&mut self, position: Position) {
        let mut record = Record::new(position);
        record.handicap = record.start.stones(Color::Black).len();
        record.first = if record.handicap > 0 { Color::White } else { Color::Black };
        self.load(record).expect("a record without moves has no illegal one");
    }

    /// Takes over a record's position, history and komi. The rules stay the engine's.
    pub fn load(&mut self, mut record: Record) -> Result<(), IllegalMove> {
        (record.rules, record.turns) = (Some(*self.game.rules()), Turns::Free);
        let replay = record.replay();
        if let Some(offense) = replay.illegal {
            return Err(offense.cause);
        }
        self.komi = record.komi.take().unwrap_or(self.komi);
        (self.record, self.game) = (record, replay.game);
        Ok(())
    }

    pub fn play(&mut self, color: Color, mv: Move) -> Result<(), IllegalMove> {
        self.game.play_freely(color, mv)?;
        self.record.moves.push((color, mv));
        Ok(())
    }

    pub fn undo(&mut self) -> bool {
        let mut record = self.record.clone();
        let Some(kept) = record.moves.len().checked_sub(1) else { return false };
        record.truncate(kept);
        self.load(record).is_ok()
    }

    /// Turns the player to the position, with either colour to move, and without some moves.
    pub fn look(&mut self, color: Color, avoided: &[Move]) {
        let (mut game, size) = (self.game.clone(), self.game.size());
        let mut avoided = avoided.to_vec();
        if game.to_move() != color {
            // A made-up pass lifts a ko ban that the real game may still have.
            let is_banned = |&mv: &Move| self.game.check_freely(color, mv).is_err();
            avoided.extend(size.iter().map(Move::Play).filter(is_banned));
            // Only the move limit refuses a pass, and then it refuses the answer too.
            let _ = game.play_freely(color.opponent(), Move::Pass);
            game.resume();
        } else if game.is_over() {
            game.resume();
        }
        let komi = area_komi(game.rules(), self.komi, self.record.handicap);
        self.player.look_at(&game, komi, &avoided);
    }

    /// Searches for a move, on that colour's time.
    pub fn think(&mut self, color: Color, avoided: &[Move]) -> Result<Thought, String> {
        let start = Instant::now();
        let empty_points = self.game.size().points() - stones_on_board(&self.game);
        let allowance = self.clock.map(|clock| clock.allowance(color, empty_points));
        self.look(color, avoided);
        let deadline = allowance.and_then(|allowance| start.checked_add(allowance));
        let thought = self.player.think(self.visits, deadline);
        self.clock.iter_mut().for_each(|clock| clock.spend(color, start.elapsed()));
        thought.map_err(|error| self.failure.insert(error).to_string())
    }

    /// Plays what it has chosen, and returns that as GTP writes it.
    pub fn act(&mut self, color: Color, thought: &Thought) -> Result<String, IllegalMove> {
        if self.may_resign && thought.would_resign {
            return Ok("resign".into());
        }
        self.play(color, thought.choice).map(|()| thought.choice.to_string())
    }

    pub fn count(&self) -> Count {
        self.game.count(self.komi, self.record.handicap, &Dead::Auto).expect("no stones are named")
    }
}
