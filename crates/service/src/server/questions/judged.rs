//! What every question starts from: its game, read and played out.

use std::sync::LazyLock;

use metrics::Counter;
use tianyuan_rules::{Record, Replay};

use crate::{InvalidField, convert, proto};

pub(crate) fn describe_metrics() {
    metrics::describe_counter!(
        "tianyuan_rules_questions_total",
        "Questions asked, alone, in batches or in streams."
    );
    metrics::describe_counter!("tianyuan_rules_moves_total", "Moves replayed to answer questions.");
    LazyLock::force(&COUNTERS);
}

static COUNTERS: LazyLock<(Counter, Counter)> = LazyLock::new(|| {
    (
        metrics::counter!("tianyuan_rules_questions_total"),
        metrics::counter!("tianyuan_rules_moves_total"),
    )
});

/// A request's game, played out.
pub(crate) struct Judged {
    pub record: Record,
    /// The games in the file that it is from.
    pub sgf_games: usize,
    pub replay: Replay,
    /// Whether two passes ended it, even if free turns let play go on.
    pub is_over: bool,
    pub terms: Option<proto::Terms>,
    pub illegal: Option<proto::IllegalMove>,
}

impl Judged {
    pub fn new(given: Option<&proto::Game>) -> Result<Judged, InvalidField> {
        let (questions, moves) = &*COUNTERS;
        questions.increment(1);
        let given = given.ok_or_else(|| InvalidField::new("game", "is missing"))?;
        let (record, sgf_games) =
            convert::game::read(given).map_err(|error| error.within("game"))?;
        let mut replay = record.replay();
        moves.increment(replay.game.move_count() as u64);
        let is_over = replay.game.is_over();
        if given.free_turns {
            replay.game.resume();
        }
        let terms = proto::Terms::new(
            replay.game.size(),
            replay.game.rules(),
            replay.komi,
            record.handicap,
        );
        Ok(Judged {
            terms: Some(terms),
            illegal: replay.illegal.as_ref().map(Into::into),
            is_over,
            record,
            sgf_games,
            replay,
        })
    }
}
