//! Rulings and displaced stones.

use tianyuan_rules::Color;
use tianyuan_rules::referee::{Decision, Displacement, Incident, Ruling, Seat};

use super::{Numbered, parse};
use crate::{InvalidField, proto};

pub(crate) fn read_displacement(given: &proto::Displacement) -> Result<Displacement, InvalidField> {
    let from = parse("displacement.from_point", &given.from_point)?;
    let to = parse("displacement.to_point", &given.to_point)?;
    Ok(Displacement { from, to })
}

pub(super) fn displacement_message(stone: Displacement, leave: bool) -> proto::Displacement {
    proto::Displacement {
        from_point: stone.from.to_string(),
        to_point: stone.to.to_string(),
        leave,
    }
}

pub(crate) fn read_ruling(given: &proto::Ruling) -> Result<Ruling, InvalidField> {
    let incident = Incident::read("incident", given.incident)?;
    let mut ruling = Ruling::new(given.number as usize, incident, Decision::Restore);
    ruling.against = Color::read_optional("against", given.against)?;
    ruling.against_seat = Seat::read_optional("against_seat", given.against_seat)?;
    ruling.result =
        (!given.result.is_empty()).then(|| parse("result", &given.result)).transpose()?;
    ruling.displacement = given.displacement.as_ref().map(read_displacement).transpose()?;
    (ruling.on_purpose, ruling.reason) = (given.on_purpose, given.reason.clone());
    ruling.decision = match (Decision::read_optional("decision", given.decision)?, ruling.choices())
    {
        (Some(decision), _) | (None, &[decision]) => decision,
        (None, _) if ruling.result.is_some() => Decision::Correct,
        (None, choices) => {
            return Err(InvalidField::new("decision", format!("must be one of {choices:?} here")));
        }
    };
    Ok(ruling)
}

pub(super) fn ruling_message(ruling: &Ruling) -> proto::Ruling {
    let is_left = ruling.decision == Decision::Leave;
    proto::Ruling {
        number: ruling.number as u32,
        incident: ruling.incident.number(),
        decision: ruling.decision.number(),
        against: ruling.against.map_or(0, Numbered::number),
        against_seat: ruling.against_seat.map_or(0, Numbered::number),
        result: ruling.result.map(|result| result.to_string()).unwrap_or_default(),
        on_purpose: ruling.on_purpose,
        displacement: ruling.displacement.map(|stone| displacement_message(stone, is_left)),
        reason: ruling.reason.clone(),
    }
}
