//! What a schema tells its reader beyond which values are valid: fields, defaults and text.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use foldhash::HashSet;
use serde_json::Value;

use super::budget::TooComplex;
use super::document::{Address, Document, Shapes, address};
use super::gap::Step;
use super::kind::Kind;
use super::role::{Path, Role};
use super::shape::{Node, OPAQUE, Shape, key};
use super::tree::are_identical;
use crate::change::{quote, transition};
use crate::{Change, Class};

pub(super) struct Note {
    pub path: Path,
    pub topic: Topic,
    pub change: Change,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    Added,
    Removed,
    Annotation,
}

pub(super) fn notes<'a>(
    role: Role,
    old: &Document<'a>,
    new: &Document<'a>,
) -> Result<Vec<Note>, TooComplex> {
    let mut walk = Walk {
        role,
        documents: [old, new],
        pending: VecDeque::new(),
        visited: HashSet::default(),
        told: HashSet::default(),
        notes: Vec::new(),
    };
    walk.enqueue(Path::new(), [vec![old.root], vec![new.root]], false);
    while let Some(place) = walk.pending.pop_front() {
        walk.visit(place)?;
    }
    Ok(walk.notes)
}

/// Each pair is of the old and then the new.
struct Walk<'w, 'a> {
    role: Role,
    documents: [&'w Document<'a>; 2],
    pending: VecDeque<Place<'a>>,
    visited: HashSet<[Address; 2]>,
    /// A shared definition is reported once, by the shortest path that reaches it.
    told: HashSet<(String, Class)>,
    notes: Vec<Note>,
}

/// One value's schemas, waiting to be compared.
struct Place<'a> {
    path: Path,
    nodes: [Node<'a>; 2],
    was_required: bool,
}

