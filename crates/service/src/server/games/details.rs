//! The caller's own names for a game and its players.

use tianyuan_rules::referee::Seat;

use crate::store::Labels;
use crate::{InvalidField, proto};

const LONGEST_TEXT: usize = 128;
const MOST_LABELS: usize = 16;

pub(super) fn check(details: &proto::GameDetails) -> Result<(), InvalidField> {
    check_text("external_id", &details.external_id)?;
    check_labels(&details.labels)?;
    for (field, player) in [("first", &details.first), ("second", &details.second)] {
        player.iter().try_for_each(check_player).map_err(|error| error.within(field))?;
    }
    Ok(())
}

pub(super) fn check_player(player: &proto::PlayerDetails) -> Result<(), InvalidField> {
    check_text("player_id", &player.player_id).and(check_text("rank", &player.rank))
}

pub(super) fn check_labels(labels: &Labels) -> Result<(), InvalidField> {
    if labels.len() > MOST_LABELS {
        return Err(InvalidField::new("labels", format!("are past the limit of {MOST_LABELS}")));
    } else if labels.contains_key("") {
        return Err(InvalidField::new("labels", "one has no name"));
    }
    labels
        .iter()
        .flat_map(|(name, value)| [name, value])
        .try_for_each(|it| check_text("labels", it))
}

pub(super) fn check_text(field: &str, text: &str) -> Result<(), InvalidField> {
    if text.chars().nth(LONGEST_TEXT).is_some() {
        Err(InvalidField::new(field, format!("is past the limit of {LONGEST_TEXT} characters")))
    } else if text.contains(char::is_control) {
        Err(InvalidField::new(field, "has a line break or another control character"))
    } else {
        Ok(())
    }
}

impl proto::GameDetails {
    pub(super) fn player(&self, seat: Seat) -> Option<&proto::PlayerDetails> {
        if seat == Seat::First { self.first.as_ref() } else { self.second.as_ref() }
    }

    pub(super) fn set_player(&mut self, seat: Seat, player: proto::PlayerDetails) {
        *(if seat == Seat::First { &mut self.first } else { &mut self.second }) = Some(player);
    }
}
