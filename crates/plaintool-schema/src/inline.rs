//! Writes a schema's references out.

use std::collections::HashSet;
use std::mem::take;

use serde_json::{Map, Value};

use crate::expansion::MAX_INLINED_DEPTH;
use crate::keywords::{Holds, Path, each_child, holds, walk};
use crate::{Object, Resolver};

/// [`inline`] writes each definition once, and then up to this many schemas again.
const MOST_REPEATED_SCHEMAS: usize = 2_000;

/// Why a schema's references could not be written out.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InlineError {
    /// The reference is remote, or nothing is at its pointer.
    #[error("it refers to `{0}`, which is not inside it")]
    Unresolved(String),
    /// References multiply, or nest past 128 levels.
    #[error("its `$ref`s multiply, or nest more than {MAX_INLINED_DEPTH} levels deep")]
    TooLarge,
    /// Two parts of an `allOf` have alternatives, which one schema cannot hold.
    #[error("it combines two unions in one object")]
    TwoUnions,
    /// A target or a part is neither an object nor a boolean.
    #[error("it has `{0}` where a schema belongs")]
    NotASchema(String),
}

/// A copy of a schema with each `$ref` replaced by its target and the definitions removed.
///
/// Keywords beside a `$ref` are [`merged`] into the target's. Where a schema holds itself, the
/// inner occurrence keeps only its type and description.
pub fn inline(root: &Value) -> Result<Value, InlineError> {
    let mut inliner = Inliner::new(root, MOST_REPEATED_SCHEMAS, |_, target| {
        let kept = |key: &str| Some((key.to_owned(), target.get(key)?.clone()));
        kept("type")
            .into_iter()
            .chain(kept("description"))
            .collect()
    });
    let mut schema = inliner.root.clone();
    if let Value::Object(keywords) = &mut schema {
        inliner.write_out(keywords, 0)?;
    }
    Ok(schema)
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

/// Replaces references by their targets, for a caller that rewrites a schema from the root down.
pub struct Inliner {
    /// The schema to rewrite. Its references still hold when its parts are copied elsewhere.
    pub root: Value,
    /// The references being written out. Truncate it on leaving the schema that opened them.
    pub open: Vec<String>,
    written: HashSet<String>,
    repeats_left: usize,
    cut: fn(&str, &Value) -> Object,
}

impl Inliner {
    /// It writes each target once, and then up to `repeats` schemas again. Where a target holds
    /// itself, it writes what `cut` makes of the reference and the target.
    pub fn new(root: &Value, repeats: usize, cut: fn(&str, &Value) -> Object) -> Self {
        Self {
            root: Resolver::new(root).with_plain_references(root),
            open: vec!["#".into()],
            written: HashSet::new(),
            repeats_left: repeats,
            cut,
        }
    }

    /// Merges the target of its `$ref` and the parts of its `allOf` into a schema.
    pub fn flatten(&mut self, mut schema: Object) -> Result<Object, InlineError> {
        if let Some(Value::String(reference)) = schema.shift_remove("$ref") {
            let target = self.enter(reference)?;
            schema = merged(self.flatten(target)?, schema);
        }
        if let Some(Value::Array(parts)) = schema.shift_remove("allOf") {
            let is_union = |own: &Object| own.contains_key("oneOf") || own.contains_key("anyOf");
            for part in parts {
                let part = self.flatten(keywords(part)?)?;
                if is_union(&part) && is_union(&schema) {
                    return Err(InlineError::TwoUnions);
                }
                schema = merged(part, schema);
            }
        }
        Ok(schema)
    }

    /// What a reference names, as it is written.
    pub fn target(&self, reference: &str) -> Result<&Value, InlineError> {
        let target = Resolver::new(&self.root).target(reference);
        target.ok_or_else(|| InlineError::Unresolved(reference.into()))
    }

    /// What stands for a reference: its target, which is then open, or the cut.
    fn enter(&mut self, reference: String) -> Result<Object, InlineError> {
        if self.open.contains(&reference) {
            return Ok((self.cut)(&reference, self.target(&reference)?));
        }
        let target = self.target(&reference)?.clone();
        let mut repeats = 0;
        if !self.written.insert(reference.clone()) {
            walk(&target, &Path::root(""), &mut |_, _| repeats += 1);
        }
        if repeats > self.repeats_left || self.open.len() > MAX_INLINED_DEPTH {
            return Err(InlineError::TooLarge);
        }
        self.repeats_left -= repeats;
        self.open.push(reference);
        keywords(target)
    }

    fn write_out(&mut self, schema: &mut Object, depth: usize) -> Result<(), InlineError> {
        if depth > MAX_INLINED_DEPTH {
            return Err(InlineError::TooLarge);
        }
        schema.retain(|keyword, _| holds(keyword) != Holds::Definitions);
        for child in each_child(schema).filter_map(Value::as_object_mut) {
            self.write_out(child, depth + 1)?;
        }
        if let Some(Value::String(reference)) = schema.shift_remove("$ref") {
            let outer = self.open.len();
            let mut target = self.enter(reference)?;
            self.write_out(&mut target, depth + 1)?;
            self.open.truncate(outer);
            *schema = merged(target, take(schema));
        }
        Ok(())
    }
}

fn keywords(schema: Value) -> Result<Object, InlineError> {
    match schema {
        Value::Object(keywords) => Ok(keywords),
        Value::Bool(true) => Ok(Map::new()),
        Value::Bool(false) => Ok(Map::from_iter([("not".into(), Map::new().into())])),
        other => Err(InlineError::NotASchema(other.to_string())),
    }
}
