//! The support level is declared, never written into the description.

use std::cell::LazyCell;

use super::{Check, Definition, Report, Rule};
use crate::{Description, Draft, Level, Place, text};

/// `level-in-text`.
pub const RULE: Rule = Rule(&Definition {
    id: "level-in-text",
    reason: "The server adds the level's sentence itself, so a written one is sent twice and outlives the level.",
    bad: "Beta: search tickets by title.",
    good: "Search tickets by title. (with `beta = \"…\"` as the level)",
    check: Check::Text(check),
});

fn check(tool: &Draft, _: &Description, report: &mut Report) {
    let sentences = LazyCell::new(|| Vec::from_iter(text::sentence_starts(&tool.description)));
    let is_marked = |(_, word): &(usize, &str)| word.ends_with([':', '.', ')', ']', '*']);
    for (at, word) in text::words_at(&tool.description).filter(is_marked) {
        let bare = word.trim_matches(|c: char| !c.is_alphabetic());
        let Some(level) = Level::NAMES
            .into_iter()
            .find(|level| level.eq_ignore_ascii_case(bare))
        else {
            continue;
        };
        let as_label = sentences.contains(&at) && word.trim_end_matches('*').ends_with([':', '.']);
        let as_badge =
            word.starts_with(['(', '[']) && word.trim_end_matches(['.', ':']).ends_with([')', ']']);
        if (as_label || as_badge) && !word.contains('`') {
            report.add(
                Place::Description(at..at + word.len()),
                format!("the level \"{bare}\" is written into the description"),
                format!("remove it, and declare the level as `{level}`: the server tells the model itself"),
            );
        }
    }
}
