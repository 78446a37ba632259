//! Messages in the manner of rustc: a title, the quoted text underlined, notes and help.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use serde::Serialize;

use crate::{Style, Tone, escape};

/// The width that long quotations are trimmed to when the output is not a terminal.
const DEFAULT_WIDTH: usize = 120;

/// How bad a [`Diagnostic`] is. The worst sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It must be fixed.
    Error,
    /// It should be fixed.
    Warning,
    /// It is worth knowing.
    Note,
}

impl Severity {
    /// The word for it: `error`, `warning` or `note`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }

    /// The tone that it is shown in.
    pub fn tone(self) -> Tone {
        match self {
            Self::Error => Tone::Bad,
            Self::Warning => Tone::Warning,
            Self::Note => Tone::Faint,
        }
    }
}

/// One message. All of its text may be untrusted.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    severity: Severity,
    label: Option<String>,
    code: Option<String>,
    message: String,
    excerpts: Vec<Excerpt>,
    footers: Vec<(Level<'static>, String)>,
}

impl Diagnostic {
    /// A diagnostic with only its title.
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self {
            severity,
            label: None,
            code: None,
            message: message.into(),
            excerpts: Vec::new(),
            footers: Vec::new(),
        }
    }

    /// Short for a new diagnostic of [`Severity::Error`].
    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    /// Replaces the severity's word and keeps its colour, as in `breaking: …`.
    #[must_use]
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    /// Names the rule, as in `error[unknown-tool]: …`.
    #[must_use]
    pub fn code(mut self, code: impl Into<String>) -> Self {
        self.code = Some(code.into());
        self
    }

    /// Adds a place, with or without quoted text.
    #[must_use]
    pub fn excerpt(mut self, excerpt: Excerpt) -> Self {
        self.excerpts.push(excerpt);
        self
    }

    /// Adds a `= note:` line.
    #[must_use]
    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.footers.push((Level::NOTE, text.into()));
        self
    }

    /// Adds a `= help:` line.
    #[must_use]
    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.footers.push((Level::HELP, text.into()));
        self
    }

    /// The diagnostic's lines, the last one ending in a line break.
    pub fn render(&self, style: Style) -> String {
        let mut level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        if let Some(label) = &self.label {
            level = level.with_name(escape::terminal(label));
        }
        let mut title = level.primary_title(escape::terminal(&self.message));
        if let Some(code) = &self.code {
            title = title.id(escape::terminal(code));
        }
        let excerpts = self.excerpts.iter();
        let footers = self.footers.iter();
        let group = excerpts
            .fold(Group::with_title(title), |group, excerpt| {
                excerpt.add_to(group)
            })
            .elements(
                footers.map(|(level, text)| level.clone().message(escape::terminal_block(text))),
            );

        let renderer = if style.color {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        let rendered = renderer
            .term_width(style.width.unwrap_or(DEFAULT_WIDTH))
            .render(&[group]);
        // A quotation has no path, yet is given a line for one under its origin.
        let empty_path = if style.color {
            let line_number = annotate_snippets::renderer::DEFAULT_LINE_NUM_STYLE;
            format!("{line_number}::: {line_number:#}")
        } else {
            "::: ".to_owned()
        };
        let lines = rendered
            .lines()
            .filter(|line| line.trim_start() != empty_path);
        lines.flat_map(|line| [line, "\n"]).collect()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// A place that a [`Diagnostic`] points at.
#[derive(Clone, Debug)]
pub struct Excerpt {
    origin: String,
    text: String,
    is_file: bool,
    marks: Vec<(Range<usize>, String)>,
}

impl Excerpt {
    /// A whole file's text. Only the marked lines are shown, with their numbers.
    pub fn file(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            is_file: true,
            ..Self::quote(path, text)
        }
    }

    /// Text that has no line numbers, such as a description, and where it is from.
    pub fn quote(origin: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            origin: origin.into(),
            text: text.into(),
            is_file: false,
            marks: Vec::new(),
        }
    }

    /// A place with nothing to quote.
    pub fn place(origin: impl Into<String>) -> Self {
        Self::quote(origin, "")
    }

    /// Underlines a range of bytes, with a label that may be empty. A range that passes the end of
    /// the text or splits a character is adjusted.
    #[must_use]
    pub fn mark(mut self, bytes: Range<usize>, label: impl Into<String>) -> Self {
        let start = self.text.floor_char_boundary(bytes.start);
        let end = self.text.ceil_char_boundary(bytes.end).max(start);
        self.marks.push((start..end, label.into()));
        self
    }

    fn add_to<'a>(&'a self, mut group: Group<'a>) -> Group<'a> {
        let origin = escape::terminal(&self.origin);
        if self.text.is_empty() {
            return group.element(Origin::path(origin));
        }
        let shown = escape::terminal_block(&self.text);
        let mut snippet = Snippet::source(shown).line_numbering(self.is_file);
        if self.is_file {
            snippet = snippet.path(origin);
        } else {
            group = group.element(Origin::path(origin));
            snippet = snippet.fold(!self.marks.is_empty());
        }
        group.element(snippet.annotations(self.marks.iter().map(|(bytes, label)| {
            let label = (!label.is_empty()).then(|| escape::terminal(label));
            let span = self.shown_offset(bytes.start)..self.shown_offset(bytes.end);
            AnnotationKind::Primary.span(span).label(label)
        })))
    }

    /// Where a byte of the text lands once the text is escaped.
    fn shown_offset(&self, offset: usize) -> usize {
        let (before, after) = self.text.split_at(offset);
        let before = match before.strip_suffix('\r') {
            Some(before) if after.starts_with('\n') => before,
            _ => before,
        };
        escape::terminal_block(before).len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_quoted_with_its_line_and_column() {
        let text = Diagnostic::error("no such kind")
            .code("unknown-kind")
            .excerpt(Excerpt::file("a.toml", "[db]\r\nkind = 1\r\n").mark(13..14, "here"))
            .help("write \"sqlite\"")
            .render(Style::PLAIN);
        assert!(
            text.starts_with("error[unknown-kind]: no such kind\n --> a.toml:2:8\n"),
            "{text}"
        );
        assert!(text.contains("2 | kind = 1\n  |        ^ here\n"), "{text}");
        assert!(text.ends_with("= help: write \"sqlite\"\n"), "{text}");
    }

    #[test]
    fn the_underline_follows_text_that_was_escaped() {
        let text = Diagnostic::new(Severity::Warning, "a\x1b[2J")
            .excerpt(Excerpt::quote("tool\x07", "\x1b[31m see x").mark(10..99, "\x1b"))
            .note("\x1b]0;title")
            .render(Style::PLAIN);
        assert!(!text.contains(['\x1b', '\x07']), "{text}");
        let column = |needle| text.lines().find_map(|line| line.find(needle));
        assert_eq!(column(" x"), column(" ^"), "{text}");
    }

    #[test]
    fn unmarked_text_and_bare_places_are_shown() {
        let text = Diagnostic::error("gone")
            .label("breaking")
            .excerpt(Excerpt::quote("first", "all of it"))
            .excerpt(Excerpt::place("second"))
            .render(Style::PLAIN);
        for part in ["breaking: gone", "first", "all of it", "second"] {
            assert!(text.contains(part), "{text}");
        }
    }
}
