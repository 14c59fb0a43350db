//! Rule sets.

use tianyuan_rules::{
    Compensation, Counting, LongCycle, Placement, Points, Repetition, Rules, Size,
};

use super::{InvalidField, known};
use crate::proto;

/// Converts both ways for options whose names are the same on both sides.
macro_rules! options {
    (choices { $($choice:ident: $kind:ident { $($value:ident),* }),* } switches { $($switch:ident),* }) => {
        impl proto::RuleOptions {
            /// The rules, with each option that is set here replaced.
            pub(crate) fn applied_to(&self, mut rules: Rules) -> Result<Rules, InvalidField> {
                $(rules.$choice = match known(stringify!($choice), self.$choice)? {
                    proto::$kind::Unspecified => rules.$choice,
                    $(proto::$kind::$value => $kind::$value,)*
                };)*
                $(rules.$switch = self.$switch.unwrap_or(rules.$switch);)*
                Ok(rules)
            }
        }

        impl From<&Rules> for proto::RuleOptions {
            fn from(rules: &Rules) -> Self {
                proto::RuleOptions {
                    $($choice: match rules.$choice {
                        $($kind::$value => proto::$kind::$value,)*
                        _ => proto::$kind::Unspecified,
                    }.into(),)*
                    $($switch: Some(rules.$switch),)*
                }
            }
        }
    };
}

options! {
    choices {
        repetition: Repetition { Simple, Positional, Situational },
        long_cycle: LongCycle { Ordinary, NoResult, Draw },
        counting: Counting { Area, Territory },
        compensation: Compensation { None, EveryStone, AllButOne },
        placement: Placement { Free, Fixed }
    }
    switches {
        suicide, territory_in_seki, pass_stones, group_tax, remove_dead, black_wins_ties, result_in_stones
    }
}

impl From<&Rules> for proto::RuleSet {
    fn from(rules: &Rules) -> Self {
        proto::RuleSet {
            name: rules.name().into(),
            options: Some(rules.into()),
            default_komi: rules.komi.to_f64(),
            default_handicap_komi: rules.handicap_komi.to_f64(),
        }
    }
}

impl proto::Terms {
    /// What a game was judged by.
    pub fn new(size: Size, rules: &Rules, komi: Points, handicap: usize) -> Self {
        proto::Terms {
            width: size.width() as u32,
            height: size.height() as u32,
            rules: Some(rules.into()),
            komi: komi.to_f64(),
            handicap: handicap as u32,
        }
    }
}
