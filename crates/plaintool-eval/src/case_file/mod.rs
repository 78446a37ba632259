//! Files of cases, and what is wrong in them.

mod read;
mod validate;
mod write;

use std::ops::Range;
use std::path::Path;

use plaintool_report::{Diagnostic, Excerpt, Severity};
use plaintool_standard::nearest;

use crate::toolset::Entry;
use crate::{Case, Toolset};
pub(crate) use validate::faults;

const MOST_SUGGESTIONS: usize = 50;

/// How a file of cases is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CaseFormat {
    /// One JSON object a line. An array of them is read too.
    JsonLines,
    /// An array of tables named `cases`.
    Toml,
}

impl CaseFormat {
    /// TOML for a name that ends in `.toml`, and JSON Lines for any other.
    pub fn of(path: &Path) -> Self {
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("toml") => Self::Toml,
            _ => Self::JsonLines,
        }
    }
}

/// Something wrong at one place in a file of cases.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    /// An error stops the run; a warning does not.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to write instead.
    pub help: Option<String>,
    span: Range<usize>,
    /// A word within the span to point at, rather than the whole case.
    focus: Option<String>,
    /// Whether that word should have been the name of a tool.
    is_missing_tool: bool,
}

impl Problem {
    fn error(span: &Range<usize>, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            help: None,
            span: span.clone(),
            focus: None,
            is_missing_tool: false,
        }
    }

    fn warning(self) -> Self {
        let severity = Severity::Warning;
        Self { severity, ..self }
    }

    fn at(self, word: &str) -> Self {
        let focus = Some(word.to_owned());
        Self { focus, ..self }
    }

    fn help(self, help: impl Into<String>) -> Self {
        let help = Some(help.into());
        Self { help, ..self }
    }

    /// Suggests the candidate that the word in focus is most likely a misspelling of.
    fn suggest<'a>(&mut self, candidates: impl IntoIterator<Item = &'a str>) {
        let meant = self
            .focus
            .as_deref()
            .and_then(|word| nearest(word, candidates));
        self.help = meant.map(|name| format!("did you mean `{name}`?"));
    }
}

/// The cases of one file, with the text that they were read from.
#[derive(Debug, Clone)]
pub struct CaseFile {
    /// The file's name, for messages.
    pub name: String,
    /// The cases that could be read, in order.
    pub cases: Vec<Case>,
    text: String,
    unreadable: Vec<Problem>,
}

impl CaseFile {
    /// Reads every case that it can. [`CaseFile::problems`] tells of the rest.
    pub fn parse(name: &str, text: &str, format: CaseFormat) -> Self {
        // A prompt of several lines must make the same request from any checkout, or the cache misses.
        let text = (text.trim_start_matches('\u{feff}').replace("\r\n", "\n")).replace('\r', "\n");
        let (cases, unreadable) = read::cases(&text, format);
        Self {
            name: name.to_owned(),
            cases,
            text,
            unreadable,
        }
    }

    /// Everything that is wrong with the file, or that does not fit these tools, in file order.
    pub fn problems(&self, tools: &Toolset) -> Vec<Problem> {
        let mut problems = self.unreadable.clone();
        problems.extend(self.cases.iter().flat_map(|case| faults(case, tools)));
        problems.sort_by_key(|problem| problem.span.start);
        // Cases for another server miss every tool, and each suggestion searches the whole list.
        let missing = problems
            .iter_mut()
            .filter(|problem| problem.is_missing_tool);
        for problem in missing.take(MOST_SUGGESTIONS) {
            problem.suggest(tools.entries().iter().map(Entry::name));
        }
        // A warning holds for every case that shares its cause, so once is enough.
        let mut warned = std::collections::HashSet::new();
        problems.retain(|problem| {
            problem.severity == Severity::Error || warned.insert(problem.message.clone())
        });
        problems
    }

    /// A problem as a message that quotes its line.
    pub fn diagnostic(&self, problem: &Problem) -> Diagnostic {
        let Range { start, end } = problem.span;
        let source = self.text.get(start..end).unwrap_or_default();
        let focus = problem.focus.as_deref().and_then(|word| {
            let as_written = [format!("\"{word}\""), format!("{word} =")];
            let at = (source.find(&as_written[0]).map(|quote| quote + 1))
                .or_else(|| source.find(&as_written[1]))?;
            Some(start + at..start + at + word.len())
        });
        let first_line = start..start + source.lines().next().map_or(0, str::len);
        let excerpt = Excerpt::file(&self.name, &self.text).mark(focus.unwrap_or(first_line), "");
        let diagnostic = Diagnostic::new(problem.severity, &problem.message).excerpt(excerpt);
        match &problem.help {
            Some(help) => diagnostic.help(help),
            None => diagnostic,
        }
    }

    /// Keeps `count` cases, in file order. A seed always picks the same prompts, and adding a case
    /// to the file displaces at most one of them.
    pub fn sample(&mut self, count: usize, seed: u64) {
        self.cases.sort_by_cached_key(|case| {
            crate::client::sha256(&[format!("{seed}\n{}", case.prompt).as_bytes()])
        });
        self.cases.truncate(count);
        self.cases.sort_by_key(|case| case.span.start);
    }
}
