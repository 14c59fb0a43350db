//! The facts about a whole game: its board, rules, komi, result and players.

use super::Fault;
use super::komi::{self, Writer};
use super::property::Info;
use super::value::{self, Located};
use crate::text::quote;
use crate::{ByColor, Preset, Record, Rules, Size};

/// Servers that write no `RU` because all their games are under Japanese rules, as they sign `US`.
const JAPANESE_SERVERS: [&str; 2] = ["pandanet", "no name go server"];

#[derive(Default)]
pub(super) struct GameInfo<'a>([Option<Located<'a>>; Info::COUNT]);

impl<'a> GameInfo<'a> {
    /// Keeps a fact's first value, and returns a warning if this one contradicts it.
    pub fn take(&mut self, info: Info, value: Located<'a>) -> Result<Option<&'static str>, String> {
        let (known, new) = (&mut self.0[info as usize], (value.0.trim(), value.1));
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
        self.0[info as usize].map(|(raw, offset)| (value::word(raw), offset))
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
        let writer = self.0[Info::Application as usize]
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

        record.result = self.word(Info::Result).and_then(|(result, _)| value::result(&result));
        let name =
            |info: Info| self.0[info as usize].map(|(raw, _)| value::text(raw)).unwrap_or_default();
        record.players = ByColor::new(name(Info::BlackName), name(Info::WhiteName));
        Ok(())
    }

    fn rules(&self, warnings: &mut Vec<String>) -> Option<Rules> {
        let Some((name, _)) = self.word(Info::Rules) else {
            let source = self.word(Info::User)?.0.to_lowercase();
            JAPANESE_SERVERS.iter().find(|server| source.contains(*server))?;
            warnings.push("no rules given: using japanese, as this server does".into());
            return Some(Preset::Japanese.rules());
        };
        name.parse().ok().or_else(|| {
            // Two of KataGo's options have no counterpart, and neither changes which moves are legal.
            let nearest = name
                .to_lowercase()
                .replace("button1", "")
                .replace("areataxseki", "areataxnone")
                .parse()
                .ok();
            warnings.push(match nearest {
                Some(_) => format!(
                    "RU {}: the button and a seki tax on area are not counted",
                    quote(&name)
                ),
                None => format!("RU {} names no known rules, and was ignored", quote(&name)),
            });
            nearest
        })
    }
}
