//! Matches, and the table of a tournament.

use pyo3::prelude::*;
use tianyuan_rules::{ByColor, Color, Rules};
use tianyuan_selfplay::Terms;
use tianyuan_selfplay::play::contest::{self, Contest};
use tianyuan_selfplay::play::standings::{Contender, Pairing, Standings};
use tianyuan_selfplay::play::{Rating, Style};

use crate::convert::{self, BoardSize, failure, invalid, parse};
use crate::entrant::{Entrant, play_out};
use crate::game::Game;

/// A size, the name of the rules, and a komi.
pub type GivenTerms = (Option<BoardSize>, Option<String>, Option<f64>);

pub fn settle(entrants: &[&Entrant], (size, rules, komi): GivenTerms) -> PyResult<Terms> {
    let entrants = Vec::from_iter(entrants.iter().map(|it| it.entrant.clone()));
    let rules = rules.as_deref().map(parse::<Rules>).transpose()?;
    let given = (size.map(|it| it.0), rules, komi.map(convert::komi).transpose()?);
    Ok(contest::Entrant::terms(&entrants, given))
}

/// The terms that these entrants would play under, each of them settled.
#[pyfunction]
pub fn terms_of(
    entrants: Vec<PyRef<'_, Entrant>>,
    given: GivenTerms,
) -> PyResult<(String, String, f64)> {
    let name = given.1.clone();
    let Terms { size, rules, komi } =
        settle(&Vec::from_iter(entrants.iter().map(|it| &**it)), given)?;
    Ok((size.to_string(), name.unwrap_or(rules.name().into()), komi.to_f64()))
}

/// What `match` passes on of its own arguments.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    names: [String; 2],
    terms: GivenTerms,
    games: u32,
    opening_moves: usize,
    seed: u32,
    threads: Option<usize>,
    constants: String,
}

/// Returns the first one's rating as JSON, and the games.
#[pyfunction]
pub fn play_match(
    py: Python<'_>,
    first: &Entrant,
    second: &Entrant,
    settings: Settings,
) -> PyResult<(String, Vec<Game>)> {
    let Settings { names, terms, games, opening_moves, seed, threads, constants } = settings;
    let (entrants, search) = ([first, second], convert::constants(&constants)?);
    let contest = Contest {
        entrants: entrants.map(|it| it.entrant.clone()),
        terms: settle(&entrants, terms)?,
        games,
        opening_moves,
        seed,
        style: Style { search, leaves: 1 },
        judge: None,
        referee: None,
    };
    let halves =
        py.detach(|| contest.halves(tianyuan_selfplay::threads(threads))).map_err(failure)?;
    let shape = (halves.rows(), contest.terms.size);
    let mut played = play_out(py, halves, &entrants, shape)?;
    played.sort_by_key(|game| game.number);
    let rating = Rating::of_results(&Vec::from_iter(played.iter().map(|game| game.is_win())));
    let games = played.into_iter().map(|mut game| {
        let name = |color: Color| names[usize::from(color != game.first)].clone();
        game.record.players = ByColor::from_fn(name);
        Game::replayed(game.record, None)
    });
    Ok((serde_json::to_string(&rating).map_err(invalid)?, games.collect::<PyResult<_>>()?))
}

/// Each player is a name, a recipe and a group's name. Each pairing is two places, and the first one's
/// wins, losses and draws. Returns the rows as JSON, and the table.
#[pyfunction]
pub fn standings(
    players: Vec<(String, Option<String>, Option<String>)>,
    pairings: Vec<([usize; 2], [usize; 3])>,
    anchor: Option<usize>,
) -> PyResult<(String, String)> {
    let players =
        players.into_iter().map(|(name, recipe, group)| Contender { name, recipe, group });
    let pairing = |(players, [wins, losses, draws]): (_, [_; 3])| Pairing {
        players,
        score: Rating::of(wins, losses, draws),
    };
    let pairings = Vec::from_iter(pairings.into_iter().map(pairing));
    let standings = Standings::of(&Vec::from_iter(players), &pairings, anchor);
    Ok((serde_json::to_string(&standings.0).map_err(invalid)?, standings.to_string()))
}
