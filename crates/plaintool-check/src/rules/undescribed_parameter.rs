use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use super::{Check, Definition};
use crate::model::{Parameter, Server, Subject};
use crate::prose::names::{Word, stem, words};
use crate::{Finding, Severity};

pub const RULE: Definition = Definition {
    id: "undescribed-parameter",
    summary: "A parameter, at any depth, has no description. It is a warning where an agent is left to guess, otherwise a note, and always an error in the strict profile.",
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

/// A name that goes undescribed in this many places is one that the author takes for obvious.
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
    // An author who describes most parameters has overlooked the rest.
    let described = tool
        .parameters
        .iter()
        .filter(|each| !each.description.is_empty());
    let is_oversight = described.count() * 2 >= tool.parameters.len();
    for parameter in tool.parameters.iter().filter(|each| is_undescribed(each)) {
        let is_mentioned = || words(parameter.name).all(|word| nearby.contains(stem(&word)));
        let is_habit = counts
            .get(parameter.name)
            .is_some_and(|count| *count >= HABITUAL);
        let is_prominent =
            !is_habit && parameter.parent.is_none() && (parameter.required || is_oversight);
        let is_search_text =
            parameter.name == "query" && tool.words.iter().any(|word| word == "search");
        let matters = !explains_itself(parameter)
            && !is_search_text
            && (is_prominent
                || (has_a_convention(parameter) && !(is_habit && parameter.parent.is_some())))
            && !is_mentioned();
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
    let is_described = |schema: &plaintool_catalog::Json| schema.get("description").is_some();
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
    parameter.default().is_none()
        && words(parameter.name).last().is_some_and(|last| {
            matches!(
                stem(&last),
                "date"
                    | "time"
                    | "since"
                    | "until"
                    | "before"
                    | "after"
                    | "start"
                    | "end"
                    | "index"
                    | "position"
                    | "color"
                    | "type"
                    | "kind"
                    | "mode"
                    | "format"
                    | "status"
                    | "state"
                    | "sort"
                    | "order"
                    | "filter"
                    | "pattern"
                    | "query"
                    | "option"
                    | "unit"
            )
        })
}

fn explains_itself(parameter: &Parameter<'_>) -> bool {
    let has_plain_name = words(parameter.name).last().is_some_and(|last| {
        matches!(
            stem(&last),
            "id" | "name"
                | "title"
                | "description"
                | "url"
                | "email"
                | "message"
                | "text"
                | "content"
                | "body"
                | "comment"
                | "limit"
                | "page"
                | "cursor"
                | "offset"
                | "count"
                | "owner"
                | "repo"
                | "value"
                | "key"
                | "label"
                | "tag"
                | "path"
                | "filename"
                | "latitude"
                | "longitude"
                | "number"
                | "city"
                | "username"
                | "password"
                | "mm"
                | "ms"
                | "second"
                | "minute"
                | "day"
                | "deg"
                | "byte"
                | "px"
                | "base64"
                | "namespace"
                | "port"
                | "uid"
                | "uuid"
                | "folder"
                | "directory"
                | "categorie"
                | "category"
                | "subject"
                | "note"
                | "summary"
                | "reason"
        )
    });
    // `rows` is a count, where `row` may be counted from 0 or from 1.
    let is_count = parameter.is("integer") && stem(parameter.name) != parameter.name;
    has_plain_name
        || is_count
        || parameter.is("boolean")
        || parameter.choices().is_some()
        || parameter
            .get("format")
            .or(parameter.get("pattern"))
            .is_some()
        || parameter
            .get("items")
            .is_some_and(|items| items.get("enum").is_some())
}
