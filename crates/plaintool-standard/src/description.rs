//! Finds the five parts of a description.

use std::ops::Range;

use crate::text;

/// A part of a description. They are declared in the order in which they must be written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Part {
    /// The opening sentence: what the tool does.
    Summary,
    /// "Not available yet: …", in a planned tool.
    Unavailable,
    /// "Use it to …".
    Usage,
    /// "Needs: …".
    Needs,
    /// "Read-only."
    ReadOnly,
    /// "Changes: …".
    Changes,
    /// "Returns: …".
    Returns,
}

impl Part {
    /// How a message refers to the part.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Summary => "what the tool does",
            Self::Unavailable => "\"Not available yet\"",
            Self::Usage => "\"Use it …\"",
            Self::Needs => "\"Needs:\"",
            Self::ReadOnly => "\"Read-only.\"",
            Self::Changes => "\"Changes:\"",
            Self::Returns => "\"Returns:\"",
        }
    }

    /// The part that opens at the start of `rest`. Most can open only where a sentence does.
    fn opening(rest: &str, starts_sentence: bool) -> Option<Self> {
        if !rest.starts_with(['C', 'N', 'R', 'U']) {
            return None;
        }
        let mut words = rest.split_whitespace();
        let first = words.next()?;
        let labelled = match first.trim_end_matches([':', ',']) {
            "Needs" => Some(Self::Needs),
            "Changes" => Some(Self::Changes),
            "Returns" => Some(Self::Returns),
            _ => None,
        };
        if labelled.is_some() && first.ends_with(':') {
            return labelled;
        }
        if !starts_sentence {
            return None;
        }
        let second = words.next().unwrap_or_default();
        match (first, second.trim_start_matches('(')) {
            ("Read-only." | "Read-only" | "Read-only," | "Read-only:" | "Read-only;", _) => {
                Some(Self::ReadOnly)
            }
            ("Not", "available") => Some(Self::Unavailable),
            // "Use `other_tool` for …" points elsewhere; it does not say when to use this one.
            ("Use", next) if !next.starts_with(['`', '[']) && !next.contains('_') => {
                Some(Self::Usage)
            }
            (_, "once") => labelled,
            _ => None,
        }
    }
}

/// A description, split into its parts.
#[derive(Debug, Clone)]
pub struct Description<'a> {
    text: &'a str,
    parts: Vec<(Part, Range<usize>)>,
}

impl<'a> Description<'a> {
    /// Finds the parts. Each runs to the start of the next, however the lines are wrapped.
    pub fn parse(text: &'a str) -> Self {
        let mut sentences = text::sentence_starts(text).peekable();
        let mut parts: Vec<(Part, Range<usize>)> = Vec::new();
        for (at, word) in text::words_at(text) {
            let starts_sentence = sentences.next_if_eq(&at).is_some();
            let end = at + word.len();
            let opening = Part::opening(&text[at..], starts_sentence)
                // Advice may well go on with "Use …" inside a later part.
                .filter(|part| *part != Part::Usage || parts.iter().all(|(seen, _)| seen != part));
            match (opening, parts.last_mut()) {
                (None, Some((_, range))) => range.end = end,
                (part, _) => parts.push((part.unwrap_or(Part::Summary), at..end)),
            }
        }
        Self { text, parts }
    }

    /// The parts as they were written, each with its place in the text.
    pub fn parts(&self) -> &[(Part, Range<usize>)] {
        &self.parts
    }

    /// Where the part stands.
    pub fn range(&self, part: Part) -> Option<Range<usize>> {
        self.parts
            .iter()
            .find(|(found, _)| *found == part)
            .map(|(_, range)| range.clone())
    }

    /// The part's text, label included.
    pub fn part(&self, part: Part) -> Option<&'a str> {
        self.range(part).map(|range| &self.text[range])
    }

    /// Where the first sentence stands.
    pub fn first_sentence(&self) -> Range<usize> {
        let first = self.parts.first().map_or(0..0, |(_, range)| range.clone());
        let next = text::sentence_starts(self.text).nth(1).unwrap_or(first.end);
        first.start..self.text[..next.min(first.end)].trim_end().len()
    }

    /// The place at which a missing part belongs: the end of the last part that precedes it.
    pub(crate) fn gap_for(&self, part: Part) -> Range<usize> {
        let before = self.parts.iter().rfind(|(found, _)| *found < part);
        let end = before.map_or(0, |(_, range)| range.end);
        end..end
    }
}

/// Rewrites a working tool's description for a server that cannot run it.
pub fn as_unavailable(description: &str, reason: &str) -> String {
    let (summary, rest) =
        description.split_at(Description::parse(description).first_sentence().end);
    let reason = reason.trim().trim_end_matches('.');
    let rest = rest
        .replacen("Changes:", "Changes: once available,", 1)
        .replacen("Returns:", "Returns: once available,", 1);
    format!(
        "{summary} Not available yet: {reason}, so every call returns an error with error_type: \"not_supported\".{rest}"
    )
}
