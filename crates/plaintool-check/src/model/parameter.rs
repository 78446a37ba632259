//! Every parameter of a tool, at any depth, with references and nullable unions seen through.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::HashSet;
use plaintool_schema::ValueExt;
use plaintool_schema::keywords::{has_type, required, types};
use plaintool_schema::pointer::escape;
use serde_json::Value;

use super::{Passage, Resolver};

/// How many wrappers are seen through. Generators write at most a union around a reference.
const MAX_WRAPPERS: usize = 4;

/// A property of the input schema. One that several references share appears once.
pub struct Parameter<'a> {
    pub name: &'a str,
    /// Where it is written in the tool.
    pub pointer: String,
    /// Its schema as written.
    pub schema: &'a Value,
    /// The schemas that `schema` merely wraps, outermost first, with their pointers.
    wrapped: Vec<(&'a Value, String)>,
    /// The keywords that most rules ask for, read once.
    types: Vec<&'a str>,
    default: Option<&'a Value>,
    choices: Option<&'a [Value]>,
    pub required: bool,
    /// Whether it belongs to one branch of a union, where `required` may be stated elsewhere.
    pub in_union: bool,
    /// The position of the parameter that holds it.
    pub parent: Option<usize>,
    /// Its schema's description; empty when it has none.
    pub description: &'a str,
    /// The tool's description, and the bytes of it that document this parameter.
    pub(super) documented: Option<(&'a str, Range<usize>)>,
}

impl<'a> Parameter<'a> {
    fn new(name: &'a str, schema: &'a Value, pointer: String, resolver: &Resolver<'a>) -> Self {
        let mut wrapped: Vec<(&Value, String)> = Vec::new();
        while wrapped.len() < MAX_WRAPPERS {
            let (outer, at) = wrapped
                .last()
                .map_or((schema, &pointer), |(node, at)| (*node, at));
            match resolver.locate(outer).or_else(|| only_branch(outer, at)) {
                Some(inner) => wrapped.push(inner),
                None => break,
            }
        }
        let mut parameter = Parameter {
            name,
            pointer,
            schema,
            wrapped,
            types: Vec::new(),
            default: None,
            choices: None,
            required: false,
            in_union: false,
            parent: None,
            description: "",
            documented: None,
        };
        parameter.description = parameter
            .get("description")
            .and_then(Value::as_str)
            .unwrap_or_default();
        parameter.default = parameter
            .get("default")
            .filter(|value| !matches!(value, Value::Null));
        let only = || parameter.get("const").map(std::slice::from_ref);
        parameter.choices = parameter.get("enum").map(Value::items).or_else(only);
        parameter.types = parameter
            .layers()
            .flat_map(|(node, _)| types(node))
            .collect();
        parameter
    }

    fn layers(&self) -> impl Iterator<Item = (&'a Value, &str)> {
        let wrapped = self.wrapped.iter().map(|(node, at)| (*node, at.as_str()));
        std::iter::once((self.schema, self.pointer.as_str())).chain(wrapped)
    }

    /// A keyword's value, from the outermost schema that has it.
    #[inline]
    pub fn get(&self, keyword: &str) -> Option<&'a Value> {
        self.layers().find_map(|(node, _)| node.get(keyword))
    }

    /// The pointer of the schema that has a keyword.
    fn holder_of(&self, keyword: &str) -> &str {
        let mut holders = self
            .layers()
            .filter(|(node, _)| node.get(keyword).is_some());
        holders.next().map_or(&self.pointer, |(_, at)| at)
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
    #[inline]
    pub fn is(&self, kind: &str) -> bool {
        self.types.contains(&kind)
    }

    pub fn is_numeric(&self) -> bool {
        self.is("integer") || self.is("number")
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
        self.default
    }

    /// The values that the schema limits it to.
    pub fn choices(&self) -> Option<&'a [Value]> {
        self.choices
    }

    /// Whether its description is that of a schema which it wraps.
    pub fn is_described_by_its_type(&self) -> bool {
        !self.wrapped.is_empty() && self.schema.get("description").is_none()
    }

    /// As much of its description as it is worth reading again for each parameter that shares it.
    pub fn lead(&self) -> &'a str {
        &self.description[..self.description.floor_char_boundary(1024)]
    }

    /// The description in its schema.
    pub fn own_passage(&self) -> Option<Passage<'_>> {
        (!self.description.is_empty()).then(|| Passage {
            text: self.description,
            holder: if self.wrapped.is_empty() {
                &self.pointer
            } else {
                self.holder_of("description")
            },
            offset: 0,
        })
    }

    /// Its entry in the tool's description.
    pub fn documented_passage(&self) -> Option<Passage<'_>> {
        self.documented.as_ref().map(|(text, bytes)| Passage {
            text: &text[bytes.clone()],
            holder: "",
            offset: bytes.start,
        })
    }

    /// Everything that is written about it.
    pub fn passages(&self) -> impl Iterator<Item = Passage<'_>> {
        self.own_passage()
            .into_iter()
            .chain(self.documented_passage())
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
    let mut branches = union
        .items()
        .iter()
        .enumerate()
        .filter(|(_, branch)| !is_absent(branch));
    let (index, branch) = branches.next()?;
    branches
        .next()
        .is_none()
        .then(|| (branch, format!("{pointer}/{keyword}/{index}")))
}

