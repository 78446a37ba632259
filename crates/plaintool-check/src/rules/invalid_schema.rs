use plaintool_schema::keywords::{Path, applies_in_place, undefined_required, walk};
use plaintool_schema::{Dialect, ValueExt, type_of};
use serde_json::Value;

use super::{Check, Definition};
use crate::Finding;
use crate::model::{Resolver, Server, Subject};
use crate::prose::show;

pub const RULE: Definition = Definition {
    id: "invalid-schema",
    summary: "A tool or one of its schemas is malformed, or no value can satisfy it. Keywords are judged by the dialect in `$schema`, from draft-04 on, and by 2020-12 when there is none.",
    reason: "Clients and model APIs refuse it, often along with every other tool of the server.",
    bad: r#"
{"name": "greet", "description": "Say hello to someone.",
 "inputSchema": {"type": "object", "properties": {
   "name": {"type": "string", "required": true, "description": "Whom to greet."}}}}"#,
    good: r#"
{"name": "greet", "description": "Say hello to someone.",
 "inputSchema": {"type": "object", "required": ["name"], "properties": {
   "name": {"type": "string", "description": "Whom to greet."}}}}"#,
    check: Check::Tool(check),
};

const BOUNDS: [(&str, &str); 3] = [
    ("minimum", "maximum"),
    ("minLength", "maxLength"),
    ("minItems", "maxItems"),
];

fn check(_: &Server<'_>, tool: &Subject<'_>, findings: &mut Vec<Finding>) {
    envelope(tool, findings);
    for schema in tool.schemas() {
        let dialect = Dialect::of(schema.root);
        walk(
            schema.root,
            &Path::root(&schema.base[1..]),
            &mut |node, path| keywords(schema, dialect, node, path, findings),
        );
    }
}

/// What the protocol asks of the tool around its schemas.
fn envelope(tool: &Subject<'_>, findings: &mut Vec<Finding>) {
    let tree = tool.tool.json();
    if tool.name.is_empty() {
        findings
            .push(Finding::error("/name", "the tool has no name").help("give it one, as a string"));
    }
    if tree
        .get("description")
        .is_some_and(|text| text.as_str().is_none() && *text != Value::Null)
    {
        findings.push(
            Finding::error("/description", "the description is not a string")
                .help("write it as one string"),
        );
    }
    for (key, value) in tree["annotations"].members() {
        let is_hint = [
            "readOnlyHint",
            "destructiveHint",
            "idempotentHint",
            "openWorldHint",
        ]
        .contains(&key.as_str());
        if is_hint && value.as_bool().is_none() && *value != Value::Null {
            findings.push(
                Finding::error(
                    format!("/annotations/{key}"),
                    format!("`{key}` is {}", show(value)),
                )
                .help("write true or false, without quotes"),
            );
        }
    }
    if tool.input.root.text("type") != Some("object") {
        let message = if *tool.input.root == Value::Null {
            "the tool has no `inputSchema`"
        } else {
            "the input schema is not of type `object`"
        };
        findings.push(
            Finding::error("/inputSchema", message)
                .help(r#"write {"type": "object", "properties": {…}}"#),
        );
    }
    if tool
        .output
        .as_ref()
        .is_some_and(|output| output.root.text("type") != Some("object"))
    {
        let message = "the output schema is not of type `object`, which protocol revisions before 2026-07-28 demand";
        findings
            .push(Finding::warning("/outputSchema", message).help("wrap the result in an object"));
    }
}

fn keywords(
    schema: &Resolver<'_>,
    dialect: Option<Dialect>,
    node: &Value,
    path: &Path<'_>,
    findings: &mut Vec<Finding>,
) {
    for (keyword, value) in node.members() {
        let mut add = |message: String, help: &str| {
            findings
                .push(Finding::error(format!("{}/{keyword}", path.pointer()), message).help(help));
        };
        if let Some(expected) = refusal(dialect, keyword, value, path) {
            add(
                format!(
                    "`{keyword}` is {}, which is not valid JSON Schema",
                    show(value)
                ),
                &format!("write {expected}"),
            );
            continue;
        }
        match (keyword.as_str(), value) {
            ("$ref", Value::String(to))
                if (to.starts_with("#/") || to == "#") && schema.follow(node).is_none() =>
            {
                add(
                    format!("`$ref` points to `{to}`, which is not in the schema"),
                    "add the definition, or write the schema in place",
                );
            }
            ("enum", Value::Array(choices)) if choices.is_empty() => {
                add(
                    "`enum` is empty, so no value is valid".to_owned(),
                    "list the values, or remove it",
                );
            }
            ("enum", Value::Array(choices))
                if !choices.iter().any(|choice| can_be(node, choice)) =>
            {
                add(
                    "no value in `enum` is of the declared type".to_owned(),
                    "correct the type, or the values",
                );
            }
            ("required", _) if !takes_fields_from_elsewhere(node, path) => {
                for name in undefined_required(node) {
                    add(
                        format!("`required` names `{name}`, which is not among the properties"),
                        "define it, or correct its spelling",
                    );
                }
            }
            (_, Value::Number(_)) => {
                let upper = BOUNDS
                    .iter()
                    .find(|(lower, _)| lower == keyword)
                    .map(|(_, upper)| *upper);
                if let Some(upper) = upper.filter(|upper| {
                    node.get(upper)
                        .and_then(Value::as_f64)
                        .is_some_and(|most| Some(most) < value.as_f64())
                }) {
                    add(
                        format!("`{keyword}` is above `{upper}`, so no value is valid"),
                        "swap or correct the bounds",
                    );
                }
            }
            _ => {}
        }
    }
}

/// What a keyword's value should have been. In a dialect that is not known, nothing can be said.
pub(super) fn refusal(
    dialect: Option<Dialect>,
    keyword: &str,
    value: &Value,
    path: &Path<'_>,
) -> Option<&'static str> {
    let dialect = dialect?;
    dialect
        .expectation(keyword, value)
        .filter(|_| dialect.reads(path))
}

fn can_be(schema: &Value, value: &Value) -> bool {
    schema.text("type").is_none_or(|name| {
        name == type_of(value) || (value.is_number() && matches!(name, "integer" | "number"))
    })
}

fn takes_fields_from_elsewhere(node: &Value, path: &Path<'_>) -> bool {
    let sources = ["allOf", "anyOf", "oneOf", "$ref", "patternProperties"];
    applies_in_place(path.keyword()) || sources.iter().any(|keyword| node.get(keyword).is_some())
}
