//! A tool that a description points to is served.

use std::collections::{BTreeSet, HashMap};
use std::ops::Bound::{Excluded, Unbounded};
use std::ops::Range;

use super::{Check, Definition, Report, Rule};
use crate::{Draft, Level, Place, draft, text};

/// `dangling-reference`.
pub const RULE: Rule = Rule(&Definition {
    id: "dangling-reference",
    reason: "A model follows the advice, calls a tool that is not there, and is left with no way forward.",
    bad: "For an existing ticket, use [`find_tickets`].",
    good: "For an existing ticket, use [`find_ticket`].",
    check: Check::Server(check),
});

fn check(tools: &[Draft], report: &mut Report) {
    let served: BTreeSet<&str> = tools.iter().map(|tool| tool.name.as_str()).collect();
    let mut suggestions = HashMap::new();
    for tool in tools {
        let mut require = |name: &str, place: Place| {
            if !served.contains(name) {
                let near = suggestions
                    .entry(name.to_owned())
                    .or_insert_with(|| suggestion(name, &served));
                let help = match near {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => "register that tool, or remove the reference".to_owned(),
                };
                report.on(tool).add(
                    place,
                    format!("it points to `{name}`, which this server does not have"),
                    help,
                );
            }
        };
        for (name, range) in references(&tool.description, tool) {
            require(name, Place::Description(range));
        }
        draft::walk(&tool.parameters, &mut Vec::new(), &mut |path, field| {
            for span in text::code_spans(&field.description)
                .filter(|span| span.linked && is_tool_like(span.text))
            {
                require(span.text, Place::parameter(path));
            }
        });
        if let Some(replacement) = tool.level.as_ref().and_then(Level::replacement) {
            require(replacement, Place::Attributes);
        }
    }
}

/// The nearest served name. Comparing with every tool of a very large server would be quadratic.
fn suggestion<'a>(name: &str, served: &BTreeSet<&'a str>) -> Option<&'a str> {
    const NEIGHBOURS: usize = 100;
    let before = served
        .range::<str, _>((Unbounded, Excluded(name)))
        .rev()
        .take(NEIGHBOURS);
    let after = served
        .range::<str, _>((Excluded(name), Unbounded))
        .take(NEIGHBOURS);
    text::nearest(name, before.chain(after).copied())
}

/// In a field's doc comment, a link that starts with a capital is rustdoc's link to a type.
fn is_tool_like(name: &str) -> bool {
    text::is_identifier(name) && name.starts_with(char::is_lowercase)
}

/// The checked references, and the names in "use `other_tool`" that are not the tool's own fields.
fn references<'a>(
    description: &'a str,
    tool: &'a Draft,
) -> impl Iterator<Item = (&'a str, Range<usize>)> {
    text::code_spans(description)
        .filter(|span| {
            let before = description[..span.range.start]
                .split_whitespace()
                .next_back();
            let advised = before.is_some_and(|word| word.eq_ignore_ascii_case("use"));
            span.linked
                || (advised
                    && is_tool_like(span.text)
                    && span.text.contains('_')
                    && !tool.uses_name(span.text))
        })
        .map(|span| (span.text, span.range))
}
