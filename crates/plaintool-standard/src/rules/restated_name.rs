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
    "a", "an", "the", "this", "to", "for", "of", "tool", "function", "handle", "handler", "perform", "run", "execute", "do", "does", "operation",
];

fn check(tool: &Draft, description: &Description, report: &mut Report) {
    let sentence = description.first_sentence();
    let name = text::lower_words(&tool.name);
    let says_nothing = |word: &String| {
        let known = name.iter().map(String::as_str).chain(EMPTY_WORDS);
        known.map(singular).any(|known| known == singular(word))
    };
    if text::lower_words(&tool.description[sentence.clone()]).iter().all(says_nothing) {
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
