//! SGF's syntax. Nesting is a counter, so no depth can overflow the stack.

use super::Fault;
use super::main_line::MainLine;
use super::property::Property;
use crate::text::quote;

/// What padding, DOS's end of file, joined files and web pages leave between the tokens.
const INVISIBLE: [char; 4] = ['\0', '\u{1a}', '\u{feff}', '\u{200b}'];

pub(super) struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Scanner { text, at }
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
        let has_node = self.peek() == Some(b';');
        self.at += usize::from(has_node);
        if has_node && matches!(self.peek(), Some(b';' | b'(' | b')')) {
            return true;
        }
        // Some programs leave out the root's semicolon, but prose has "(see[1])" too.
        self.name_before_value().is_some_and(|name| {
            has_node || name.len() == 2 || Property::named(name) != Property::Other
        })
    }

    /// Reads from a game's `(` to its `)`, handing the main line to `line`.
    pub fn read_game(&mut self, line: &mut MainLine<'a>) -> Result<(), Fault> {
        // The main line takes the first branch everywhere, so it ends at the first `)`.
        let (mut depth, mut on_main_line) = (0usize, true);
        loop {
            let Some(byte) = self.peek() else {
                let end = self.text.trim_end().len();
                return Err(Fault::at(end, "the file ends inside a game: a \")\" is missing"));
            };
            match byte {
                b'(' => depth += 1,
                b')' => (depth, on_main_line) = (depth - 1, false),
                b';' if on_main_line => line.start_node(),
                b';' => {}
                _ => {
                    self.read_property(line, on_main_line)?;
                    continue;
                }
            }
            self.at += 1;
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Refuses a move between this game and the next, which an extra `)` would otherwise cut off.
    pub fn stray_move(&self) -> Result<(), Fault> {
        let mut next = Scanner::new(self.text, self.at);
        next.find_game();
        let between = &self.text.as_bytes()[self.at..next.at];
        let is_move = |&node: &usize| {
            let name = Scanner::new(self.text, node + 1).name_before_value();
            name.is_some_and(|name| matches!(Property::named(name), Property::Move(_)))
        };
        match memchr::memchr_iter(b';', between).map(|node| self.at + node).find(is_move) {
            Some(node) => Err(Fault::at(node, "a move follows the game's end: a \")\" too many?")),
            None => Ok(()),
        }
    }

    fn read_property(&mut self, line: &mut MainLine<'a>, on_main_line: bool) -> Result<(), Fault> {
        let start = self.at;
        let Some(name) = self.name_before_value() else {
            let found = self.text[start..].lines().next().unwrap_or_default();
            return Err(Fault::at(
                start,
                format!("expected a property such as B[dd], not {}", quote(found)),
            ));
        };
        let property = Property::named(name);
        while self.peek() == Some(b'[') {
            let open = self.at;
            self.skip_to_close(open)?;
            if property.is_free_text() && self.mend_unescaped_brackets(open)? {
                line.warn("a \"]\" in a name or comment was not escaped, and was read as text");
            }
            if on_main_line {
                line.take(property, &self.text[open + 1..self.at - 1], open);
            }
        }
        Ok(())
    }

    /// Goes on past a `]` that closes a `[` in the text and is not followed by more SGF, as in
    /// `C[name [3d]: hello]`.
    fn mend_unescaped_brackets(&mut self, open: usize) -> Result<bool, Fault> {
        let mut from = open + 1;
        loop {
            let mut ahead = Scanner::new(self.text, self.at);
            let sgf_follows = matches!(ahead.peek(), None | Some(b'[' | b';' | b'(' | b')'))
                || ahead.name_before_value().is_some();
            if sgf_follows || !self.text[from..self.at].contains('[') {
                return Ok(from != open + 1);
            }
            from = self.at;
            self.skip_to_close(open)?;
        }
    }

    #[inline]
    fn skip_to_close(&mut self, open: usize) -> Result<(), Fault> {
        if let [b'[', b'a'..=b'z', b'a'..=b'z', b']', ..] = self.rest() {
            self.at += 4;
            return Ok(());
        }
        while let Some(found) = memchr::memchr2(b']', b'\\', self.rest()) {
            let escape = self.rest()[found] == b'\\';
            self.at = (self.at + found + 1 + usize::from(escape)).min(self.text.len());
            if !escape {
                return Ok(());
            }
        }
        Err(Fault::at(open, "a value's \"[\" is never closed"))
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
