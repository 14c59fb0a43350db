//! A step over a stretch of the batch, which splits itself among threads.

use fearless_simd::Simd;

use super::{BatchConfig, Buffers, Reset};
use crate::board::Bits;
use crate::game::{AnyState, State};
use crate::simd::{expand, vectorized};
use crate::{Color, Game, Points};

/// Fewer games than this are not worth handing to another thread.
const SMALLEST: usize = 128;

pub(super) struct Shard<'a> {
    pub config: &'a BatchConfig,
    pub start: &'a Game,
    pub games: &'a mut [Game],
    pub masks: &'a mut [u64],
    pub ended: &'a mut [bool],
    /// Without actions, every game starts again.
    pub actions: Option<&'a [u16]>,
    pub buffers: Buffers<'a>,
}

/// Runs `$shard` with the states of one width, which all games in a batch share.
macro_rules! run_as {
    ($shard:expr, $variant:ident, $start:expr) => {
        vectorized!(simd => $shard.run_here(simd, $start, |game| match &mut game.state {
            AnyState::$variant(state) => state,
            _ => unreachable!("the games of a batch have one size"),
        }))
    };
}

impl<'a> Shard<'a> {
    pub fn run(self) {
        let threads = if self.config.parallel { rayon::current_num_threads() } else { 1 };
        self.run_on(threads);
    }

    fn run_on(mut self, threads: usize) {
        let threads = threads.min(self.games.len() / SMALLEST);
        if threads > 1 {
            let middle = self.games.len() * (threads / 2) / threads;
            let (left, right) = self.split_at(middle);
            rayon::join(|| left.run_on(threads / 2), || right.run_on(threads - threads / 2));
            return;
        }
        match &self.start.state {
            AnyState::Small(start) => run_as!(self, Small, start),
            AnyState::Medium(start) => run_as!(self, Medium, start),
            AnyState::Large(start) => run_as!(self, Large, start),
        }
    }

    pub fn only(self, game: usize) -> Shard<'a> {
        self.split_at(game).1.split_at(1).0
    }

    fn split_at(mut self, games: usize) -> (Shard<'a>, Shard<'a>) {
        fn front<'a, T>(slice: &mut Option<&'a mut [T]>, length: usize) -> Option<&'a mut [T]> {
            slice.as_mut()?.split_off_mut(..length)
        }
        let (size, rest) = (self.config.size, &mut self.buffers);
        let buffers = Buffers {
            legal: front(&mut rest.legal, games * size.actions()),
            observations: front(&mut rest.observations, games * self.config.planes.values(size)),
            rewards: front(&mut rest.rewards, games),
            terminated: front(&mut rest.terminated, games),
            truncated: front(&mut rest.truncated, games),
        };
        let actions = self.actions.as_mut().and_then(|actions| actions.split_off(..games));
        let (masks, other_masks) = self.masks.split_at_mut(games * self.config.mask_words());
        let (ended, other_ended) = self.ended.split_at_mut(games);
        let (games, other_games) = self.games.split_at_mut(games);
        let left =
            Shard { config: self.config, start: self.start, games, masks, ended, actions, buffers };
        (left, Shard { games: other_games, masks: other_masks, ended: other_ended, ..self })
    }

    #[inline(always)]
    fn run_here<S: Simd, const W: usize>(
        &mut self,
        simd: S,
        start: &State<W>,
        state_of: impl Fn(&mut Game) -> &mut State<W>,
    ) {
        let (config, out) = (self.config, &mut self.buffers);
        let (actions, values) = (config.size.actions(), config.planes.values(config.size));
        let masks = self.masks.as_chunks_mut::<W>().0;
        for (i, ((game, mask), ended)) in
            self.games.iter_mut().zip(masks).zip(&mut *self.ended).enumerate()
        {
            let state = state_of(game);
            match self.actions {
                Some(actions) if !*ended => state.apply(state.to_move(), actions[i].into()),
                _ => state.clone_from(start),
            }

            let terminated = state.passes >= 2;
            let truncated = !terminated && state.moves() >= config.max_moves;
            if let Some(rewards) = &mut out.rewards {
                rewards[i] = if terminated { reward(state, config.komi) } else { 0.0 };
            }
            if let Some(flags) = &mut out.terminated {
                flags[i] = terminated;
            }
            if let Some(flags) = &mut out.truncated {
                flags[i] = truncated;
            }
            *ended = terminated || truncated;
            if *ended && config.reset == Reset::SameStep {
                state.clone_from(start);
                *ended = false;
            }

            let points = if *ended { Bits::EMPTY } else { state.legal(state.to_move()) };
            *mask = (points | Bits::single(config.size.points())).0;
            if let Some(legal) = &mut out.legal {
                expand(simd, mask, &mut legal[i * actions..][..actions]);
            }
            if let Some(observations) = &mut out.observations {
                config.planes.write(simd, state, &mut observations[i * values..][..values]);
            }
        }
    }
}

/// The reward of the side that made the last move.
#[inline(never)]
fn reward<const W: usize>(state: &State<W>, komi: Points) -> f32 {
    let area = state.area(Bits::EMPTY);
    let lead =
        Points::whole(area[Color::Black].len()) - Points::whole(area[Color::White].len()) - komi;
    match state.rules.outcome(lead).winner() {
        None => 0.0,
        Some(winner) if winner == state.to_move() => -1.0,
        Some(_) => 1.0,
    }
}
