//! Rewrites a schema into the subset that every client takes and the validator enforces.

use serde_json::{Map, Value, json};

use super::{bounds, marker};

type Object = Map<String, Value>;

/// References can multiply a small schema without end.
const MAX_SUBSCHEMAS: usize = 10_000;
const MAX_DEPTH: usize = 64;

const KEPT: [&str; 22] = [
    "type",
    "description",
    "enum",
    "default",
    "format",
    "pattern",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "items",
    "minItems",
    "maxItems",
    "uniqueItems",
    "properties",
    "required",
    "additionalProperties",
    "anyOf",
    "examples",
];

/// Keywords that constrain nothing, or nothing that the kept ones do not.
const DROPPED: [&str; 12] = [
    "$schema",
    "$id",
    "$comment",
    "$defs",
    "definitions",
    "title",
    "deprecated",
    "readOnly",
    "writeOnly",
    "contentEncoding",
    "contentMediaType",
    "unevaluatedProperties",
];

const STANDARD_FORMATS: [&str; 12] = [
    "date",
    "date-time",
    "time",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uri",
    "uri-reference",
    "uuid",
    "regex",
];

/// Some clients drop `format`, and a model writes a date in many ways.
const FORMAT_EXAMPLES: [(&str, &str); 6] = [
    ("date", "2027-01-31"),
    ("date-time", "2027-01-31T09:30:00Z"),
    ("partial-date-time", "2027-01-31T09:30:00"),
    ("zoned-date-time", "2027-01-31T09:30:00+01:00[Europe/Paris]"),
    ("partial-time", "09:30:00"),
    ("duration", "PT1H30M"),
];

/// Which way a value travels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    /// An argument. Null means "left out", and unknown keys are refused.
    Input,
    /// An argument for which null is a value.
    NullableInput,
    /// A result.
    Output,
}

/// The portable form of `root`, or why it has none.
pub(crate) fn portable(root: &Value, direction: Direction) -> Result<Value, String> {
    let mut rewriter = Rewriter {
        root,
        direction,
        enclosing: vec!["#".into()],
        recurring: Vec::new(),
        budget: MAX_SUBSCHEMAS,
    };
    let mut schema = rewriter.rewrite(root.clone(), 0)?;

    // Each on its own, since the place where it first stands may have added to it.
    rewriter.enclosing.clear();
    let mut recurring = Object::new();
    while let Some(reference) = rewriter.recurring.get(recurring.len()).cloned() {
        let alone = rewriter.rewrite(json!({"$ref": reference}), 0)?;
        recurring.insert(reference, alone.into());
    }
    if !recurring.is_empty() {
        schema.insert(marker::RECURRING.into(), recurring.into());
    }
    Ok(schema.into())
}

struct Rewriter<'a> {
    root: &'a Value,
    direction: Direction,
    /// The references being inlined.
    enclosing: Vec<String>,
    /// Those that have turned up inside themselves.
    recurring: Vec<String>,
    budget: usize,
}

impl<'a> Rewriter<'a> {
    fn rewrite(&mut self, schema: Value, depth: usize) -> Result<Object, String> {
        self.budget = self.budget.checked_sub(1).ok_or_else(|| {
            format!("it has over {MAX_SUBSCHEMAS} parts once its references are inlined")
        })?;
        if depth > MAX_DEPTH {
            return Err(format!("it is nested over {MAX_DEPTH} levels deep"));
        }
        let outer = self.enclosing.len();
        let mut schema = self.flatten(schema)?;
        // Such as an enum's variant that adds its tag to a struct. The cut then comes further in.
        if adds_to_recursion(&schema)
            && let Some(Value::String(reference)) = schema.shift_remove(marker::RECURSE)
        {
            schema = merged(self.flatten(self.target(&reference)?.clone())?, schema);
        }
        respell(&mut schema);
        if self.direction == Direction::Input {
            remove_null(&mut schema);
        }

        if let Some(Value::Array(branches)) = schema.shift_remove("anyOf") {
            // Each alternative takes the shared fields, so that each can refuse unknown keys.
            let shared: Object = ["properties", "required"]
                .into_iter()
                .filter_map(|key| schema.shift_remove_entry(key))
                .collect();
            let branches = branches.into_iter().map(|branch| {
                self.rewrite(merged(as_object(branch)?, shared.clone()).into(), depth + 1)
            });
            schema = joined(schema, branches.collect::<Result<_, _>>()?);
        } else {
            self.rewrite_children(&mut schema, depth)?;
        }

        if let Some(Value::Object(attached)) = schema.shift_remove(marker::BOUNDS) {
            attached
                .into_iter()
                .try_for_each(|(keyword, value)| bounds::apply(&mut schema, &keyword, value))?;
        }
        self.keep_supported(&mut schema)?;
        self.enclosing.truncate(outer);
        Ok(schema)
    }

