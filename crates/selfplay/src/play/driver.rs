//! The game loop. It takes each of many games as far as its next evaluation, and sends those as one
//! batch. A game does not wait for the others to move, so the batch is always full.

use std::time::{Duration, Instant};

use anyhow::Context;
use tianyuan_rules::{Color, Game, Move, Outcome, Victory};

use crate::eval::{Batcher, LoadedNet, Work};
use crate::search::Search;

/// The evaluations that one game gets from its inline nets in a round, so that a round is soon over.
const MOST_INLINE: usize = 1024;

/// How a game begins, and how long it may go on.
pub struct Start {
    /// The position to start from.
    pub game: Game,
    /// Whether play goes on after the first two passes, as the search has it under territory rules.
    pub resumes: bool,
    /// Moves that are made for the players. Any that is not legal by then is left out.
    pub opening: Vec<Move>,
    /// The game ends after so many moves.
    pub move_limit: usize,
}

/// What the side to move does next.
pub enum Turn {
    /// Its search must run until its budget is spent, and then it is asked again.
    Search,
    /// It plays this.
    Play(Move),
    /// It loses in this way.
    Concede(Victory),
    /// Nothing is left to play for.
    Stop,
}

/// A search, and how it reaches its net.
pub struct Searching<'a> {
    /// It is at the game's position.
    pub search: &'a mut Search,
    /// Which of the driver's nets it uses.
    pub net: usize,
    /// Decides the symmetries that the net sees.
    pub seed: u64,
    /// The most leaves that it has out at once.
    pub leaves: usize,
}

/// Both sides of one game after another.
pub trait Players {
    /// What is kept of a game.
    type Finished;

    /// The next game, or none if there are no more.
    fn start(&mut self) -> anyhow::Result<Option<Start>>;

    /// Asks the side to move.
    fn turn(&mut self, game: &Game) -> anyhow::Result<Turn>;

    /// The search of a side whose turn was [`Turn::Search`].
    fn searching(&mut self, color: Color) -> Searching<'_>;

    /// Tells of each move that has been made, those of the opening too.
    fn played(&mut self, color: Color, mv: Move, is_opening: bool) -> anyhow::Result<()>;

    /// Ends a game. It has an outcome already if a side conceded.
    fn finish(&mut self, game: &Game, conceded: Option<Outcome>) -> anyhow::Result<Self::Finished>;
}

/// What one call of [`Driver::round`] has done.
pub struct Round<T> {
    /// The games that have ended.
    pub finished: Vec<T>,
    /// The moves that players chose.
    pub moves: u64,
    /// The evaluations, and the time that went into them.
    pub work: Work,
    /// The whole round's time. The rest of it went into the search and the rules.
    pub time: Duration,
}

struct Playing {
    game: Game,
    resumes: bool,
    move_limit: usize,
    is_searching: bool,
}

enum State {
    Between,
    Playing(Playing),
    Closed,
}

/// Games on one thread.
pub struct Driver<P> {
    tables: Vec<(P, State)>,
    nets: Vec<Batcher>,
    /// Whether each net is asked at once, so that a game waits only for the others.
    is_inline: Vec<bool>,
    /// With a queued net there are two groups of games: one is searched while the other is evaluated.
    groups: usize,
    rounds: usize,
}

impl<P: Players> Driver<P> {
    /// A game at once for each of the `players`. Each net gets a cache of this size.
    pub fn new(players: Vec<P>, nets: &[LoadedNet], cache: usize) -> Driver<P> {
        let groups = if players.len() > 1 && nets.iter().any(LoadedNet::is_queued) { 2 } else { 1 };
        let nets = nets.iter().map(|net| (net.batcher(cache), false));
        Driver { groups, ..Driver::with_batchers(players, nets) }
    }

    /// Each batcher comes with whether it is inline. All the games are one group.
    pub(super) fn with_batchers(
        players: Vec<P>,
        nets: impl Iterator<Item = (Batcher, bool)>,
    ) -> Driver<P> {
        let tables = players.into_iter().map(|players| (players, State::Between)).collect();
        let (nets, is_inline) = nets.unzip();
        Driver { tables, nets, is_inline, groups: 1, rounds: 0 }
    }

