//! Turns `key=value` words into arguments, typed by the tool's schema.

use std::collections::HashSet;

use anyhow::{Context, Result, bail};
use plaintool_report::Diagnostic;
use plaintool_schema::{Schema, type_of};
use serde_json::{Map, Value, json};

use super::json_text;
use crate::failure::suggest;

/// As deep as a JSON parser will follow.
const MAX_KEY_DEPTH: usize = 100;

/// One `key=value` or `key:=JSON`.
#[derive(Clone, Copy)]
pub struct Assignment<'a> {
    pub key: &'a str,
    text: &'a str,
    is_json: bool,
}

impl<'a> Assignment<'a> {
    pub fn parse(word: &'a str) -> Result<Self> {
        let Some((key, text)) = word.split_once('=').filter(|(key, _)| !key.is_empty()) else {
            bail!(
                Diagnostic::error(format!("`{word}` is not an argument of the form key=value"))
                    .help("quote a value that has spaces, and give no target beside `-- COMMAND…`")
            );
        };
        if key.split('.').count() > MAX_KEY_DEPTH {
            bail!("a key is nested more than {MAX_KEY_DEPTH} levels deep");
        }
        Ok(Self {
            key: key.strip_suffix(':').unwrap_or(key),
            text,
            is_json: key.ends_with(':'),
        })
    }

    pub fn new(key: &'a str, text: &'a str) -> Self {
        Self {
            key,
            text,
            is_json: false,
        }
    }
}

/// What becomes of a key or value that the schema has no place for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Typing {
    /// It is an error here, since many servers would ignore it and report success.
    Strict,
    /// It is sent, and the server names the fault.
    ServerChecks,
}

/// Lays the assignments over the arguments already given.
pub fn build(
    given: Map<String, Value>,
    assignments: &[Assignment],
    schema: Schema,
    typing: Typing,
) -> Result<Map<String, Value>> {
    let mut root = Value::Object(given);
    let mut seen = HashSet::new();
    for assignment in assignments {
        let key = assignment.key;
        let typing = if assignment.is_json {
            Typing::ServerChecks
        } else {
            typing
        };
        let (place, schema) = locate(&mut root, schema, key, key, typing)?;
        let value = read(assignment, schema, typing)?;
        if seen.insert(key) {
            *place = value;
        } else if schema.types().contains(&"array") {
            let as_list = |value| {
                if let Value::Array(list) = value {
                    list
                } else {
                    vec![value]
                }
            };
            let mut list = as_list(place.take());
            list.extend(as_list(value));
            *place = list.into();
        } else {
            bail!("`{key}` is given twice, and is not a list");
        }
    }
    Ok(root.as_object_mut().map(std::mem::take).unwrap_or_default())
}

/// Follows `rest` of the dotted `key` down from `value`, making objects and lists on the way.
fn locate<'v, 's>(
    value: &'v mut Value,
    schema: Schema<'s>,
    rest: &str,
    key: &str,
    typing: Typing,
) -> Result<(&'v mut Value, Schema<'s>)> {
    // A property's own name may hold dots.
    let (step, further) = match rest.split_once('.') {
        Some((step, further)) if schema.properties().all(|(name, _)| name != rest) => {
            (step, Some(further))
        }
        _ => (rest, None),
    };
    let index = step.parse::<usize>().ok();
    if value.is_null() {
        *value = if index.is_some() && schema.types().contains(&"array") {
            json!([])
        } else {
            json!({})
        };
    }
    let (value, schema) = match value {
        Value::Array(list) => {
            let next = list.len();
            let Some(index) = index.filter(|index| *index <= next) else {
                bail!("`{key}` is inside a list, whose next position is {next}");
            };
            list.resize(next.max(index + 1), Value::Null);
            (&mut list[index], schema.items())
        }
        Value::Object(object) => (
            object.entry(step).or_insert(Value::Null),
            property(schema, step, typing)?,
        ),
        _ => bail!("`{key}` is inside a value that was already given and is not an object"),
    };
    match further {
        Some(further) => locate(value, schema, further, key, typing),
        None => Ok((value, schema)),
    }
}

fn property<'s>(schema: Schema<'s>, name: &str, typing: Typing) -> Result<Schema<'s>> {
    if let Some((_, found)) = schema.properties().find(|(listed, _)| *listed == name) {
        return Ok(found);
    }
    let branches = schema.branches();
    let mut others = branches
        .iter()
        .map(|branch| &branch["additionalProperties"]);
    let others = others.find(|others| others.is_object() || **others == true);
    let is_open = others.is_some()
        || schema.properties().next().is_none()
        || branches
            .iter()
            .any(|branch| branch["patternProperties"].is_object());
    if typing == Typing::Strict && !is_open {
        let error = Diagnostic::error(format!("the tool has no parameter `{name}`"));
        bail!(suggest(
            error,
            name,
            schema.properties().map(|(name, _)| name.as_str())
        ));
    }
    Ok(schema.at(others.unwrap_or(&Value::Null)))
}

