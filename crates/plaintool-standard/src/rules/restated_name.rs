//! The first sentence says more than the name.

use super::{Check, Definition, Report, Rule};
use crate::{Description, Draft, Place, text};

/// `restated-name`.
pub const RULE: Rule = Rule(&Definition {
    id: "restated-name",
    reason: "The model has already read the name; saying it again leaves similar tools indistinguishable.",
    bad: "Handle analyze geometry.",
    good: "Measure the volume, area and wall thickness of the active part.",
    check: Check::Text(check),
});

/// Words that can surround a name without adding to it.
const EMPTY_WORDS: [&str; 17] = [
    "a",
    "an",
    "the",
    "this",
    "to",
    "for",
    "of",
    "tool",
    "function",
    "handle",
    "handler",
    "perform",
    "run",
    "execute",
    "do",
    "does",
    "operation",
];

fn check(tool: &Draft, description: &Description, report: &mut Report) {
    let sentence = description.first_sentence();
    let known = text::words(&tool.name).chain(EMPTY_WORDS).map(singular);
    let says_nothing = |word| text::is_among(singular(word), known.clone());
    if text::words(&tool.description[sentence.clone()]).all(says_nothing) {
        report.add(
            Place::Description(sentence),
            format!("the first sentence only restates the name `{}`", tool.name),
            "say what the name cannot: what it works on, where, and what sets it apart from similar tools",
        );
    }
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').unwrap_or(word)
}
