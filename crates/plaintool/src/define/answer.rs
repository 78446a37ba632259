//! Serialises what a tool returns, once, within the result cap.

use std::io;

use serde::Serialize;

use crate::{Content, Error, Result, WithContent, paging::with_item_limit};

/// The most binary content in one result. Anthropic's API takes no larger image.
const MAX_BINARY_BYTES: usize = 5 << 20;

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
pub(crate) struct Output {
    /// One JSON object, on one line.
    pub json: String,
    pub content: Vec<Content>,
}

/// Whether a tool's values go inside `{"result": …}`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wrap {
    Always,
    UnlessObject,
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
                "The change was made, so do not repeat the call."
            } else {
                "Ask for less, with a narrower query, a filter or a smaller range."
            };
            Error::too_large(format!("{what} {advice}"))
        };
        let (text_bytes, binary_bytes) = content
            .iter()
            .map(Content::size)
            .fold((0, 0), |all, one| (all.0 + one.0, all.1 + one.1));
        if binary_bytes > MAX_BINARY_BYTES {
            return Err(too_large(format!(
                "The result has {binary_bytes} bytes of images or other data, and the limit is {MAX_BINARY_BYTES}."
            )));
        }

        let attempt = |items: usize| {
            with_item_limit(items, || {
                self.serialise(&value, cap.saturating_sub(text_bytes))
            })
        };
        let (whole, page_length) = attempt(usize::MAX);
        let mut best = whole?;
        // Find the longest page that fits.
        let (mut fits, mut overflows) = (0, if best.is_some() { 0 } else { page_length });
        while fits + 1 < overflows {
            let items = fits.midpoint(overflows);
            match attempt(items).0? {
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
        Ok(Output { json, content })
    }

    /// The value as a JSON object, or `None` if that is over the cap.
    fn serialise(self, value: &impl Serialize, cap: usize) -> Result<Option<String>> {
        let mut capped = Capped {
            bytes: Vec::with_capacity(256),
            cap,
        };
        match serde_json::to_writer(&mut capped, value) {
            Err(error) if error.is_io() => return Ok(None),
            other => other?,
        }
        let mut json = capped.bytes;
        if self.wrap == Wrap::Always || json.first() != Some(&b'{') {
            json.splice(..0, *br#"{"result":"#);
            json.push(b'}');
        }
        // A `RawValue` may bring its own line breaks, which would split a message on stdio.
        if memchr::memchr3(b'\n', b'\r', b'\t', &json).is_some() {
            json.retain(|byte| !matches!(byte, b'\n' | b'\r' | b'\t'));
        }
        Ok(if json.len() <= cap {
            Some(String::from_utf8(json)?)
        } else {
            None
        })
    }
}

/// A buffer that stops growing at the cap, so that a huge value is given up on early.
struct Capped {
    bytes: Vec<u8>,
    cap: usize,
}

impl Capped {
    #[cold]
    fn grow_for(&mut self, piece: &[u8]) -> io::Result<()> {
        if self.bytes.len() + piece.len() > self.cap {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.extend_from_slice(piece);
        Ok(())
    }
}

impl io::Write for Capped {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.write_all(piece).map(|()| piece.len())
    }

    // serde_json writes every quote and comma on its own, and those must become single stores.
    #[inline(always)]
    fn write_all(&mut self, piece: &[u8]) -> io::Result<()> {
        if piece.len() > self.bytes.capacity() - self.bytes.len() {
            return self.grow_for(piece);
        }
        self.bytes.extend_from_slice(piece);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
