//! A parameter's description is not filler.

use super::{Check, Definition, Report, Rule};
use crate::{Field, Place, text};

/// `filler-text`.
pub const RULE: Rule = Rule(&Definition {
    id: "filler-text",
    reason: "Text that only repeats the name passes for a description and tells the model nothing.",
    bad: "input_data: The input data value.",
    good: "input_data: The extrusion to make. `sketch_name` and `depth` (mm) are required.",
    check: Check::Field(check),
});

const ARTICLES: [&str; 7] = ["a", "an", "the", "this", "for", "of", "to"];
const PADDING: [&str; 13] = [
    "value", "input", "data", "parameter", "parameters", "param", "argument", "arguments", "arg", "field", "string", "tool", "description",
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
    let (name, words) = (text::lower_words(name), text::lower_words(described));
    let is_padding = |word: &String| PADDING.contains(&word.as_str());
    let adds_nothing = |word: &String| name.contains(word) || ARTICLES.contains(&word.as_str()) || is_padding(word);
    let placeholder = text::identifiers(described).next().is_some_and(|first| PLACEHOLDERS.contains(&first));
    placeholder || words.is_empty() || words == name || (words.iter().all(adds_nothing) && words.iter().any(is_padding))
}
