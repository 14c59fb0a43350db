//! A run, or several together, as one page with no script and nothing to load.

mod boards;
mod chart;
mod curves;

use std::path::{Path, PathBuf};

use maud::{DOCTYPE, Markup, PreEscaped, html};
use tianyuan_service::proto::{RunHistory, SelfPlayGame, TrainingCall};
use toml::Table;

use crate::model::Model;
use crate::run::Run;
use crate::train::{Config, REPORTED_GAMES, changes, newest_model, open_run, recipe};

/// The page of the runs at these places, as they are now.
pub fn draw(places: &[PathBuf]) -> anyhow::Result<String> {
    let [place] = places else { return comparison(places) };
    let ((run, config), mut games) = (open_run(place)?, Vec::new());
    for chunk in run.last_games(REPORTED_GAMES as u64)? {
        games.extend(chunk?.games);
    }
    let model = (!run.model_steps()?.is_empty()).then(|| newest_model(&run)).transpose()?;
    page(&run, &config, &run.history()?, model.as_ref(), &games)
}

/// One run's page. It is a [`Reporter`](crate::train::Reporter).
pub fn page(
    run: &Run,
    config: &Config,
    history: &RunHistory,
    model: Option<&Model>,
    games: &[SelfPlayGame],
) -> anyhow::Result<String> {
    let name = run.folder().file_name().unwrap_or_default().to_string_lossy();
    let body = html! {
        p {
            (config.game.size) " board, " (config.game.rules) " rules, komi " (config.game.komi) ". "
            @if let Some(model) = model { "A " (model.shape) " net. " }
            (summary(history))
        }
        (curves::curves(&[(0, history)])?)
        h2 { "Recent games" @if model.is_some() { ", with the net's ownership" } }
        (boards::games(games, model)?)
        details { summary { "Settings" } pre { (toml::to_string(config)?) } }
    };
    Ok(document(&name, true, body))
}

/// The seeds of one recipe share a colour.
fn comparison(places: &[PathBuf]) -> anyhow::Result<String> {
    let (mut recipes, mut runs) = (Vec::new(), Vec::<(&Path, usize, Table, RunHistory)>::new());
    for place in places {
        let (run, config) = open_run(place)?;
        let history = run.history()?;
        let own = recipe(place, &config, &history);
        let color = recipes.iter().position(|it| *it == own).unwrap_or_else(|| {
            recipes.push(own);
            recipes.len() - 1
        });
        runs.push((place, color, Table::try_from(config)?, history));
    }
    let body = html! {
        table {
            tr { th { "Run" } th { "Training" } th { "Its settings, against the first run's" } }
            @for (place, color, settings, history) in &runs {
                @let [red, green, blue] = chart::color(*color);
                tr {
                    td { span style=(format!("color: rgb({red} {green} {blue})")) { "■ " } (place.display()) }
                    td { (summary(history)) }
                    td {
                        @let changes = changes(&runs[0].2, settings);
                        @if *color > 0 && changes.iter().all(|it| it.starts_with("seed:")) {
                            "Only its net, its start or its budget is another. "
                        }
                        (changes.join("; "))
                    }
                }
            }
        }
        (curves::curves(&Vec::from_iter(runs.iter().map(|run| (run.1, &run.3))))?)
    };
    Ok(document(&format!("{} runs", runs.len()), false, body))
}

fn summary(history: &RunHistory) -> String {
    let last = history.measurements.last().cloned().unwrap_or_default();
    let mut text = format!(
        "{} steps, {} games and {:.1} minutes",
        last.steps,
        last.games,
        last.seconds / 60.0
    );
    if let Some(call) = history.calls.iter().rfind(|call| !call.init.is_empty()) {
        text += &format!(", from {}", call.init);
    }
    if let Some(TrainingCall { program, version, minutes, games, is_total, .. }) =
        history.calls.last()
    {
        let budget =
            [minutes.map(|it| format!("{it} minutes")), games.map(|it| format!("{it} games"))];
        text += &format!(", by {program} with Tianyuan {version}");
        if let Some(budget) = budget.into_iter().flatten().reduce(|a, b| format!("{a} or {b}")) {
            text += &format!(
                ". {} budget: {budget}",
                if *is_total { "Its" } else { "The last call's" }
            );
        }
    }
    text + "."
}

fn document(title: &str, reloads: bool, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                @if reloads { meta http-equiv="refresh" content="30"; }
                title { (title) " · Tianyuan" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { h1 { (title) } (body) }
        }
    };
    page.into_string()
}
