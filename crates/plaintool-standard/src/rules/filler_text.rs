//! A parameter's description is not filler.

use super::{Check, Definition, Report, Rule};
use crate::{Field, Place, text};

/// `filler-text`.
pub const RULE: Rule = Rule(&Definition {
    id: "filler-text",
    reason: "Text that only repeats the name passes for a description and tells the model nothing.",
    bad: "city: The city value.",
    good: "city: Where to forecast, such as Lisbon.",
    check: Check::Field(check),
});

const ARTICLES: [&str; 7] = ["a", "an", "the", "this", "for", "of", "to"];
const PADDING: [&str; 13] = [
    "value",
    "input",
    "data",
    "parameter",
    "parameters",
    "param",
    "argument",
    "arguments",
    "arg",
    "field",
    "string",
    "tool",
    "description",
];
const PLACEHOLDERS: [&str; 5] = ["TODO", "TBD", "FIXME", "XXX", "Lorem"];

fn check(path: &[&str], field: &Field, report: &mut Report) {
    let described = field.description.trim();
    if !described.is_empty() && is_filler(&field.name, described) {
        report.add(
            Place::parameter(path),
            format!("\"{described}\" says nothing about `{}`", path.join(".")),
            "say what it holds, with its unit or an example",
        );
    }
}

fn is_filler(name: &str, described: &str) -> bool {
    let (name, words) = (text::words(name), text::words(described));
    if text::identifiers(described)
        .next()
        .is_some_and(|first| PLACEHOLDERS.contains(&first))
    {
        return true;
    }
    let adds_nothing = |word| text::is_among(word, name.clone().chain(ARTICLES).chain(PADDING));
    let is_bare_name = || {
        words
            .clone()
            .map(str::to_lowercase)
            .eq(name.clone().map(str::to_lowercase))
    };
    // "The city." may be all that there is to say; "City" and "The city value." are not.
    words.clone().all(adds_nothing)
        && (words.clone().next().is_none()
            || is_bare_name()
            || words.clone().any(|word| text::is_among(word, PADDING)))
}