fn read(assignment: &Assignment, schema: Schema, typing: Typing) -> Result<Value> {
    let Assignment { key, text, is_json } = *assignment;
    let parsed = json_text::parse(text);
    if is_json {
        return parsed.with_context(|| format!("the value of `{key}` is not valid"));
    }
    let types = schema.types();
    let allows = |name| types.contains(&name);
    match parsed {
        // Where both would do, text stays text unless the other reading loses nothing.
        Ok(value)
            if allows("string")
                && (value.is_null() || (value.is_number() && text.ne(&value.to_string()))) => {}
        Ok(Value::String(_)) => {}
        Ok(value) if types.is_empty() || allows(type_of(&value)) => return Ok(value),
        Ok(Value::Number(number)) if allows("number") => return Ok(number.into()),
        Ok(Value::Number(number))
            if allows("integer") && number.as_f64().is_some_and(|n| n.fract() == 0.0) =>
        {
            return Ok(number.into());
        }
        Err(error)
            if !allows("string")
                && text.starts_with(['[', '{'])
                && (allows("array") || allows("object")) =>
        {
            return Err(error.context(format!("the value of `{key}` is not valid JSON")));
        }
        _ => {}
    }
    if allows("string") || types.is_empty() {
        return Ok(text.into());
    }
    if let Some(flag) = boolean(text).filter(|_| allows("boolean")) {
        return Ok(flag.into());
    }
    if let Some(number) =
        number(text).filter(|number| allows("number") || (allows("integer") && !number.is_f64()))
    {
        return Ok(number);
    }
    if allows("array") {
        let item = (!text.is_empty())
            .then(|| read(assignment, schema.items(), typing))
            .transpose()?;
        return Ok(item.into_iter().collect());
    }
    match typing {
        Typing::ServerChecks => Ok(text.into()),
        Typing::Strict => bail!(
            "`{key}` takes {}, and `{text}` is not one",
            schema.type_name()
        ),
    }
}

fn boolean(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "y" | "1" => Some(true),
        "false" | "no" | "n" | "0" => Some(false),
        _ => None,
    }
}

/// The spellings that people type and JSON lacks, such as `+5`, `08` and `.5`.
fn number(text: &str) -> Option<Value> {
    if text.contains('.') {
        serde_json::Number::from_f64(text.parse().ok()?).map(Value::Number)
    } else {
        text.parse::<i64>().ok().map(Value::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn typed(words: &[&str]) -> Result<Value> {
        let schema = json!({"properties": {
            "text": {"type": "string"},
            "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
            "id": {"type": ["string", "number"]},
            "days": {"type": "integer"},
            "depth": {"type": "number"},
            "urgent": {"type": "boolean"},
            "size": {"enum": [1, 2]},
            "tags": {"type": "array", "items": {"type": "string"}},
            "a.b": {"type": "integer"},
            "box": {"anyOf": [{"properties": {"zip": {"type": "string"}}}, {"type": "null"}]},
            "lines": {"type": "array", "items": {"properties": {"n": {"type": "integer"}}}},
            "labels": {"type": "object", "additionalProperties": {"type": "string"}},
            "extra": {},
        }});
        let assignments: Vec<_> = words
            .iter()
            .map(|word| Assignment::parse(word))
            .collect::<Result<_>>()?;
        build(
            Map::new(),
            &assignments,
            Schema::new(&plaintool_schema::Resolver::new(&schema)),
            Typing::Strict,
        )
        .map(Value::Object)
    }

    #[test]
    fn values_take_the_type_of_their_schema() {
        for (word, expected) in [
            ("text=007", json!("007")),
            ("text=true", json!("true")),
            ("text=[a]=b", json!("[a]=b")),
            ("text=\"q\"", json!("\"q\"")),
            ("text=", json!("")),
            ("note=null", json!("null")),
            ("note:=null", json!(null)),
            ("id=7", json!(7)),
            ("id=1.10", json!("1.10")),
            ("days=08", json!(8)),
            ("days=9007199254740993", json!(9_007_199_254_740_993_u64)),
            ("depth=5", json!(5)),
            ("depth=-.5", json!(-0.5)),
            ("urgent=True", json!(true)),
            ("size=2", json!(2)),
            ("tags=1", json!(["1"])),
            ("tags=a,b", json!(["a,b"])),
            ("tags=[\"a\"]", json!(["a"])),
            ("tags=", json!([])),
            ("a.b=1", json!(1)),
            ("box.zip=01234", json!({"zip": "01234"})),
            ("lines.0.n=1", json!([{"n": 1}])),
            ("labels.any=1", json!({"any": "1"})),
            ("extra={\"a\":1}", json!({"a": 1})),
            ("extra=plain", json!("plain")),
        ] {
            let arguments = typed(&[word]).unwrap();
            assert_eq!(
                arguments.as_object().unwrap().values().next(),
                Some(&expected),
                "{word}"
            );
        }
    }

    #[test]
    fn a_repeated_key_makes_a_list() {
        assert_eq!(
            typed(&["tags=a", "tags=2"]).unwrap(),
            json!({"tags": ["a", "2"]})
        );
    }

    #[test]
    fn what_would_be_lost_or_misread_is_refused() {
        for (words, cause) in [
            (&["days=5.5"][..], "`days` takes integer"),
            (
                &["days=123456789012345678901234567890"],
                "`days` takes integer",
            ),
            (&["days=1", "days=2"], "given twice"),
            (&["dyas=1"], "no parameter `dyas`"),
            (&["tags=[a, b]"], "not valid JSON"),
            (&["lines.4000000000.n=1"], "next position is 0"),
            (&["text=a", "text.b=c"], "not an object"),
            (&["stray"], "key=value"),
        ] {
            let error = typed(words).unwrap_err().to_string();
            assert!(error.contains(cause), "{words:?}: {error}");
        }
    }
}