    /// Whether all its players have run out of games.
    pub fn is_done(&self) -> bool {
        self.tables.iter().all(|(_, state)| matches!(state, State::Closed))
    }

    /// Those of each game.
    pub fn players(&mut self) -> impl Iterator<Item = &mut P> {
        self.tables.iter_mut().map(|(players, _)| players)
    }

    /// Takes the answers for one group of games, plays those on, and submits their next leaves.
    pub fn round(&mut self) -> anyhow::Result<Round<P::Finished>> {
        let (start, tables) = (Instant::now(), &mut self.tables);
        for net in self.nets.iter_mut().filter(|net| net.batches_out() == self.groups) {
            net.collect(|owner, leaf, evaluation| {
                let (players, State::Playing(playing)) = &mut tables[owner] else { return };
                players.searching(playing.game.to_move()).search.answer(leaf, evaluation);
            })?;
        }
        let mut round =
            Round { finished: Vec::new(), moves: 0, work: Work::default(), time: Duration::ZERO };
        for owner in (self.rounds % self.groups..self.tables.len()).step_by(self.groups) {
            self.advance(owner, &mut round)?;
        }
        self.rounds += 1;
        for net in &mut self.nets {
            net.submit();
            round.work += net.take_work();
        }
        Ok(Round { time: start.elapsed(), ..round })
    }

    /// Plays at one table until it needs a net.
    fn advance(&mut self, owner: usize, round: &mut Round<P::Finished>) -> anyhow::Result<()> {
        let (players, state) = &mut self.tables[owner];
        // Games that need no net, or whose every position is cached, must still let the round end.
        let (mut has_finished, mut inline) = (false, 0);
        loop {
            let Playing { game, resumes, move_limit, is_searching } = match state {
                State::Playing(playing) => playing,
                State::Closed => return Ok(()),
                State::Between => {
                    *state = begin(players)?.map_or(State::Closed, State::Playing);
                    continue;
                }
            };
            let color = game.to_move();
            if *is_searching {
                let Searching { search, net, seed, leaves } = players.searching(color);
                let (batcher, is_inline) = (&mut self.nets[net], self.is_inline[net]);
                while !batcher.gather(search, owner, seed, leaves) {
                    if is_inline {
                        batcher.submit();
                        batcher.collect(|_, leaf, evaluation| search.answer(leaf, evaluation))?;
                        inline += 1;
                    }
                    if !is_inline || inline == MOST_INLINE {
                        return Ok(());
                    }
                }
                *is_searching = false;
            }
            if game.is_over() && std::mem::take(resumes) {
                game.resume();
            }
            let is_over = game.is_over() || game.move_count() >= *move_limit;
            let conceded = match if is_over { Turn::Stop } else { players.turn(game)? } {
                Turn::Search => {
                    *is_searching = true;
                    continue;
                }
                Turn::Play(mv) => {
                    game.play_freely(color, mv).with_context(|| format!("{color} chose {mv}"))?;
                    players.played(color, mv, false)?;
                    round.moves += 1;
                    continue;
                }
                Turn::Concede(victory) => Some(Outcome::Win(color.opponent(), victory)),
                Turn::Stop => None,
            };
            round.finished.push(players.finish(game, conceded)?);
            *state = State::Between;
            if std::mem::replace(&mut has_finished, true) {
                return Ok(());
            }
        }
    }
}

fn begin(players: &mut impl Players) -> anyhow::Result<Option<Playing>> {
    let Some(Start { mut game, resumes, opening, move_limit }) = players.start()? else {
        return Ok(None);
    };
    for mv in opening {
        let color = game.to_move();
        if game.play_freely(color, mv).is_ok() {
            players.played(color, mv, true)?;
        }
    }
    Ok(Some(Playing { game, resumes, move_limit, is_searching: false }))
}
