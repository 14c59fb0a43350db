//! The board, rules and komi of a game.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use tianyuan_rules::{Points, Rules, Size};

/// What a game is played under.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    /// The board.
    #[serde(serialize_with = "write_size", deserialize_with = "read")]
    pub size: Size,
    /// The rules.
    #[serde(serialize_with = "write_rules", deserialize_with = "read")]
    pub rules: Rules,
    /// What White gets.
    #[serde(serialize_with = "write_points", deserialize_with = "read")]
    pub komi: Points,
}

impl Display for Terms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {} rules, komi {}", self.size, self.rules.name(), self.komi)
    }
}

/// The rules crate reads these from text, and a user may write text or a number.
fn read<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(from: D) -> Result<T, D::Error> {
    let value = toml::Value::deserialize(from)?;
    value.as_str().map_or_else(|| value.to_string(), String::from).parse().map_err(Error::custom)
}

fn write_size<S: Serializer>(size: &Size, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(size)
}

fn write_rules<S: Serializer>(rules: &Rules, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(rules.name())
}

fn write_points<S: Serializer>(points: &Points, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_f64(points.to_f64())
}
