//! Writes a schema's references out.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::expansion::MAX_INLINED_DEPTH;
use crate::keywords::{Holds, holds};
use crate::{Resolver, ValueExt};

type Object = Map<String, Value>;

/// [`inline`] writes each definition once, and then up to this many schemas again.
const MOST_REPEATED_SCHEMAS: usize = 2_000;

/// Why a schema's references could not be written out.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InlineError {
    /// The reference is remote, or nothing is at its pointer.
    #[error("`$ref` {0:?} points to nothing in this schema")]
    Unresolved(String),
    /// References multiply, or nest past 128 levels.
    #[error("its `$ref`s multiply, or nest more than {MAX_INLINED_DEPTH} levels deep")]
    TooLarge,
}

/// A copy of a schema with each `$ref` replaced by its target and the definitions removed.
///
/// Keywords beside a `$ref` are [`merged`] into the target's. Where a schema holds itself, the
/// inner occurrence keeps only its type and description.
pub fn inline(root: &Value) -> Result<Value, InlineError> {
    let mut inliner = Inliner {
        resolver: Resolver::new(root),
        open: vec![root],
        written: HashSet::new(),
        repeats: 0,
    };
    inliner.schema(root, 0)
}

/// `base` with `over` laid on it. The fields of both are kept.
pub fn merged(mut base: Object, over: Object) -> Object {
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

struct Inliner<'a> {
    resolver: Resolver<'a>,
    /// The targets being written out, outermost first.
    open: Vec<&'a Value>,
    written: HashSet<*const Value>,
    repeats: usize,
}

impl<'a> Inliner<'a> {
    fn schema(&mut self, schema: &'a Value, depth: usize) -> Result<Value, InlineError> {
        self.repeats += usize::from(!self.written.insert(schema));
        if self.repeats > MOST_REPEATED_SCHEMAS || depth > MAX_INLINED_DEPTH {
            return Err(InlineError::TooLarge);
        }
        let Value::Object(keywords) = schema else {
            return Ok(schema.clone());
        };
        let target = match schema.text("$ref") {
            Some(reference) => self.target(schema, reference, depth)?,
            None => Map::new(),
        };
        let mut inlined = Map::new();
        for (keyword, value) in keywords {
            let value = match (holds(keyword), value) {
                _ if keyword == "$ref" => continue,
                (Holds::Definitions, _) => continue,
                (Holds::Named, Value::Object(named)) => named
                    .iter()
                    .map(|(name, child)| Ok((name.clone(), self.schema(child, depth + 1)?)))
                    .collect::<Result<Map<_, _>, _>>()?
                    .into(),
                (Holds::Schemas, Value::Array(list)) => list
                    .iter()
                    .map(|child| self.schema(child, depth + 1))
                    .collect::<Result<_, _>>()?,
                (Holds::Schemas, child) => self.schema(child, depth + 1)?,
                _ => value.clone(),
            };
            inlined.insert(keyword.clone(), value);
        }
        Ok(merged(target, inlined).into())
    }

    fn target(
        &mut self,
        schema: &Value,
        reference: &str,
        depth: usize,
    ) -> Result<Object, InlineError> {
        let target = self
            .resolver
            .follow(schema)
            .ok_or_else(|| InlineError::Unresolved(reference.to_owned()))?;
        if self.open.iter().any(|open| std::ptr::eq(*open, target)) {
            let kept = |key: &str| Some((key.to_owned(), target.get(key)?.clone()));
            return Ok(["type", "description"]
                .into_iter()
                .filter_map(kept)
                .collect());
        }
        self.open.push(target);
        let inlined = self.schema(target, depth + 1)?;
        self.open.pop();
        Ok(match inlined {
            Value::Object(keywords) => keywords,
            Value::Bool(false) => Map::from_iter([("not".to_owned(), Map::new().into())]),
            _ => Map::new(),
        })
    }
}
