//! SGF's syntax. Nesting is a counter, so no depth can overflow the stack.

use super::Fault;
use super::property::Property;
use crate::Color;
use crate::text::quote;

/// What padding, DOS's end of file, joined files and web pages leave between the tokens.
const INVISIBLE: [char; 4] = ['\0', '\u{1a}', '\u{feff}', '\u{200b}'];
/// How far into a node the search for a fact about a whole game goes, in bytes.
const LOOKAHEAD: usize = 1024;
const UNCLOSED: &str = "a value's \"[\" is never closed";

/// Hears a game's tokens in order.
pub(super) trait Visitor<'a> {
    fn open(&mut self) {}
    fn close(&mut self);
    fn node(&mut self);
    fn value(&mut self, name: &[u8], property: Property, raw: &'a str, offset: usize);
    fn warn(&mut self, _warning: &str) {}
}

pub(super) struct Scanner<'a> {
    text: &'a str,
    at: usize,
    last_mover: Option<Color>,
    /// The text was decoded from bytes that are not UTF-8, so a character may have swallowed a `]`.
    pub is_transcoded: bool,
    /// The file is known to be broken, so what looks like a root starts a new game even inside another.
    pub ends_at_root: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Scanner { text, at, last_mover: None, is_transcoded: false, ends_at_root: false }
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    /// Skips text up to the `(` of the next game.
    pub fn find_game(&mut self) -> bool {
        let from = self.at;
        let mut opens = memchr::memchr_iter(b'(', self.rest()).map(|open| from + open);
        let found = opens.find(|&open| Scanner::new(self.text, open + 1).starts_game());
        self.at = found.unwrap_or(self.text.len());
        found.is_some()
    }

    fn starts_game(mut self) -> bool {
        let has_node = self.take(b';');
        if has_node && matches!(self.peek(), Some(b';' | b'(' | b')')) {
            return true;
        }
        // Some programs leave out the root's semicolon, but prose has "(see[1])" too.
        self.name_before_value().is_some_and(|name| {
            has_node
                || name.len() == 2
                || !matches!(Property::named(name), Property::Comment | Property::Other)
        })
    }

    /// Whether a `(` here is followed by a node with a fact about a whole game.
    fn is_at_root(&self) -> bool {
        let mut ahead = self.ahead();
        ahead.take(b'(');
        ahead.take(b';');
        std::iter::from_fn(|| ahead.skip_property()).any(Property::is_game_info)
    }

    fn ahead(&self) -> Scanner<'a> {
        Scanner::new(&self.text[..self.text.ceil_char_boundary(self.at + LOOKAHEAD)], self.at)
    }

    fn skip_property(&mut self) -> Option<Property> {
        let property = Property::named(self.name_before_value()?);
        while self.take(b'[') && self.skip_to_close(0).is_ok() {}
        Some(property)
    }

    /// Reads from a game's `(` to its `)`. After a fault it goes on to the end of that game, so that
    /// the next can be read.
    pub fn read_game(&mut self, visitor: &mut impl Visitor<'a>) -> Result<(), Fault> {
        let (mut depth, mut first_fault) = (0usize, None);
        loop {
            let byte = self.peek();
            let is_broken = self.ends_at_root || first_fault.is_some();
            if byte.is_none() || byte == Some(b'(') && depth > 0 && is_broken && self.is_at_root() {
                let (end, what) = (
                    self.text[..self.at].trim_end().len(),
                    if byte.is_none() { "the file ends" } else { "the next game starts" },
                );
                return Err(first_fault.unwrap_or(Fault::at(
                    end,
                    format!("{what} inside a game: a \")\" is missing"),
                )));
            }
            match byte {
                Some(b'(') => (depth, ()) = (depth + 1, visitor.open()),
                Some(b')') => (depth, ()) = (depth - 1, visitor.close()),
                Some(b';') => visitor.node(),
                _ => {
                    if let Err(fault) = self.read_property(visitor, first_fault.is_none()) {
                        first_fault.get_or_insert(fault);
                    }
                    continue;
                }
            }
            self.at += 1;
            if depth == 0 {
                return first_fault.map_or(Ok(()), Err);
            }
        }
    }

    /// Refuses a move between this game and the next, which an extra `)` would otherwise cut off. The
    /// variations that follow such a move are no games either, and are skipped.
    pub fn stray_move(&mut self) -> Result<(), Fault> {
        let mut next = Scanner::new(self.text, self.at);
        next.find_game();
        let between = &self.text.as_bytes()[self.at..next.at];
        let is_move = |&node: &usize| {
            let name = Scanner::new(self.text, node + 1).name_before_value();
            name.is_some_and(|name| matches!(Property::named(name), Property::Move(_)))
        };
        let Some(node) =
            memchr::memchr_iter(b';', between).map(|node| self.at + node).find(is_move)
        else {
            return Ok(());
        };
        while self.find_game() && !self.is_at_root() {
            self.at += 1;
        }
        Err(Fault::at(node, "a move follows the game's end: a \")\" too many?"))
    }

    /// It always moves on, even past a fault. Only the first of those needs words.
    fn read_property(
        &mut self,
        visitor: &mut impl Visitor<'a>,
        explains: bool,
    ) -> Result<(), Fault> {
        let start = self.at;
        let Some(name) = self.name_before_value() else {
            self.at = self.text.ceil_char_boundary(self.at.max(start + 1));
            let cause = explains.then(|| {
                let found = &self.text[start..self.text.ceil_char_boundary(start + 200)];
                format!(
                    "expected a property such as B[dd], not {}",
                    quote(found.lines().next().unwrap_or_default())
                )
            });
            return Err(Fault::at(start, cause.unwrap_or_default()));
        };
        let property = Property::named(name);
        if let Property::Move(color) = property {
            self.last_mover = Some(color);
        }
        while self.peek() == Some(b'[') {
            let open = self.at;
            if let [b'[', b'a'..=b'z', b'a'..=b'z', b']', ..] = self.rest()
                && property.holds_points()
            {
                self.at += 4;
            } else {
                self.read_text(open, property, visitor)?;
            }
            visitor.value(name, property, &self.text[open + 1..self.at - 1], open);
        }
        Ok(())
    }

    #[inline(never)]
    fn read_text(
        &mut self,
        open: usize,
        property: Property,
        visitor: &mut impl Visitor<'a>,
    ) -> Result<(), Fault> {
        let (mut from, mut unmatched) = (open + 1, 0);
        loop {
            self.skip_to_close(open)?;
            let part = &self.text[from..self.at - 1];
            unmatched += memchr::memchr_iter(b'[', part.as_bytes()).count();
            if property.holds_points() || !self.is_inside_text(property, unmatched > 0) {
                return self.check_close(open, from, part, visitor);
            }
            visitor.warn("a \"]\" in a name or comment was not escaped, and was read as text");
            (from, unmatched) = (self.at, unmatched.saturating_sub(1));
        }
    }

    /// Whether the `]` just read belongs to the text, as in `C[name [3d]: hello]`.
    fn is_inside_text(&self, property: Property, closes_bracket: bool) -> bool {
        let mut ahead = Scanner::new(self.text, self.at);
        let mut may_end_game = false;
        while let Some(byte @ (b';' | b'(' | b')')) = ahead.peek() {
            (may_end_game, ahead.at) = (may_end_game || byte == b')', ahead.at + 1);
        }
        match ahead.peek() {
            None => return false,
            // Another value may follow at once, but not in a comment, nor after a `;` or a parenthesis.
            Some(b'[') => {
                let is_next_value = self.text[self.at..ahead.at].trim().is_empty();
                return closes_bracket && (property == Property::Comment || !is_next_value);
            }
            Some(_) => {}
        }
        let next = memchr::memchr2(b'[', b']', ahead.rest()).map(|at| ahead.rest()[at]);
        match ahead.name_before_value() {
            Some(name) => {
                closes_bracket
                    && matches!(Property::named(name), Property::Comment | Property::Other)
                    && !name.iter().any(u8::is_ascii_uppercase)
            }
            // Outside a value there is no `]`, unless in prose after the game.
            None if next == Some(b']') => closes_bracket || !may_end_game,
            None => closes_bracket && next.is_some() && !may_end_game,
        }
    }

    /// A value that lost its own `]` ends with another property's, which would be lost in it. If that
    /// is the root of the next game, reading goes on from there. But text may also quote SGF.
    fn check_close(
        &mut self,
        open: usize,
        from: usize,
        part: &str,
        visitor: &mut impl Visitor<'a>,
    ) -> Result<(), Fault> {
        let Some((before, _)) = part.rsplit_once('[').filter(|(_, after)| !after.contains(']'))
        else {
            return Ok(());
        };
        let named = before.trim_end_matches(|c: char| c.is_ascii_uppercase());
        let (property, rest) =
            (Property::named(&before.as_bytes()[named.len()..]), named.trim_end());
        let node = rest.strip_suffix(';').map(str::trim_end);
        let root = node.and_then(|it| it.strip_suffix('(')).filter(|_| property.is_game_info());
        let is_lost = match (property, node, root) {
            (.., Some(prose)) => {
                !prose.ends_with(' ')
                    || self.ahead().skip_property().is_some_and(Property::is_game_info)
            }
            (Property::Move(color), Some(prose), _) => {
                self.may_have_lost_close(prose)
                    || self.last_mover != Some(color) && self.next_mover() == Some(color.opponent())
            }
            (Property::Info(_) | Property::Add(_), ..) => {
                return if self.may_have_lost_close(rest) {
                    Err(Fault::at(open, UNCLOSED))
                } else {
                    Ok(())
                };
            }
            _ => return Ok(()),
        };
        if is_lost {
            self.at = root.map_or(self.at, |root| from + root.len());
            return Err(Fault::at(open, UNCLOSED));
        }
        visitor.warn("a name or comment ends in what looks like a property: is a \"]\" missing?");
        Ok(())
    }

    /// Whether a `]` at the end of this text was escaped by mistake, or swallowed by a wrong encoding.
    fn may_have_lost_close(&self, text: &str) -> bool {
        text.ends_with("\\]") || self.is_transcoded && text.ends_with(|c: char| !c.is_ascii())
    }

    fn next_mover(&self) -> Option<Color> {
        let mut ahead = self.ahead();
        loop {
            while ahead.take(b';') || ahead.take(b'(') {}
            if let Property::Move(color) = ahead.skip_property()? {
                return Some(color);
            }
        }
    }

    fn skip_to_close(&mut self, open: usize) -> Result<(), Fault> {
        while let Some(found) = memchr::memchr2(b']', b'\\', self.rest()) {
            let escape = self.rest()[found] == b'\\';
            self.at = (self.at + found + 1 + usize::from(escape)).min(self.text.len());
            if !escape {
                return Ok(());
            }
        }
        self.at = self.text.len();
        Err(Fault::at(open, UNCLOSED))
    }

    /// Reads a property's name, if a value follows it.
    #[inline]
    fn name_before_value(&mut self) -> Option<&'a [u8]> {
        self.peek().filter(u8::is_ascii_alphabetic)?;
        let rest = self.rest();
        let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
        let name = &rest[..rest.iter().take_while(in_name).count()];
        self.at += name.len();
        (self.peek() == Some(b'[')).then_some(name)
    }

    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    /// The next byte that is not spacing.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        match *self.rest().first()? {
            byte @ b'!'..=b'~' => Some(byte),
            _ => {
                let is_spacing = |c: char| c.is_whitespace() || INVISIBLE.contains(&c);
                self.at =
                    self.text.len() - self.text[self.at..].trim_start_matches(is_spacing).len();
                self.rest().first().copied()
            }
        }
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }
}
