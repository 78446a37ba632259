//! Measures what a schema would be with its references written out, at the cost of reading it once.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use serde_json::Value;

use crate::keywords::{Holds, applies_in_place, holds};
use crate::{Resolver, ValueExt, any_member};

/// A schema whose references expand to more schemas than this [`multiplies`]. Real input schemas reach a few thousand.
pub const MAX_INLINED_SCHEMAS: usize = 100_000;
pub(crate) const MAX_INLINED_DEPTH: usize = 128;

/// A schema with every reference written out, and cycles cut.
#[non_exhaustive]
pub struct Expansion<'a> {
    /// How many schemas there would be.
    pub size: usize,
    /// One of its cycles: an empty one, if it has such.
    pub cycle: Option<Cycle<'a>>,
    depth: usize,
}

/// A reference that leads back to itself.
#[non_exhaustive]
pub struct Cycle<'a> {
    /// The `$ref` as it is written.
    pub reference: &'a str,
    /// Where it points, in the document.
    pub pointer: String,
    /// Whether it passes through no property or item, so that validation would not end.
    pub is_empty: bool,
}

/// Whether a schema's references multiply, so that a validator would be busy with it for ever.
pub fn multiplies(root: &Value) -> bool {
    has_references(root) && {
        let expansion = expand(&Resolver::new(root));
        expansion.size > MAX_INLINED_SCHEMAS || expansion.depth > MAX_INLINED_DEPTH
    }
}

/// Whether a reference of any kind occurs anywhere in a schema.
pub fn has_references(schema: &Value) -> bool {
    let keywords = ["$ref", "$dynamicRef", "$recursiveRef"];
    any_member(schema, &|key, _| keywords.contains(&key))
}

enum State {
    /// Being measured, this many properties and items below the root.
    Open(usize),
    Measured(usize),
}

/// A schema being measured. The stack is explicit, since a chain of references may be any length.
struct Frame<'a> {
    schema: &'a Value,
    children: Vec<(&'a Value, usize)>,
    size: usize,
}

/// Measures the resolver's schema.
pub fn expand<'a>(resolver: &Resolver<'a>) -> Expansion<'a> {
    let mut states = HashMap::<*const Value, State>::default();
    let mut closing = None;
    let mut deepest = 0;
    let mut stack = vec![Frame {
        schema: &Value::Null,
        children: vec![(resolver.root, 0)],
        size: 0,
    }];
    let mut size = 0;
    while let Some(frame) = stack.last_mut() {
        let Some((child, depth)) = frame.children.pop() else {
            size = frame.size;
            states.insert(frame.schema, State::Measured(size));
            stack.pop();
            if let Some(parent) = stack.last_mut() {
                parent.size = parent.size.saturating_add(size);
            }
            continue;
        };
        match states.entry(child) {
            Entry::Occupied(known) => match *known.get() {
                State::Measured(size) => frame.size = frame.size.saturating_add(size),
                State::Open(opened_at) => {
                    let is_empty = opened_at == depth;
                    if closing.is_none() || is_empty {
                        closing = Some((frame.schema, is_empty));
                    }
                }
            },
            Entry::Vacant(place) => {
                place.insert(State::Open(depth));
                stack.push(Frame {
                    schema: child,
                    children: children(resolver, child, depth),
                    size: 1,
                });
                deepest = deepest.max(stack.len() - 2);
            }
        }
    }
    let cycle = closing.map(|(schema, is_empty)| Cycle {
        reference: schema.text("$ref").unwrap_or("#"),
        pointer: resolver
            .locate(schema)
            .map_or(resolver.base.to_owned(), |(_, at)| at),
        is_empty,
    });
    Expansion {
        size,
        cycle,
        depth: deepest,
    }
}

fn children<'a>(
    resolver: &Resolver<'a>,
    schema: &'a Value,
    depth: usize,
) -> Vec<(&'a Value, usize)> {
    let mut children = Vec::new();
    for (keyword, value) in schema.members() {
        let depth = depth + usize::from(!applies_in_place(keyword));
        let mut add = |child| children.push((child, depth));
        match (holds(keyword), value) {
            (Holds::Data, _) if keyword == "$ref" => {
                if let Some(target) = resolver.follow(schema) {
                    add(target);
                }
            }
            (Holds::Named, _) => value.members().values().for_each(add),
            (Holds::Schemas, Value::Array(list)) => list.iter().for_each(add),
            (Holds::Schemas, Value::Object(_)) => add(value),
            _ => {}
        }
    }
    children
}
