//! A review in the game's own SGF. Sabaki draws its graph from `SBKV` and `SBKS`, KaTrain reads `KT`,
//! and any viewer shows the comments, the bad moves and the better lines.

use tianyuan_rules::sgf::{self, Annotation, Annotations};
use tianyuan_rules::{Color, Move, Record};
use tianyuan_service::proto::{self, ReviewResponse, ReviewedMove};

use super::katrain;
use super::text::lead;

/// The losses, in points, from which a move is doubtful, bad and very bad.
const DOUBTFUL: f32 = 3.0;
const BAD: f32 = 6.0;
const VERY_BAD: f32 = 12.0;

pub fn write(
    mut record: Record,
    head: &ReviewResponse,
    moves: &[ReviewedMove],
) -> anyhow::Result<String> {
    // A viewer must take the terms that the figures are for, and not its own defaults.
    let replay = record.replay();
    (record.rules, record.komi) = (Some(*replay.game.rules()), Some(replay.komi));
    let mut annotations = Annotations::default();
    annotations.info.push(("KTV", katrain::VERSION.into()));
    annotations.after(0).comments.push(format!("Reviewed by {}.", head.model));
    for reviewed in moves {
        annotate(annotations.after(reviewed.move_number as usize), reviewed)?;
    }
    Ok(sgf::write_annotated(&record, &annotations))
}

fn annotate(annotation: &mut Annotation, it: &ReviewedMove) -> anyhow::Result<()> {
    let (properties, chance) = (&mut annotation.properties, 100.0 * it.black_win_rate);
    properties
        .extend([("SBKV", format!("{chance:.2}")), ("SBKS", format!("{:.2}", it.black_lead))]);
    properties.extend(katrain::values(it)?.map(|value| ("KT", value)));
    annotation
        .comments
        .push(format!("{}, and Black's chance is {chance:.0}%.", lead(it.black_lead)));
    if it.points_lost < DOUBTFUL {
        return Ok(());
    }
    let (lost, best) = (it.points_lost, &it.best);
    annotation.comments.push(format!("{} loses {lost:.1} points against {best}.", it.r#move));
    let mover = if it.color() == proto::Color::Black { Color::Black } else { Color::White };
    let line = [mover, mover.opponent()].into_iter().cycle().zip(&it.best_line);
    let line = line.map(|(color, mv)| Ok((color, mv.parse::<Move>()?)));
    annotation.variation =
        Some((line.collect::<anyhow::Result<_>>()?, "The engine's line.".into()));
    annotation.verdict = Some(match lost {
        VERY_BAD.. => ("BM", "2"),
        BAD.. => ("BM", "1"),
        _ => ("DO", ""),
    });
    Ok(())
}
