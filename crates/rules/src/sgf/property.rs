//! The properties that matter to the rules, by every name that they have had.

use crate::Color::{self, Black, White};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Property {
    Move(Color),
    /// Adds stones of a colour, or clears points.
    Add(Option<Color>),
    Territory(Color),
    ToMove,
    Info(Info),
    /// Free text that is not read.
    Comment,
    Other,
}

/// A fact about the whole game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Info {
    Game,
    Size,
    Komi,
    Handicap,
    Rules,
    Result,
    BlackName,
    WhiteName,
    User,
    TygemKomi,
    Application,
}

impl Info {
    pub const COUNT: usize = Info::Application as usize + 1;
}

/// FF\[4\]'s name, FF\[1\]'s long one, and the meaning.
const NAMES: [(&str, &str, Property); 23] = [
    ("B", "Black", Property::Move(Black)),
    ("W", "White", Property::Move(White)),
    ("C", "Comment", Property::Comment),
    ("AB", "AddBlack", Property::Add(Some(Black))),
    ("AW", "AddWhite", Property::Add(Some(White))),
    ("AE", "AddEmpty", Property::Add(None)),
    ("TB", "TerritoryBlack", Property::Territory(Black)),
    ("TW", "TerritoryWhite", Property::Territory(White)),
    ("PL", "Player", Property::ToMove),
    ("GM", "Game", Property::Info(Info::Game)),
    ("SZ", "Size", Property::Info(Info::Size)),
    ("KM", "Komi", Property::Info(Info::Komi)),
    ("HA", "Handicap", Property::Info(Info::Handicap)),
    ("RU", "Rules", Property::Info(Info::Rules)),
    ("RE", "Result", Property::Info(Info::Result)),
    ("PB", "PlayerBlack", Property::Info(Info::BlackName)),
    ("PW", "PlayerWhite", Property::Info(Info::WhiteName)),
    ("AP", "Application", Property::Info(Info::Application)),
    ("US", "User", Property::Info(Info::User)),
    ("KO", "KO", Property::Info(Info::TygemKomi)),
    ("GC", "GameComment", Property::Comment),
    ("GN", "GameName", Property::Comment),
    ("EV", "Event", Property::Comment),
];

impl Property {
    /// The property of that name, in any letter case.
    #[inline]
    pub fn named(name: &[u8]) -> Property {
        let short =
            |name: &[u8]| NAMES.iter().find(|known| known.0.as_bytes().eq_ignore_ascii_case(name));
        let found = match name {
            b"B" => return Property::Move(Black),
            b"W" => return Property::Move(White),
            [_] | [_, _] => short(name),
            _ => NAMES.iter().find(|known| known.1.as_bytes().eq_ignore_ascii_case(name)).or_else(
                || {
                    // Before FF[4] only the capitals counted. One capital is just a word, such as "Beta".
                    let capitals: Vec<u8> =
                        name.iter().copied().filter(u8::is_ascii_uppercase).collect();
                    short(&capitals).filter(|_| capitals.len() == 2)
                },
            ),
        };
        found.map_or(Property::Other, |known| known.2)
    }

    /// Whether people type its value, and so may leave a bracket in it unescaped.
    pub fn is_free_text(self) -> bool {
        matches!(self, Property::Comment | Property::Info(Info::BlackName | Info::WhiteName))
    }
}
