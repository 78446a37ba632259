use std::ops::Range;

use super::{Check, Definition};
use crate::Finding;
use crate::model::{Parameter, Passage, Server, Subject};
use crate::prose::names::squash;
use crate::prose::{defaults, pattern, ranges, show};

pub const RULE: Definition = Definition {
    id: "default-mismatch",
    summary: "The text and the schema give different defaults.",
    reason: "An agent leaves the argument out expecting one value, and the tool runs with another.",
    bad: r#"
{"name": "start_call", "description": "Ring a phone number.",
 "inputSchema": {"type": "object", "properties": {
   "seconds": {"type": "integer", "default": 300, "description": "Longest call. Defaults to 600."}}}}"#,
    good: r#"
{"name": "start_call", "description": "Ring a phone number.",
 "inputSchema": {"type": "object", "properties": {
   "seconds": {"type": "integer", "default": 300, "description": "Longest call. Defaults to 300."}}}}"#,
    check: Check::Tool(check),
};

fn check(_: &Server<'_>, tool: &Subject<'_>, findings: &mut Vec<Finding>) {
    for parameter in &tool.parameters {
        findings.extend(
            parameter
                .passages()
                .find_map(|passage| in_passage(parameter, passage)),
        );
    }
    findings.extend(page_size(tool));
}

fn in_passage(parameter: &Parameter<'_>, passage: Passage<'_>) -> Option<Finding> {
    let default = parameter.default()?;
    let mut wrong = None;
    for stated in defaults::stated(passage.text) {
        match stated.agrees_with(default, parameter.choices().unwrap_or_default()) {
            // A text that gives the real default among others is telling cases apart.
            Some(true) => return None,
            Some(false) => wrong = wrong.or(Some(stated)),
            None => {}
        }
    }
    let wrong = wrong.filter(|stated| !stated.rest.trim_start().starts_with("for "))?;
    mismatch(parameter, wrong.value, passage, wrong.bytes)
}

/// "By default, 50 results are returned" names no parameter, but can only mean the page size.
fn page_size(tool: &Subject<'_>) -> Option<Finding> {
    let is_page_size = |each: &&Parameter<'_>| {
        each.default().is_some()
            && ["limit", "maxresults", "pagesize", "perpage", "count"]
                .contains(&squash(each.name).as_str())
    };
    let mut candidates = tool.parameters.iter().filter(is_page_size);
    let parameter = candidates.next().filter(|_| candidates.next().is_none())?;
    let claim = pattern!(
        r"[Bb]y default,? (?:only |up to |the first )?\d+ [\w ]+ are returned|(?:[Bb]y default,? (?:it )?returns) (?:only |up to |the first )?\d+ |[Rr]eturns (?:only |up to |at most |the first )?\d+ [\w ]+ by default"
    )
    .find(tool.description)?;
    let mut words = tool.description[claim.range()].split(' ');
    let stated = words.find(|word| ranges::number(word).is_some())?;
    if ranges::number(stated)? == parameter.default()?.as_f64()? {
        return None;
    }
    mismatch(parameter, stated, tool.passage(), claim.range())
}

fn mismatch(
    parameter: &Parameter<'_>,
    stated: &str,
    passage: Passage<'_>,
    bytes: Range<usize>,
) -> Option<Finding> {
    let message = format!(
        "the text says `{}` defaults to {stated}, and the schema says {}",
        parameter.name,
        show(parameter.default()?)
    );
    let finding = Finding::error(parameter.pointer_to("default"), message);
    Some(
        finding
            .help("make the two agree with what the code does")
            .quote(passage, bytes),
    )
}
