//! A level below stable gives its reason, in one sentence.

use super::{Check, Definition, Report, Rule};
use crate::{Draft, Level, Place, text};

/// `level-reason`.
pub const RULE: Rule = Rule(&Definition {
    id: "level-reason",
    reason: "The reason opens the description and comes with every result, so the model knows what not to rely on.",
    bad: "beta = \"\"",
    good: "beta = \"Attachments are left out.\"",
    check: Check::Tool(check),
});

fn check(tool: &Draft, report: &mut Report) {
    let Some((level, reason)) = tool
        .level
        .as_ref()
        .and_then(|level| Some((level, level.reason()?)))
    else {
        return;
    };
    let name = level.name();
    let message = match text::sentence_starts(reason).count() {
        1 => return,
        0 => format!("the level `{name}` has no reason"),
        count => format!("the reason for `{name}` has {count} sentences"),
    };
    let help = match level {
        Level::Deprecated(_) => {
            "name the tool that replaces it: `deprecated = \"other_tool\"`".to_owned()
        }
        _ => format!(
            "say in one sentence what falls short, as in `{name} = \"Attachments are left out.\"`"
        ),
    };
    report.add(Place::Attributes, message, help);
}
