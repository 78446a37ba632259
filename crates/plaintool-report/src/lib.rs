//! Diagnostics, terminal text and HTML pages for plaintool's reports.
//!
//! Tool names and descriptions are written by strangers. Everything here that takes text escapes
//! it for its destination, so callers pass text as it came.

mod diagnostic;
pub mod escape;
pub mod html;
mod style;
mod table;

use std::borrow::Cow;

pub use diagnostic::{Diagnostic, Excerpt, Severity};
pub use style::{Style, Tone};
pub use table::{Cell, Table};

/// A number with its noun: `1 tool`, `3 tools`. The noun must form its plural with "s".
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// The text or, when it has more characters than this, that many of them and "…".
pub fn shorten(text: &str, most_characters: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most_characters) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}
