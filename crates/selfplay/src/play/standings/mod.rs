//! A tournament's table: one rating for each player, and one for each recipe that has several seeds.

mod fit;

use std::fmt;

use serde::Serialize;

use super::Rating;
use fit::Fit;

/// A player of a tournament.
#[derive(Clone)]
pub struct Contender {
    /// What the table calls it.
    pub name: String,
    /// It is equal for players that differ only by their seeds.
    pub recipe: Option<String>,
    /// The name of its recipe. Without one, the players' names give it.
    pub group: Option<String>,
}

/// The games between two players.
pub struct Pairing {
    /// Their places in the list.
    pub players: [usize; 2],
    /// The first one's.
    pub score: Rating,
}

/// One line of the table. Each `elo_interval` is of 95%.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum Row {
    /// Its interval counts only the luck of the games.
    Player { name: String, elo: f64, elo_interval: [f64; 2], games: usize, win_rate: f64 },
    /// The mean of a recipe's seeds. Its interval counts their spread too, as that of a comparison does.
    Group { name: String, elo: f64, elo_interval: [f64; 2], players: Vec<String>, deviation: f64 },
    /// How much stronger a group is than an earlier one.
    Comparison { name: String, against: String, elo: f64, elo_interval: [f64; 2] },
}

/// The players, strongest first, then the groups, and then each two groups.
pub struct Standings(pub Vec<Row>);

impl Standings {
    /// The anchor is rated 0. Without one, the first player is, or the mean of its group.
    pub fn of(players: &[Contender], pairings: &[Pairing], anchor: Option<usize>) -> Standings {
        let (fit, groups) = (Fit::of(players.len(), pairings), groups(players));
        let first = groups.iter().find(|(_, seeds)| anchor.is_none() && seeds[0] == 0);
        let zero = first.map_or(vec![anchor.unwrap_or(0)], |(_, seeds)| seeds.clone());
        let against_zero = |player| fit.difference([&[player], &zero], false);
        let mut order = Vec::from_iter(0..players.len());
        order.sort_by_cached_key(|&player| -against_zero(player).0 as i64);

        let mut rows = Vec::from_iter(order.into_iter().map(|player| {
            let (mut games, mut points) = (0, 0.0);
            for Pairing { players, score } in
                pairings.iter().filter(|it| it.players.contains(&player))
            {
                let share =
                    if players[0] == player { score.win_rate } else { 1.0 - score.win_rate };
                (games, points) = (games + score.games, points + share * score.games as f64);
            }
            let (name, (elo, elo_interval)) = (players[player].name.clone(), against_zero(player));
            Row::Player { name, elo, elo_interval, games, win_rate: points / games as f64 }
        }));
        for (name, seeds) in &groups {
            let (elo, elo_interval) = fit.difference([seeds, &zero], true);
            let players = seeds.iter().map(|&seed| players[seed].name.clone()).collect();
            let (name, deviation) = (name.clone(), fit.deviation(seeds));
            rows.push(Row::Group { name, elo, elo_interval, players, deviation });
        }
        for (at, (name, seeds)) in groups.iter().enumerate() {
            for (against, theirs) in &groups[..at] {
                let (elo, elo_interval) = fit.difference([seeds, theirs], true);
                let (name, against) = (name.clone(), against.clone());
                rows.push(Row::Comparison { name, against, elo, elo_interval });
            }
        }
        Standings(rows)
    }
}

/// The name and the players of each recipe that has several.
fn groups(players: &[Contender]) -> Vec<(String, Vec<usize>)> {
    let with_recipe = |first: usize| {
        let recipe = Some(players[first].recipe.as_ref()?);
        let seeds =
            Vec::from_iter((0..players.len()).filter(|&it| players[it].recipe.as_ref() == recipe));
        (seeds[0] == first && seeds.len() > 1).then_some(seeds)
    };
    let name = |seeds: &[usize]| {
        let names = Vec::from_iter(seeds.iter().map(|&seed| players[seed].name.as_str()));
        let starts = names[0].char_indices().rev().map(|(end, _)| &names[0][..end]);
        let start = starts.into_iter().find(|start| names.iter().all(|it| it.starts_with(start)));
        let is_theirs_alone = |start: &&str| {
            let others = players.iter().filter(|it| it.name.starts_with(start));
            !start.is_empty() && others.count() == seeds.len()
        };
        start.filter(is_theirs_alone).map_or_else(|| names.join(" + "), |start| format!("{start}*"))
    };
    let named = |seeds: Vec<usize>| {
        (players[seeds[0]].group.clone().unwrap_or_else(|| name(&seeds)), seeds)
    };
    (0..players.len()).filter_map(with_recipe).map(named).collect()
}

