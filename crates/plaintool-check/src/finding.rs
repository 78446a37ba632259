//! One thing that is wrong, where it is and what to write.

use std::ops::Range;

use plaintool_report::Severity;
use serde::Serialize;

use crate::model::{Passage, Subject};

/// One occurrence of one rule's defect.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule's id.
    pub rule: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// The server's name in a client's config file, when it came from one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// The tool's name; `None` for a fault of the server itself.
    pub tool: Option<String>,
    /// A JSON pointer within the tool or, without one, within the server.
    pub pointer: String,
    /// What is wrong.
    pub message: String,
    /// What to write.
    pub help: String,
    /// Findings of one rule with the same cause are put right by one change, and shown as one.
    #[serde(skip)]
    pub(crate) cause: String,
    /// The tool's position in its catalog, since names may repeat.
    #[serde(skip)]
    pub(crate) position: Option<usize>,
    /// The server's position among those checked.
    #[serde(skip)]
    pub(crate) origin: Option<usize>,
    #[serde(skip)]
    pub(crate) quote: Option<Quote>,
    /// Its line in a client's config file.
    #[serde(skip)]
    pub(crate) line: Option<usize>,
    /// It rests on an unconfirmed limit, so nothing may make it an error.
    #[serde(skip)]
    pub(crate) unconfirmed: bool,
}

/// Some bytes of the string at a pointer.
#[derive(Debug, Clone)]
pub(crate) struct Quote {
    pub pointer: String,
    pub bytes: Range<usize>,
}

impl Finding {
    pub(crate) fn new(
        severity: Severity,
        pointer: impl Into<String>,
        message: impl Into<String>,
    ) -> Self {
        Finding {
            rule: "",
            severity,
            server: None,
            tool: None,
            pointer: pointer.into(),
            message: message.into(),
            help: String::new(),
            cause: String::new(),
            position: None,
            origin: None,
            quote: None,
            line: None,
            unconfirmed: false,
        }
    }

    pub(crate) fn error(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, pointer, message)
    }

    pub(crate) fn warning(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, pointer, message)
    }

    pub(crate) fn note(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, pointer, message)
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.help = help.into();
        self
    }

    /// Names the cause. Without one, findings share a cause when their messages are the same.
    pub(crate) fn cause(mut self, cause: impl Into<String>) -> Self {
        self.cause = cause.into();
        self
    }

    /// Underlines some bytes of a passage.
    pub(crate) fn quote(self, passage: Passage<'_>, bytes: Range<usize>) -> Self {
        let bytes = passage.offset + bytes.start..passage.offset + bytes.end;
        self.quote_at(passage.pointer(), bytes)
    }

    /// Underlines some bytes of the string at a pointer.
    pub(crate) fn quote_at(mut self, pointer: impl Into<String>, bytes: Range<usize>) -> Self {
        self.quote = Some(Quote {
            pointer: pointer.into(),
            bytes,
        });
        self
    }

    /// Names the tool, for a rule that looks at a whole server.
    pub(crate) fn on(mut self, tool: &Subject<'_>) -> Self {
        self.position = Some(tool.position);
        self
    }

    pub(crate) fn cause_or_message(&self) -> &str {
        if self.cause.is_empty() {
            &self.message
        } else {
            &self.cause
        }
    }
}
