//! Runs the description standard's rules, the same code that checks a `#[tool]`, on a catalog.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};
use plaintool_catalog::Tool;
use plaintool_schema::inline;
use plaintool_standard::rules::{
    duplicate_tool, missing_description, missing_effect, missing_level,
};
use plaintool_standard::{
    Draft, Effect, Fault, Field, Hints, Level, Place, Vocabulary, check_server, check_tool,
};

use crate::model::{Server, Subject};
use crate::rules::undescribed_parameter;
use crate::{Finding, Severity};

/// The standard's rules, each with a default rule that may report the same defect.
const TWINS: [(&str, &str); 7] = [
    ("dangling-reference", "unknown-tool"),
    ("returns-fields", "missing-result-field"),
    ("filler-text", "placeholder-text"),
    ("restated-name", "placeholder-text"),
    ("instructions-length", "client-limit"),
    ("parameter-name", "client-limit"),
    ("tool-name", "client-limit"),
];

/// The two rules that are in the default profile, run only on the tools that could break them.
pub fn check_basics(server: &Server<'_>, findings: &mut Vec<Finding>) {
    let mut seen = HashSet::default();
    for tool in &server.tools {
        let bare = || Draft {
            name: tool.name.to_owned(),
            effect: effect(tool.tool),
            ..Draft::default()
        };
        let mut faults = Vec::new();
        if tool.description.trim().is_empty() {
            faults.extend(
                check_tool(&bare())
                    .into_iter()
                    .filter(|fault| fault.rule == missing_description::RULE),
            );
        }
        if !seen.insert(tool.name) {
            faults.extend(
                check_server(&[bare(), bare()], None)
                    .into_iter()
                    .filter(|fault| fault.rule == duplicate_tool::RULE),
            );
        }
        findings.extend(locate(tool, faults));
    }
}

/// Every rule. With `is_strict`, the standard's `undescribed-parameter` replaces the lenient one.
pub fn check_all(server: &Server<'_>, is_strict: bool, findings: &mut Vec<Finding>) {
    let drafts: Vec<Draft> = server.tools.iter().map(draft).collect();
    let mut faults: Vec<Vec<Fault>> = drafts.iter().map(check_tool).collect();
    let positions: HashMap<&str, usize> = server
        .tools
        .iter()
        .map(|tool| (tool.name, tool.position))
        .collect();
    let mut found = Vec::new();
    for fault in check_server(&drafts, server.catalog.instructions.as_deref()) {
        match positions
            .get(fault.tool.as_str())
            .filter(|_| fault.place != Place::Instructions)
        {
            Some(position) => faults[*position].push(fault),
            None => found.push(finding(fault, "/instructions".to_owned())),
        }
    }
    found.extend(
        server
            .tools
            .iter()
            .zip(faults)
            .flat_map(|(tool, faults)| locate(tool, faults)),
    );

    let loser = if is_strict {
        &mut *findings
    } else {
        &mut found
    };
    loser.retain(|finding| finding.rule != undescribed_parameter::RULE.id);
    let reported = findings.iter().filter(|own| own.severity != Severity::Note);
    let reported: HashSet<_> = reported
        .map(|own| {
            (
                own.rule,
                own.position,
                own.pointer.trim_end_matches("/description"),
            )
        })
        .collect();
    found.retain(|finding| {
        let twin = TWINS.iter().find(|(rule, _)| *rule == finding.rule);
        twin.is_none_or(|(_, twin)| {
            !reported.contains(&(
                *twin,
                finding.position,
                finding.pointer.trim_end_matches("/description"),
            ))
        })
    });
    findings.extend(found);
}

fn effect(tool: &Tool) -> Option<Effect> {
    let hints = tool.hints();
    let read_only = hints.read_only?;
    // The protocol gives the other two hints a meaning only for a tool that writes.
    let or_implied = |hint: Option<bool>, implied| hint.or(read_only.then_some(implied));
    Effect::from_hints(Hints {
        read_only,
        destructive: or_implied(hints.destructive, false)?,
        idempotent: or_implied(hints.idempotent, true)?,
    })
}

