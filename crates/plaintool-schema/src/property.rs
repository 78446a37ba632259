//! Every property of a schema, at any depth, with references and nullable unions seen through.

use std::collections::{HashSet, VecDeque};
use std::iter::successors;

use serde_json::Value;

use crate::keywords::{has_type, required, types};
use crate::pointer::escape;
use crate::{Resolver, ValueExt};

/// How many wrappers are seen through. Generators write at most a union around a reference.
const MAX_WRAPPERS: usize = 4;

/// A property, and where it stands. One that several references share appears once.
pub struct Property<'a> {
    /// Its key.
    pub name: &'a str,
    /// Where it is written in the document.
    pub pointer: String,
    /// Its schema as written.
    pub schema: &'a Value,
    /// The schemas that `schema` merely wraps, outermost first, with their pointers.
    wrapped: Vec<(&'a Value, String)>,
    types: Vec<&'a str>,
    /// Whether the object that has it requires it.
    pub required: bool,
    /// Whether it belongs to one branch of a union, where `required` may be stated elsewhere.
    pub in_union: bool,
    /// The position of the property that holds it.
    pub parent: Option<usize>,
    /// How that property holds it.
    pub held: Held,
}

/// What lies between a property and the one that holds it, from nearest to furthest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Held {
    /// Nothing but references.
    Directly,
    /// A branch, or a list's items.
    InPart,
    /// A map's values.
    InMap,
}

impl<'a> Property<'a> {
    fn layers(&self) -> impl Iterator<Item = (&'a Value, &str)> {
        let wrapped = self.wrapped.iter().map(|(node, at)| (*node, at.as_str()));
        std::iter::once((self.schema, self.pointer.as_str())).chain(wrapped)
    }

    /// A keyword's value, from the outermost schema that has it.
    pub fn get(&self, keyword: &str) -> Option<&'a Value> {
        self.layers().find_map(|(node, _)| node.member(keyword))
    }

    /// The pointer of the schema that has a keyword.
    pub fn holder_of(&self, keyword: &str) -> &str {
        let holder = self.layers().find(|own| own.0.member(keyword).is_some());
        holder.map_or(&self.pointer, |(_, at)| at)
    }

    /// The pointer of a keyword's value.
    pub fn pointer_to(&self, keyword: &str) -> String {
        [self.holder_of(keyword), "/", keyword].concat()
    }

    /// The schema that is left when the wrappers are taken off.
    pub fn innermost(&self) -> &'a Value {
        self.wrapped.last().map_or(self.schema, |(node, _)| node)
    }

    /// Whether it is declared to take this type.
    pub fn is(&self, kind: &str) -> bool {
        self.types.contains(&kind)
    }

    /// Whether its schema merely wraps another.
    pub fn is_wrapper(&self) -> bool {
        !self.wrapped.is_empty()
    }

    /// Whether its schema leaves no room for `null`.
    pub fn refuses_null(&self) -> bool {
        let allows = |node: &Value| {
            has_type(node, "null")
                || node.get("nullable") == Some(&Value::Bool(true))
                || node.get("anyOf").or(node.get("oneOf")).is_some()
        };
        self.get("type").is_some() && !self.layers().any(|(node, _)| allows(node))
    }

    /// Its default, unless that is `null`, which generators write for "none".
    pub fn default(&self) -> Option<&'a Value> {
        self.get("default").filter(|value| !value.is_null())
    }

    /// The values that the schema limits it to.
    pub fn choices(&self) -> Option<&'a [Value]> {
        let only = || self.get("const").map(std::slice::from_ref);
        self.get("enum").map(Value::items).or_else(only)
    }
}

/// The one branch of a union that is not `null`.
fn only_branch<'a>(schema: &'a Value, pointer: &str) -> Option<(&'a Value, String)> {
    let mut members = schema.members().iter();
    let (keyword, union) =
        members.find(|(keyword, _)| matches!(keyword.as_str(), "anyOf" | "oneOf" | "allOf"))?;
    // Zod spells "absent" as `{"not": {}}`.
    let is_absent =
        |branch: &Value| branch.text("type") == Some("null") || branch.get("not").is_some();
    let branches = union.items().iter().enumerate();
    let mut branches = branches.filter(|(_, branch)| !is_absent(branch));
    let (index, branch) = branches.next().filter(|_| branches.next().is_none())?;
    Some((branch, format!("{pointer}/{keyword}/{index}")))
}

/// The properties, shallowest first. Each schema is read once, so references cannot multiply.
pub fn all_properties<'a>(resolver: &Resolver<'a>) -> Vec<Property<'a>> {
    let unwrap =
        |node: &'a Value, at: &str| resolver.locate(node).or_else(|| only_branch(node, at));
    let mut found = Vec::new();
    let mut seen = HashSet::<*const Value>::new();
    let base = resolver.base.to_owned();
    let mut queue = VecDeque::from([(resolver.root, base, None, false, Held::Directly)]);
    while let Some((object, pointer, parent, in_union, held)) = queue.pop_front() {
        if !holds_more(object) || !seen.insert(object) {
            continue;
        }
        let in_part = held.max(Held::InPart);
        for (keyword, value) in object.members() {
            match (keyword.as_str(), value) {
                ("properties", _) => {
                    let required: HashSet<&str> = required(object).collect();
                    for (name, schema) in value.members() {
                        let pointer = [&pointer, "/properties/", &escape(name)].concat();
                        let this = Some(found.len());
                        queue.push_back((schema, pointer.clone(), this, false, Held::Directly));
                        let inner =
                            successors(unwrap(schema, &pointer), |(node, at)| unwrap(node, at));
                        let wrapped: Vec<_> = inner.take(MAX_WRAPPERS).collect();
                        let inner_types = wrapped.iter().flat_map(|(node, _)| types(node));
                        found.push(Property {
                            name,
                            pointer,
                            schema,
                            types: types(schema).chain(inner_types).collect(),
                            wrapped,
                            required: required.contains(name.as_str()),
                            in_union,
                            parent,
                            held,
                        });
                    }
                }
                ("$ref", _) => {
                    if let Some((target, at)) = resolver.locate(object) {
                        queue.push_back((target, at, parent, in_union, held));
                    }
                }
                ("anyOf" | "oneOf" | "allOf" | "prefixItems" | "items", Value::Array(list)) => {
                    let is_choice = list.iter().filter(|branch| holds_more(branch)).count() > 1;
                    for (index, branch) in list.iter().enumerate() {
                        let at = format!("{pointer}/{keyword}/{index}");
                        queue.push_back((branch, at, parent, in_union || is_choice, in_part));
                    }
                }
                ("items" | "additionalProperties", Value::Object(_)) => {
                    let at = format!("{pointer}/{keyword}");
                    let held = if keyword == "items" {
                        in_part
                    } else {
                        Held::InMap
                    };
                    queue.push_back((value, at, parent, false, held));
                }
                _ => {}
            }
        }
    }
    found
}

fn holds_more(schema: &Value) -> bool {
    schema.members().iter().any(|(keyword, value)| match value {
        Value::Object(_) | Value::Array(_) => keyword != "enum" && keyword != "type",
        _ => keyword == "$ref",
    })
}