    /// Merges the targets of `$ref` and the parts of `allOf` into the schema itself.
    fn flatten(&mut self, schema: Value) -> Result<Object, String> {
        let mut schema = as_object(schema)?;
        if let Some(Value::String(reference)) = schema.shift_remove("$ref") {
            let target = self.target(&reference)?;
            let base = if self.enclosing.contains(&reference) {
                if !self.recurring.contains(&reference) {
                    self.recurring.push(reference.clone());
                }
                let kind = target
                    .get("type")
                    .filter(|kind| *kind == "object")
                    .map(|kind| ("type".to_owned(), kind.clone()));
                kind.into_iter()
                    .chain([(marker::RECURSE.into(), reference.into())])
                    .collect()
            } else {
                self.enclosing.push(reference);
                self.flatten(target.clone())?
            };
            schema = merged(base, schema);
        }
        if let Some(Value::Array(parts)) = schema.shift_remove("allOf") {
            for part in parts {
                let part = self.flatten(part)?;
                let is_union =
                    |schema: &Object| schema.contains_key("oneOf") || schema.contains_key("anyOf");
                if is_union(&part) && is_union(&schema) {
                    return Err("it combines two unions in one object".into());
                }
                schema = merged(part, schema);
            }
        }
        Ok(schema)
    }

    fn target(&self, reference: &str) -> Result<&'a Value, String> {
        let pointer = reference.strip_prefix('#');
        pointer
            .and_then(|pointer| self.root.pointer(pointer))
            .ok_or_else(|| format!("it refers to `{reference}`, which is not inside it"))
    }

    fn rewrite_children(&mut self, schema: &mut Object, depth: usize) -> Result<(), String> {
        for (keyword, value) in schema.iter_mut() {
            let children: Vec<&mut Value> = match (keyword.as_str(), value) {
                ("properties", Value::Object(properties)) => properties.values_mut().collect(),
                ("additionalProperties", Value::Bool(false)) => continue,
                ("items" | "additionalProperties", child) => vec![child],
                _ => continue,
            };
            for child in children {
                *child = self.rewrite(child.take(), depth + 1)?.into();
            }
        }
        if self.direction != Direction::Output && schema.contains_key("properties") {
            schema.entry("additionalProperties").or_insert(false.into());
        }
        Ok(())
    }

    fn keep_supported(&self, schema: &mut Object) -> Result<(), String> {
        let is_kept =
            |keyword: &str| KEPT.contains(&keyword) || keyword.starts_with(marker::PREFIX);
        let is_harmless = |keyword: &str| {
            DROPPED.contains(&keyword)
                || keyword.starts_with("x-")
                || self.direction == Direction::Output
        };
        if let Some(keyword) = schema
            .keys()
            .find(|keyword| !is_kept(keyword) && !is_harmless(keyword))
        {
            return Err(format!(
                "it uses `{keyword}`, which the server cannot enforce"
            ));
        }
        schema.retain(|keyword, value| {
            is_kept(keyword) && !(keyword == "default" && value.is_null())
        });
        Ok(())
    }
}

/// Whether the schema stands for an enclosing one, and has fields or limits of its own.
fn adds_to_recursion(schema: &Object) -> bool {
    let constrains = |keyword: &str| match keyword {
        "type" | "description" | "default" | "examples" => false,
        _ => keyword == marker::BOUNDS || KEPT.contains(&keyword),
    };
    schema.contains_key(marker::RECURSE) && schema.keys().any(|keyword| constrains(keyword))
}