/// The level, and the description without the sentence that announces it.
fn split_level<'a>(tool: &Subject<'a>) -> (Option<Level>, &'a str) {
    let split = tool
        .tool
        .level()
        .and_then(|level| Level::split_description(level, tool.description));
    split.map_or((None, tool.description), |(level, text)| {
        (Some(level), text)
    })
}

fn draft(tool: &Subject<'_>) -> Draft {
    let (level, description) = split_level(tool);
    let mut draft = Draft::default();
    // Writing schemas out is the costly step, and only the fields that "Returns:" names need it.
    let names_fields = description
        .split_once("Returns:")
        .is_some_and(|(_, returns)| returns.contains('`'));
    if names_fields && let Some(Ok(output)) = tool.tool.output_schema().map(inline) {
        draft.result_names = Vocabulary::of(&output);
    }
    let quoted = description
        .split('`')
        .skip(1)
        .step_by(2)
        .flat_map(|code| code.split(['.', '[']));
    draft.argument_names.names = quoted
        .filter(|name| tool.schemas_use(name))
        .map(str::to_owned)
        .collect();
    Draft {
        name: tool.name.to_owned(),
        description: description.to_owned(),
        effect: effect(tool.tool),
        level,
        parameters: Field::tree(tool.parameters.iter().map(|own| {
            (
                &**own,
                Some((own.description, own.required && !own.in_union)),
            )
        })),
        ..draft
    }
}

/// Gives each fault of a tool its pointer, and its quotation.
fn locate(tool: &Subject<'_>, faults: Vec<Fault>) -> Vec<Finding> {
    let by_parent = LazyCell::new(|| {
        // Of two with one name, in the branches of a union, the one with less text is at fault.
        let mut all: Vec<_> = tool.parameters.iter().enumerate().collect();
        all.sort_by_key(|(_, each)| std::cmp::Reverse(each.description.len()));
        all.into_iter()
            .map(|(index, each)| ((each.parent, each.name), index))
            .collect::<HashMap<_, _>>()
    });
    let pointer_of = |path: &[String]| {
        let found = path.iter().try_fold(None, |parent, name| {
            by_parent
                .get(&(parent, name.as_str()))
                .map(|index| Some(*index))
        });
        let parameter = found
            .flatten()
            .map(|index| &tool.parameters[index])
            .or_else(|| tool.parameter(path.last()?));
        parameter.map_or("/inputSchema", |parameter| &parameter.pointer)
    };
    let located = faults.into_iter().map(|fault| {
        let pointer = match &fault.place {
            Place::Description(bytes) => {
                let prefix = tool.description.len() - split_level(tool).1.len();
                let bytes = prefix + bytes.start..prefix + bytes.end;
                return finding(fault, "/description".to_owned()).quote(tool.passage(), bytes);
            }
            Place::Name => "/name",
            Place::Parameter(path) => pointer_of(path),
            Place::Attributes if fault.rule.id().contains("effect") => "/annotations",
            Place::Attributes => "/_meta",
            Place::Output => "/outputSchema",
            Place::Instructions => "/instructions",
        };
        finding(fault, pointer.to_owned())
    });
    located.map(|finding| finding.on(tool)).collect()
}

fn finding(fault: Fault, pointer: String) -> Finding {
    let rule = fault.rule.id();
    let help = help_in_any_language(&fault);
    Finding {
        rule,
        ..Finding::error(pointer, fault.message)
            .help(help)
            .cause(rule)
    }
}

/// The standard's help speaks of `#[tool]` and rustdoc. A checked server has only what it sends.
fn help_in_any_language(fault: &Fault) -> String {
    if fault.rule == missing_effect::RULE {
        "in `annotations`, set `readOnlyHint`; if it is false, also `destructiveHint` and `idempotentHint`".to_owned()
    } else if fault.rule == missing_level::RULE {
        r#"in `_meta`, add "plaintool/tags": ["level:stable"], or a FastMCP tag of that name; for level:beta or level:experimental, open the description with "Beta: " or "Experimental: " and the reason"#.to_owned()
    } else {
        (fault.help.replace("[`", "`").replace("`]", "`"))
            .replace(
                "declare the effect as `reads`",
                "set `readOnlyHint` to true",
            )
            .replace("; an indented `Returns:` section is not sent", "")
    }
}
