//! The closed list of values that a text states.

use std::ops::Range;

use super::names::QUOTES;
use super::{pattern, sentence};

/// Values that a text offers as the only ones.
pub struct Stated<'a> {
    pub values: Vec<&'a str>,
    pub bytes: Range<usize>,
    pub form: Form,
}

/// What shows that a list is one of values. The surest sorts last.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Form {
    /// "(a or b)", which may only describe the value.
    Pair,
    /// Quotes, bars, or three or more words in a row.
    Punctuated,
    /// Words such as "one of".
    Announced,
}

/// Whether a text marks what it lists as examples.
pub fn is_open(text: &str) -> bool {
    pattern!(
        r"(?i)\be\.?g\b|such as|\blike\b|\betc\b|example|instance|includ(?:e|es|ing)\b|\bcommon|typical|usually|\bother|\bcustom\b|user.defined|\bany\b|\bmore\b|\.\.\.|…|如|例|等|など|예:|z\. ?B|\busw\b|\bex[.:]|\bej\b|ejemplo|exempl|beispiel|например"
    )
    .is_match(text)
}

/// The first closed list in a text.
pub fn stated(text: &str) -> Option<Stated<'_>> {
    if !text.contains([',', '|', '\'', '"', '`', ':', '/', '(']) && text.is_ascii() {
        return None;
    }
    let list = announced(text)
        .or_else(|| punctuated(text))
        .or_else(|| glossed(text))?;
    let around = sentence(text, list.bytes.clone());
    let (before, after) = (
        &text[around.start..list.bytes.start],
        &text[list.bytes.end..around.end],
    );
    let is_closed = !is_open(before)
        && !is_open(after)
        && !pattern!(r#"^(?:[, ]*or |, ['"`])"#).is_match(after);
    let is_default = pattern!(r"(?i)\bdefaults?(?: to| is| are)?[: ]*$").is_match(before);
    (is_closed && !is_default).then_some(list)
}

/// "One of: a, b or c", on one line or as a list of lines.
fn announced(text: &str) -> Option<Stated<'_>> {
    let cue = pattern!(
        r"(?i)\bone of(?: the following| these)?(?: values)?|\b(?:valid|allowed|possible|accepted|supported|available) (?:values|options|types|modes|formats)(?: are)?|\b(?:options|values|choices)(?: are\b|:)|\bmust be(?: either)?|可选值?[为有]?|取值[为有]?|枚举值?|いずれか|\buno de|\bl'une? de|valeurs possibles|valores (?:posibles|válidos|permitidos)|(?:mögliche|erlaubte) werte|одно из"
    );
    cue.find_iter(text).take(8).find_map(|cue| {
        let after = text[cue.end()..].trim_start_matches([' ', ':', '：', '[', '(']);
        let start = text.len() - after.len();
        let list = if after.starts_with(['\n', '\r']) {
            lines(text, start)
        } else {
            inline(text, start).map(|list| list.with_last_after_and(text))
        }?;
        // "One of Europe, country or town" tells kinds of value, in prose.
        let is_capital = |value: &&str| value.starts_with(char::is_uppercase);
        let is_uniform = list.values.iter().all(is_capital) || !list.values.iter().any(is_capital);
        let is_marked = text[cue.start()..start].contains([':', '：'])
            || list.is_quoted
            || (list.values.len() > 2 && is_uniform);
        let is_whole = list.is_quoted || ends_clause(&text[list.bytes.end..]);
        (is_marked && is_whole).then(|| list.stated(Form::Announced))
    })
}

/// A list that only its punctuation shows: `(a, b, c)`, `: a | b` or `'a' or 'b'`.
fn punctuated(text: &str) -> Option<Stated<'_>> {
    // Past the second sentence, a list that nothing announces is one of something else.
    let reach = text
        .match_indices(". ")
        .nth(1)
        .map_or(text.len(), |(at, _)| at);
    let openings = text[..reach]
        .match_indices(['(', '（', ':', '：', '\'', '"', '`'])
        .take(24);
    let mut starts = std::iter::once((0, ":")).chain(openings);
    starts.find_map(|(at, opener)| {
        if opener.starts_with(QUOTES) {
            let list = inline(text, at).filter(|list| list.is_quoted && list.has_alternative)?;
            let is_words = list
                .values
                .iter()
                .any(|value| value.contains(char::is_alphabetic));
            return (is_words && ends_clause(&text[list.bytes.end..]))
                .then(|| list.stated(Form::Punctuated));
        }
        // Bare words are a list of values only in the first sentence, and not as a call's arguments.
        let is_call =
            opener == "(" && text[..at].ends_with(|last: char| last.is_ascii_alphanumeric());
        let is_aside = is_call || text[..at].contains(". ") || text[..at].contains('\n');
        let after = if at == 0 {
            text
        } else {
            text[at + opener.len()..].trim_start_matches(' ')
        };
        let list = inline(text, text.len() - after.len())?;
        let rest = &text[list.bytes.end..];
        let is_whole = if matches!(opener, "(" | "（") {
            rest.starts_with([')', '）'])
        } else {
            ends_clause(rest)
        };
        let is_code = list.values.iter().all(|value| {
            !value.starts_with(char::is_uppercase) || !value.contains(char::is_lowercase)
        });
        let is_list = list.is_quoted
            || (is_code && !is_aside && (list.values.len() > 2 || list.has_alternative));
        let is_pair = !list.is_quoted && list.values.len() == 2;
        (is_whole && is_list).then(|| {
            list.stated(if is_pair {
                Form::Pair
            } else {
                Form::Punctuated
            })
        })
    })
}

