//! The board, rules and komi of a game, and the mix of them that a run plays.

use std::fmt::{self, Display};
use std::str::FromStr;

use rand::{Rng, RngExt};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use tianyuan_rules::{Points, Rules, Size};
use toml::Value;

/// What a game is played under.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Terms {
    /// The board.
    #[serde(serialize_with = "write")]
    pub size: Size,
    /// The rules.
    #[serde(serialize_with = "write")]
    pub rules: Rules,
    /// What White gets.
    #[serde(serialize_with = "write")]
    pub komi: Points,
}

impl Display for Terms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {} rules, komi {}", self.size, self.rules.name(), self.komi)
    }
}

/// A run's `[game]`. Each game draws each of its terms from these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs)]
pub struct MixedTerms {
    pub size: Mix<Size>,
    pub rules: Mix<Rules>,
    pub komi: Mix<Points>,
    pub handicap: Mix<usize>,
}

impl MixedTerms {
    /// The first of each list. A run's models are labelled with these, and rated under them.
    pub fn first(&self) -> Terms {
        Terms { size: self.size.first(), rules: self.rules.first(), komi: self.komi.first() }
    }
}

impl From<Terms> for MixedTerms {
    fn from(Terms { size, rules, komi }: Terms) -> MixedTerms {
        MixedTerms {
            size: Mix::of(size),
            rules: Mix::of(rules),
            komi: Mix::of(komi),
            handicap: Mix::of(0),
        }
    }
}

/// One value, or several with weights: `9`, `[9, 13]` or `[[9, 3], [13, 1]]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Mix<T>(Vec<(T, f64)>);

impl<T: Copy> Mix<T> {
    /// Always this value.
    pub fn of(value: T) -> Mix<T> {
        Mix(vec![(value, 1.0)])
    }

    fn first(&self) -> T {
        self.0[0].0
    }

    /// In the order in which they were given.
    pub fn values(&self) -> impl Iterator<Item = T> {
        self.0.iter().map(|&(value, _)| value)
    }

    /// One of the values, as often as its weight says.
    pub fn draw(&self, rng: &mut impl Rng) -> T {
        let mut left = rng.random::<f64>() * self.0.iter().map(|(_, weight)| weight).sum::<f64>();
        let is_drawn = |&&(_, weight): &&(T, f64)| {
            left -= weight;
            left < 0.0
        };
        self.0.iter().find(is_drawn).map_or(self.first(), |&(value, _)| value)
    }
}

/// One of the terms, as a setting. It is read from text, and a user may write text or a number.
pub trait Term: Copy + FromStr<Err: Display> {
    fn to_value(self) -> Value;
}

impl Term for Size {
    fn to_value(self) -> Value {
        self.to_string().into()
    }
}

impl Term for Rules {
    fn to_value(self) -> Value {
        self.name().into()
    }
}

impl Term for Points {
    fn to_value(self) -> Value {
        self.to_f64().into()
    }
}

impl Term for usize {
    fn to_value(self) -> Value {
        (self as i64).into()
    }
}

fn write<S: Serializer>(term: &impl Term, to: S) -> Result<S::Ok, S::Error> {
    term.to_value().serialize(to)
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

impl<T: Term> Display for Mix<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.values().map(|it| text(&it.to_value()))).join(" or "))
    }
}

impl<T: Term> Serialize for Mix<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match &self.0[..] {
            [(only, _)] => write(only, to),
            all => to.collect_seq(all.iter().map(|&(term, weight)| (term.to_value(), weight))),
        }
    }
}

impl<'de, T: Term> Deserialize<'de> for Mix<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Mix<T>, D::Error> {
        const FORM: &str = "write a value, a list of values, or a list of [value, weight]";
        let entry = |entry: &Value| {
            let (term, weight) = match entry {
                Value::Array(pair) if pair.len() == 2 => (&pair[0], text(&pair[1])),
                Value::Array(_) | Value::Table(_) => return Err(Error::custom(FORM)),
                term => (term, "1".into()),
            };
            let number = weight.parse().ok().filter(|it| (1e-6..=1e6).contains(it));
            let wrong =
                || Error::custom(format!("the weight {weight} is not from 0.000001 to 1000000"));
            Ok((text(term).parse().map_err(Error::custom)?, number.ok_or_else(wrong)?))
        };
        match Value::deserialize(from)? {
            Value::Array(all) if all.is_empty() => Err(Error::custom(FORM)),
            Value::Array(all) => all.iter().map(entry).collect::<Result<_, _>>().map(Mix),
            only => Ok(Mix(vec![entry(&only)?])),
        }
    }
}
