use plaintool_catalog::clients::{Shape, Test};
use plaintool_schema::ValueExt;
use serde_json::Value;

use super::placeholder_text::emptiness;
use super::{Check, Definition};
use crate::model::{Parameter, Server, Subject};
use crate::prose::names::{stem, words};
use crate::prose::pattern;
use crate::{Finding, Severity};

pub const RULE: Definition = Definition {
    id: "incomplete-schema",
    summary: "An object has no properties, an array no items or a parameter no type, and no text fills the gap.",
    reason: "An agent has to guess the shape of the value, and VS Code fails the whole request on an array with no `items`.",
    bad: r#"
{"name": "add_circle", "description": "Draw a circle of a given size.",
 "inputSchema": {"type": "object", "required": ["circle"], "properties": {
   "circle": {"type": "object", "description": "What to draw."}}}}"#,
    good: r#"
{"name": "add_circle", "description": "Draw a circle of a given size.",
 "inputSchema": {"type": "object", "required": ["radius"], "properties": {
   "radius": {"type": "number", "description": "From centre to edge, in mm."}}}}"#,
    check: Check::Server(check),
};

fn check(server: &Server<'_>, findings: &mut Vec<Finding>) {
    for (position, hit) in &server.hits {
        if let (Some(position), Test::Shape(Shape::ArrayWithoutItems)) = (position, hit.limit.test)
        {
            let finding = Finding::error(
                hit.pointer.trim_end_matches("/type"),
                "an array has no `items`",
            );
            findings.push(
                finding
                    .help("add `items`, with the schema of one item")
                    .on(&server.tools[*position]),
            );
        }
    }
    for tool in &server.tools {
        let found: Vec<_> = tool
            .parameters
            .iter()
            .filter_map(|parameter| shapeless(tool, parameter))
            .collect();
        // An example object, or a nested list of keys, in the tool's own text fills the gap.
        let is_shown = || {
            tool.description.contains('{')
                || tool.docstring.entries.iter().any(|entry| !entry.outermost)
        };
        if !found.is_empty() && !is_shown() {
            findings.extend(found.into_iter().map(|finding| finding.on(tool)));
        }
    }
}

fn shapeless(tool: &Subject<'_>, parameter: &Parameter<'_>) -> Option<Finding> {
    let is_scalar = parameter.is("string") || parameter.is("boolean") || parameter.is_numeric();
    if is_scalar && !parameter.is("object") {
        return None;
    }
    let schema = parameter.innermost();
    let name = parameter.name;
    let (message, help) = if is_bare_object(schema) {
        (
            format!("`{name}` is an object with no properties, so its keys must be guessed"),
            "list its `properties`",
        )
    } else if schema.get("items").is_some_and(is_bare_object) {
        (
            format!("`{name}` holds objects with no properties, so their keys must be guessed"),
            "list the `properties` of its items",
        )
    } else if schema.is_object()
        && SHAPING
            .iter()
            .chain(&["type"])
            .all(|keyword| parameter.get(keyword).is_none())
        && !is_passed_on(name)
    {
        (format!("`{name}` has no type"), "give it a `type`")
    } else {
        return None;
    };
    let explains = |text: &str| {
        text.len() > 100 || pattern!(r#"(?i)[{:'"`]|\be\.g|\bkey|\bmap\b|mapping|\bany\b|\bjson object|arbitrary|free.form|\bpairs|\bempty|schema|\bDSL\b|\bformat\b|\binclud|such as|键"#).is_match(text)
    };
    let is_explained = parameter
        .passages()
        .any(|passage| explains(passage.text) && emptiness(name, passage.text, false).is_none());
    let is_only_input =
        parameter.parent.is_none() && tool.input.root.get("properties")?.members().len() == 1;
    if is_explained || is_callers_own(name) {
        return None;
    }
    let matters = is_only_input
        || (parameter.parent.is_none()
            && (parameter.required || parameter.passages().next().is_none()));
    // `propertyNames` declares a map, whose keys are the caller's data.
    let is_map = schema
        .get("items")
        .unwrap_or(schema)
        .get("propertyNames")
        .is_some();
    let severity = if matters && !is_map {
        Severity::Warning
    } else {
        Severity::Note
    };
    Some(
        Finding::new(severity, &parameter.pointer, message)
            .help(help)
            .cause(help),
    )
}

const SHAPING: [&str; 8] = [
    "properties",
    "patternProperties",
    "anyOf",
    "oneOf",
    "allOf",
    "$ref",
    "enum",
    "const",
];

fn is_bare_object(schema: &Value) -> bool {
    // A typed `additionalProperties` makes it a map, and `false` an object that is meant to be empty.
    let is_open = |extra: &Value| extra.members().is_empty() && *extra != Value::Bool(false);
    let is_unset = |keyword: &&str| {
        schema
            .get(keyword)
            .is_none_or(|value| value.is_object() && value.members().is_empty())
    };
    plaintool_schema::keywords::has_type(schema, "object")
        && SHAPING.iter().all(is_unset)
        && schema.get("additionalProperties").is_none_or(is_open)
}

/// Whether the name says that the value is handed to something else, which may take any JSON.
fn is_passed_on(name: &str) -> bool {
    words(name)
        .last()
        .is_some_and(|last| matches!(stem(&last), "payload" | "arg" | "argument"))
}

/// Whether the name says that the caller chooses the keys, or the type.
fn is_callers_own(name: &str) -> bool {
    words(name).last().is_some_and(|last| {
        matches!(
            stem(&last),
            "metadata"
                | "meta"
                | "header"
                | "env"
                | "variable"
                | "var"
                | "label"
                | "tag"
                | "annotation"
                | "value"
                | "default"
                | "example"
                | "schema"
                | "json"
                | "document"
                | "row"
                | "record"
                | "context"
                | "extra"
                | "attribute"
                | "cookie"
                | "detail"
        )
    })
}
