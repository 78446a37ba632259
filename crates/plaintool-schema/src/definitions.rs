//! The definitions that a schema carries and never uses.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use crate::keywords::{Holds, Path, holds, walk};
use crate::pointer::escape;
use crate::{Resolver, ValueExt};

/// The pointers, such as `/$defs/Ticket`, of the definitions that no `$ref` leads to from the root.
pub fn unused_definitions(root: &Value) -> Vec<(String, &Value)> {
    let tables = root.members().iter();
    let tables = tables.filter(|(keyword, _)| holds(keyword) == Holds::Definitions);
    let definitions = tables.flat_map(|(table, named)| {
        let named = named.members().iter();
        named.map(move |(name, schema)| (format!("/{table}/{}", escape(name)), schema))
    });
    let mut unused: BTreeMap<String, &Value> = definitions.collect();
    let resolver = Resolver::new(root);
    let mut pending = vec![root];
    while let Some(schema) = pending.pop().filter(|_| !unused.is_empty()) {
        let is_root = std::ptr::eq(schema, root);
        walk(schema, &Path::root(""), &mut |node, path| {
            let Some(pointer) = resolver.pointer(node) else {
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
pub fn remove_unused_definitions(root: &mut Value) {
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
