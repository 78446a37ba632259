//! A description says when to use the tool.

use super::{Check, Definition, Report, Rule};
use crate::{Description, Draft, Part, Place};

/// `when-to-use`.
pub const RULE: Rule = Rule(&Definition {
    id: "when-to-use",
    reason: "A model matches the user's request against the occasion for a tool, not against its mechanism.",
    bad: "Open a new support ticket in the tracker.",
    good: "Open a new support ticket in the tracker. Use it only when the user asks to open one.",
    check: Check::Text(check),
});

fn check(_: &Draft, description: &Description, report: &mut Report) {
    if description.range(Part::Usage).is_none() {
        report.add(
            Place::Description(description.gap_for(Part::Usage)),
            "the description does not say when to use the tool",
            "after what it does, add \"Use it to …\" or \"Use it when …\"; \
             where another tool overlaps, go on with \"For …, use [`other_tool`].\"",
        );
    }
}
