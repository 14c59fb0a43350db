//! `tianyuan-selfplay report`: a run as one page, with no script and nothing to load.

mod boards;
mod chart;

use std::io::{self, Write};
use std::path::PathBuf;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use tianyuan_selfplay::model::Model;
use tianyuan_selfplay::run::{self, Run};
use tianyuan_selfplay::train::{Config, REPORTED_GAMES, newest_model, open_run};
use tianyuan_service::proto::{RunHistory, SelfPlayGame};
use tianyuan_service::telemetry;

use super::output;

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

#[derive(clap::Args)]
pub struct Report {
    /// The run: a folder, or s3://BUCKET/PREFIX
    #[arg(long, env = "TIANYUAN_RUN", value_name = "DIR_OR_URL", value_parser = run::location)]
    run: PathBuf,
    /// Where to write the page [default: report.html in the run]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Report {
    pub fn run(self) -> anyhow::Result<()> {
        telemetry::start_logs(false);
        let ((run, config), mut games) = (open_run(&self.run)?, Vec::new());
        for chunk in run.last_games(REPORTED_GAMES as u64)? {
            games.extend(chunk?.games);
        }
        let page = page(&run, &config, &run.history()?, &newest_model(&run)?, &games)?;
        match &self.out {
            Some(out) => output::write(out, page)?,
            None => run.write_report(page)?,
        }
        let path = self.out.unwrap_or_else(|| run.report_path());
        Ok(writeln!(io::stdout(), "{}", path.display())?)
    }
}

pub fn page(
    run: &Run,
    config: &Config,
    history: &RunHistory,
    model: &Model,
    games: &[SelfPlayGame],
) -> anyhow::Result<String> {
    let name = run.folder().file_name().unwrap_or_default().to_string_lossy();
    let (played, seconds) =
        history.measurements.last().map_or((0, 0.0), |it| (it.games, it.seconds));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="refresh" content="30";
                title { (name) " · Tianyuan" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (name) }
                p {
                    (config.game.size) " board, " (config.game.rules) " rules, komi "
                    (config.game.komi) ". A " (model.shape) " net after " (model.steps) " steps, "
                    (played) " games and " (format!("{:.1}", seconds / 60.0)) " minutes."
                }
                h2 { "Curves, by minute of training" }
                div.grid { (curves(history)?) }
                h2 { "Recent games, with the net's ownership" }
                (boards::games(games, model)?)
                details { summary { "Settings" } pre { (toml::to_string(config)?) } }
            }
        }
    };
    Ok(page.into_string())
}

fn curves(history: &RunHistory) -> anyhow::Result<Markup> {
    let rated = history.ratings.iter().map(|it| (it.seconds, it.elo, it.margin));
    let mut charts = vec![("Elo without search, with its 95% interval", chart::svg(rated)?)];
    for (name, title) in CURVES {
        let measured = history.measurements.iter();
        let points = measured.filter_map(|it| Some((it.seconds, *it.values.get(name)?, 0.0)));
        let is_optional = name.starts_with("device/") || name.starts_with("held_out/");
        if !is_optional || points.clone().next().is_some() {
            charts.push((title, chart::svg(points)?));
        }
    }
    Ok(html! {
        @for (title, svg) in charts {
            figure { figcaption { (title) } (PreEscaped(svg)) }
        }
    })
}
