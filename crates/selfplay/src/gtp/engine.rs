//! The game that a GTP controller is running, and the player in it.

use std::time::Instant;

use tianyuan_rules::{
    Color, Count, Dead, Game, IllegalMove, Move, Points, Position, Record, Rules, Size, Turns,
};

use super::clock::Clock;
use crate::player::ModelPlayer;

pub struct Engine {
    player: ModelPlayer,
    visits: u32,
    /// As measured on the last move, to fit the visits to the clock.
    visits_per_second: f64,
    pub clock: Option<Clock>,
    pub komi: Points,
    /// The moves so far. An undo replays them, which also takes the position out of the history.
    record: Record,
    game: Game,
}

impl Engine {
    pub fn new(player: ModelPlayer, visits: u32, size: Size, rules: Rules, komi: Points) -> Engine {
        let (record, game) = (Record::new(Position::new(size)), Game::new(size, rules));
        let mut engine =
            Engine { player, visits, visits_per_second: 100.0, clock: None, komi, record, game };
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
        record.moves.pop().is_some() && self.load(record).is_ok()
    }

    /// The move that it would play for either colour.
    pub fn choose(&mut self, color: Color) -> Move {
        let mut game = self.game.clone();
        let is_out_of_turn = game.to_move() != color;
        if is_out_of_turn && game.play_freely(color.opponent(), Move::Pass).is_err() {
            return Move::Pass;
        }
        if is_out_of_turn || game.is_over() {
            game.resume();
        }
        let position = game.position();
        let empty = game.size().points()
            - Color::BOTH.map(|side| position.stones(side).len()).iter().sum::<usize>();
        let affordable = self
            .clock
            .map(|clock| clock.allowance(color, empty).as_secs_f64() * self.visits_per_second);
        let visits = affordable.map_or(self.visits, |visits| (visits as u32).clamp(1, self.visits));

        let start = Instant::now();
        let mv = self.player.choose(
            &game,
            self.komi + game.rules().compensation_for(self.record.handicap),
            visits,
        );
        // Forced moves take no time, so the estimate may rise only by steps.
        self.visits_per_second =
            (f64::from(visits) / start.elapsed().as_secs_f64()).min(2.0 * self.visits_per_second);
        self.clock.iter_mut().for_each(|clock| clock.spend(color, start.elapsed()));
        // The pass that was made up above lifts a ko ban that the real game may still have.
        if self.game.check_freely(color, mv).is_ok() { mv } else { Move::Pass }
    }

    pub fn count(&self) -> Count {
        self.game.count(self.komi, self.record.handicap, &Dead::Auto).expect("no stones are named")
    }
}
