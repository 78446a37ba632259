//! What is wrong with a config file, as data.

use std::fmt;
use std::ops::Range;

use plaintool::standard::nearest;

/// One mistake in a config file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The kind of mistake, such as `unknown-key`, or the id of a rule of the standard.
    pub rule: &'static str,
    /// What is wrong.
    pub message: String,
    /// The bytes of [`Faults::text`] that it concerns.
    pub span: Range<usize>,
    /// What to write instead.
    pub help: Option<String>,
}

impl Fault {
    pub(crate) fn new(rule: &'static str, span: &Range<usize>, message: impl Into<String>) -> Self {
        Self {
            rule,
            message: message.into(),
            span: span.clone(),
            help: None,
        }
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Offers the choice that `written` is a slip for or, failing that, all of them.
    pub(crate) fn suggest(self, written: &str, choices: &[&str]) -> Self {
        match nearest(written, choices.iter().copied()) {
            Some(choice) => self.help(format!("did you mean `{choice}`?")),
            None if choices.is_empty() => self,
            None => self.help(format!("write one of: `{}`", choices.join("`, `"))),
        }
    }
}

/// Every mistake in a config file, in the file's order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Faults {
    /// The file's text, with `*` over each credential that was written out in it.
    pub text: String,
    /// The mistakes.
    pub faults: Vec<Fault>,
}

impl Faults {
    /// The line that a fault starts on, counted from 1.
    pub fn line(&self, fault: &Fault) -> usize {
        let before = self.text.bytes().take(fault.span.start);
        before.filter(|&byte| byte == b'\n').count() + 1
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for fault in &self.faults {
            writeln!(formatter, "line {}: {}", self.line(fault), fault.message)?;
        }
        Ok(())
    }
}

impl std::error::Error for Faults {}
