//! A description says what the tool changes, in agreement with its effect.

use super::{Check, Definition, Report, Rule};
use crate::{Description, Draft, Effect, Part, Place};

/// `effect-statement`.
pub const RULE: Rule = Rule(&Definition {
    id: "effect-statement",
    reason: "A model takes care over a write only when it knows that it is one, and the user confirms that very sentence.",
    bad: "Read-only. (on a tool that adds)",
    good: "Changes: adds a ticket.",
    check: Check::Text(check),
});

fn check(tool: &Draft, description: &Description, report: &mut Report) {
    let (read_only, changes) = (
        description.range(Part::ReadOnly),
        description.range(Part::Changes),
    );
    match (tool.effect, read_only, changes) {
        (effect, None, None) => report.add(
            Place::Description(description.gap_for(Part::ReadOnly)),
            "the description does not say what the tool changes",
            match effect {
                Some(Effect::Reads) => "before \"Returns:\", add \"Read-only.\"",
                Some(_) => "before \"Returns:\", add a sentence such as \"Changes: adds a ticket.\"",
                None => "before \"Returns:\", add \"Read-only.\" or a sentence such as \"Changes: adds a ticket.\"",
            },
        ),
        (Some(Effect::Reads), _, Some(changes)) => report.add(
            Place::Description(changes),
            "the description says \"Changes:\", but the effect is `reads`",
            "write \"Read-only.\", or declare the effect as `adds`, `sets`, `overwrites` or `discards`",
        ),
        (Some(effect), Some(read_only), _) if effect != Effect::Reads => report.add(
            Place::Description(read_only),
            format!("the description says \"Read-only.\", but the effect is `{effect}`"),
            "write what it changes, as in \"Changes: adds a ticket.\", or declare the effect as `reads`",
        ),
        (_, _, Some(changes)) if tool.description[changes.clone()].split_whitespace().count() == 1 => report.add(
            Place::Description(changes),
            "nothing follows \"Changes:\"",
            "write what it changes, as in \"Changes: adds a ticket.\"",
        ),
        _ => {}
    }
}
