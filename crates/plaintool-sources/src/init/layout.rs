//! Lays text out as the strings of a config file.

use crate::config::quote;

const LINE_WIDTH: usize = 110;

/// A string that starts on a line of its own, in TOML's multi-line form.
pub(super) fn block(text: &str) -> String {
    quote(&format!("{text}\n"))
}

/// Prose as a [`block`] of short lines.
pub(super) fn paragraph(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < LINE_WIDTH => *line = format!("{line} {word}"),
            _ => lines.push(word.into()),
        }
    }
    block(&lines.join("\n"))
}
