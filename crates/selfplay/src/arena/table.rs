//! Two players and their officials, who play one game at a time.

use rand::{Rng, SeedableRng};
use tianyuan_rules::{Color, Dead, Game, Move, Outcome, Position, Record, Victory};

use super::entrant::{Choice, Seated};
use super::program::Program;
use super::referee::Referee;
use crate::Random;
use crate::config::GameConfig;

pub struct Table<'a> {
    pub terms: GameConfig,
    /// The random moves that each game starts with.
    pub opening_moves: usize,
    pub players: [Seated<'a>; 2],
    pub judge: Option<Program>,
    pub referee: Option<Referee>,
}

impl Table<'_> {
    /// `first` is the first player's colour, and the seed gives the opening.
    pub fn play(&mut self, first: Color, seed: u64) -> anyhow::Result<(Record, Outcome)> {
        let GameConfig { size, rules, komi } = self.terms;
        let (mut game, mut record) = (Game::new(size, rules), Record::new(Position::new(size)));
        let conceded = self.play_moves(&mut game, first, seed)?;
        (record.rules, record.komi, record.moves) =
            (Some(rules), Some(komi), game.moves().collect());
        let refereed = self.referee.as_mut().map(|referee| referee.count(&record)).transpose()?;
        let outcome = match (conceded.or(refereed), &mut self.judge) {
            (Some(outcome), _) => outcome,
            (None, Some(judge)) => judge.ask("final_score")?.parse()?,
            (None, None) => game.count(komi, 0, &Dead::Auto)?.outcome,
        };
        Ok((record, outcome))
    }

    /// Returns the outcome, if it needs no count.
    fn play_moves(
        &mut self,
        game: &mut Game,
        first: Color,
        seed: u64,
    ) -> anyhow::Result<Option<Outcome>> {
        let GameConfig { size, komi, .. } = self.terms;
        let mut rng = Random::seed_from_u64(seed);
        let mut opening =
            crate::opening::random(size, self.opening_moves, &mut rng).into_iter().map(Move::Play);
        self.players
            .iter_mut()
            .try_for_each(|player| player.new_game(size, komi, rng.next_u64()))?;
        self.judge.iter_mut().try_for_each(|judge| judge.new_game(size, komi))?;

        while !game.is_over() && game.move_count() < 4 * size.points() {
            let color = game.to_move();
            let mover = usize::from(color != first);
            let chosen = match opening.find(|&mv| game.check(color, mv).is_ok()) {
                Some(mv) => self.players[mover].tell(color, mv).map(|()| Choice::Move(mv))?,
                None => self.players[mover].choose(game, komi)?,
            };
            let loss = |victory| Ok(Some(Outcome::Win(color.opponent(), victory)));
            let mv = match chosen {
                Choice::Move(mv) => mv,
                Choice::Resign => return loss(Victory::Resignation),
                Choice::Unreadable(answer) => {
                    eprintln!("{color} forfeits by answering {answer:?}, which is no move");
                    return loss(Victory::Forfeit);
                }
            };
            if let Err(cause) = game.play(color, mv) {
                eprintln!("{color} forfeits by playing {mv}: {cause}");
                return loss(Victory::Forfeit);
            }
            self.players[1 - mover].tell(color, mv)?;
            self.judge.iter_mut().try_for_each(|judge| judge.tell(color, mv))?;
        }
        Ok(None)
    }
}
