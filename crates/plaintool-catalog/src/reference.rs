//! JSON pointers and `$ref`. Only references within a schema are followed; nothing is fetched.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Map, Value};

use crate::Json;
use crate::keywords::{Holds, Path, holds, walk};

/// A schema whose references expand to more schemas than this [`multiplies`]. Real input schemas reach a few thousand.
pub const MAX_INLINED_SCHEMAS: usize = 100_000;
const MAX_INLINED_DEPTH: usize = 128;
/// [`inline`] writes each definition once, and then up to this many schemas again.
const MOST_REPEATED_SCHEMAS: usize = 2_000;

/// Why a schema's references could not be written out.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum InlineError {
    /// The reference is remote, or nothing is at its pointer.
    #[error("`$ref` {0:?} points to nothing in this schema")]
    Unresolved(String),
    /// References multiply, or nest past 128 levels.
    #[error("its `$ref`s multiply, or nest more than {MAX_INLINED_DEPTH} levels deep")]
    TooLarge,
}

/// A key as it is written in a JSON pointer.
pub fn escape(key: &str) -> Cow<'_, str> {
    if key.contains(['~', '/']) {
        key.replace('~', "~0").replace('/', "~1").into()
    } else {
        key.into()
    }
}

/// The keys that a JSON pointer passes through.
pub fn segments(pointer: &str) -> impl Iterator<Item = Cow<'_, str>> {
    pointer.split('/').skip(1).map(|segment| {
        if segment.contains('~') {
            segment.replace("~1", "/").replace("~0", "~").into()
        } else {
            segment.into()
        }
    })
}

/// The JSON pointer in a local reference such as `#/$defs/Ticket`; `None` for any other kind.
pub fn pointer_of(reference: &str) -> Option<Cow<'_, str>> {
    let fragment = reference.strip_prefix('#')?;
    let pointer = percent_encoding::percent_decode_str(fragment).decode_utf8_lossy();
    (pointer.is_empty() || pointer.starts_with('/')).then_some(pointer)
}

/// The schema within `root` that a `$ref` names. It may itself hold a `$ref`.
pub fn resolve<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    root.pointer(&pointer_of(reference)?)
}

/// A copy of a schema with each `$ref` replaced by its target and the definitions removed.
///
/// Keywords beside a `$ref` win over the target's. Where a schema holds itself, the inner
/// occurrence keeps only its type and description.
pub fn inline(root: &Value) -> Result<Value, InlineError> {
    let mut inliner = Inliner {
        root,
        open: vec![root],
        written: HashSet::new(),
        repeats: 0,
    };
    inliner.schema(root, 0)
}

/// Whether a schema's references multiply, so that a validator would be busy with it for ever.
pub fn multiplies(root: &Value) -> bool {
    has_references(root) && expanded_size(root, root, 0, &mut HashMap::new()) > MAX_INLINED_SCHEMAS
}

/// How many schemas there would be with references written out and cycles cut. Each target is
/// measured once, so that the answer costs no more than reading the schema.
fn expanded_size(
    root: &Value,
    schema: &Value,
    depth: usize,
    sizes: &mut HashMap<*const Value, usize>,
) -> usize {
    if depth > MAX_INLINED_DEPTH {
        return usize::MAX;
    }
    let Value::Object(keywords) = schema else {
        return 1;
    };
    let address = std::ptr::from_ref(schema);
    if let Some(size) = sizes.get(&address) {
        return *size;
    }
    sizes.insert(address, 1);
    let mut children = Vec::new();
    for (keyword, value) in keywords {
        match (holds(keyword), value) {
            (_, Value::String(to)) if keyword == "$ref" => children.extend(resolve(root, to)),
            (Holds::Named, Value::Object(named)) => children.extend(named.values()),
            (Holds::Schemas, Value::Array(list)) => children.extend(list),
            (Holds::Schemas, child) => children.push(child),
            _ => {}
        }
    }
    let size = (children.into_iter())
        .map(|child| expanded_size(root, child, depth + 1, sizes))
        .fold(1, usize::saturating_add);
    sizes.insert(address, size);
    size
}

/// Whether a reference of any kind occurs anywhere in a schema.
pub fn has_references(schema: &Value) -> bool {
    match schema {
        Value::Array(items) => items.iter().any(has_references),
        Value::Object(members) => members.iter().any(|(key, value)| {
            matches!(key.as_str(), "$ref" | "$dynamicRef" | "$recursiveRef")
                || has_references(value)
        }),
        _ => false,
    }
}

struct Inliner<'a> {
    root: &'a Value,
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
        let mut inlined = match keywords.get("$ref").and_then(Value::as_str) {
            Some(reference) => self.target(reference, depth)?,
            None => Map::new(),
        };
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
        Ok(inlined.into())
    }

    fn target(&mut self, reference: &str, depth: usize) -> Result<Map<String, Value>, InlineError> {
        let target = resolve(self.root, reference)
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

/// The pointers, such as `/$defs/Ticket`, of the definitions that no `$ref` leads to from the root.
pub fn unused_definitions(root: &Json) -> Vec<(String, &Json)> {
    let tables = root.members().iter();
    let tables = tables.filter(|(keyword, _)| holds(keyword) == Holds::Definitions);
    let definitions = tables.flat_map(|(table, named)| {
        let named = named.members().iter();
        named.map(move |(name, schema)| (format!("/{table}/{}", escape(name)), schema))
    });
    let mut unused: BTreeMap<String, &Json> = definitions.collect();
    let mut pending = vec![root];
    while let Some(schema) = pending.pop().filter(|_| !unused.is_empty()) {
        let is_root = std::ptr::eq(schema, root);
        walk(schema, &Path::root(""), &mut |node, path| {
            let Some(pointer) = node.text("$ref").and_then(pointer_of) else {
                return;
            };
            if is_root
                && path
                    .ancestors()
                    .any(|at| holds(at.keyword()) == Holds::Definitions)
            {
                return;
            }
            // A reference into a definition keeps the whole of it.
            let end = pointer
                .match_indices('/')
                .nth(2)
                .map_or(pointer.len(), |(at, _)| at);
            pending.extend(unused.remove(&pointer[..end]));
        });
    }
    unused.into_iter().collect()
}

/// Removes the [`unused_definitions`], and a table of definitions that is then empty.
pub fn remove_unused_definitions(root: &mut Json) {
    let unused = unused_definitions(root).into_iter();
    let unused: HashSet<String> = unused.map(|(pointer, _)| pointer).collect();
    for table in ["$defs", "definitions"] {
        if let Some(definitions) = root.get_mut(table) {
            definitions.retain(|name| !unused.contains(&format!("/{table}/{}", escape(name))));
            if definitions.members().is_empty() {
                root.retain(|keyword| keyword != table);
            }
        }
    }
}
