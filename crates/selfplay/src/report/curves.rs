//! The curves of one run or of several, along each axis. The reader chooses the axis, with no script.

use std::collections::BTreeSet;

use maud::{Markup, PreEscaped, html};
use tianyuan_service::proto::RunHistory;

use super::chart::{self, Line};

/// In the order of [`places`].
const AXES: [&str; 3] = ["minutes", "games", "steps"];

/// Each curve's name in the history, and its title.
const CURVES: [(&str, &str); 17] = [
    ("loss/policy", "Policy loss"),
    ("loss/win", "Win loss"),
    ("loss/ownership", "Ownership loss"),
    ("loss/lead", "Lead loss"),
    ("held_out/policy", "Held-out policy loss"),
    ("held_out/accuracy", "Share of held-out moves that the net predicts"),
    ("held_out/win", "Held-out win loss"),
    ("held_out/ownership", "Held-out ownership loss"),
    ("learner/rate", "Learning rate"),
    ("speed/games_per_second", "Games a second"),
    ("speed/evaluations_per_second", "Evaluations a second"),
    ("speed/samples_per_second", "Samples trained a second"),
    ("speed/cache_share", "Share of positions found in the cache"),
    ("device/busy_share", "Share of the time that the device is busy"),
    ("device/batch_fill", "How full its batches are"),
    ("games/length", "Moves in a game"),
    ("games/black_win_rate", "Black's win rate"),
];

/// Each history comes with the number of its colour.
pub fn curves(runs: &[(usize, &RunHistory)]) -> anyhow::Result<Markup> {
    let measured = runs.iter().flat_map(|(_, history)| &history.measurements);
    let mut names =
        BTreeSet::from_iter(measured.flat_map(|it| it.values.keys().map(String::as_str)));
    let mut titled = Vec::from_iter(CURVES.into_iter().filter(|(name, _)| names.remove(name)));
    // The rest are a caller's own.
    titled.extend(names.into_iter().map(|name| (name, name)));
    let figure = |title: &str, points: &dyn Fn(&RunHistory) -> Vec<[f64; 3]>| {
        let lines = runs.iter().map(|&(color, history)| Line { color, points: points(history) });
        let svg = chart::svg(&Vec::from_iter(lines))?;
        anyhow::Ok(html! { figure { figcaption { (title) } (PreEscaped(svg)) } })
    };
    Ok(html! {
        h2 { "Curves" }
        @for (axis, name) in AXES.into_iter().enumerate() {
            input id=(name) type="radio" name="axis" checked[axis == 0];
            label for=(name) { "by " (name) }
        }
        @for (axis, name) in AXES.into_iter().enumerate() {
            div class={ "grid curves " (name) } {
                p { "The horizontal axes are in " (name) "." }
                (figure("Elo, with its 95% interval", &|history| ratings(history, axis))?)
                @for (name, title) in &titled {
                    (figure(title, &|history| values(history, name, axis))?)
                }
            }
        }
    })
}

fn places(seconds: f64, games: u64, steps: u64) -> [f64; 3] {
    [seconds / 60.0, games as f64, steps as f64]
}

fn values(history: &RunHistory, name: &str, axis: usize) -> Vec<[f64; 3]> {
    let points = history.measurements.iter().filter_map(|it| {
        Some([places(it.seconds, it.games, it.steps)[axis], (*it.values.get(name)?).into(), 0.0])
    });
    points.collect()
}

/// A rating does not state its games, so it takes those of the measurement that is nearest in time.
fn ratings(history: &RunHistory, axis: usize) -> Vec<[f64; 3]> {
    let points = history.ratings.iter().map(|rating| {
        let measured = history.measurements.iter().map(|it| (it.seconds, it.games));
        let gap = |(seconds, _): &(f64, u64)| (seconds - rating.seconds).abs();
        let nearest = measured.chain([(0.0, 0)]).min_by(|a, b| gap(a).total_cmp(&gap(b)));
        let place = places(rating.seconds, nearest.unwrap_or_default().1, rating.steps)[axis];
        [place, rating.elo.into(), rating.margin.into()]
    });
    points.collect()
}
