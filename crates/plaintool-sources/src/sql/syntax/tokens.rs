//! Cuts SQL into tokens as its engine does, and pairs its brackets.

use std::ops::Range;

use crate::sql::{Dialect, Grammar, Kind};

struct Token {
    kind: Kind,
    bytes: Range<usize>,
    /// For an opening bracket, the one that closes it. Otherwise the token itself.
    last: usize,
}

/// The tokens of some SQL. A place past their end matches nothing.
pub(crate) struct Tokens<'a> {
    pub sql: &'a str,
    pub dialect: &'static Dialect,
    list: Vec<Token>,
    /// How deep its brackets nest, or `None` if they do not pair up.
    pub depth: Option<usize>,
}

impl<'a> Tokens<'a> {
    pub fn new(sql: &'a str, dialect: &'static Dialect) -> Self {
        let mut tokens = Self {
            sql,
            dialect,
            list: Vec::with_capacity(sql.len() / 4),
            depth: Some(0),
        };
        let mut open = Vec::new();
        let mut start = 0;
        while start < sql.len() {
            let rest = &sql[start..];
            let (kind, length) = (dialect.token)(rest).unwrap_or_else(|| common_token(rest));
            if kind != Kind::Gap {
                tokens.push(kind, start..start + length, &mut open);
            }
            start += length;
        }
        tokens.depth = tokens.depth.filter(|_| open.is_empty());
        tokens
    }

    fn push(&mut self, mut kind: Kind, bytes: Range<usize>, open: &mut Vec<usize>) {
        let at = self.len();
        let previous = at.wrapping_sub(1);
        if kind == Kind::Word && (self.is(previous, ".") || self.is(previous, "as")) {
            kind = Kind::Label;
        }
        self.list.push(Token {
            kind,
            bytes,
            last: at,
        });
        if self.is(at, "(") || self.is(at, "[") {
            open.push(at);
            self.depth = self.depth.map(|depth| depth.max(open.len()));
        } else if self.is(at, ")") || self.is(at, "]") {
            match open.pop() {
                Some(first) if self.is(first, "(") == self.is(at, ")") => {
                    self.list[first].last = at
                }
                _ => self.depth = None,
            }
        }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn kind(&self, at: usize) -> Kind {
        self.list.get(at).map_or(Kind::Gap, |token| token.kind)
    }

    /// Where the token is in the SQL.
    pub fn bytes(&self, at: usize) -> Range<usize> {
        self.list.get(at).map_or(0..0, |token| token.bytes.clone())
    }

    pub fn text(&self, at: usize) -> &'a str {
        &self.sql[self.bytes(at)]
    }

    /// Whether the token is this keyword or symbol.
    pub fn is(&self, at: usize, wanted: &str) -> bool {
        self.list.get(at).is_some_and(|token| {
            matches!(token.kind, Kind::Word | Kind::Symbol)
                && self.sql.as_bytes()[token.bytes.clone()].eq_ignore_ascii_case(wanted.as_bytes())
        })
    }

    pub fn is_any(&self, at: usize, wanted: &[&str]) -> bool {
        wanted.iter().any(|wanted| self.is(at, wanted))
    }

    /// Whether the token before this one is this keyword or symbol.
    pub fn follows(&self, at: usize, wanted: &str) -> bool {
        self.is(at.wrapping_sub(1), wanted)
    }

    /// Whether the token is a name or a keyword.
    pub fn is_name(&self, at: usize) -> bool {
        matches!(self.kind(at), Kind::Word | Kind::Label | Kind::Name)
    }

    /// What the token means where a name belongs. SQLite takes a string there too.
    pub fn name(&self, at: usize) -> Option<String> {
        let text = self.text(at);
        let (name, is_quoted) = match self.kind(at) {
            Kind::Word | Kind::Label => (text.into(), false),
            Kind::Name => (unquote(text), true),
            Kind::Text if self.dialect.grammar == Grammar::Sqlite => (unquote(text), true),
            _ => return None,
        };
        Some(self.dialect.fold(name, is_quoted))
    }

