//! `tianyuan score`.

use serde::Serialize;
use tianyuan_rules::{
    Color, Count, Dead, ParseError, PointSet, Points, Record, Replay, Status, svg,
};

use crate::games::Games;
use crate::output::{Number, Sides, Source, Verdict};
use crate::{Exit, check};

#[derive(clap::Args)]
pub struct Score {
    /// Instead of the file's
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    komi: Option<Points>,
    /// The number of handicap stones to count with, instead of the file's
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(..625))]
    handicap: Option<u16>,
    /// The dead stones; one stone marks its chain. By default those marked in the file, else auto
    #[arg(long, value_name = "auto|none|POINTS", value_parser = dead)]
    dead: Option<Dead>,
    #[command(flatten)]
    games: Games,
}

fn dead(text: &str) -> Result<Dead, ParseError> {
    match text.trim().to_ascii_lowercase().as_str() {
        "auto" => Ok(Dead::Auto),
        "none" => Ok(Dead::Chains(Vec::new())),
        _ => {
            let points = text
                .split(|c: char| c.is_whitespace() || c == ',')
                .filter(|point| !point.is_empty());
            points.map(str::parse).collect::<Result<_, _>>().map(Dead::Chains)
        }
    }
}

impl Score {
    pub fn run(self) -> anyhow::Result<Exit> {
        self.games.judge_each(|output, source, mut record| {
            record.komi = self.komi.or(record.komi);
            record.handicap = self.handicap.map_or(record.handicap, usize::from);
            let mut replay = record.replay();
            if replay.illegal.is_some() {
                return check::report(output, source, &record, &replay);
            }
            match replay.game.count(
                replay.komi,
                record.handicap,
                self.dead.as_ref().unwrap_or(&replay.dead),
            ) {
                Ok(count) => {
                    replay.warnings.extend_from_slice(&count.warnings);
                    replay.warnings.extend(record.disagreement_with(count.outcome));
                    output.write(&Counted { source, record, replay, count }).map(|()| Exit::Success)
                }
                Err(error) => output.unreadable(
                    source.file,
                    (!source.is_alone).then_some(source.game),
                    &error,
                ),
            }
        })
    }
}

struct Counted<'a> {
    source: Source<'a>,
    record: Record,
    replay: Replay,
    count: Count,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    source: Source<'a>,
    result: String,
    dead: Vec<String>,
    territory: Sides<usize>,
    area: Sides<usize>,
    prisoners: Sides<usize>,
    rules: &'static str,
    komi: Number,
    compensation: Number,
    settled: bool,
    unsettled: Vec<String>,
    warnings: &'a [String],
    owner: Vec<String>,
    group_tax: Sides<Number>,
    total: Sides<Number>,
    sum_in_stones: Option<String>,
    chains: Vec<ChainJson>,
}

#[derive(Serialize)]
struct ChainJson {
    color: &'static str,
    stones: Vec<String>,
    status: &'static str,
    confidence: f32,
}

fn names(points: PointSet) -> Vec<String> {
    points.iter().map(|point| point.to_string()).collect()
}

impl Verdict for Counted<'_> {
    fn json(&self) -> impl Serialize {
        let count = &self.count;
        let chains = count.chains.iter().map(|verdict| ChainJson {
            color: verdict.chain.color.name(),
            stones: names(verdict.chain.stones),
            status: match verdict.status {
                Status::Dead => "dead",
                Status::Seki => "seki",
                _ => "alive",
            },
            confidence: verdict.confidence,
        });
        Json {
            source: self.source,
            result: count.outcome.to_string(),
            dead: names(count.dead),
            territory: Sides::of(|color| count.territory[color].len()),
            area: Sides::of(|color| count.area[color].len()),
            prisoners: count.prisoners.into(),
            rules: count.rules.name(),
            komi: Number(count.komi),
            compensation: Number(count.compensation),
            settled: count.is_settled(),
            unsettled: names(count.unsettled),
            warnings: self.warnings(),
            owner: count.owners.rows(),
            group_tax: Sides::of(|color| Number(count.group_tax[color])),
            total: Sides::of(|color| Number(count.totals[color])),
            sum_in_stones: count.sum_in_stones(),
            chains: chains.collect(),
        }
    }

    fn text(&self) -> String {
        let count = &self.count;
        let mut lines = vec![
            check::heading(self.source, &self.record, &self.replay),
            count.diagram(&self.replay.game.position()),
        ];
        lines.extend((!count.dead.is_empty()).then(|| format!("Dead: {}", count.dead)));
        lines.extend(Color::BOTH.map(|color| format!("{color}: {}", count.sum(color))));
        lines.extend(count.sum_in_stones().map(|sum| format!("In stones: {sum}")));
        let in_cycle = self.replay.game.outcome_without_count().is_some();
        lines.push(format!(
            "Result: {}{}",
            count.outcome,
            if in_cycle { " (the game stops in a long cycle)" } else { "" }
        ));
        lines.extend((!count.is_settled()).then(|| match count.unsettled.len() {
            ..=30 => format!("Not settled: {}", count.unsettled),
            many => format!("Not settled: {many} points are still open"),
        }));
        lines.join("\n")
    }

    fn svg(&self) -> String {
        svg(&self.replay.game.position(), Some(&self.count))
    }

    fn warnings(&self) -> &[String] {
        &self.replay.warnings
    }
}
