//! A game that does not begin at the beginning.

use prost::Message;
use tianyuan_rules::referee::{Refusal, Settings, Start, TimeLeft};
use tianyuan_rules::{Placement, Preset, Record};

use super::Numbered;
use super::clock::{clock_set, read_clock_set};
use crate::convert::game::moves::add_moves;
use crate::convert::game::position::read_position;
use crate::convert::move_names;
use crate::proto::game_event::Started;
use crate::{InvalidField, proto};

/// They are one event, which every watcher gets.
const MOST_MOVES: usize = 2000;

/// Reads where a game begins, with any warnings. `settings` are those of `given`, and take from the
/// start the terms that `given` leaves out. A clock that is not among `clocks` is the file's.
pub(crate) fn read_start(
    mut game: proto::Game,
    given: &proto::GameSettings,
    settings: &mut Settings,
    clocks: [Option<TimeLeft>; 2],
) -> Result<(Start, Vec<String>), InvalidField> {
    let is_file = !game.sgf.is_empty() || !game.sgf_bytes.is_empty();
    let has_rows = game.position.as_ref().is_some_and(|position| !position.rows.is_empty());
    if !is_file && !has_rows && (game.size, game.width, game.height) == (None, None, None) {
        (game.size, game.width, game.height) = (given.size, given.width, given.height);
    }
    match given.rules.as_str() {
        "" if given.tournament && !is_file && game.rules.is_empty() => {
            game.rules = Preset::ChineseTournament.name().into();
        }
        "" => {}
        "custom" => (game.rules, game.options) = (Preset::Chinese.name().into(), None),
        name => (game.rules, game.options) = (name.into(), None),
    }
    if let Some(options) = given.options {
        // Each option that is set replaces the start's.
        let merged = game.options.get_or_insert_default().merge(&options.encode_to_vec()[..]);
        merged.expect("it was just encoded");
    }
    game.handicap = (given.handicap > 0).then_some(given.handicap).or(game.handicap);
    let mut record = Record::try_from(&game).map_err(|error| error.within("start"))?;
    if record.moves.len() > MOST_MOVES {
        return Err(InvalidField::new(
            "start",
            format!("it is past the limit of {MOST_MOVES} moves"),
        ));
    }

    if (given.size, given.width) == (None, None) {
        settings.size = record.start.size();
    }
    (settings.rules, settings.handicap) = (record.rules.unwrap_or(settings.rules), record.handicap);
    if given.komi.is_none() {
        settings.komi = record.komi.unwrap_or(settings.rules.default_komi(record.handicap));
    }
    if Record::with_handicap(settings.size, settings.rules, settings.handicap).is_err() {
        // The board has no star points for them, so its stones were placed freely.
        settings.rules.placement = Placement::Free;
    }
    (record.rules, record.komi) = (Some(settings.rules), Some(settings.komi));
    let replay = record.replay();
    if let Some(offense) = replay.illegal {
        return Err(InvalidField::new("start", offense));
    }
    let mut start = Start::of(&record);
    start.clocks = clocks;
    if is_file {
        let in_file = record.moves.len() - game.more_moves.len();
        start.read_clocks(&record, in_file, settings).map_err(|refusal| match refusal {
            Refusal::Invalid { field, message } => InvalidField::new(field, message),
            refusal => InvalidField::new("start", refusal),
        })?;
    }
    Ok((start, replay.warnings))
}

pub(super) fn started(start: &Start) -> Started {
    let position = proto::Position {
        rows: start.position.rows(),
        to_move: start.first.number(),
        captured_by: Some(start.captured_by.into()),
        ..Default::default()
    };
    let [first_clock, second_clock] = start.clocks.map(|clock| clock.map(clock_set));
    Started {
        position: Some(position),
        moves: move_names(&start.moves),
        resumed_after: start.resumed_after.map(|moves| moves as u32),
        first_clock,
        second_clock,
    }
}

pub(super) fn read_started(stored: Started) -> Result<Start, InvalidField> {
    let mut record = read_position(&stored.position.unwrap_or_default(), None, false)?;
    add_moves("moves", &stored.moves, &mut record)?;
    record.resumed_after = stored.resumed_after.map(|moves| moves as usize);
    let mut start = Start::of(&record);
    start.clocks = [stored.first_clock, stored.second_clock].map(|clock| clock.map(read_clock_set));
    Ok(start)
}
