//! What `list` and `docs` say about a tool.

use plaintool_catalog::Tool;
use plaintool_report::escape::one_line;
use plaintool_standard::{Description, Effect, Hints, Level};

/// The effect that a tool's hints declare, with the protocol's defaults for any that are missing.
/// `None` when they do not say whether it writes.
pub fn effect(tool: &Tool) -> Option<Effect> {
    let hints = tool.hints();
    if hints
        .read_only
        .or((hints.destructive == Some(true)).then_some(false))?
    {
        return Some(Effect::Reads);
    }
    Effect::from_hints(Hints {
        read_only: false,
        destructive: hints.destructive.unwrap_or(true),
        idempotent: hints.idempotent.unwrap_or(false),
    })
}

/// The level that a tool is tagged with, and its description without that level's opening.
pub fn level_and_text(tool: &Tool) -> (Option<Level>, &str) {
    match tool
        .level()
        .and_then(|level| Level::split_description(level, tool.description()))
    {
        Some((level, text)) => (Some(level), text),
        None => (None, tool.description()),
    }
}

/// The first sentence of the description's first paragraph, on one line.
pub fn summary(tool: &Tool) -> String {
    let mut lines = level_and_text(tool).1.trim_start().lines().map(str::trim);
    let first = lines.next();
    // A heading or a list ends the paragraph as an empty line does.
    let rest = lines.take_while(|line| {
        !(line.is_empty() || line.ends_with(':') || line.starts_with(['-', '*', '#']))
    });
    let paragraph = one_line(&first.into_iter().chain(rest).collect::<Vec<_>>().join(" "));
    paragraph[Description::parse(&paragraph).first_sentence()].to_owned()
}

/// A name as clients accept it for a server's key: letters, digits, `-` and `_`.
pub fn key_for(name: &str) -> String {
    let words =
        name.split(|character: char| !(character.is_ascii_alphanumeric() || character == '_'));
    let key = words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    if key.is_empty() {
        "server".to_owned()
    } else {
        key
    }
}
