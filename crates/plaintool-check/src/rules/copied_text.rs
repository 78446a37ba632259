use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use super::{Check, Definition};
use crate::model::{Parameter, Server, Subject};
use crate::prose::names::{Word, squash, stem, words};
use crate::prose::{choices, opening};
use crate::{Finding, Severity};

pub const RULE: Definition = Definition {
    id: "copied-text",
    summary: "A description was written for another tool or parameter. It is only a note for what looks like one tool under two names.",
    reason: "An agent trusts the text over the name, so it cannot tell the two apart or picks the wrong one.",
    bad: r#"
[{"name": "start_timer", "description": "Start timing the current task."},
 {"name": "stop_timer", "description": "Start timing the current task."}]"#,
    good: r#"
[{"name": "start_timer", "description": "Start timing the current task."},
 {"name": "stop_timer", "description": "Stop the clock and log the time spent."}]"#,
    check: Check::Server(check),
};

fn check(server: &Server<'_>, findings: &mut Vec<Finding>) {
    same_description(server, findings);
    for tool in &server.tools {
        same_as_sibling(tool, findings);
    }
    shared_selector(server, findings);
}

fn same_description(server: &Server<'_>, findings: &mut Vec<Finding>) {
    let mut first_with = HashMap::default();
    for tool in server
        .tools
        .iter()
        .filter(|tool| !tool.description.trim().is_empty())
    {
        let first: &Subject<'_> = first_with.entry(tool.description.trim()).or_insert(tool);
        if first.name == tool.name || tool.is_superseded() {
            continue;
        }
        let fit = |each: &Subject<'_>| {
            shared_words(each.name, &tool.description[opening(tool.description)])
        };
        let (copy, original) = if fit(tool) > fit(first) {
            (first, tool)
        } else {
            (tool, first)
        };
        let message = format!(
            "`{}` has the same description as `{}`",
            copy.name, original.name
        );
        let (severity, help) = if is_alias(copy, original) {
            (
                Severity::Note,
                "if they are one tool, serve it once; if not, say how they differ",
            )
        } else {
            (
                Severity::Warning,
                "say what this tool does that the other does not",
            )
        };
        let finding = Finding::new(severity, "/description", message).help(help);
        findings.push(
            finding
                .cause(first.name)
                .quote(copy.passage(), opening(copy.description))
                .on(copy),
        );
    }
}

/// Whether they take the same arguments, and one's name holds the other's.
fn is_alias(one: &Subject<'_>, other: &Subject<'_>) -> bool {
    let holds = |long: &Subject<'_>, short: &Subject<'_>| {
        let own: HashSet<&Word> = long.words.iter().collect();
        short.words.iter().all(|word| own.contains(word))
    };
    one.input.root == other.input.root && (holds(one, other) || holds(other, one))
}

fn shared_words(name: &str, text: &str) -> usize {
    words(name)
        .filter(|part| words(text).any(|word| stem(&word) == stem(part)))
        .count()
}

/// `end_date` described as "The start date", like `start_date` beside it.
fn same_as_sibling(tool: &Subject<'_>, findings: &mut Vec<Finding>) {
    let mut first_with: HashMap<_, &Parameter<'_>> = HashMap::default();
    // Text that is reached through a reference describes a type, and is shared on purpose.
    let described = tool
        .parameters
        .iter()
        .filter(|each| !each.description.is_empty() && !each.is_described_by_its_type());
    for parameter in described {
        let object = &parameter.pointer[..parameter.pointer.rfind('/').unwrap_or(0)];
        let first = match first_with.entry((object, parameter.description)) {
            Entry::Occupied(first) => *first.get(),
            Entry::Vacant(place) => {
                place.insert(parameter);
                continue;
            }
        };
        for (copy, original) in [(parameter, first), (first, parameter)] {
            if let Some(passage) = copy
                .own_passage()
                .filter(|_| describes_only(original, copy))
            {
                let message = format!("`{}` has the description of `{}`", copy.name, original.name);
                let finding = Finding::warning(passage.pointer(), message)
                    .help(format!("say what `{}` is", copy.name));
                findings.push(finding.quote(passage, opening(passage.text)).on(tool));
            }
        }
    }
}

/// Whether their shared text has what sets `original` apart, and nothing that sets `copy` apart.
fn describes_only(original: &Parameter<'_>, copy: &Parameter<'_>) -> bool {
    let text = &copy.description[opening(copy.description)];
    let apart = |own: &str, other: &str| -> Vec<Word> {
        words(own)
            .filter(|word| shared_words(word, other) == 0)
            .collect()
    };
    let (of_original, of_copy) = (
        apart(original.name, copy.name),
        apart(copy.name, original.name),
    );
    let is_alias =
        squash(copy.name) == squash(original.name) || of_original.is_empty() || of_copy.is_empty();
    // One word may only say which other parameter it goes with.
    !is_alias
        && text.contains(' ')
        && of_original.iter().all(|word| shared_words(word, text) == 1)
        && of_copy.iter().all(|word| shared_words(word, text) == 0)
}

/// Tools that are each named for one value of a parameter, and all still offer every value.
fn shared_selector(server: &Server<'_>, findings: &mut Vec<Finding>) {
    let mut sharers: HashMap<_, Vec<(&Subject<'_>, &Parameter<'_>)>> = HashMap::default();
    for tool in &server.tools {
        for parameter in tool
            .parameters
            .iter()
            .filter(|each| each.description.contains([',', '|']) && each.is("string"))
        {
            sharers
                .entry((parameter.name, parameter.description))
                .or_default()
                .push((tool, parameter));
        }
    }
    for ((name, description), tools) in sharers.into_iter().filter(|(_, tools)| tools.len() > 1) {
        let Some(list) = choices::stated(description) else {
            continue;
        };
        let values: HashSet<String> = list
            .values
            .iter()
            .map(|value| value.to_lowercase())
            .collect();
        let named_for = |tool: &Subject<'_>| {
            tool.words
                .last()
                .filter(|word| values.contains(word.as_str()))
                .cloned()
        };
        let claimed: HashSet<Word> = tools
            .iter()
            .filter_map(|(tool, _)| named_for(tool))
            .collect();
        for (tool, parameter) in tools.iter().filter(|_| claimed.len() > 1) {
            if let (Some(value), Some(passage)) = (named_for(tool), parameter.own_passage()) {
                let message = format!(
                    "`{}` is for {value}, yet its `{name}` offers what its siblings are for",
                    tool.name
                );
                let finding = Finding::warning(&parameter.pointer, message)
                    .help("remove the parameter from these tools, or merge them into one");
                findings.push(
                    finding
                        .cause(name)
                        .quote(passage, list.bytes.clone())
                        .on(tool),
                );
            }
        }
    }
}