    /// The place after the token, or after all that it encloses.
    pub fn after(&self, at: usize) -> usize {
        self.list.get(at).map_or(at, |token| token.last) + 1
    }

    /// What an opening bracket encloses.
    pub fn inside(&self, at: usize) -> Range<usize> {
        at + 1..self.after(at) - 1
    }

    /// The places in a range that no bracket of it encloses.
    pub fn outer(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&at| Some(self.after(at)))
            .take_while(move |&at| at < range.end)
    }

    /// The members of a list with commas between them.
    pub fn split(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let commas = self.outer(range.clone()).filter(|&at| self.is(at, ","));
        let mut start = range.start;
        commas
            .chain([range.end])
            .map(|end| std::mem::replace(&mut start, end + 1)..end)
            .collect()
    }
}

/// The tokens that all engines share.
fn common_token(text: &str) -> (Kind, usize) {
    match text.as_bytes() {
        [b' ' | b'\t'..=b'\r', ..] => (Kind::Gap, 1),
        // SQLite passes over a byte-order mark between any two tokens.
        [0xef, 0xbb, 0xbf, ..] => (Kind::Gap, 3),
        [b'-', b'-', ..] => (Kind::Gap, through(text, 2, "\n").unwrap_or(text.len())),
        [b'/', b'*', ..] => (Kind::Gap, through(text, 2, "*/").unwrap_or(text.len())),
        [b'\'', ..] => quoted(Kind::Text, text),
        [b'"', ..] => quoted(Kind::Name, text),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number(text),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => (Kind::Word, word(text).len()),
        [first, ..] if first.is_ascii_punctuation() => (Kind::Symbol, 1),
        _ => (Kind::Broken, 1),
    }
}

/// Takes any letters that touch the number too, so that `1from` is never two tokens.
fn number(text: &str) -> (Kind, usize) {
    let bytes = text.as_bytes();
    let digits = |from: usize, radix: u32| {
        let is_digit = |byte: &&u8| char::from(**byte).is_digit(radix) || **byte == b'_';
        from + bytes[from..].iter().take_while(is_digit).count()
    };
    let mut end = digits(0, 10);
    if let [b'0', b'x' | b'X', ..] = bytes {
        end = digits(2, 16);
    } else {
        if bytes.get(end) == Some(&b'.') {
            end = digits(end + 1, 10);
        }
        match bytes[end..] {
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => end = digits(end + 2, 10),
            [b'e' | b'E', b'0'..=b'9', ..] => end = digits(end + 1, 10),
            _ => {}
        }
    }
    match word(&text[end..]).len() {
        0 => (Kind::Number, end),
        letters => (Kind::Broken, end + letters),
    }
}

/// A token that ends with the character that opens it, and doubles that character inside.
pub(crate) fn quoted(kind: Kind, text: &str) -> (Kind, usize) {
    let quote = &text[..1];
    let mut end = 0;
    while text[end..].starts_with(quote) {
        match through(text, end + 1, quote) {
            Some(next) => end = next,
            None => return (Kind::Broken, text.len()),
        }
    }
    (kind, end)
}

fn unquote(text: &str) -> String {
    let inside = &text[1..text.len() - 1];
    match &text[..1] {
        "[" => inside.into(),
        quote => inside.replace(&quote.repeat(2), quote),
    }
}

/// The length of `text` through the first `close` after its opening.
pub(crate) fn through(text: &str, opening: usize, close: &str) -> Option<usize> {
    Some(opening + text[opening..].find(close)? + close.len())
}

/// The name or number at the start of `text`. Every character beyond ASCII counts as a letter.
pub(crate) fn word(text: &str) -> &str {
    let continues =
        |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
    &text[..text.bytes().take_while(continues).count()]
}
