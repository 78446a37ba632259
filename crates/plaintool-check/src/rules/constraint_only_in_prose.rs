use serde_json::Value;

use super::{Check, Definition};
use crate::Finding;
use crate::model::{Parameter, Passage, Server, Subject};
use crate::prose::choices::{self, Form};
use crate::prose::names::{stem, words};
use crate::prose::{pattern, ranges, sentence};

pub const RULE: Definition = Definition {
    id: "constraint-only-in-prose",
    summary: "The text gives a list of values or a range that the schema does not.",
    reason: "Clients validate calls, and constrain the model, by the schema alone.",
    bad: r#"
{"name": "show_branch", "description": "Show where the current branch points.",
 "inputSchema": {"type": "object", "properties": {
   "side": {"type": "string", "description": "One of: local, remote."}}}}"#,
    good: r#"
{"name": "show_branch", "description": "Show where the current branch points.",
 "inputSchema": {"type": "object", "properties": {
   "side": {"type": "string", "enum": ["local", "remote"], "description": "Which copy to look at."}}}}"#,
    check: Check::Parameter(check),
};

fn check(_: &Server<'_>, tool: &Subject<'_>, parameter: &Parameter<'_>) -> Option<Finding> {
    parameter.passages().find_map(|passage| {
        let constraint = if parameter.is_numeric() {
            range(parameter, passage)
        } else {
            values(tool, parameter, passage)
        };
        constraint.or_else(|| invited_null(parameter, passage))
    })
}

fn values(tool: &Subject<'_>, parameter: &Parameter<'_>, passage: Passage<'_>) -> Option<Finding> {
    let is_bare = |schema: &Value| {
        plaintool_schema::keywords::has_type(schema, "string")
            && ["enum", "const", "pattern", "format", "anyOf", "oneOf"]
                .iter()
                .all(|keyword| schema.get(keyword).is_none())
    };
    let items = parameter.innermost().get("items");
    if !is_bare(items.unwrap_or(parameter.innermost())) || parameter.choices().is_some() {
        return None;
    }
    let list = choices::stated(passage.text)?;
    let names_parameters = list
        .values
        .iter()
        .filter(|value| tool.parameter(value).is_some())
        .count()
        * 2
        > list.values.len();
    // One string that holds several values cannot be an `enum`.
    let holds_several = pattern!(r"(?i)comma|separated|delimited|\bjson (?:string|object|array)|\bformat(?:ted)? as\b.*:.*[{<]|combin|逗号|分隔|カンマ")
        .is_match(&passage.text[..list.bytes.start])
        || (items.is_none() && pattern!(r"(?i)comma[- ]separated|\bcombin").is_match(&passage.text[list.bytes.end..]));
    // "Required if the type is `a` or `b`" lists the values of something else.
    let lead_in = &passage.text[sentence(passage.text, list.bytes.clone()).start..list.bytes.start];
    let is_condition =
        pattern!(r"(?i)\b(?:if|when|unless)\b[^:,]*\b(?:is|was|are|equals) $").is_match(lead_in);
    // "(ascending or descending). Use 'asc' …" gives the meanings first, and the values later.
    let is_gloss =
        list.form == Form::Pair && passage.text[list.bytes.end..].contains(['\'', '"', '`']);
    // Providers add versions of a model faster than a server is released.
    let names_versions = words(parameter.name)
        .last()
        .is_some_and(|last| last == "model")
        && list
            .values
            .iter()
            .any(|value| value.contains(char::is_numeric));
    if is_gloss
        || names_versions
        || names_parameters
        || holds_several
        || is_condition
        || is_free_text(parameter.name, list.form)
    {
        return None;
    }
    let message = format!(
        "the text lists {} values for `{}`, and the schema takes any string",
        list.values.len(),
        parameter.name
    );
    let help = format!("add \"enum\": {}", serde_json::json!(list.values));
    Some(
        Finding::warning(&parameter.pointer, message)
            .help(help)
            .quote(passage, list.bytes),
    )
}

/// Whether the name says that the value is the caller's own, so that a list only describes it.
fn is_free_text(name: &str, form: Form) -> bool {
    words(name)
        .last()
        .is_some_and(|last| match stem(last.trim_end_matches(char::is_numeric)) {
            "query" | "q" | "path" | "url" | "uri" | "text" | "content" | "body" | "prompt"
            | "description" | "message" | "expression" | "filter" | "sql" | "file" | "filename"
            | "date" | "pattern" => true,
            "id" | "name" | "key" | "value" | "title" | "ref" | "identifier" | "selector"
            | "data" | "field" | "color" | "entity" | "version" | "revision" => {
                form < Form::Announced
            }
            "type" | "mode" | "format" | "order" | "sort" | "direction" | "state" | "status"
            | "level" | "kind" | "unit" | "style" | "side" | "method" | "action" | "scope"
            | "visibility" | "role" => false,
            _ => form == Form::Pair,
        })
}

fn range(parameter: &Parameter<'_>, passage: Passage<'_>) -> Option<Finding> {
    if parameter.choices().is_some() {
        return None;
    }
    let stated = ranges::stated(passage.text)?;
    let (name, most) = (parameter.name, stated.maximum);
    let bound = |keyword| parameter.get(keyword).and_then(Value::as_f64);
    // Generators write the largest safe integer where the author gave no bound.
    let maximum = bound("maximum")
        .or(bound("exclusiveMaximum"))
        .filter(|maximum| *maximum < f64::from(i32::MAX));
    let message = match maximum {
        // A server that lowers a value to its limit refuses nothing.
        None if pattern!(r"(?i)clamp|exceeds|(?:larger|higher|greater) values are")
            .is_match(passage.text) =>
        {
            return None;
        }
        None => format!("the text limits `{name}` to {most}, and the schema has no maximum"),
        // After a comma or a colon, a narrower range is that of one case among several.
        Some(maximum)
            if most < maximum && passage.text[..stated.bytes.start].contains([',', ':']) =>
        {
            return None;
        }
        Some(maximum) if maximum != most && parameter.get("exclusiveMaximum").is_none() => {
            format!("the text limits `{name}` to {most}, and the schema to {maximum}")
        }
        Some(_) => return None,
    };
    let least = stated.minimum.filter(|_| bound("minimum").is_none());
    let least = least
        .map(|least| format!("\"minimum\": {least}, "))
        .unwrap_or_default();
    let help = format!("write {least}\"maximum\": {most}, or correct the text");
    Some(
        Finding::warning(&parameter.pointer, message)
            .help(help)
            .quote(passage, stated.bytes),
    )
}

fn invited_null(parameter: &Parameter<'_>, passage: Passage<'_>) -> Option<Finding> {
    // With a default of null this is `default-not-allowed`; inside a structure null may be a value.
    let is_simple = !parameter.is("object")
        && !parameter.is("array")
        && parameter.get("default") != Some(&Value::Null);
    if !passage.text.contains("null") || !is_simple || !parameter.refuses_null() {
        return None;
    }
    let invitation = pattern!(r"\b(?:[Pp]ass|[Ss]et (?:it |this )?to|[Uu]se|[Ss]end|or) `?null\b`?(?: (?:to|for)\b|[.)]|$)").find(passage.text)?;
    let message = format!(
        "the text offers null for `{}`, which its type does not allow",
        parameter.name
    );
    Some(
        Finding::warning(&parameter.pointer, message)
            .help("add \"null\" to the type, or correct the text")
            .quote(passage, invitation.range()),
    )
}
