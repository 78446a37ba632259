//! A planned tool, and only a planned tool, says that it cannot run yet.

use super::{Check, Definition, Report, Rule};
use crate::{Description, Draft, Level, Part, Place, text};

/// `planned-wording`.
pub const RULE: Rule = Rule(&Definition {
    id: "planned-wording",
    reason: "A model that is not told will call the tool, fail, and try again with other arguments.",
    bad: "Merge two tickets into one. Use it to …",
    good: "Merge two tickets into one. Not available yet: nothing implements it, so every call returns an error with error_type: \"not_supported\". Use it to … Returns: once available, …",
    check: Check::Text(check),
});

const WORDING: &str = "right after the first sentence, write: Not available yet: nothing implements it, so every call \
    returns an error with error_type: \"not_supported\". It is planned for a future release.";

fn check(tool: &Draft, description: &Description, report: &mut Report) {
    let Some(level) = &tool.level else { return };
    let first = description.first_sentence();
    match (
        matches!(level, Level::Planned(_)),
        description.range(Part::Unavailable),
    ) {
        (false, None) => {}
        (false, Some(notice)) => report.add(
            Place::Description(notice),
            format!(
                "the description says \"Not available yet\", but the level is `{}`",
                level.name()
            ),
            "remove that sentence, or declare the level as `planned`",
        ),
        (true, None) => report.add(
            Place::Description(first),
            "a planned tool must say that it is not available yet",
            format!("{WORDING} Then say what it changes and returns \"once available\"."),
        ),
        (true, Some(notice)) => {
            let follows_first = tool
                .description
                .get(first.end..notice.start)
                .is_some_and(|gap| gap.trim().is_empty());
            let rest = text::as_sent(&tool.description[notice.start..]).to_lowercase();
            if !follows_first || !tool.description[notice.clone()].contains("not_supported") {
                let message =
                    "the notice must be the second sentence, and name the error `not_supported`";
                report.add(Place::Description(notice), message, WORDING);
            } else if !rest.contains("once available") {
                report.add(
                    Place::Description(description.range(Part::Returns).unwrap_or(notice)),
                    "a planned tool promises a result that it cannot give yet",
                    "phrase what it changes and returns as \"Returns: once available, …\"",
                );
            }
        }
    }
}
