//! Values that the rules crate reads from text, and that a user may write as text or as a number.

use std::fmt::Display;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serializer, de::Error};
use tianyuan_rules::{Points, Rules};

pub fn deserialize<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    from: D,
) -> Result<T, D::Error> {
    let value = toml::Value::deserialize(from)?;
    value.as_str().map_or_else(|| value.to_string(), String::from).parse().map_err(Error::custom)
}

pub fn serialize<S: Serializer>(value: &impl Display, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(value)
}

pub fn rules<S: Serializer>(rules: &Rules, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(rules.name())
}

pub fn points<S: Serializer>(points: &Points, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_f64(points.to_f64())
}
