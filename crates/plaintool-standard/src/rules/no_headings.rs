//! A description is plain sentences.

use super::{Check, Definition, Report, Rule};
use crate::{Description, Draft, Place, doc_comment};

/// `no-headings`.
pub const RULE: Rule = Rule(&Definition {
    id: "no-headings",
    reason: "Headings and docstring sections cost tokens on every turn and are written for programmers, not for the model.",
    bad: "# Usage\nUse it to find a ticket.",
    good: "Use it to find a ticket.",
    check: Check::Text(check),
});

const SECTIONS: [&str; 8] = [
    "Args:",
    "Arguments:",
    "Parameters:",
    "Raises:",
    "Example:",
    "Examples:",
    "Usage:",
    "Notes:",
];

fn check(tool: &Draft, _: &Description, report: &mut Report) {
    let mut start = 0;
    for line in tool.description.split_inclusive('\n') {
        let title = line.trim();
        if doc_comment::heading(title).is_some() || SECTIONS.contains(&title) {
            report.add(
                Place::Description(start..start + line.trim_end().len()),
                format!("the description has the heading \"{title}\""),
                "remove the heading and write plain sentences; describe each parameter on the parameter itself",
            );
        }
        start += line.len();
    }
}
