//! Finds what a `$ref` names, in constant time however many definitions there are.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::ptr;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::keywords::{Path, walk};
use crate::{Dialect, ValueExt};

/// Resolves the references of one schema: JSON pointers, anchors, and an `$id` as it is written.
pub struct Resolver<'a> {
    /// The whole schema.
    pub root: &'a Value,
    /// The root's own pointer, in the document that holds it.
    pub base: &'static str,
    names: OnceCell<Names>,
}

/// Where the named parts of a schema are, as pointers from its root.
#[derive(Default)]
struct Names {
    ids: HashMap<String, String>,
    /// By the pointer of the enclosing `$id`, and the anchor's name.
    anchors: HashMap<(String, String), String>,
    /// The enclosing `$id` of each `$ref` that has one below the root.
    scopes: HashMap<*const Value, String>,
}

impl<'a> Resolver<'a> {
    /// For a schema that stands alone.
    pub fn new(root: &'a Value) -> Self {
        Self::at(root, "")
    }

    /// For a schema that a document holds at the pointer `base`.
    pub fn at(root: &'a Value, base: &'static str) -> Self {
        let names = OnceCell::new();
        Self { root, base, names }
    }

    /// What the `$ref` of this part of the schema names. That may itself hold a `$ref`.
    pub fn follow(&self, schema: &Value) -> Option<&'a Value> {
        self.root.pointer(&self.pointer(schema)?)
    }

    /// The same, with its pointer in the document.
    pub fn locate(&self, schema: &Value) -> Option<(&'a Value, String)> {
        let pointer = self.pointer(schema)?;
        Some((self.root.pointer(&pointer)?, [self.base, &pointer].concat()))
    }

    /// What a plain reference, such as `#/$defs/Ticket`, names when it is read from the root.
    pub fn target(&self, reference: &str) -> Option<&'a Value> {
        self.root.pointer(&decode(reference.strip_prefix('#')?)?)
    }

    /// Whether an inner `$id` makes the meaning of some reference depend on where it stands.
    pub fn has_scopes(&self) -> bool {
        !self.names().scopes.is_empty()
    }

    /// A copy of a part of the schema whose references [`target`](Self::target) can read.
    pub fn with_plain_references(&self, part: &Value) -> Value {
        let copy = |child| self.with_plain_references(child);
        let mut plain: Value = match part {
            Value::Array(items) => items.iter().map(copy).collect(),
            Value::Object(members) => members.iter().map(|(key, own)| (key, copy(own))).collect(),
            _ => part.clone(),
        };
        if let Some(Cow::Owned(pointer)) = self.pointer(part)
            && self.root.pointer(&pointer).is_some()
        {
            plain.set("$ref", format!("#{}", pointer.replace('%', "%25")).into());
        }
        plain
    }

    /// The pointer from the root that a schema's `$ref` stands for, borrowed if it is written so.
    pub(crate) fn pointer<'s>(&self, schema: &'s Value) -> Option<Cow<'s, str>> {
        let (id, fragment) = split(schema.text("$ref")?);
        let fragment = decode(fragment)?;
        let names = self.names();
        let scope = match id {
            "" => (names.scopes.get(&ptr::from_ref(schema))).map_or("", String::as_str),
            _ => names.ids.get(id)?,
        };
        if !fragment.is_empty() && !fragment.starts_with('/') {
            let anchor = (scope.to_owned(), fragment.into_owned());
            Some(names.anchors.get(&anchor)?.clone().into())
        } else if id.is_empty() && scope.is_empty() {
            Some(fragment)
        } else {
            Some([scope, &fragment].concat().into())
        }
    }

    fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::of(self.root))
    }
}

impl Names {
    fn of(root: &Value) -> Self {
        let hides_siblings = Dialect::of(root).is_some_and(|own| own < Dialect::Draft2019);
        let mut names = Self::default();
        // The depth and pointer of each `$id` around the schema being visited.
        let mut enclosing: Vec<(usize, String)> = Vec::new();
        walk(root, &Path::root(""), &mut |node, path| {
            let depth = path.ancestors().count();
            enclosing.retain(|(opened_at, _)| *opened_at < depth);
            let here = || path.pointer()[1..].to_owned();
            let refers = node.get("$ref").is_some();
            let declared = node.text("$id").filter(|_| !(refers && hides_siblings));
            // Up to draft-07, an anchor is the fragment of an `$id`.
            let (id, old_anchor) = split(declared.unwrap_or_default());
            if !id.is_empty() {
                names.ids.insert(id.to_owned(), here());
                enclosing.push((depth, here()));
            }
            let scope = enclosing.last().map_or("", |(_, pointer)| pointer);
            let anchor = node.text("$anchor").unwrap_or(old_anchor);
            if !anchor.is_empty() {
                names.anchors.insert((scope.into(), anchor.into()), here());
            }
            if refers && !scope.is_empty() {
                names.scopes.insert(node, scope.to_owned());
            }
        });
        names
    }
}

/// What stands before and after the `#`.
fn split(uri: &str) -> (&str, &str) {
    uri.split_once('#').unwrap_or((uri, ""))
}

fn decode(fragment: &str) -> Option<Cow<'_, str>> {
    percent_decode_str(fragment).decode_utf8().ok()
}