impl<'a> Walk<'_, 'a> {
    fn enqueue(&mut self, path: Path, nodes: [Node<'a>; 2], was_required: bool) {
        let [old, new] = &nodes;
        if !are_identical(old, new) && self.visited.insert([address(old), address(new)]) {
            self.pending.push_back(Place {
                path,
                nodes,
                was_required,
            });
        }
    }

    fn visit(
        &mut self,
        Place {
            path,
            nodes,
            was_required,
        }: Place<'a>,
    ) -> Result<(), TooComplex> {
        let [old, new] = self.documents;
        let shapes = [old.shapes(&nodes[0])?, new.shapes(&nodes[1])?];
        if shapes.iter().any(|shapes| shapes.is_empty()) {
            return Ok(());
        }
        old.budget
            .spend(1 + shapes[0].len() * shapes[1].len() / 8)?;
        self.annotations(&path, &shapes, was_required);
        for pair in paired(&shapes, Kind::Object) {
            self.members(&path, pair, &shapes[0])?;
        }
        for pair in paired(&shapes, Kind::Array) {
            for (index, step) in Step::through_items(pair) {
                self.enqueue(
                    step.extend(&path),
                    pair.map(|shape| shape.item(index)),
                    false,
                );
            }
        }
        Ok(())
    }

    /// A field is new only if none of `siblings`, the old variants, had it.
    fn members(
        &mut self,
        path: &str,
        pair: [&Shape<'a>; 2],
        siblings: &Shapes<'a>,
    ) -> Result<(), TooComplex> {
        let [old, new] = pair;
        let required: HashSet<&str> = old.required().map(|(name, _)| name).collect();
        let is_new = |name: &&str| siblings.iter().all(|old| old.declarations(name).is_empty());
        let added: Vec<&str> = new.declared().filter(is_new).collect();
        for name in old.declared() {
            self.documents[0].budget.spend(old.layers.len())?;
            let path = Step::Member(name).extend(path);
            let schemas = pair.map(|shape| shape.declarations(name));
            if !schemas[1].is_empty() {
                self.enqueue(path, schemas, required.contains(name));
                continue;
            }
            let mut message = format!("{} was removed", self.role.subject(&path));
            if let [successor] = added[..]
                && new.declarations(successor) == schemas[0]
            {
                message += &format!(", or renamed to `{successor}`");
            }
            let change = Change::new(Class::Breaking, self.pointer(0, schemas[0][0]), message);
            self.tell(path, Topic::Removed, change);
        }
        for name in added {
            let path = Step::Member(name).extend(path);
            let pointer = self.pointer(1, new.declarations(name)[0]);
            let message = format!("{} is new", self.role.subject(&path));
            self.tell(
                path,
                Topic::Added,
                Change::new(Class::Additive, pointer, message),
            );
        }
        let others = pair.map(|shape| shape.member(None));
        self.enqueue(Step::OtherMember.extend(path), others, false);
        Ok(())
    }

    fn annotations(&mut self, path: &str, shapes: &[Shapes<'a>; 2], was_required: bool) {
        let subject = self.role.subject(path);
        let had_default = shapes[0]
            .iter()
            .any(|shape| shape.rules("default").next().is_some());
        for (keyword, values) in annotations(shapes) {
            let [old, new] = values
                .each_ref()
                .map(|own| Vec::from_iter(own.values().copied()));
            let differs = |own: usize| {
                let mut entries = values[own].iter();
                entries
                    .find(|(key, _)| !values[1 - own].contains_key(*key))
                    .map(|(_, value)| (own, *value))
            };
            let Some((version, site)) = differs(1).or_else(|| differs(0)) else {
                continue;
            };
            let pointer = self.pointer(version, site);
            let class = match (keyword, self.role) {
                ("description" | "examples" | "example" | "deprecated", Role::Input) => {
                    Class::Routing
                }
                ("deprecated", Role::Output) => Class::Routing,
                // Zod lists a parameter with a default as required, and still applies the default.
                ("default", Role::Input) if was_required && !had_default => Class::Additive,
                // It may only put in writing what leaving the argument out has always meant.
                ("default", Role::Input) if !had_default => Class::Unclassified,
                ("default", Role::Input) => Class::Breaking,
                ("description" | "examples" | "example" | "default", Role::Output) => {
                    Class::Cosmetic
                }
                ("title" | "$comment" | "discriminator", _) => Class::Cosmetic,
                _ if keyword.starts_with("x-") && !keyword.starts_with("x-mcp-") => Class::Cosmetic,
                _ => Class::Unclassified,
            };
            let change = if keyword == "description" {
                let texts = [old, new].map(|all| {
                    Vec::from_iter(all.into_iter().filter_map(Value::as_str)).join("\n")
                });
                let what = format!("the description of {subject}");
                Change::reworded(class, &pointer, &what, [&texts[0], &texts[1]])
            } else {
                let listed = |all: Vec<&Value>| {
                    (!all.is_empty()).then(|| Vec::from_iter(all.iter().map(quote)).join(" or "))
                };
                let message = format!(
                    "the `{keyword}` of {subject} {}",
                    transition(listed(old), listed(new))
                );
                Some(Change::new(class, pointer, message))
            };
            if let Some(change) = change {
                self.tell(path.to_owned(), Topic::Annotation, change);
            }
        }
    }

    fn pointer(&self, version: usize, value: &'a Value) -> String {
        let within = self.documents[version].pointer(value).unwrap_or_default();
        format!("/{}{within}", self.role.key())
    }

    fn tell(&mut self, path: Path, topic: Topic, change: Change) {
        if self.told.insert((change.pointer.clone(), change.class)) {
            self.notes.push(Note {
                path,
                topic,
                change,
            });
        }
    }
}

/// For each keyword that validation ignores, its distinct values in each version.
fn annotations<'a>(
    shapes: &[Shapes<'a>; 2],
) -> BTreeMap<&'a str, [BTreeMap<String, &'a Value>; 2]> {
    let mut found: BTreeMap<&str, [BTreeMap<String, &Value>; 2]> = BTreeMap::new();
    for (version, shapes) in shapes.iter().enumerate() {
        for shape in shapes.iter() {
            let keywords = shape
                .layers
                .iter()
                .filter_map(|layer| layer.as_object())
                .flatten();
            let keywords = keywords
                .filter(|(keyword, value)| *keyword != "default" && is_annotation(keyword, value));
            // The outermost default wins, and Pydantic writes `null` for having none.
            let default = shape
                .rules("default")
                .next()
                .filter(|rule| !rule.value.is_null());
            let default = default.map(|rule| (rule.keyword, rule.value));
            for (keyword, value) in keywords
                .map(|(keyword, value)| (keyword.as_str(), value))
                .chain(default)
            {
                found.entry(keyword).or_default()[version]
                    .entry(key(value))
                    .or_insert(value);
            }
        }
    }
    found
}

/// Whether the comparison of values leaves this keyword out. It also leaves out a known keyword
/// whose value is of the wrong type, such as draft 3's `required: true`.
fn is_annotation(keyword: &str, value: &Value) -> bool {
    let is_understood = match keyword {
        "$anchor" | "$defs" | "definitions" | "$id" | "$schema" => true,
        "$ref" | "type" | "const" | "format" | "pattern" => true,
        "items" | "additionalItems" | "additionalProperties" => true,
        "allOf" | "anyOf" | "oneOf" | "enum" | "prefixItems" | "required" => value.is_array(),
        "minimum" | "maximum" | "multipleOf" | "minLength" | "maxLength" => value.is_number(),
        "minItems" | "maxItems" | "minProperties" | "maxProperties" => value.is_number(),
        "exclusiveMinimum" | "exclusiveMaximum" => value.is_number() || value.is_boolean(),
        "uniqueItems" => value.is_boolean(),
        "properties" => value.is_object(),
        _ => {
            (OPAQUE.iter()).any(|(own, _, siblings)| *own == keyword || siblings.contains(&keyword))
        }
    };
    !is_understood && !value.is_null()
}

/// Matches each variant of one kind with the one that it most likely became.
fn paired<'s, 'a>(shapes: &'s [Shapes<'a>; 2], kind: Kind) -> Vec<[&'s Shape<'a>; 2]> {
    let [old, new] = shapes.each_ref().map(|all| {
        let all = all.iter().map(AsRef::as_ref);
        Vec::<&Shape>::from_iter(all.filter(|shape: &&Shape| shape.kinds.has(kind)))
    });
    if let ([old], [new]) = (&old[..], &new[..]) {
        return vec![[old, new]];
    }
    let nearest = |(at, own): (usize, &&'s Shape<'a>)| {
        // Among equally likely variants, the one in the same place wins.
        let ranked = (new.iter().enumerate())
            .map(|(place, rival)| ((own.likeness(rival), Reverse(place.abs_diff(at))), *rival));
        let (((is_compatible, _), _), rival) = ranked.max_by_key(|(rank, _)| *rank)?;
        is_compatible.then_some([*own, rival])
    };
    old.iter().enumerate().filter_map(nearest).collect()
}
