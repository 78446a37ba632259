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

/// A number with commas between its thousands.
pub fn thousands(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", thousands(number / 1000), number % 1000)
    }
}

/// Items with commas between them or, of a long list, the first `most` and a count of the rest.
pub fn some_of(items: impl IntoIterator<Item = impl ToString>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).map(|item| item.to_string());
    let shown = shown.collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}
