//! The game that a GTP controller is running.

use tianyuan_rules::{
    Color, Count, Finish, Game, IllegalMove, Move, Points, Position, Record, Repetition, Rules,
    Size, Turns,
};

use crate::Terms;

pub struct Board {
    pub komi: Points,
    /// Those that each new game starts under.
    usual_rules: Rules,
    /// Whether somebody has named them. If not, the controller's may allow more.
    are_rules_named: bool,
    /// Those of the command line, which win over a file's.
    flagged_rules: Option<Rules>,
    /// None where the handicap must be told from the first stones.
    stated_handicap: Option<usize>,
    /// The moves so far. An undo replays them, which also takes the position out of the history.
    record: Record,
    game: Game,
}

impl Board {
    pub fn new(Terms { size, rules, komi }: Terms, flagged_rules: Option<Rules>) -> Board {
        let (usual_rules, are_rules_named) =
            (flagged_rules.unwrap_or(rules), flagged_rules.is_some());
        let game = Game::new(size, usual_rules);
        let mut board = Board {
            komi,
            usual_rules,
            are_rules_named,
            flagged_rules,
            stated_handicap: None,
            record: game.record(),
            game,
        };
        board.clear(size);
        board
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn clear(&mut self, size: Size) {
        self.start_from(Position::new(size), Color::Black, None);
    }

    pub fn start_from(&mut self, position: Position, first: Color, handicap: Option<usize>) {
        let mut record = Record::new(position);
        (record.first, record.rules) = (first, Some(self.usual_rules));
        self.replay(record).expect("a record without moves has no illegal one");
        self.stated_handicap = handicap;
    }

    /// Takes over a record's position, history, komi and rules, for this game.
    pub fn load(&mut self, mut record: Record) -> Result<(), IllegalMove> {
        let (handicap, own_rules) = (record.handicap, self.flagged_rules.or(record.rules));
        let komi =
            record.komi.or(record.rules.and(own_rules).map(|rules| rules.default_komi(handicap)));
        record.rules = own_rules.or(Some(self.usual_rules));
        self.replay(record)?;
        (self.komi, self.stated_handicap) = (komi.unwrap_or(self.komi), Some(handicap));
        Ok(())
    }

    /// For the later games, and for the one on the board if they allow its moves. KGS names a game's
    /// rules before it clears the last one away.
    pub fn set_rules(&mut self, rules: Rules) {
        (self.usual_rules, self.are_rules_named) = (rules, true);
        let mut record = self.record.clone();
        record.rules = Some(rules);
        if let Err(cause) = self.replay(record) {
            tracing::warn!(
                "the new rules hold from the next game, as they forbid a move of this one: {cause}"
            );
        }
    }

    pub fn play(&mut self, color: Color, mv: Move) -> Result<(), IllegalMove> {
        if self.game.play_freely(color, mv).is_ok() {
            self.record.moves.push((color, mv));
        } else {
            let mut record = self.record.clone();
            record.moves.push((color, mv));
            self.replay(record)?;
        }
        if mv != Move::Pass {
            self.record.marked_territory = Default::default();
        }
        Ok(())
    }

    pub fn undo(&mut self) -> bool {
        let mut record = self.record.clone();
        let Some(kept) = record.moves.len().checked_sub(1) else { return false };
        record.truncate(kept);
        self.replay(record).is_ok()
    }

    /// Controllers send a handicap as Black's first moves, and a whole position as a handicap that
    /// White's stones then follow.
    pub fn handicap(&self) -> usize {
        let is_white_stone =
            |&(color, mv): &(Color, Move)| color == Color::White && mv != Move::Pass;
        let moves = &self.record.moves;
        let (opening, rest) =
            moves.split_at(moves.iter().position(is_white_stone).unwrap_or(moves.len()));
        let played = opening.iter().filter(|(_, mv)| *mv != Move::Pass).count();
        let stones = played + self.record.start.stones(Color::Black).len();
        let is_handicap = stones > 1 && !rest.get(1).is_some_and(is_white_stone);
        self.stated_handicap.unwrap_or(if is_handicap { stones } else { 0 })
    }

    pub fn count(&self) -> Count {
        let mut replay = self.record.replay();
        replay.komi = self.komi;
        replay.count(self.handicap(), None, Finish::Auto).expect("marks are on stones")
    }

    /// Unless the rules were named, a move that some rules allow shows that this game's do.
    fn replay(&mut self, mut record: Record) -> Result<(), IllegalMove> {
        record.turns = Turns::Free;
        loop {
            let replay = record.replay();
            let Some(offense) = replay.illegal else {
                (self.record, self.game) = (record, replay.game);
                return Ok(());
            };
            let mut rules = *replay.game.rules();
            match (&offense.cause, rules.repetition) {
                _ if self.are_rules_named => return Err(offense.cause),
                (IllegalMove::Superko { .. }, Repetition::Positional) => {
                    rules.repetition = Repetition::Situational
                }
                (IllegalMove::Superko { .. }, Repetition::Situational) => {
                    rules.repetition = Repetition::Simple
                }
                (IllegalMove::Suicide { stones }, _) if stones.len() > 1 && !rules.suicide => {
                    rules.suicide = true
                }
                _ => return Err(offense.cause),
            }
            record.rules = Some(rules);
        }
    }
}
