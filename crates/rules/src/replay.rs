//! Judging a record by playing it out.

use crate::{
    Color, Count, Dead, Finish, Game, IllegalMove, MAX_MOVES, Move, NoStoneError, Outcome, Points,
    Record, Rules, Turns, Victory,
};

/// A record, played out as far as it is legal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Replay {
    /// The game at the end, or before the first illegal move.
    pub game: Game,
    /// That move.
    pub illegal: Option<Offense>,
    /// The record's komi, or else the rules' default.
    pub komi: Points,
    /// The stones on territory that the record marks as the opponent's, or else [`Dead::Auto`].
    pub dead: Dead,
    /// The record's warnings, each default that had to stand in, and what was odd but not illegal.
    pub warnings: Vec<String>,
}

/// An illegal move in a record.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("move {number} ({color} {mv}) is illegal: {cause}")]
#[non_exhaustive]
pub struct Offense {
    /// Its number, from 1.
    pub number: usize,
    /// Who played it.
    pub color: Color,
    /// The move.
    pub mv: Move,
    /// Why it is illegal.
    pub cause: IllegalMove,
}

impl Offense {
    /// A refusal of [`Game::check`] or [`Game::play`], with the move that it is about.
    pub fn new(number: usize, color: Color, mv: Move, cause: IllegalMove) -> Offense {
        Offense { number, color, mv, cause }
    }
}

impl Replay {
    /// Counts the game with its own komi. Without `dead`, the dead stones are those that the record
    /// marks, or else the estimate. A record that has marks is never finished by [`Finish::Auto`].
    pub fn count(
        &self,
        handicap: usize,
        dead: Option<&Dead>,
        finish: Finish,
    ) -> Result<Count, NoStoneError> {
        let finish =
            if finish == Finish::Auto && self.dead != Dead::Auto { Finish::Never } else { finish };
        self.game.count_with(self.komi, handicap, dead.unwrap_or(&self.dead), finish)
    }
}

impl Record {
    /// Plays the moves until one is illegal.
    pub fn replay(&self) -> Replay {
        let mut warnings = self.warnings.clone();
        let rules = self.rules.unwrap_or_else(|| {
            warnings.push(format!("no rules given: using {}", Rules::default().name()));
            Rules::default()
        });
        if let Some((preset, reason)) =
            self.source.inference.as_ref().filter(|it| it.0 == rules.origin)
        {
            warnings.push(format!("no rules given: using {}, as {reason}", preset.name()));
        }
        let komi = self.komi.unwrap_or_else(|| {
            let komi = rules.default_komi(self.handicap);
            warnings.push(format!("no komi given: using {komi}"));
            komi
        });

        let mut game = Game::from_position(&self.start, self.first, rules);
        game.add_prisoners(self.captured_by);
        game.reserve(self.moves.len().min(MAX_MOVES));
        if self.set_ups.iter().any(|set_up| {
            !set_up.cleared.is_within(set_up.added[Color::Black] | set_up.added[Color::White])
        }) {
            warnings
                .push("stones that the record clears with AE are not counted as prisoners".into());
        }
        let mut twice = Vec::new();
        let illegal = self.play_into(&mut game, &mut twice).err();
        warnings.extend(twice.split_first().map(|(&index, others)| {
            let first = format!("move {}: {} moves twice in a row", index + 1, self.moves[index].0);
            if others.is_empty() {
                first
            } else {
                format!("{first}; {} more like it", others.len())
            }
        }));
        Replay { dead: self.marked_dead(&game), game, illegal, komi, warnings }
    }

    /// A warning if the record states another count than this one, or another winner.
    pub fn disagreement_with(&self, counted: Outcome) -> Option<String> {
        let stated = self.result?;
        let is_count = matches!(stated, Outcome::Win(_, Victory::Count(_)) | Outcome::Draw);
        let differs =
            if is_count { stated != counted } else { stated.winner() != counted.winner() };
        differs.then(|| format!("the record says {stated}"))
    }

    fn play_into(&self, game: &mut Game, twice: &mut Vec<usize>) -> Result<(), Offense> {
        let mut set_ups = self.set_ups.iter().peekable();
        for index in 0..=self.moves.len() {
            let next = self.moves.get(index);
            if let Some(set_up) = set_ups.next_if(|set_up| set_up.after == index) {
                let mut position = game.position();
                set_up.apply(&mut position);
                let to_move = next.map(|&(color, _)| color).or(set_up.to_move);
                game.set_up(&position, to_move.unwrap_or(game.to_move()));
            } else if index > 0
                && self.is_placing_handicap(index)
                && !self.passes_for_handicap(next)
            {
                game.set_up(&game.position(), Color::Black);
            }
            if self.resumed_after == Some(index) {
                game.resume();
            }
            let Some(&(color, mv)) = next else { break };
            let offense = |cause| Offense { number: index + 1, color, mv, cause };
            match self.turns {
                Turns::Strict => game.check_turn(color).map_err(offense)?,
                Turns::Free if color != game.to_move() => twice.push(index),
                Turns::Free => {}
            }
            game.play_freely(color, mv).map_err(offense)?;
        }
        Ok(())
    }

    /// Some servers write a pass by White between the handicap stones.
    fn passes_for_handicap(&self, next: Option<&(Color, Move)>) -> bool {
        self.turns == Turns::Free && next == Some(&(Color::White, Move::Pass))
    }

    fn marked_dead(&self, game: &Game) -> Dead {
        if self.marked_territory == Default::default() || !game.rules().remove_dead {
            return Dead::Auto;
        }
        let last = &game.position();
        let dead_in = |owner: Color| {
            let marks = self.marked_territory[owner].iter().copied();
            marks.filter(move |&point| last.get(point) == Some(owner.opponent()))
        };
        Dead::Chains(Color::BOTH.into_iter().flat_map(dead_in).collect())
    }
}
