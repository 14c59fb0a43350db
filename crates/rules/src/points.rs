//! Amounts in the count: komi and margins.

use std::fmt;
use std::ops::{Add, Neg, Sub};
use std::str::FromStr;

use crate::ParseError;

/// A komi, total or margin, held exactly as a whole number of half-points.
///
/// ```
/// # use tianyuan_rules::Points;
/// assert_eq!("6.5".parse::<Points>()?, Points::from_halves(13));
/// assert!(Points::try_from(6.3).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Points(i32);

const EXPECTED: &str = "a whole or half number of points from -1000 to 1000, such as 6.5";

impl Points {
    /// No points.
    pub const ZERO: Points = Points(0);

    /// `halves / 2` points.
    pub const fn from_halves(halves: i16) -> Points {
        Points(halves as i32)
    }

    pub(crate) const fn whole(points: usize) -> Points {
        Points(2 * points as i32)
    }

    /// Twice the number of points.
    pub const fn halves(self) -> i32 {
        self.0
    }

    /// The same amount, with no rounding.
    pub fn to_f64(self) -> f64 {
        f64::from(self.0) / 2.0
    }

    /// Reads a margin, which unlike a komi may hold every prisoner of a long game.
    pub(crate) fn margin(text: &str) -> Option<Points> {
        let halves = 2.0 * text.replacen(',', ".", 1).parse::<f64>().ok()?;
        ((0.0..=200_000.0).contains(&halves) && halves.fract() == 0.0)
            .then_some(Points(halves as i32))
    }

    /// The amount without its sign.
    pub const fn abs(self) -> Points {
        Points(self.0.abs())
    }
}

impl TryFrom<f64> for Points {
    type Error = ParseError;

    fn try_from(points: f64) -> Result<Self, ParseError> {
        if points.abs() <= 1000.0 && (points * 2.0).fract() == 0.0 {
            Ok(Points((points * 2.0) as i32))
        } else {
            Err(ParseError::new(&points.to_string(), EXPECTED))
        }
    }
}

impl FromStr for Points {
    type Err = ParseError;

    /// Reads `6.5`, and `6,5` as well.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        let number = text.trim().replacen(',', ".", 1).parse::<f64>().ok();
        number.and_then(|n| n.try_into().ok()).ok_or_else(|| ParseError::new(text, EXPECTED))
    }
}

impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_f64().fmt(f)
    }
}

impl Add for Points {
    type Output = Points;

    fn add(self, other: Points) -> Points {
        Points(self.0 + other.0)
    }
}

impl Sub for Points {
    type Output = Points;

    fn sub(self, other: Points) -> Points {
        Points(self.0 - other.0)
    }
}

impl Neg for Points {
    type Output = Points;

    fn neg(self) -> Points {
        Points(-self.0)
    }
}
