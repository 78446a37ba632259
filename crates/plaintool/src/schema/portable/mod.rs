//! Rewrites a schema into the subset that every client takes and the validator enforces.

mod combine;
mod respell;

use plaintool_schema::{Resolver, merged};
use serde_json::{Map, Value, json};

use super::{bounds, marker};
use combine::{joined, with_content_described};
use respell::{remove_null, respell};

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
const DROPPED: [&str; 13] = [
    "$schema",
    "$anchor",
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
    // The parts are copied as they are rewritten, and so lose their place in the whole.
    let root = Resolver::new(root).with_plain_references(root);
    let mut rewriter = Rewriter {
        resolver: Resolver::new(&root),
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
    resolver: Resolver<'a>,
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
        if self.direction == Direction::Input && !schema.contains_key(marker::NULLABLE) {
            remove_null(&mut schema);
        }

        if let Some(Value::Array(branches)) = schema.shift_remove("anyOf") {
            // Each alternative takes the shared fields, so that each can refuse unknown keys.
            let shared: Object = ["properties", "required"]
                .into_iter()
                .filter_map(|key| schema.shift_remove_entry(key))
                .collect();
            let branches = branches.into_iter().map(|branch| {
                let branch = with_content_described(as_object(branch)?);
                self.rewrite(merged(branch, shared.clone()).into(), depth + 1)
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
        self.resolver
            .target(reference)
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
