//! The flags that choose a rule set and change its options.

use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use tianyuan_rules::{Compensation, Counting, LongCycle, Record, Repetition, Rules};

pub fn choice<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).map(|chosen| {
        choices.iter().find(|(name, _)| *name == chosen).expect("clap has checked it").1
    })
}

pub fn repetition() -> impl TypedValueParser<Value = Repetition> {
    choice(&[
        ("simple", Repetition::Simple),
        ("positional", Repetition::Positional),
        ("situational", Repetition::Situational),
    ])
}

macro_rules! rule_flags {
    (choices { $($(#[$choice_help:meta])* $choice:ident($long:literal): $kind:ty = $parser:expr,)* }
     switches { $($(#[$switch_help:meta])* $switch:ident,)* }) => {
        #[derive(clap::Args)]
        #[command(next_help_heading = "Rules")]
        pub struct RuleFlags {
            /// Instead of the file's: chinese, chinese-tournament, japanese, korean, aga, new-zealand,
            /// tromp-taylor, ing or stone
            #[arg(long, value_name = "NAME")]
            rules: Option<Rules>,
            $($(#[$choice_help])*
            #[arg(long = $long, value_name = "CHOICE", value_parser = $parser)]
            $choice: Option<$kind>,)*
            $($(#[$switch_help])*
            #[arg(long, value_name = "yes|no", num_args = 0..=1, require_equals = true, default_missing_value = "yes")]
            #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
            $switch: Option<bool>,)*
        }

        impl RuleFlags {
            pub fn apply(&self, record: &mut Record) {
                let named = self.rules.or(record.rules);
                let mut rules = named;
                $(self.$choice.into_iter().for_each(|value| rules.get_or_insert_default().$choice = value);)*
                $(self.$switch.into_iter().for_each(|value| rules.get_or_insert_default().$switch = value);)*
                if named.is_none() && rules.is_some() {
                    record.warnings.push(format!("no rules given: the options change {}", Rules::default().name()));
                }
                record.rules = rules;
            }
        }
    };
}

rule_flags! {
    choices {
        /// The ban on repetition
        repetition("ko"): Repetition = repetition(),
        /// What becomes of a triple ko or a like cycle
        long_cycle("long-cycle"): LongCycle = choice(&[
            ("ordinary", LongCycle::Ordinary),
            ("no-result", LongCycle::NoResult),
            ("draw", LongCycle::Draw),
        ]),
        /// What is counted
        counting("counting"): Counting = choice(&[("area", Counting::Area), ("territory", Counting::Territory)]),
        /// The points that White gets for handicap stones
        compensation("compensation"): Compensation = choice(&[
            ("none", Compensation::None),
            ("every-stone", Compensation::EveryStone),
            ("all-but-one", Compensation::AllButOne),
        ]),
    }
    switches {
        /// Allow the suicide of two or more stones
        suicide,
        /// Count eyes in seki, and false eyes, as territory
        territory_in_seki,
        /// Under territory counting, a pass costs a prisoner and White passes last
        pass_stones,
        /// Each group costs two points
        group_tax,
        /// Take dead stones off before the count
        remove_dead,
        /// Black wins a level count
        black_wins_ties,
        /// Give an area count in stones too
        result_in_stones,
    }
}
