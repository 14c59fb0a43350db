//! Self-play games at a few moments each, under what a net makes of them if the run has one.

use maud::{Markup, PreEscaped, html};
use tianyuan_rules::{Color, Record, svg, svg_with_ownership};
use tianyuan_service::proto::SelfPlayGame;

use crate::StoredGame;
use crate::eval::{Backend, LoadedNet};
use crate::model::Model;
use crate::play::{Player, Style};
use crate::search::Scoring;

/// In hundredths of the game.
const MOMENTS: [usize; 4] = [15, 35, 60, 100];

pub fn games(games: &[SelfPlayGame], model: Option<&Model>) -> anyhow::Result<Markup> {
    let net = model.map(|model| LoadedNet::new(&Backend::int8(), model.clone(), 1)).transpose()?;
    let mut player = net.map(|net| Player::new(&net, Style::default(), 0));
    Ok(html! {
        @for game in games {
            @let record = game.to_record()?;
            h3 { "Komi " (game.komi) ", " (game.rules) " rules" @if let Some(result) = record.result { ", " (result) } }
            div.grid {
                @for moment in MOMENTS {
                    (board(&record, record.moves.len() * moment / 100, player.as_mut())?)
                }
            }
        }
    })
}

fn board(record: &Record, moves: usize, player: Option<&mut Player>) -> anyhow::Result<Markup> {
    let mut record = record.clone();
    record.moves.truncate(moves);
    let mut replay = record.replay();
    let Some(player) = player else {
        let board = PreEscaped(svg(&replay.game.position(), None));
        return Ok(html! { figure { figcaption { "Move " (moves) } (board) } });
    };
    replay.game.resume();
    player.look_at(&replay.game, Scoring::of(&replay.game, replay.komi, record.handicap), &[]);
    let thought = player.think(1, None)?;
    let is_blacks = replay.game.to_move() == Color::Black;
    let (sign, value) = if is_blacks { (1.0, thought.value) } else { (-1.0, -thought.value) };
    let ownership: Vec<f32> = thought.ownership.iter().map(|share| sign * share).collect();
    Ok(html! {
        figure {
            figcaption {
                (format!("Move {moves}: Black {:.0}%, {:+.1} points", 100.0 * value.win_rate(), value.lead))
            }
            (PreEscaped(svg_with_ownership(&replay.game.position(), &ownership)))
        }
    })
}