fn as_object(schema: Value) -> Result<Object, String> {
    match schema {
        Value::Object(schema) => Ok(schema),
        Value::Bool(true) => Ok(Object::new()),
        other => Err(format!("it has `{other}` where a schema belongs")),
    }
}

/// `base` with `over` laid on it. The fields of both are kept.
fn merged(mut base: Object, over: Object) -> Object {
    for (keyword, value) in over {
        match (keyword.as_str(), base.get_mut(&keyword), value) {
            ("properties", Some(Value::Object(fields)), Value::Object(more)) => {
                let later = std::mem::replace(fields, more);
                for (name, field) in later {
                    fields.entry(name).or_insert(field);
                }
            }
            ("required", Some(Value::Array(names)), Value::Array(mut more)) => {
                names.retain(|name| !more.contains(name));
                more.append(names);
                *names = more;
            }
            (_, _, value) => drop(base.insert(keyword, value)),
        }
    }
    base
}

/// Replaces the keywords that some clients refuse by their nearest plain equivalent.
fn respell(schema: &mut Object) {
    if let Some(branches) = schema.shift_remove("oneOf") {
        schema.insert("anyOf".into(), branches);
    }
    if let Some(value) = schema.shift_remove("const") {
        schema.insert("enum".into(), json!([value]));
    }
    // A tuple becomes a list of its length, and a map with numbers for keys a plain map.
    // Deserialising the argument still checks each position and key.
    if let Some(Value::Array(mut positions)) = schema.shift_remove("prefixItems") {
        positions.dedup();
        schema.insert("items".into(), json!({"anyOf": positions}));
    }
    if let Some(Value::Object(patterns)) = schema.shift_remove("patternProperties") {
        schema.insert(
            "additionalProperties".into(),
            json!({"anyOf": patterns.into_values().collect::<Vec<_>>()}),
        );
    }
    if schema
        .get("type")
        .is_some_and(|kind| kind == "array" || kind.get(0).is_some_and(|kind| kind == "array"))
    {
        schema.entry("items").or_insert(json!({}));
    }
    if let Some(Value::String(format)) = schema.shift_remove("format") {
        if let Some((_, example)) = FORMAT_EXAMPLES.iter().find(|(name, _)| *name == format) {
            schema.insert(marker::EXAMPLE.into(), (*example).into());
        }
        if STANDARD_FORMATS.contains(&format.as_str()) {
            schema.insert("format".into(), format.into());
        }
    }
}

fn remove_null(schema: &mut Object) {
    for (keyword, value) in schema.iter_mut() {
        let Value::Array(choices) = value else {
            continue;
        };
        match keyword.as_str() {
            "type" => choices.retain(|kind| kind != "null"),
            "enum" => choices.retain(|choice| !choice.is_null()),
            "anyOf" => choices.retain(|branch| branch["type"] != "null"),
            _ => {}
        }
        if let ("type", [only]) = (keyword.as_str(), choices.as_mut_slice()) {
            *value = only.take();
        }
    }
}

/// The simplest schema for `outer` with these alternatives.
fn joined(mut outer: Object, branches: Vec<Object>) -> Object {
    let is_word_list = |branch: &Object| {
        branch.get("type").is_some_and(|kind| kind == "string") && branch.contains_key("enum")
    };
    if branches.len() > 1 && branches.iter().all(is_word_list) {
        // An enum with doc comments on its variants.
        let words = branches
            .iter()
            .flat_map(|branch| branch["enum"].as_array().into_iter().flatten().cloned());
        let meaning = |branch: &Object| {
            let text = branch.get("description")?.as_str()?.trim_end_matches('.');
            (!text.is_empty()).then(|| format!("{}: {text}.", branch["enum"][0]))
        };
        let meanings: Vec<String> = branches.iter().filter_map(meaning).collect();
        outer.extend([
            ("type".into(), "string".into()),
            ("enum".into(), words.collect()),
            (marker::VALUES.into(), meanings.join(" ").into()),
        ]);
        return outer;
    }
    match <[Object; 1]>::try_from(branches) {
        Ok([only]) => merged(only, outer),
        Err(branches) => {
            outer.insert("anyOf".into(), branches.into());
            outer
        }
    }
}
