//! Words, sentences and code spans.

use std::ops::Range;

/// Full stops that do not end a sentence.
const ABBREVIATIONS: [&str; 5] = ["e.g.", "i.e.", "vs.", "approx.", "cf."];

/// A name between backticks.
pub(crate) struct CodeSpan<'a> {
    pub text: &'a str,
    /// Where it stands, backticks included.
    pub range: Range<usize>,
    /// Whether it is written as a checked reference, in square brackets.
    pub linked: bool,
}

pub(crate) fn code_spans(text: &str) -> impl Iterator<Item = CodeSpan<'_>> {
    let mut ticks = text.match_indices('`').map(|(at, _)| at);
    std::iter::from_fn(move || {
        let (open, close) = (ticks.next()?, ticks.next()?);
        Some(CodeSpan {
            text: &text[open + 1..close],
            range: open..close + 1,
            linked: text[..open].ends_with('[') && text[close + 1..].starts_with(']'),
        })
    })
}

/// The text as a model receives it: on one line, with references out of their brackets.
pub fn as_sent(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut copied = 0;
    for span in code_spans(text).filter(|span| span.linked) {
        plain.push_str(&text[copied..span.range.start - 1]);
        plain.push_str(&text[span.range.clone()]);
        copied = span.range.end + 1;
        // Rustdoc lets a link name its target: [`tool`](crate::family::tool).
        if let Some(target) = text[copied..].strip_prefix('(')
            && let Some(length) = target.find([')', '`', ' '])
            && target[length..].starts_with(')')
        {
            copied += length + 2;
        }
    }
    plain.push_str(&text[copied..]);
    let mut sent = String::with_capacity(plain.len() + 1);
    for word in plain.split_whitespace() {
        sent.push_str(word);
        sent.push(' ');
    }
    sent.pop();
    sent
}

/// The offset of each sentence's first character.
pub(crate) fn sentence_starts(text: &str) -> impl Iterator<Item = usize> {
    let mut previous: Option<(&str, usize)> = None;
    let mut in_code = false;
    words_at(text).filter_map(move |(at, word)| {
        let starts = previous.is_none_or(|(before, end)| {
            let blank_line = at - end > 1 && text[end..at].matches('\n').count() > 1;
            blank_line || (!in_code && ends_sentence(before))
        });
        in_code ^= word.bytes().filter(|byte| *byte == b'`').count() % 2 == 1;
        previous = Some((word, at + word.len()));
        starts.then_some(at)
    })
}

fn ends_sentence(word: &str) -> bool {
    !word.ends_with(|c: char| c.is_ascii_alphanumeric())
        && word
            .trim_end_matches(['"', '\'', ')', '”'])
            .ends_with(['.', '!', '?', '。'])
        && !is_among(word.trim_start_matches('('), ABBREVIATIONS)
}

/// Each run of non-blank characters, with its offset.
pub fn words_at(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_whitespace()
        .map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_') && text.chars().all(is_name_character)
}

/// Every word in the text that could be the name of a field.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_name_character(c))
        .filter(|word| is_identifier(word))
}

/// The words of a sentence, or of a name in any case style.
pub fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let mut after_lower = false;
        let ends_word = |c: char| {
            let starts_next =
                std::mem::replace(&mut after_lower, c.is_lowercase()) && c.is_uppercase();
            starts_next || !c.is_alphanumeric()
        };
        let word;
        (word, rest) = rest.split_at(rest.find(ends_word).unwrap_or(rest.len()));
        (!word.is_empty()).then_some(word)
    })
}

/// Whether the word is one of these, in any letter case.
pub(crate) fn is_among<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> bool {
    known
        .into_iter()
        .any(|known| known.eq_ignore_ascii_case(word))
}

/// A title for people: `create_ticket` becomes "Create ticket".
pub fn title_from_name(name: &str) -> String {
    let words = words(name).collect::<Vec<_>>().join(" ").to_lowercase();
    let mut letters = words.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

/// The candidate that `misspelt` was most likely meant to be, if any is close.
pub fn nearest<'a>(
    misspelt: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    // No real name is this long, and the distance is quadratic.
    if misspelt.len() > 128 {
        return None;
    }
    let fold = |name: &str| words(name).collect::<String>().to_lowercase();
    let wanted = fold(misspelt);
    let score = |candidate: &str| {
        let candidate = fold(candidate);
        let contained = wanted.len().min(candidate.len()) >= 3
            && (candidate.contains(&wanted) || wanted.contains(&candidate));
        let similarity = strsim::normalized_damerau_levenshtein(&wanted, &candidate);
        if contained {
            similarity.max(0.6)
        } else {
            similarity
        }
    };
    candidates
        .into_iter()
        .map(|candidate| (score(candidate), candidate))
        .filter(|(score, _)| *score >= 0.6)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, candidate)| candidate)
}
