//! Rewrites a schema into the subset that every client takes and the validator enforces.

mod combine;
mod format;

use plaintool_schema::{Inliner, MAX_INLINED_SCHEMAS, Object, merged, remove_null, respell};
use serde_json::{Value, json};

use super::{bounds, marker};
use combine::{joined, with_content_described};
use format::respell_format;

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
    let mut rewriter = Rewriter {
        inliner: Inliner::new(root, MAX_INLINED_SCHEMAS, cut),
        direction,
        recurring: Vec::new(),
        budget: MAX_SUBSCHEMAS,
    };
    let mut schema = rewriter.rewrite(rewriter.inliner.root.clone(), 0)?;

    // Each on its own, since the place where it first stands may have added to it.
    rewriter.inliner.open.clear();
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

fn cut(reference: &str, target: &Value) -> Object {
    let kind = (target["type"] == "object").then(|| ("type".into(), "object".into()));
    let mark = (marker::RECURSE.into(), reference.into());
    kind.into_iter().chain([mark]).collect()
}

struct Rewriter {
    inliner: Inliner,
    direction: Direction,
    /// The references that have turned up inside themselves.
    recurring: Vec<String>,
    budget: usize,
}

impl Rewriter {
    fn rewrite(&mut self, schema: Value, depth: usize) -> Result<Object, String> {
        self.budget = self.budget.checked_sub(1).ok_or_else(|| {
            format!("it has over {MAX_SUBSCHEMAS} parts once its references are inlined")
        })?;
        if depth > MAX_DEPTH {
            return Err(format!("it is nested over {MAX_DEPTH} levels deep"));
        }
        let outer = self.inliner.open.len();
        let mut schema = self.flatten(schema)?;
        // Such as an enum's variant that adds its tag to a struct. The cut then comes further in.
        if adds_to_recursion(&schema)
            && let Some(Value::String(reference)) = schema.shift_remove(marker::RECURSE)
        {
            let target = self
                .inliner
                .target(&reference)
                .map_err(|why| why.to_string())?;
            schema = merged(self.flatten(target.clone())?, schema);
        }
        // Deserialising the argument still checks what this lets through.
        respell(&mut schema);
        respell_format(&mut schema);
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
        self.inliner.open.truncate(outer);
        Ok(schema)
    }

    fn flatten(&mut self, schema: Value) -> Result<Object, String> {
        let schema = self
            .inliner
            .flatten(as_object(schema)?)
            .map_err(|why| why.to_string())?;
        if let Some(Value::String(reference)) = schema.get(marker::RECURSE)
            && !self.recurring.contains(reference)
        {
            self.recurring.push(reference.clone());
        }
        Ok(schema)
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