impl Row {
    /// The heading of its kind, its name, its rating and what else there is to say.
    fn cells(&self) -> (&'static str, String, f64, [f64; 2], String) {
        match *self {
            Row::Player { ref name, elo, elo_interval, games, win_rate } => {
                let score = format!("{:.0}% of {games} games", 100.0 * win_rate);
                ("player", name.clone(), elo, elo_interval, score)
            }
            Row::Group { ref name, elo, elo_interval, ref players, deviation } => {
                let zero =
                    if elo_interval == [0.0; 2] { "; the others are rated against it" } else { "" };
                let spread =
                    format!("{} seeds, standard deviation {deviation}{zero}", players.len());
                ("group", name.clone(), elo, elo_interval, spread)
            }
            Row::Comparison { ref name, ref against, elo, elo_interval: [low, high] } => {
                let verdict = match (low > 0.0, high < 0.0) {
                    (true, _) => "stronger",
                    (_, true) => "weaker",
                    _ => "no clear difference",
                };
                (
                    "comparison",
                    format!("{name} against {against}"),
                    elo,
                    [low, high],
                    verdict.into(),
                )
            }
        }
    }
}

impl fmt::Display for Standings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = Vec::from_iter(self.0.iter().map(Row::cells));
        let width = rows.iter().map(|row| row.1.chars().count()).fold(10, usize::max);
        let mut last = "";
        for (kind, name, elo, [low, high], rest) in rows {
            if kind != last {
                let gap = if last.is_empty() { "" } else { "\n" };
                writeln!(f, "{gap}{kind:width$}    Elo    95% interval")?;
            }
            last = kind;
            writeln!(f, "{name:width$}  {elo:+5}  {low:+5} to {high:+5}  {rest}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn contenders(recipes: &[&str]) -> Vec<Contender> {
        let one = |(at, recipe): (usize, &&str)| Contender {
            name: format!("{recipe}-{at}"),
            recipe: Some(recipe.to_string()),
            group: None,
        };
        recipes.iter().enumerate().map(one).collect()
    }

    #[test]
    fn ratings_add_up_along_a_chain_and_so_do_their_variances() {
        let pairing = |players| Pairing { players, score: Rating::of(3000, 1000, 0) };
        let pairings = [pairing([1, 0]), pairing([2, 1])];
        let Standings(rows) = Standings::of(&contenders(&["a", "b", "c"]), &pairings, None);
        // Each link is ln 3 logits, with a variance of 1 / (4000 × ¾ × ¼).
        let found = rows.iter().map(|row| (row.cells().2, row.cells().3));
        let expected = [(382.0, [364.0, 399.0]), (191.0, [178.0, 203.0]), (0.0, [0.0, 0.0])];
        assert_eq!(Vec::from_iter(found), expected);
    }

    #[test]
    fn seeds_of_equal_recipes_seldom_look_different_and_a_real_gain_shows() {
        let (players, mut rng) =
            (contenders(&["a", "a", "a", "b", "b", "b"]), crate::Random::seed_from_u64(1));
        let mut clear_differences = |gain: f64| {
            let is_clear = |_: &usize| {
                let mut luck = || 200.0 * ((0..3).map(|_| rng.random::<f64>()).sum::<f64>() - 1.5);
                let elos = [0.0, 0.0, 0.0, gain, gain, gain].map(|elo| elo + luck());
                let pairs = (0..6).flat_map(|a| (0..a).map(move |b| [a, b]));
                let pairings = Vec::from_iter(pairs.map(|[a, b]| {
                    let chance = 1.0 / (1.0 + 10f64.powf((elos[b] - elos[a]) / 400.0));
                    let wins = (0..100).filter(|_| rng.random_bool(chance)).count();
                    Pairing { players: [a, b], score: Rating::of(wins, 100 - wins, 0) }
                }));
                let (_, name, .., verdict) =
                    Standings::of(&players, &pairings, None).0.pop().unwrap().cells();
                assert_eq!(name, "b-* against a-*");
                verdict != "no clear difference"
            };
            (0..400).filter(is_clear).count()
        };
        // The seeds' standard deviation is 100 Elo.
        assert!(clear_differences(0.0) <= 20);
        assert!(clear_differences(500.0) >= 360);
    }
}
