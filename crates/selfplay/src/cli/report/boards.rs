//! Self-play games at a few moments each, under what a net makes of them.

use maud::{Markup, PreEscaped, html};
use tianyuan_rules::{Color, Record, svg_with_ownership};
use tianyuan_selfplay::StoredGame;
use tianyuan_selfplay::eval::{Backend, LoadedNet};
use tianyuan_selfplay::model::Model;
use tianyuan_selfplay::play::{Player, Style};
use tianyuan_selfplay::search::Scoring;
use tianyuan_service::proto::SelfPlayGame;

/// In hundredths of the game.
const MOMENTS: [usize; 4] = [15, 35, 60, 100];

pub fn games(games: &[SelfPlayGame], model: &Model) -> anyhow::Result<Markup> {
    let net = LoadedNet::new(&Backend::int8(), model.clone(), 1)?;
    let mut player = Player::new(&net, Style::default(), 0);
    Ok(html! {
        @for game in games {
            @let record = game.to_record()?;
            h3 { "Komi " (game.komi) ", " (game.rules) " rules" @if let Some(result) = record.result { ", " (result) } }
            div.grid {
                @for moment in MOMENTS {
                    (board(&record, record.moves.len() * moment / 100, &mut player)?)
                }
            }
        }
    })
}

fn board(record: &Record, moves: usize, player: &mut Player) -> anyhow::Result<Markup> {
    let mut record = record.clone();
    record.moves.truncate(moves);
    let mut replay = record.replay();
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
