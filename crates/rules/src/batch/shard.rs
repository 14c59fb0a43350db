//! A step over a stretch of the batch.

use fearless_simd::Simd;

use super::place::Place;
use super::{BatchConfig, Buffers, Reset};
use crate::board::{Bits, with_words};
use crate::game::{State, Width};
use crate::simd::{expand, fetch, vectorized};
use crate::{Color, Game, Points};

#[derive(Clone, Copy)]
pub(super) enum Task<'a> {
    Play(&'a [u16]),
    PlaySome(&'a [Option<u16>]),
    Restart,
    Observe,
}

pub(super) struct Shard<'a> {
    pub config: &'a BatchConfig,
    pub games: &'a mut [Game],
    pub places: &'a mut [Place],
    pub masks: &'a mut [u64],
    pub task: Task<'a>,
    pub buffers: Buffers<'a>,
}

impl<'a> Shard<'a> {
    pub fn run(mut self) {
        with_words!(self.config.size, W => vectorized!(simd => self.run_as::<_, W>(simd)));
    }

    pub fn only(mut self, game: usize) -> Shard<'a> {
        self.split_off(game);
        self.split_off(1)
    }

    /// Takes away the first games.
    pub fn split_off(&mut self, games: usize) -> Shard<'a> {
        const SHORT: &str = "the batch has no such game";
        Shard {
            config: self.config,
            games: self.games.split_off_mut(..games).expect(SHORT),
            places: self.places.split_off_mut(..games).expect(SHORT),
            masks: self.masks.split_off_mut(..games * self.config.mask_words()).expect(SHORT),
            task: match &mut self.task {
                Task::Play(actions) => Task::Play(actions.split_off(..games).expect(SHORT)),
                Task::PlaySome(actions) => Task::PlaySome(actions.split_off(..games).expect(SHORT)),
                other => *other,
            },
            buffers: self.buffers.split_off(self.config, games),
        }
    }

    #[inline(always)]
    fn run_as<S: Simd, const W: usize>(&mut self, simd: S)
    where
        State<W>: Width,
    {
        let (config, out) = (self.config, &mut self.buffers);
        let (points, values) = (config.size.points(), config.planes.values(config.size));
        let pass = Bits::<W>::single(points);
        for (i, (place, mask)) in
            self.places.iter_mut().zip(self.masks.as_chunks_mut::<W>().0).enumerate()
        {
            let action = match self.task {
                Task::Play(actions) => {
                    fetch_ahead::<W>(&self.games[i..], &actions[i..]);
                    Some(actions[i])
                }
                Task::PlaySome(actions) => actions[i],
                Task::Restart | Task::Observe => None,
            };
            if let Some(action) = action.filter(|_| !place.episode.is_over) {
                let state = State::<W>::of_mut(&mut self.games[i]);
                state.apply(state.to_move(), action.into());
            } else if action.is_some() && config.reset != Reset::Never
                || matches!(self.task, Task::Restart)
            {
                place.restart(&mut self.games[i], config.max_moves);
            }

            let state = State::<W>::of(&self.games[i]);
            let terminated = state.passes >= 2;
            let truncated = !terminated && state.moves() >= place.episode.cap.into();
            place.episode.is_over = terminated || truncated;
            put(&mut out.terminated, i, terminated);
            put(&mut out.truncated, i, truncated);
            put(&mut out.rewards, i, 0.0);
            put(&mut out.black_leads, i, 0.0);
            if let Some(ownership) = &mut out.ownership {
                ownership[i * points..][..points].fill(0);
            }
            if place.episode.is_over {
                let is_rewarded = terminated || config.counts_truncated;
                write_ending(state, place.episode.komi, is_rewarded, i, out);
                if config.reset == Reset::SameStep {
                    place.restart(&mut self.games[i], config.max_moves);
                }
            }

            let state = State::<W>::of(&self.games[i]);
            let legal =
                if place.episode.is_over { Bits::EMPTY } else { state.legal(state.to_move()) };
            *mask = (legal | pass).0;
            put(&mut out.to_move, i, state.to_move() as u8);
            if let Some(hashes) = &mut out.hashes {
                hashes[i] = crate::life::hash(&state.board, [state.to_move() as u64]);
            }
            if let Some(legal) = &mut out.legal {
                expand(simd, mask, &mut legal[i * (points + 1)..][..points + 1]);
            }
            if let Some(observations) = &mut out.observations {
                config.planes.write(simd, state, &mut observations[i * values..][..values]);
            }
            if let Some(observations) = &mut out.float_observations {
                self.games[i]
                    .write_float_planes(config.planes, &mut observations[i * values..][..values]);
            }
            if let Some(observations) = &mut out.packed_observations {
                let words = config.planes.packed_words(config.size);
                self.games[i]
                    .write_packed_planes(config.planes, &mut observations[i * words..][..words]);
            }
        }
    }
}

#[inline(always)]
fn put<T>(buffer: &mut Option<&mut [T]>, game: usize, value: T) {
    if let Some(buffer) = buffer {
        buffer[game] = value;
    }
}

/// A batch is too large for the near caches, and a step touches a dozen scattered lines of each game.
/// So the games ahead are fetched in stages, each of which reads only what the one before has brought.
#[inline(always)]
fn fetch_ahead<const W: usize>(games: &[Game], actions: &[u16])
where
    State<W>: Width,
{
    if let (Some(games), Some(actions)) = (games.first_chunk::<13>(), actions.first_chunk::<13>()) {
        fetch(games.as_ptr().wrapping_add(24));
        State::<W>::of(&games[12]).fetch_header();
        State::<W>::of(&games[7]).fetch_for_move(actions[7].into());
        State::<W>::of(&games[3]).fetch_neighbors(actions[3].into());
    }
}

/// Writes the reward of the side that made the last move, the lead and the owners.
#[inline(never)]
fn write_ending<const W: usize>(
    state: &State<W>,
    komi: Points,
    is_rewarded: bool,
    game: usize,
    out: &mut Buffers<'_>,
) {
    let is_counted = is_rewarded && out.rewards.is_some();
    if !is_counted && out.ownership.is_none() && out.black_leads.is_none() {
        return;
    }
    let area = state.area(Bits::EMPTY);
    let lead =
        Points::whole(area[Color::Black].len()) - Points::whole(area[Color::White].len()) - komi;
    put(&mut out.black_leads, game, lead.to_f64() as f32);
    if is_counted && let Some(winner) = state.rules.outcome(lead).winner() {
        put(&mut out.rewards, game, if winner == state.to_move() { -1.0 } else { 1.0 });
    }
    if let Some(ownership) = &mut out.ownership {
        let owners = &mut ownership[game * state.board.grid.size.points()..];
        area[Color::Black].iter().for_each(|point| owners[point] = 1);
        area[Color::White].iter().for_each(|point| owners[point] = -1);
    }
}
