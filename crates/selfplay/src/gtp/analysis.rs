//! The analysis commands of Leela Zero and KataGo, which Sabaki and Lizzie speak.

use std::io::Write;
use std::str::FromStr;
use std::time::{Duration, Instant};

use tianyuan_rules::{Color, Game, Move};

use super::engine::Engine;
use super::input::Input;
use crate::play::{MOST_VISITS, Thought};
use crate::search::Line;

pub const COMMANDS: [&str; 4] =
    ["lz-analyze", "kata-analyze", "lz-genmove_analyze", "kata-genmove_analyze"];

pub struct Analysis {
    is_kata: bool,
    plays: bool,
    color: Color,
    interval: Duration,
    most_moves: usize,
    avoided: Vec<Move>,
    ownership: bool,
    root_info: bool,
}

fn next<'a, T: FromStr>(words: &mut impl Iterator<Item = &'a str>) -> Option<T> {
    words.next()?.parse().ok()
}

impl Analysis {
    /// None for a syntax error.
    pub fn parse(name: &str, words: &[&str], game: &Game) -> Option<Analysis> {
        let mut words = words.iter().copied().peekable();
        let color = words.peek().and_then(|word| word.parse::<Color>().ok());
        words.next_if(|_| color.is_some());
        let mut centiseconds = words.peek().and_then(|word| word.parse::<u32>().ok());
        words.next_if(|_| centiseconds.is_some());
        let mut analysis = Analysis {
            is_kata: name.starts_with("kata"),
            plays: name.contains("genmove"),
            color: color.unwrap_or(game.to_move()),
            interval: Duration::ZERO,
            most_moves: usize::MAX,
            avoided: Vec::new(),
            ownership: false,
            root_info: false,
        };
        while let Some(key) = words.next() {
            match key {
                "interval" => centiseconds = Some(next(&mut words)?),
                // An empty report would end the response.
                "maxmoves" => analysis.most_moves = next::<usize>(&mut words)?.max(1),
                "minmoves" => _ = next::<usize>(&mut words)?,
                "ownership" => analysis.ownership = next(&mut words)?,
                "rootInfo" => analysis.root_info = next(&mut words)?,
                "ownershipStdev"
                | "movesOwnership"
                | "movesOwnershipStdev"
                | "pvVisits"
                | "pvEdgeVisits"
                | "noResultValue" => _ = next::<bool>(&mut words)?,
                "avoid" | "allow" => {
                    let color: Color = next(&mut words)?;
                    let named = words.next()?.split(',').map(|mv| mv.parse().ok());
                    let named: Vec<Move> = named.collect::<Option<_>>()?;
                    // It holds for the first move only, however deep it is asked to.
                    if next::<u32>(&mut words)? > 0 && color == analysis.color {
                        let all = game.size().iter().map(Move::Play).chain([Move::Pass]);
                        let is_avoided = |mv: &Move| named.contains(mv) == (key == "avoid");
                        analysis.avoided.extend(all.filter(is_avoided));
                    }
                }
                _ => return None,
            }
        }
        analysis.interval =
            Duration::from_millis(10 * u64::from(centiseconds.unwrap_or(100).max(1)));
        Some(analysis)
    }

    /// Writes the body of the response: until the move is chosen, or else until the next line comes.
    pub fn run(
        &self,
        engine: &mut Engine,
        input: &mut Input,
        out: &mut impl Write,
    ) -> anyhow::Result<()> {
        if self.plays {
            let thought = engine.think(self.color, &self.avoided).map_err(anyhow::Error::msg)?;
            let played = engine.act(self.color, &thought).unwrap_or_else(|_| "pass".into());
            return Ok(writeln!(out, "{}\nplay {played}", self.describe(&thought))?);
        }
        engine.look(self.color, &self.avoided);
        let stride = engine.player.style().stride();
        let (mut visits, mut due) = (0, Instant::now() + self.interval);
        loop {
            let before = visits;
            visits = engine.player.search_to((visits + stride).min(MOST_VISITS))?;
            let is_full = visits == before;
            if input.interrupts(if is_full { self.interval } else { Duration::ZERO }) {
                return Ok(());
            }
            if Instant::now() >= due {
                writeln!(out, "{}", self.describe(&engine.player.thought()))?;
                out.flush()?;
                due = Instant::now() + self.interval;
            }
        }
    }

    fn describe(&self, thought: &Thought) -> String {
        let lines = thought.lines.iter().take(self.most_moves).enumerate();
        let mut parts: Vec<String> = lines
            .map(|(order, line)| {
                let (pv, figures) =
                    (Vec::from_iter(line.moves.iter().map(Move::to_string)), self.figures(line));
                let (mv, visits, pv) = (&pv[0], line.visits, pv.join(" "));
                format!("info move {mv} visits {visits} {figures} order {order} pv {pv}")
            })
            .collect();
        if self.is_kata && self.root_info {
            let (visits, rate, lead) =
                (thought.visits, thought.value.win_rate(), thought.value.lead);
            parts.push(format!("rootInfo visits {visits} winrate {rate:.4} scoreLead {lead:.2}"));
        }
        if self.is_kata && self.ownership {
            parts.push("ownership".into());
            parts.extend(thought.ownership.iter().map(|share| format!("{share:.3}")));
        }
        parts.join(" ")
    }

    fn figures(&self, line: &Line) -> String {
        let shares = [line.value.win_rate(), line.prior, line.least_win_rate()];
        if self.is_kata {
            let ([rate, prior, least], lead, utility) =
                (shares, line.value.lead, line.value.utility);
            format!(
                "utility {utility:.4} winrate {rate:.4} scoreMean {lead:.2} scoreLead {lead:.2} prior {prior:.4} lcb {least:.4}"
            )
        } else {
            let [rate, prior, least] = shares.map(|share| (1e4 * share).round() as u32);
            format!("winrate {rate} prior {prior} lcb {least}")
        }
    }
}
