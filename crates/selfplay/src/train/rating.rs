//! A run rates each model that it saves against an earlier one. Neither searches, which makes a
//! hundred games cost about a second.

use std::time::Instant;

use rand::SeedableRng;
use tianyuan_rules::{Color, Game, Move};
use tianyuan_service::proto::ModelRating;

use crate::arena::Rating;
use crate::net::{Backend, Model, input_words};
use crate::player::ModelPlayer;
use crate::search::{Ending, Search};
use crate::{Random, opening};

const MOST_OPENINGS: u64 = 1000;
/// A model that wins so much is the opponent from then on. Changing it seldom keeps errors from
/// adding up.
const OUTCLASSED: f64 = 0.7;
/// A score from fewer games is too much luck to build on.
const FEWEST_GAMES: u32 = 10;

/// The model that the next is measured against.
pub fn opponent(ratings: &[ModelRating]) -> Option<&ModelRating> {
    let outclassed = |it: &&ModelRating| {
        let games = it.wins + it.losses;
        games >= FEWEST_GAMES && f64::from(it.wins) > OUTCLASSED * f64::from(games)
    };
    ratings.iter().rev().find(outclassed).or(ratings.first())
}

/// Plays openings with both colours until the deadline, and at least one.
pub fn rate(
    models: [&Model; 2],
    opponent: &ModelRating,
    backend: Backend,
    deadline: Instant,
) -> ModelRating {
    let mut players = models.map(|model| ModelPlayer::new(model, backend, 0));
    let (mut wins, mut losses, mut draws) = (0, 0, 0);
    for seed in (0..MOST_OPENINGS).take_while(|&seed| seed == 0 || Instant::now() < deadline) {
        for first in Color::BOTH {
            match winner(&mut players, models[0], first, seed) {
                Some(winner) if winner == first => wins += 1,
                Some(_) => losses += 1,
                None => draws += 1,
            }
        }
    }
    let Rating { elo, elo_interval: [low, high], .. } =
        Rating::of(wins as usize, losses as usize, draws as usize);
    ModelRating {
        steps: models[0].steps,
        opponent_steps: opponent.steps,
        wins,
        losses,
        draws,
        elo: opponent.elo + elo as f32,
        margin: opponent.margin.hypot((high - low) as f32 / 2.0),
        ..ModelRating::default()
    }
}

fn winner(players: &mut [ModelPlayer; 2], model: &Model, first: Color, seed: u64) -> Option<Color> {
    let (size, komi) = (model.game.size, model.game.komi);
    let mut opening = opening::random(size, 2, &mut Random::seed_from_u64(seed)).into_iter();
    let (mut game, mut input) = (Game::new(size, model.game.rules), vec![0; input_words(size)]);
    while game.move_count() < 2 * size.points() && !Search::is_finished(&game, komi, &mut input) {
        let mv = opening.next().map(Move::Play).unwrap_or_else(|| {
            let player = &mut players[usize::from(game.to_move() != first)];
            player.look_at(&game, komi, &[]);
            player.first_choice()
        });
        game.play(game.to_move(), mv).ok()?;
    }
    Ending::of(&game, komi).winner
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_opponent_is_the_last_model_that_won_clearly_over_enough_games() {
        let ratings = [(0, 0, 0), (1, 15, 5), (2, 11, 9), (3, 2, 0)]
            .map(|(steps, wins, losses)| ModelRating { steps, wins, losses, ..Default::default() });
        assert_eq!(opponent(&ratings).unwrap().steps, 1);
    }
}
