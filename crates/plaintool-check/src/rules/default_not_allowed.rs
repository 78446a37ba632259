use plaintool_schema::ValueExt;
use serde_json::Value;

use super::{Check, Definition};
use crate::Finding;
use crate::model::{Parameter, Passage, Server, Subject};
use crate::prose::{choices, defaults, ranges, show};

pub const RULE: Definition = Definition {
    id: "default-not-allowed",
    summary: "A default breaks its own parameter's type, values or range.",
    reason: "Agents often send the default explicitly, and that call is refused.",
    bad: r#"
{"name": "sort_rows", "description": "Sort the table by its first column.",
 "inputSchema": {"type": "object", "properties": {
   "order": {"enum": ["asc", "desc"], "default": "ascending", "description": "Which way to sort."}}}}"#,
    good: r#"
{"name": "sort_rows", "description": "Sort the table by its first column.",
 "inputSchema": {"type": "object", "properties": {
   "order": {"enum": ["asc", "desc"], "default": "asc", "description": "Which way to sort."}}}}"#,
    check: Check::Parameter(check),
};

const HELP: &str = "change the default, or allow it";

fn check(_: &Server<'_>, _: &Subject<'_>, parameter: &Parameter<'_>) -> Option<Finding> {
    let (name, pointer) = (parameter.name, || parameter.pointer_to("default"));
    match parameter.get("default") {
        None => stated_outside_choices(parameter),
        Some(Value::Null) => parameter.refuses_null().then(|| {
            Finding::warning(
                pointer(),
                format!("`{name}` defaults to null, which its type does not allow"),
            )
            .help("leave `default` out, or add \"null\" to the type")
            .cause("null")
        }),
        Some(default) => match broken_keyword(parameter, default) {
            Some(keyword) => {
                let message = format!(
                    "`{name}` defaults to {}, which its `{keyword}` does not allow",
                    show(default)
                );
                Some(Finding::error(pointer(), message).help(HELP))
            }
            None => parameter
                .passages()
                .find_map(|passage| outside_stated(parameter, default, passage)),
        },
    }
}

fn broken_keyword(parameter: &Parameter<'_>, default: &Value) -> Option<&'static str> {
    let fits_type = match default {
        Value::Number(_) => {
            parameter.is("number") || (parameter.is("integer") && default.as_f64()?.fract() == 0.0)
        }
        Value::String(_) => parameter.is("string"),
        Value::Bool(_) => parameter.is("boolean"),
        Value::Array(_) => parameter.is("array"),
        Value::Object(_) | Value::Null => parameter.is("object"),
    };
    if !fits_type && parameter.get("type").is_some() {
        return Some("type");
    }
    let is_default = |choice: &Value| {
        choice == default || (choice.as_f64().is_some() && choice.as_f64() == default.as_f64())
    };
    if parameter
        .choices()
        .is_some_and(|choices| !choices.iter().any(is_default))
    {
        return Some("enum");
    }
    let (size, least, most) = match default {
        Value::String(text) => (text.chars().count() as f64, "minLength", "maxLength"),
        Value::Array(items) => (items.len() as f64, "minItems", "maxItems"),
        _ => (default.as_f64()?, "minimum", "maximum"),
    };
    let bound = |keyword| parameter.get(keyword).and_then(Value::as_f64);
    let is_number = default.as_f64().is_some();
    [
        (least, bound(least).is_some_and(|least| size < least)),
        (most, bound(most).is_some_and(|most| size > most)),
        (
            "exclusiveMinimum",
            is_number && bound("exclusiveMinimum").is_some_and(|below| size <= below),
        ),
        (
            "exclusiveMaximum",
            is_number && bound("exclusiveMaximum").is_some_and(|above| size >= above),
        ),
    ]
    .into_iter()
    .find_map(|(keyword, is_broken)| is_broken.then_some(keyword))
}

/// The schema's default, against the range or the values in the text.
fn outside_stated(
    parameter: &Parameter<'_>,
    default: &Value,
    passage: Passage<'_>,
) -> Option<Finding> {
    let bytes = match default {
        Value::Number(_) => {
            let (range, value) = (ranges::stated(passage.text)?, default.as_f64()?);
            // 0 and -1 commonly stand for "not set".
            let is_below = value > 0.0 && range.minimum.is_some_and(|minimum| value < minimum);
            (is_below || value > range.maximum).then_some(range.bytes)?
        }
        Value::String(value) if parameter.choices().is_none() && !value.contains([',', ' ']) => {
            let is_explained = || {
                passage
                    .text
                    .to_lowercase()
                    .contains(value.to_lowercase().as_str())
            };
            (!is_explained())
                .then(|| choices::stated(passage.text))??
                .bytes
        }
        _ => return None,
    };
    let message = format!(
        "`{}` defaults to {}, which its text does not allow",
        parameter.name,
        show(default)
    );
    Some(
        Finding::warning(parameter.pointer_to("default"), message)
            .help(HELP)
            .quote(passage, bytes),
    )
}

/// The text's default, against the schema's values.
fn stated_outside_choices(parameter: &Parameter<'_>) -> Option<Finding> {
    let choices = parameter.get("enum")?.items();
    let passage = parameter.own_passage().filter(|_| parameter.is("string"))?;
    let stated = defaults::stated(passage.text)
        .next()
        .filter(|stated| stated.quoted)?;
    let mut choices = choices.iter().filter_map(Value::as_str);
    (!choices.any(|choice| choice.eq_ignore_ascii_case(stated.value))).then(|| {
        let message = format!(
            "the text says `{}` defaults to \"{}\", which its `enum` does not allow",
            parameter.name, stated.value
        );
        Finding::warning(passage.pointer(), message)
            .help(HELP)
            .quote(passage, stated.bytes)
    })
}
