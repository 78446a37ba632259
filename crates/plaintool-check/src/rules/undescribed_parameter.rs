use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};
use plaintool_schema::ValueExt;
use plaintool_schema::keywords::{Path, walk};
use serde_json::Value;

use super::{Check, Definition};
use crate::model::{Parameter, Server, Subject};
use crate::prose::names::{Word, stem, words};
use crate::{Finding, Severity};

pub const RULE: Definition = Definition {
    id: "undescribed-parameter",
    summary: "A parameter, at any depth, has no description. It is a warning where the name leaves a format, a base or a set of values to be guessed, or says nothing; otherwise a note, and always an error in the strict profile.",
    reason: "A name and a type do not tell an agent the format, the unit or where the value comes from.",
    bad: r#"
{"name": "get_log", "description": "Show the last ten commits.",
 "inputSchema": {"type": "object", "properties": {"since": {"type": "string"}}}}"#,
    good: r#"
{"name": "get_log", "description": "Show the last ten commits.",
 "inputSchema": {"type": "object", "properties": {
   "since": {"type": "string", "description": "Earliest day, as YYYY-MM-DD."}}}}"#,
    check: Check::Server(check),
};

/// A field that goes undescribed in this many places is one that the author takes for obvious.
const HABITUAL: usize = 4;

fn check(server: &Server<'_>, findings: &mut Vec<Finding>) {
    let mut counts: HashMap<&str, usize> = HashMap::default();
    for parameter in server
        .tools
        .iter()
        .flat_map(|tool| &tool.parameters)
        .filter(|each| each.description.is_empty())
    {
        *counts.entry(parameter.name).or_default() += 1;
    }
    for tool in &server.tools {
        check_tool(tool, &counts, findings);
    }
}

fn check_tool(tool: &Subject<'_>, counts: &HashMap<&str, usize>, findings: &mut Vec<Finding>) {
    // The words of the texts that could explain a parameter in passing.
    let nearby = LazyCell::new(|| {
        let holders = tool
            .parameters
            .iter()
            .filter(|each| each.is("object") || each.is("array"));
        let texts = holders
            .map(|each| each.description)
            .chain([tool.description]);
        texts
            .flat_map(words)
            .map(|word| Word::from(stem(&word)))
            .collect::<HashSet<Word>>()
    });
    for parameter in tool.parameters.iter().filter(|each| is_undescribed(each)) {
        let is_mentioned = || words(parameter.name).all(|word| nearby.contains(stem(&word)));
        let is_habit = counts
            .get(parameter.name)
            .is_some_and(|count| *count >= HABITUAL);
        let is_unclear = match parameter.parent {
            None => has_a_convention(parameter) || (parameter.required && is_vague(parameter.name)),
            Some(_) => has_a_convention(parameter) && !is_habit,
        };
        let matters = is_unclear && !shows_its_values(parameter) && !is_mentioned();
        let severity = if matters {
            Severity::Warning
        } else {
            Severity::Note
        };
        let finding = Finding::new(
            severity,
            &parameter.pointer,
            format!("`{}` has no description", parameter.name),
        );
        findings.push(
            finding
                .help("say what it holds, with its format or an example")
                .cause("undescribed")
                .on(tool),
        );
    }
}

fn is_undescribed(parameter: &Parameter<'_>) -> bool {
    let is_described = |schema: &Value| schema.get("description").is_some();
    let branches = || {
        ["anyOf", "oneOf"]
            .into_iter()
            .filter_map(|union| parameter.get(union))
            .flat_map(|union| union.items())
    };
    parameter.description.trim_start().is_empty()
        && parameter.documented_passage().is_none()
        && parameter.schema.is_object()
        // An object is described by its fields, a list by its items, and a tag by its one value.
        && parameter.get("properties").is_none_or(|fields| fields.members().is_empty())
        && !parameter.get("items").is_some_and(|items| is_described(items) || items.get("properties").or(items.get("$ref")).is_some())
        && parameter.choices().is_none_or(|choices| choices.len() > 1)
        && !branches().any(|branch| is_described(branch) || branch.get("properties").or(branch.get("$ref")).is_some())
}

/// Whether the name leaves a format, a base or a set of values to be guessed.
fn has_a_convention(parameter: &Parameter<'_>) -> bool {
    let words: Vec<Word> = words(parameter.name).collect();
    let Some((last, earlier)) = words.split_last() else {
        return false;
    };
    let has_one = match stem(last) {
        "date" | "time" | "since" | "until" | "start" | "stop" | "end" | "color" | "filter" => true,
        // Alone, these are a page's cursors.
        "before" | "after" => !earlier.is_empty(),
        // Counted from 0 or from 1? In the plural they are counts.
        "index" | "idx" | "row" | "col" | "column" => parameter.is_numeric() && stem(last) == last,
        // As numbers, these are ids and ranks.
        "type" | "mode" | "format" | "status" | "state" | "sort" | "order" | "unit" => {
            !parameter.is_numeric()
        }
        _ => false,
    };
    has_one && parameter.default().is_none()
}

/// Whether the name could stand for almost anything.
fn is_vague(name: &str) -> bool {
    let vague =
        "data input arg argument param parameter option payload config spec target source scope";
    let short_and_plain = "id ip db to cc x y z";
    let is_among = |all: &str| {
        all.split(' ')
            .any(|each| each.eq_ignore_ascii_case(stem(name)))
    };
    is_among(vague) || (name.len() <= 2 && !is_among(short_and_plain))
}

/// Whether the schema says what a value looks like, if only for an item or one branch of a union.
fn shows_its_values(parameter: &Parameter<'_>) -> bool {
    let mut shows = parameter.is("boolean");
    walk(parameter.schema, &Path::root(""), &mut |node, _| {
        shows |= SHOWING.iter().any(|keyword| node.get(keyword).is_some());
    });
    shows
        || SHOWING
            .iter()
            .any(|keyword| parameter.get(keyword).is_some())
}

const SHOWING: [&str; 4] = ["enum", "format", "pattern", "examples"];
