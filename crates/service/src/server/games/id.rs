//! A game's id.

use std::fmt;
use std::str::FromStr;

use crate::{InvalidField, random};

/// Random, so that nobody finds a game without its link, and a link never leads to another game after
/// a backup is restored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct GameId(pub i64);

impl GameId {
    pub fn random() -> GameId {
        GameId((i64::from_le_bytes(random()) & i64::MAX).max(1))
    }

    /// Its first half, for the log. The whole would let the log's readers read the game.
    pub fn prefix(self) -> String {
        format!("{:08x}", self.0 >> 32)
    }
}

impl fmt::Display for GameId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl FromStr for GameId {
    type Err = InvalidField;

    fn from_str(text: &str) -> Result<GameId, InvalidField> {
        let mut bytes = [0; 8];
        hex::decode_to_slice(text.trim(), &mut bytes)
            .map_err(|_| InvalidField::new("game_id", "must be 16 hexadecimal digits"))?;
        Ok(GameId(i64::from_be_bytes(bytes)))
    }
}
