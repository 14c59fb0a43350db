//! One search of each game of a batch.

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use tianyuan_rules::Move;
use tianyuan_selfplay::play::{Halves, SingleSearch, choice_with_cleanup};
use tianyuan_selfplay::search::{Budget, Search};

use crate::batch::Batch;
use crate::convert::{self, failure, rows};
use crate::entrant::{Entrant, play_out};

/// What `search` passes on of its own arguments.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings<'py> {
    is_gumbel: bool,
    simulations: u32,
    candidates: usize,
    /// Whether it draws noise of its own, unless that is given.
    draws_noise: bool,
    noise: Option<PyReadonlyArray2<'py, f32>>,
    seeds: Vec<u64>,
    threads: Option<usize>,
    constants: String,
}

/// Returns the actions, the policies, the visits, the values and the actions' values.
#[pyfunction]
pub fn search<'py>(
    py: Python<'py>,
    env: &Batch,
    games: Vec<i64>,
    entrant: &Entrant,
    settings: Settings<'py>,
) -> PyResult<[Bound<'py, PyAny>; 5]> {
    let Settings { simulations, candidates, .. } = settings;
    let budget = match (settings.is_gumbel, settings.draws_noise) {
        (true, _) => Budget::Gumbel { simulations, candidates },
        (false, true) => Budget::NoisyPuct { simulations, samples: false },
        (false, false) => Budget::Puct { visits: simulations + 1 },
    };
    let (config, size) = (convert::constants(&settings.constants)?, env.batch.config().size);
    let mut searches = Vec::new();
    for (place, (&game, &seed)) in games.iter().zip(&settings.seeds).enumerate() {
        let game = env.index(game)?;
        if !env.batch.is_over(game) {
            let mut search = Search::new(config, &env.batch.games()[game], env.scoring(game), seed);
            search.set_budget(budget);
            settings
                .noise
                .iter()
                .for_each(|it| search.set_noise(it.as_array().row(place).to_vec()));
            searches.push(SingleSearch::new(place, search, seed));
        }
    }
    let (nets, threads) = ([entrant.net()?.clone()], tianyuan_selfplay::threads(settings.threads));
    // The shape must not depend on how many games are searched.
    let most = searches.len().max(env.batch.games().len()).div_ceil(2);
    let halves = Halves::new(searches, &nets, 0, threads).map_err(failure)?;

    // A game that is over has only the pass.
    let (count, width) = (games.len(), size.actions());
    let (mut actions, mut values) = (vec![size.points() as i64; count], vec![0f32; count]);
    let mut policies = Vec::from_iter((1..=count * width).map(|at| f32::from(at % width == 0)));
    let (mut visits, mut action_values) = (vec![0i64; count * width], vec![0f32; count * width]);
    for (place, search) in play_out(py, halves, &[entrant], (most, size))? {
        let choice: Move =
            if entrant.is_model() { choice_with_cleanup(&search) } else { search.choice().0 };
        actions[place] = size.action(choice).unwrap_or(size.points()) as i64;
        values[place] = search.mean_value().win;
        policies[place * width + size.points()] = 0.0;
        for ((action, share), (_, count, value)) in search.policy().zip(search.actions()) {
            let at = place * width + usize::from(action);
            (policies[at], visits[at], action_values[at]) = (share, count.into(), value.win);
        }
    }
    Ok([
        rows(py, actions, &[count])?,
        rows(py, policies, &[count, width])?,
        rows(py, visits, &[count, width])?,
        rows(py, values, &[count])?,
        rows(py, action_values, &[count, width])?,
    ])
}
