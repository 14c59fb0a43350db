//! The boards and rules that a model was trained on.

use std::fmt;
use std::str::FromStr;

use anyhow::Context;
use tianyuan_rules::{Counting, Rules, Size};

use crate::MixedTerms;

/// The ways of counting that make a net play otherwise.
const COUNTS: [&str; 3] = ["area", "territory", "group-tax"];

/// As text it is the range of its boards' sides, and then its ways of counting: `7-19 area territory`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    sides: [usize; 2],
    counts: [bool; COUNTS.len()],
}

fn count_of(rules: &Rules) -> usize {
    match rules.counting {
        _ if rules.group_tax => 2,
        Counting::Territory if !rules.pass_stones => 1,
        _ => 0,
    }
}

impl Coverage {
    /// That of a run.
    pub fn of(terms: &MixedTerms) -> Coverage {
        let sides = || terms.size.values().flat_map(|size| [size.width(), size.height()]);
        Coverage {
            sides: [sides().min(), sides().max()].map(Option::unwrap_or_default),
            counts: std::array::from_fn(|count| {
                terms.rules.values().any(|it| count_of(&it) == count)
            }),
        }
    }

    /// A warning for each way in which these terms lie outside it.
    pub fn warnings(&self, size: Size, rules: &Rules) -> Vec<String> {
        let ([least, most], mut warnings) = (self.sides, Vec::new());
        if [size.width(), size.height()].iter().any(|side| !(least..=most).contains(side)) {
            let larger = if most > least { format!(" to {most}x{most}") } else { String::new() };
            warnings.push(format!(
                "the model was trained on {least}x{least}{larger}, and not on {size}"
            ));
        }
        if !self.counts[count_of(rules)] {
            let count = ["count area", "count territory", "have a group tax"][count_of(rules)];
            warnings.push(format!("the model was not trained under rules that {count}"));
        }
        warnings
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.sides[0], self.sides[1])?;
        COUNTS
            .iter()
            .zip(self.counts)
            .filter(|it| it.1)
            .try_for_each(|(name, _)| write!(f, " {name}"))
    }
}

impl FromStr for Coverage {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Coverage> {
        let sides = text.split(' ').next().and_then(|sides| sides.split_once('-'));
        let (least, most) = sides.context("it has no range of sides")?;
        let counts = COUNTS.map(|name| text.split(' ').any(|word| word == name));
        Ok(Coverage { sides: [least.parse()?, most.parse()?], counts })
    }
}
