//! A position's analysis as KaTrain keeps it in a file. Its figures are all for Black.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::write::GzEncoder;
use half::f16;
use serde_json::{Map, json};
use tianyuan_service::proto::{Color, MoveAnalysis, ReviewedMove};

/// That of the format, for the root's `KTV`.
pub const VERSION: &str = "1.0";

/// The values of `KT`: the ownership, the policy, which may be empty, and the rest as KataGo's JSON.
pub fn values(it: &ReviewedMove) -> io::Result<[String; 3]> {
    let is_black = it.to_move() == Color::Black;
    let describe = |(order, reply): (usize, &MoveAnalysis)| {
        let figures = json!({
            "move": reply.r#move,
            "order": order,
            "visits": reply.visits,
            "prior": reply.prior,
            "pv": reply.variation,
            "winrate": if is_black { reply.win_rate } else { 1.0 - reply.win_rate },
            "scoreLead": if is_black { reply.lead } else { -reply.lead },
        });
        (reply.r#move.clone(), figures)
    };
    let analysis = json!({
        "root": {"winrate": it.black_win_rate, "scoreLead": it.black_lead, "visits": it.visits},
        "moves": Map::from_iter(it.replies.iter().enumerate().map(describe)),
        "completed": true,
    });
    let ownership = it.ownership.iter().flat_map(|&share| f16::from_f32(share).to_le_bytes());
    Ok([
        packed(&Vec::from_iter(ownership))?,
        packed(&[])?,
        packed(analysis.to_string().as_bytes())?,
    ])
}

fn packed(bytes: &[u8]) -> io::Result<String> {
    let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::default());
    gzip.write_all(bytes)?;
    Ok(BASE64_STANDARD.encode(gzip.finish()?))
}
