//! The fields that "Returns:" names exist.

use std::collections::HashSet;

use super::{Check, Definition, Report, Rule};
use crate::{Description, Draft, Fault, Part, Place, text};

/// `returns-fields`.
pub const RULE: Rule = Rule(&Definition {
    id: "returns-fields",
    reason: "A model looks for the field that it was promised, and reports a failure or invents a value when it is not there.",
    bad: "Returns: its `ticket_id`. (the field is `id`)",
    good: "Returns: its `id`.",
    check: Check::Server(check),
});

/// JSON's own words, and the fields that a server adds around a result.
const ALWAYS_KNOWN: [&str; 5] = ["true", "false", "null", "result", "warning"];

/// Each name that "Returns:" promises, with the fault that the tool has if its result lacks it.
///
/// The macros cannot see the result's fields, so they leave that look-up to the compiler.
pub fn claims(tool: &Draft) -> Vec<(&str, Fault)> {
    let Some(returns) = Description::parse(&tool.description).range(Part::Returns) else {
        return Vec::new();
    };
    let mut claims = Vec::new();
    for span in text::code_spans(&tool.description[returns.clone()]).filter(|span| !span.linked) {
        // A path such as `items[].id` promises its last name; anything else is an example value.
        let mut path = span.text.split('.').map(|name| name.trim_end_matches("[]"));
        let is_path = path
            .clone()
            .all(|name| text::is_identifier(name) && !name.contains('-'));
        let Some(name) = path
            .next_back()
            .filter(|name| is_path && !ALWAYS_KNOWN.contains(name))
        else {
            continue;
        };
        let fault = RULE.fault(
            &tool.name,
            Place::Description(returns.start + span.range.start..returns.start + span.range.end),
            format!("\"Returns:\" names `{name}`, which is not a field of the result"),
            "name a field that the result has; put an example value in quotes, and write another tool as [`other_tool`]",
        );
        claims.push((name, fault));
    }
    claims
}

fn check(tools: &[Draft], report: &mut Report) {
    let served: HashSet<&str> = tools.iter().map(|tool| tool.name.as_str()).collect();
    for tool in tools.iter().filter(|tool| tool.result_names.complete) {
        let broken = claims(tool)
            .into_iter()
            .filter(|(name, _)| !tool.uses_name(name) && !served.contains(name));
        report.faults.extend(broken.map(|(_, fault)| fault));
    }
}