/// Prose with each value after its meaning: "local branches ('local') or all branches ('all')".
fn glossed(text: &str) -> Option<Stated<'_>> {
    let found: Vec<_> = pattern!(r#"\(['"`][\w-]+['"`]\)"#)
        .find_iter(text)
        .collect();
    let [first, .., last] = found.as_slice() else {
        return None;
    };
    text[first.end()..last.start()]
        .contains(" or ")
        .then(|| Stated {
            values: found
                .iter()
                .map(|each| &text[each.start() + 2..each.end() - 2])
                .collect(),
            bytes: first.start()..last.end(),
            form: Form::Punctuated,
        })
}

fn ends_clause(rest: &str) -> bool {
    let rest = rest.trim_start_matches(' ');
    rest.is_empty()
        || rest.starts_with(['.', ';', ')', ']', '\n', '\r', '。', '；', '）'])
        || rest.starts_with(", default")
}

struct List<'a> {
    values: Vec<&'a str>,
    bytes: Range<usize>,
    is_quoted: bool,
    /// Whether it is joined by "or" or a bar, which a list of parts would not be.
    has_alternative: bool,
}

impl<'a> List<'a> {
    /// Takes in the end of "the values are 'a', 'b' and 'c'".
    fn with_last_after_and(mut self, text: &'a str) -> Self {
        let rest = text[self.bytes.end..].trim_start_matches([',', ' ']);
        let last = rest.strip_prefix("and ").and_then(value);
        if let Some((last, _, after)) = last.filter(|(_, quoted, _)| *quoted == self.is_quoted) {
            self.values.push(last);
            self.bytes.end = text.len() - after.len();
        }
        self
    }

    fn stated(self, form: Form) -> Stated<'a> {
        Stated {
            values: self.values,
            bytes: self.bytes,
            form,
        }
    }
}

/// One value at the start of a text, whether it is quoted, and what follows it.
fn value(text: &str) -> Option<(&str, bool, &str)> {
    let inside = text.trim_start_matches(QUOTES);
    let is_part = |each: char| each.is_ascii_alphanumeric() || "_-.".contains(each);
    let value =
        inside[..inside.find(|each| !is_part(each)).unwrap_or(inside.len())].trim_end_matches('.');
    let rest = inside[value.len()..].trim_start_matches(QUOTES);
    let (opens, closes) = (
        inside.len() < text.len(),
        value.len() + rest.len() < inside.len(),
    );
    (value.starts_with(char::is_alphanumeric) && opens == closes).then_some((value, opens, rest))
}

fn inline(text: &str, start: usize) -> Option<List<'_>> {
    let (first, is_quoted, mut rest) = value(&text[start..])?;
    let mut list = List {
        values: vec![first],
        bytes: start..start,
        is_quoted,
        has_alternative: false,
    };
    loop {
        // An aside, as in "auto (default)", belongs to the value before it.
        let aside = rest.trim_start_matches(' ').strip_prefix(['(', '（']);
        rest = aside
            .and_then(|aside| aside.split_once([')', '）']))
            .map_or(rest, |(_, after)| after);
        list.bytes.end = text.len() - rest.len();
        let unspaced = rest.trim_start_matches(' ');
        let punctuation = unspaced
            .strip_prefix([',', '|', '/', '、', '，'])
            .map(str::trim_start);
        let words = ["or ", "或者", "或", "または", "oder ", "ou ", "o ", "или "];
        let word = words
            .iter()
            .find_map(|word| punctuation.unwrap_or(unspaced).strip_prefix(word));
        let next = word
            .or(punctuation)
            .and_then(|next| value(next.trim_start()));
        let Some((next, _, after)) = next.filter(|(next, quoted, _)| {
            *quoted == is_quoted && (*quoted || !matches!(*next, "default" | "defaults" | "etc"))
        }) else {
            return (list.values.len() > 1).then_some(list);
        };
        list.has_alternative |= word.is_some() || unspaced.starts_with('|');
        list.values.push(next);
        rest = after;
    }
}

/// One value a line, alone or with its meaning after a colon, a dash or a bracket.
fn lines(text: &str, start: usize) -> Option<List<'_>> {
    let body = text[start..].trim_start();
    let start = text.len() - body.len();
    let mut list = List {
        values: Vec::new(),
        bytes: start..start,
        is_quoted: true,
        has_alternative: true,
    };
    for line in body.split_inclusive('\n') {
        let item = line.trim().trim_start_matches(['-', '*', '•', ' ']);
        let is_value = |(_, _, rest): &(&str, bool, &str)| {
            rest.is_empty()
                || rest
                    .trim_start()
                    .starts_with([':', '：', '-', '—', '–', '('])
        };
        match value(item).filter(is_value) {
            Some((value, ..)) => list.values.push(value),
            // A bullet that is not a plain value leaves the list incomplete.
            None if item.len() < line.trim().len() => return None,
            None => break,
        }
        list.bytes.end += line.len();
    }
    list.bytes.end = text[..list.bytes.end].trim_end().len();
    (list.values.len() > 1).then_some(list)
}