/// A schema whose properties are still to be collected.
struct Pending<'a> {
    schema: &'a Value,
    pointer: String,
    parent: Option<usize>,
    in_union: bool,
}

/// The parameters, shallowest first. Each schema is read once, so references cannot multiply.
pub(super) fn collect<'a>(resolver: &Resolver<'a>) -> Vec<Parameter<'a>> {
    let mut parameters = Vec::new();
    let mut seen = HashSet::<*const Value>::default();
    let mut shared_texts = HashSet::default();
    let mut queue = VecDeque::from([Pending {
        schema: resolver.root,
        pointer: resolver.base.to_owned(),
        parent: None,
        in_union: false,
    }]);
    while let Some(Pending {
        schema,
        pointer,
        parent,
        in_union,
    }) = queue.pop_front()
    {
        if !seen.insert(schema) {
            continue;
        }
        let mut descend = |schema: &'a Value, pointer: &dyn Fn() -> String, parent, in_union| {
            if holds_more(schema) {
                queue.push_back(Pending {
                    schema,
                    pointer: pointer(),
                    parent,
                    in_union,
                });
            }
        };
        for (keyword, value) in schema.members() {
            match (keyword.as_str(), value) {
                ("properties", _) => {
                    let required: HashSet<&str> = required(schema).collect();
                    for (name, property) in value.members() {
                        let at = [&pointer, "/properties/", &escape(name)].concat();
                        descend(property, &|| at.clone(), Some(parameters.len()), false);
                        let mut parameter = Parameter {
                            required: required.contains(name.as_str()),
                            in_union,
                            parent,
                            ..Parameter::new(name, property, at, resolver)
                        };
                        if !parameter.wrapped.is_empty()
                            && !shared_texts.insert(parameter.description.as_ptr())
                        {
                            parameter.description = parameter.lead();
                        }
                        parameters.push(parameter);
                    }
                }
                ("$ref", _) => {
                    if let Some((target, at)) = resolver.locate(schema) {
                        descend(target, &|| at.clone(), parent, in_union);
                    }
                }
                ("anyOf" | "oneOf" | "allOf" | "prefixItems" | "items", Value::Array(list)) => {
                    let is_choice = list.iter().filter(|branch| holds_more(branch)).count() > 1;
                    for (index, branch) in list.iter().enumerate() {
                        let at = || format!("{pointer}/{keyword}/{index}");
                        descend(branch, &at, parent, in_union || is_choice);
                    }
                }
                ("items" | "additionalProperties", _) => {
                    descend(value, &|| format!("{pointer}/{keyword}"), parent, false);
                }
                _ => {}
            }
        }
    }
    parameters
}

fn holds_more(schema: &Value) -> bool {
    schema.members().iter().any(|(keyword, value)| match value {
        Value::Object(_) | Value::Array(_) => keyword != "enum" && keyword != "type",
        _ => keyword == "$ref",
    })
}
