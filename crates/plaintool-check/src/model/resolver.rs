//! Follows `$ref`s in constant time, however many definitions there are.

use std::cell::RefCell;

use foldhash::HashMap;
use plaintool_catalog::Json;
use plaintool_catalog::reference::{pointer_of, segments};

/// Objects with fewer members than this are searched, not indexed.
const SMALL_OBJECT: usize = 32;

/// Resolves the references of one schema.
pub struct Resolver<'a> {
    pub root: &'a Json,
    /// The root's pointer within its tool.
    pub base: &'static str,
    indexes: RefCell<HashMap<*const Json, HashMap<&'a str, &'a Json>>>,
}

impl<'a> Resolver<'a> {
    pub fn new(root: &'a Json, base: &'static str) -> Self {
        Resolver {
            root,
            base,
            indexes: RefCell::default(),
        }
    }

    /// The schema that a local reference names.
    pub fn target(&self, reference: &str) -> Option<&'a Json> {
        segments(&pointer_of(reference)?).try_fold(self.root, |node, key| self.child(node, &key))
    }

    /// The schema that this one refers to, with its pointer within the tool.
    pub fn follow(&self, schema: &Json) -> Option<(&'a Json, String)> {
        let reference = schema.text("$ref")?;
        Some((
            self.target(reference)?,
            [self.base, &pointer_of(reference)?].concat(),
        ))
    }

    fn child(&self, node: &'a Json, key: &str) -> Option<&'a Json> {
        match node {
            Json::Array(items) => items.get(key.parse::<usize>().ok()?),
            Json::Object(members) if members.len() >= SMALL_OBJECT => {
                let mut indexes = self.indexes.borrow_mut();
                let index = indexes.entry(node).or_insert_with(|| {
                    members
                        .iter()
                        .map(|(name, value)| (name.as_str(), value))
                        .collect()
                });
                index.get(key).copied()
            }
            _ => node.get(key),
        }
    }
}
