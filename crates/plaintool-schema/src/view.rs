//! Reads one place of a schema. References are followed as they are met and never written out,
//! since types that hold each other have more paths than could be listed.

use std::collections::HashSet;
use std::ptr;

use serde_json::Value;

use crate::keywords::{self, constants, required};
use crate::{Resolver, type_of};

/// Lists of lists are named to this depth. A list may hold itself.
const DEEPEST_LIST: usize = 8;

/// A schema, with the whole that its references point into.
#[derive(Clone, Copy)]
pub struct Schema<'a> {
    resolver: Option<&'a Resolver<'a>>,
    node: &'a Value,
}

impl<'a> Schema<'a> {
    /// The whole of the resolver's schema.
    pub fn new(resolver: &'a Resolver<'a>) -> Self {
        Self {
            resolver: Some(resolver),
            node: resolver.root,
        }
    }

    /// Another schema of the same whole.
    pub fn at(self, node: &'a Value) -> Self {
        Self { node, ..self }
    }

    /// The same schema, with references that lead nowhere.
    pub fn unresolved(self) -> Self {
        Self {
            resolver: None,
            ..self
        }
    }

    /// The schema and, at any depth, its targets, alternatives and parts, each once.
    pub fn branches(self) -> Vec<&'a Value> {
        self.reach(&["anyOf", "oneOf", "allOf"])
    }

    fn reach(self, through: &[&str]) -> Vec<&'a Value> {
        let mut found = Vec::new();
        let mut followed = HashSet::new();
        let mut pending = vec![self.node];
        while let Some(node) = pending.pop() {
            found.push(node);
            let lists = through.iter().filter_map(|key| node[key].as_array());
            pending.extend(lists.flatten().rev());
            if let Some(target) = self.resolver.and_then(|resolver| resolver.follow(node))
                && followed.insert(ptr::from_ref(target))
            {
                pending.push(target);
            }
        }
        found
    }

    /// A keyword's value, here or else where the schema refers to; `null` when there is none.
    pub fn get(self, keyword: &str) -> &'a Value {
        let mut chain = self.reach(&[]).into_iter();
        chain
            .find_map(|node| node.get(keyword))
            .unwrap_or(&Value::Null)
    }

    /// The properties of all its branches.
    pub fn properties(self) -> impl Iterator<Item = (&'a String, Self)> {
        let branches = self.branches().into_iter();
        branches
            .filter_map(|branch| branch["properties"].as_object())
            .flatten()
            .map(move |(name, node)| (name, self.at(node)))
    }

    /// A property's schema in the first branch that has it, which allows anything when none does.
    pub fn property(self, name: &str) -> Self {
        let mut branches = self.branches().into_iter();
        let found = branches.find_map(|branch| branch["properties"].get(name));
        self.at(found.unwrap_or(&Value::Null))
    }

    /// The properties that it requires, whichever alternative is taken.
    pub fn required(self) -> HashSet<&'a str> {
        let parts = self.reach(&["allOf"]).into_iter();
        parts.flat_map(required).collect()
    }

    /// The schema of an array's items, which allows anything when none is given.
    pub fn items(self) -> Self {
        let mut branches = self.branches().into_iter();
        let items = branches.find_map(|branch| branch.get("items"));
        self.at(items.unwrap_or(&Value::Null))
    }

    /// The only values that it allows; none when it lists none.
    fn choices(self) -> impl Iterator<Item = &'a Value> {
        self.branches().into_iter().flat_map(constants)
    }

    /// The JSON types that it names or implies; empty when it allows any.
    pub fn types(self) -> Vec<&'a str> {
        let mut types = Vec::new();
        for branch in self.branches() {
            types.extend(keywords::types(branch));
            if branch["type"].is_null() && branch["properties"].is_object() {
                types.push("object");
            }
        }
        if types.is_empty() {
            types.extend(self.choices().map(type_of));
        }
        types.sort_unstable();
        types.dedup();
        types
    }

    /// What it allows, in a few words: `integer`, `list of string`, `"open" | "closed"`.
    pub fn type_name(self) -> String {
        self.type_name_within(DEEPEST_LIST)
    }

    fn type_name_within(self, lists: usize) -> String {
        let mut names: Vec<String> = self.choices().map(Value::to_string).collect();
        if names.is_empty() {
            let types = self.types().into_iter().filter(|name| *name != "null");
            names.extend(types.map(|name| match name {
                "array" if lists > 0 => {
                    format!("list of {}", self.items().type_name_within(lists - 1))
                }
                name => name.to_owned(),
            }));
        }
        if names.is_empty() {
            return self.node["$ref"].as_str().unwrap_or("any").to_owned();
        }
        names.join(" | ")
    }
}
