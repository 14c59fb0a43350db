//! `tianyuan score`.

use serde::Serialize;
use tianyuan_rules::{
    Color, Count, Dead, Finish, ParseError, PointSet, Points, Record, Replay, Status, svg,
};

use crate::games::Games;
use crate::output::{Number, Sides, Source, Verdict};
use crate::rule_flags::choice;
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
    /// Whether the dame and the protective moves are played before the count. auto does so under
    /// territory rules, unless the game ends in two passes, or its dead stones are marked or given
    #[arg(long, default_value = "auto", value_parser = choice(&FINISHES))]
    finish: Finish,
    #[command(flatten)]
    games: Games,
}

const FINISHES: [(&str, Finish); 3] =
    [("auto", Finish::Auto), ("always", Finish::Always), ("never", Finish::Never)];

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
            match replay.count(record.handicap, self.dead.as_ref(), self.finish) {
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
    stated_result: Option<String>,
    finishing_moves: Vec<String>,
    unfinished: bool,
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

fn finishing_moves(count: &Count) -> Vec<String> {
    count
        .finishing_moves
        .iter()
        .map(|(color, point)| format!("{} {point}", color.letter()))
        .collect()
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
            stated_result: self.record.result.map(|result| result.to_string()),
            finishing_moves: finishing_moves(count),
            unfinished: count.is_unfinished,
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
        let mut lines = Vec::new();
        lines.extend(count.is_unfinished.then(|| {
            format!("{}: this game is unfinished, so its count says little", self.source)
        }));
        lines.push(check::heading(self.source, &self.record, &self.replay));
        lines.push(count.diagram(&self.replay.game.position()));
        if !count.finishing_moves.is_empty() {
            lines.push(format!(
                "Finishing moves (# for Black, @ for White): {}",
                finishing_moves(count).join(", ")
            ));
        }
        lines.extend((!count.dead.is_empty()).then(|| format!("Dead: {}", count.dead)));
        lines.extend(Color::BOTH.map(|color| format!("{color}: {}", count.sum(color))));
        lines.extend(count.sum_in_stones().map(|sum| format!("In stones: {sum}")));
        let in_cycle = self.replay.game.outcome_without_count().is_some();
        lines.push(format!(
            "{}: {}{}",
            if count.is_unfinished && !in_cycle { "As it stands" } else { "Result" },
            count.outcome,
            if in_cycle { " (the game stops in a long cycle)" } else { "" }
        ));
        lines.extend((!count.is_settled()).then(|| match count.unsettled.len() {
            ..=30 => format!("Not settled: {}", count.unsettled),
            many => format!("Not settled: {many} points are still open"),
        }));
        lines.extend(self.record.result.map(|stated| format!("The file says: {stated}")));
        lines.join("\n")
    }

    fn svg(&self) -> String {
        svg(&self.replay.game.position(), Some(&self.count))
    }

    fn warnings(&self) -> &[String] {
        &self.replay.warnings
    }
}
