//! Serialises what a tool returns, once, within the result cap.

mod writer;

use serde::Serialize;

use crate::{
    Content, Error, ErrorType, Result, WithContent, error::Signal, scrubber::scrub_json,
    whole::Whole,
};

/// The most binary content in one result. Anthropic's API takes no larger image.
const MAX_BINARY_BYTES: usize = 5 << 20;

const CHANGE_WAS_MADE: &str = "The change was made, so do not repeat the call.";

/// What a tool can return: anything serialisable, with or without content blocks.
#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    note = "put `#[data]` on the type, or return a `Result` of one that has it"
)]
pub trait Answer {
    /// The part that becomes JSON.
    type Value: Serialize;

    /// Separates that from the content blocks.
    fn split(self) -> WithContent<Self::Value>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize> Answer for T {
    type Value = T;

    fn split(self) -> WithContent<T> {
        WithContent::new(self)
    }
}

impl<T: Serialize> Answer for WithContent<T> {
    type Value = T;

    fn split(self) -> Self {
        self
    }
}

/// A tool's successful result.
#[derive(Clone)]
pub(crate) enum Output {
    /// One JSON object on one line, and the blocks that follow it.
    Value(String, Vec<Content>),
    /// From an imported tool, and already scrubbed.
    Whole(Whole),
}

/// Whether a tool's values go inside `{"result": …}`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wrap {
    Always,
    UnlessObject,
    /// The value is the whole of an MCP result.
    Never,
}

/// How a tool's values become results.
#[derive(Clone, Copy)]
pub(super) struct Encoding {
    pub wrap: Wrap,
    /// Whether the tool has changed something by the time that it returns.
    pub writes: bool,
}

impl Encoding {
    pub fn encode(self, answer: impl Answer, cap: usize) -> Result<Output> {
        let WithContent { value, content } = answer.split();
        let too_large = |what: String| {
            let advice = if self.writes {
                CHANGE_WAS_MADE
            } else {
                "Ask for less, with a narrower query, a filter or a smaller range."
            };
            Error::too_large(format!("{what} {advice}"))
        };
        let whole = (self.wrap == Wrap::Never)
            .then(|| self.whole(&value, cap))
            .transpose()?;
        let (text_bytes, binary_bytes) = content
            .iter()
            .map(Content::size)
            .fold(whole.as_ref().map_or((0, 0), Whole::size), |all, one| {
                (all.0 + one.0, all.1 + one.1)
            });
        if binary_bytes > MAX_BINARY_BYTES {
            return Err(too_large(format!(
                "The result has {binary_bytes} bytes of images or other data, and the limit is {MAX_BINARY_BYTES}."
            )));
        }

        match whole {
            Some(whole) if text_bytes <= cap => return Ok(Output::Whole(whole)),
            Some(_) => {
                return Err(too_large(format!(
                    "The result is over this server's limit of {cap} bytes."
                )));
            }
            None => {}
        }

        let attempt = |items: usize| {
            self.serialise(&value, cap.saturating_sub(text_bytes), items)
                .map_err(|error| self.unwritable(error))
        };
        let (mut best, page_length) = attempt(usize::MAX)?;
        // Find the longest page that fits.
        let (mut fits, mut overflows) = (0, if best.is_some() { 0 } else { page_length });
        while fits + 1 < overflows {
            let items = fits.midpoint(overflows);
            match attempt(items)?.0 {
                Some(json) => (best, fits) = (Some(json), items),
                None => overflows = items,
            }
        }
        let subject = if page_length > 0 {
            "The first item of this page alone"
        } else {
            "The result"
        };
        let json = best.ok_or_else(|| {
            too_large(format!(
                "{subject} is over this server's limit of {cap} bytes."
            ))
        })?;
        Ok(Output::Value(json, content))
    }

    /// An imported tool's result, or the error that it holds.
    fn whole(self, value: &impl Serialize, cap: usize) -> Result<Whole> {
        let read = || -> Result<Whole> {
            let (json, _) = self.serialise(value, usize::MAX, usize::MAX)?;
            Ok(Whole::parse(&scrub_json(json.unwrap_or_default()))?)
        };
        let whole = read().map_err(|error| self.unwritable(error))?;
        let Some(message) = whole.failure() else {
            return Ok(whole);
        };
        let error = Error::new(ErrorType::Internal, message).code("TOOL_ERROR");
        let (text_bytes, binary_bytes) = whole.size();
        if text_bytes > cap || binary_bytes > MAX_BINARY_BYTES {
            return Err(error);
        }
        Err(error.with_signal(Signal::Failed(whole)))
    }

    /// The error for a value that JSON cannot hold.
    fn unwritable(self, error: Error) -> Error {
        if !self.writes {
            return error;
        }
        crate::logging::cited(&format!("a write's result cannot be sent: {error}"));
        let message = "The result cannot be written as JSON; the cause is in the server's log.";
        Error::new(ErrorType::Internal, format!("{message} {CHANGE_WAS_MADE}"))
    }

    /// The value as a JSON object, or `None` if that is over the cap; and its longest page.
    fn serialise(
        self,
        value: &impl Serialize,
        cap: usize,
        items: usize,
    ) -> Result<(Option<String>, usize)> {
        let (json, page_length) = writer::write(value, cap, items)?;
        let Some(mut json) = json else {
            return Ok((None, page_length));
        };
        if self.wrap == Wrap::Always
            || (self.wrap == Wrap::UnlessObject && json.first() != Some(&b'{'))
        {
            json.splice(..0, *br#"{"result":"#);
            json.push(b'}');
        }
        // A `RawValue` may bring its own line breaks, which would split a message on stdio.
        if memchr::memchr3(b'\n', b'\r', b'\t', &json).is_some() {
            json.retain(|byte| !matches!(byte, b'\n' | b'\r' | b'\t'));
        }
        let json = String::from_utf8(json)?;
        Ok(((json.len() <= cap).then_some(json), page_length))
    }
}
