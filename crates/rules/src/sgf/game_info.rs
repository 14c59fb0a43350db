//! The facts about a whole game: its board, rules, komi, result and players.

use super::Fault;
use super::komi::{self, Writer};
use super::property::Info;
use super::rule_set::{self, Evidence};
use super::value::{self, Located};
use crate::text::quote;
use crate::{ByColor, MAX_MOVES, Record, Rules, Size};

/// A file has a handful. The limit keeps the search for its rules short.
const MOST_ORIGINS: usize = 16;

#[derive(Default)]
pub(super) struct GameInfo<'a> {
    facts: [Option<Located<'a>>; Info::COUNT],
    origins: Vec<&'a str>,
}

impl<'a> GameInfo<'a> {
    pub fn take_origin(&mut self, raw: &'a str) {
        if self.origins.len() < MOST_ORIGINS {
            self.origins.push(raw);
        }
    }

    /// Keeps a fact's first value, and returns a warning if this one contradicts it.
    pub fn take(&mut self, info: Info, value: Located<'a>) -> Result<Option<&'static str>, String> {
        let (known, new) = (&mut self.facts[info as usize], (value.0.trim(), value.1));
        let Some((first, _)) = *known else {
            // A name keeps its spacing.
            let is_name = matches!(info, Info::BlackName | Info::WhiteName);
            *known = (!new.0.is_empty()).then_some(if is_name { value } else { new });
            return Ok(None);
        };
        Ok(match info {
            _ if new.0.is_empty() || new.0 == first => None,
            Info::Size => {
                return Err(format!("two board sizes: {} and {}", quote(first), quote(new.0)));
            }
            Info::Komi => Some("the komi is given twice: the first was used"),
            Info::Handicap => Some("the handicap is given twice: the first was used"),
            Info::Rules => Some("the rules are given twice: the first were used"),
            // Fox names GNU Go first, and itself after.
            Info::Application if Writer::named(new.0) == Writer::Fox => {
                *known = Some(new);
                None
            }
            _ => None,
        })
    }

    pub fn word(&self, info: Info) -> Option<(String, usize)> {
        self.facts[info as usize].map(|(raw, offset)| (value::word(raw), offset))
    }

    pub fn check_is_go(&self) -> Result<(), Fault> {
        match self.word(Info::Game) {
            Some((game, offset)) if game != "1" && !game.eq_ignore_ascii_case("go") => {
                Err(Fault::at(offset, format!("GM is {}: this is not a game of Go", quote(&game))))
            }
            _ => Ok(()),
        }
    }

    pub fn size(&self) -> Result<Size, Fault> {
        let Some((word, offset)) = self.word(Info::Size) else { return Ok(Size::STANDARD) };
        word.parse().map_err(|error| Fault::at(offset, format!("SZ: {error}")))
    }

    pub fn describe(&self, record: &mut Record) -> Result<(), Fault> {
        record.rules = self.rules(&mut record.warnings);
        let writer = self.facts[Info::Application as usize]
            .map_or(Writer::Other, |(name, _)| Writer::named(name));
        let komi = match (self.word(Info::Komi), self.word(Info::TygemKomi)) {
            (Some((word, offset)), _) => {
                komi::read(&word, record.rules, writer).map_err(|cause| Fault::at(offset, cause))?
            }
            (None, Some((word, _))) => komi::read_tygem(&word, record.rules),
            (None, None) => Default::default(),
        };
        record.komi = komi.points;
        record.warnings.extend(komi.warning);
        if record.rules.is_none() {
            let inferred = rule_set::infer(&Evidence {
                origins: &self.origins,
                result: &self.word(Info::Result).unwrap_or_default().0,
                komi: komi.points,
                is_komi_in_stones: komi.is_in_stones,
                has_korean_komi_property: self.facts[Info::TygemKomi as usize].is_some(),
            });
            record.rules = inferred.as_ref().map(|(preset, _)| preset.rules());
            record.source.inference = inferred;
        }

        record.captured_by = self.prisoners()?;
        record.result = self.word(Info::Result).and_then(|(result, _)| value::result(&result));
        let name = |info: Info| {
            self.facts[info as usize].map(|(raw, _)| value::text(raw)).unwrap_or_default()
        };
        record.players = ByColor::new(name(Info::BlackName), name(Info::WhiteName));
        Ok(())
    }

    fn prisoners(&self) -> Result<ByColor<usize>, Fault> {
        let Some((word, offset)) = self.word(Info::Prisoners) else {
            return Ok(ByColor::default());
        };
        let count = |text: &str| text.parse().ok().filter(|&count| count <= MAX_MOVES);
        let counts = word.split_once(':').and_then(|(black, white)| count(black).zip(count(white)));
        let fault =
            || Fault::at(offset, format!("XPR is {}, not two numbers of prisoners", quote(&word)));
        counts.map(|(black, white)| ByColor::new(black, white)).ok_or_else(fault)
    }

    fn rules(&self, warnings: &mut Vec<String>) -> Option<Rules> {
        let (rules, warning) = rule_set::read(&self.word(Info::Rules)?.0);
        warnings.extend(warning);
        // An editor that changes `RU` leaves our own property as it was.
        let own = self.word(Info::OwnRules).and_then(|(name, _)| name.parse::<Rules>().ok());
        own.filter(|own| rules.is_none_or(|rules| rule_set::name(own) == rule_set::name(&rules)))
            .or(rules)
    }
}
