//! The properties that matter to the rules, by every name that they have had.

use crate::Color::{self, Black, White};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Property {
    Move(Color),
    /// Adds stones of a colour, or clears points.
    Add(Option<Color>),
    Territory(Color),
    ToMove,
    Comment,
    Info(Info),
    /// Where a game was played or comes from, which may tell its rules.
    Origin,
    /// Any other fact that only a game's first nodes have.
    Header,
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
    OwnRules,
    Prisoners,
    TygemKomi,
    Application,
}

impl Info {
    pub const COUNT: usize = Info::Application as usize + 1;
}

/// FF\[4\]'s name, FF\[1\]'s long one, and the meaning.
const NAMES: [(&str, &str, Property); 38] = [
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
    // Our own, for a preset that `RU` has no name for.
    ("XRU", "XRU", Property::Info(Info::OwnRules)),
    // And for the prisoners that Black and White took before the record begins.
    ("XPR", "XPR", Property::Info(Info::Prisoners)),
    ("KO", "KO", Property::Info(Info::TygemKomi)),
    ("US", "User", Property::Origin),
    ("PC", "Place", Property::Origin),
    ("EV", "Event", Property::Origin),
    ("SO", "Source", Property::Origin),
    ("CP", "Copyright", Property::Origin),
    ("GN", "GameName", Property::Origin),
    ("FF", "FileFormat", Property::Header),
    ("CA", "Charset", Property::Header),
    ("DT", "Date", Property::Header),
    ("RO", "Round", Property::Header),
    ("BR", "BlackRank", Property::Header),
    ("WR", "WhiteRank", Property::Header),
    ("TM", "Time", Property::Header),
    ("ST", "Style", Property::Header),
    ("GC", "GameComment", Property::Header),
    ("N", "Name", Property::Other),
    ("LB", "Label", Property::Other),
];

fn entry(name: &[u8]) -> Option<&'static (&'static str, &'static str, Property)> {
    let short =
        |name: &[u8]| NAMES.iter().find(|known| known.0.as_bytes().eq_ignore_ascii_case(name));
    if name.len() <= 2 {
        return short(name);
    }
    NAMES.iter().find(|known| known.1.as_bytes().eq_ignore_ascii_case(name)).or_else(|| {
        // Before FF[4] only the capitals counted. One capital is just a word, such as "Beta".
        let capitals: Vec<u8> = name.iter().copied().filter(u8::is_ascii_uppercase).collect();
        short(&capitals).filter(|_| capitals.len() == 2)
    })
}

/// A property's name in FF\[4\], which has only capitals.
pub(super) fn standard_name(name: &[u8]) -> String {
    if let Some(known) = entry(name) {
        return known.0.into();
    }
    let letters = name.iter().filter(|byte| byte.is_ascii_alphabetic());
    let is_old_style = letters.clone().filter(|letter| letter.is_ascii_uppercase()).count() == 2;
    let name: String = letters
        .filter(|letter| !is_old_style || letter.is_ascii_uppercase())
        .map(|letter| char::from(letter.to_ascii_uppercase()))
        .collect();
    // What is left of a name such as "B2" must not be another property's.
    if entry(name.as_bytes()).is_some() { format!("XX{name}") } else { name }
}

impl Property {
    /// The property of that name, in any letter case.
    #[inline]
    pub fn named(name: &[u8]) -> Property {
        match name {
            b"B" => Property::Move(Black),
            b"W" => Property::Move(White),
            _ => entry(name).map_or(Property::Other, |known| known.2),
        }
    }

    /// People type the values of all other properties, and may leave a bracket in them unescaped.
    #[inline]
    pub fn holds_points(self) -> bool {
        matches!(self, Property::Move(_) | Property::Add(_) | Property::Territory(_))
    }

    pub fn is_game_info(self) -> bool {
        matches!(self, Property::Info(_) | Property::Origin | Property::Header)
    }
}
