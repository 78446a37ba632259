//! JSON Schema's keywords: which hold other schemas, and how to visit those.

use serde_json::Value;

use crate::pointer::escape;
use crate::{Object, ValueExt};

/// What a keyword's value is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    /// A schema, or a list of schemas.
    Schemas,
    /// An object of schemas that apply to the instance. `dependencies` may also hold lists of names.
    Named,
    /// An object of schemas that apply only where a `$ref` names them.
    Definitions,
    /// Plain data, such as a bound or a default.
    Data,
}

/// What this keyword holds, in whichever dialects have it.
#[inline]
pub fn holds(keyword: &str) -> Holds {
    match keyword {
        "properties" | "patternProperties" | "dependentSchemas" | "dependencies" => Holds::Named,
        "$defs" | "definitions" => Holds::Definitions,
        "items"
        | "anyOf"
        | "oneOf"
        | "allOf"
        | "additionalProperties"
        | "prefixItems"
        | "additionalItems"
        | "contains"
        | "propertyNames"
        | "not"
        | "if"
        | "then"
        | "else"
        | "unevaluatedItems"
        | "unevaluatedProperties" => Holds::Schemas,
        _ => Holds::Data,
    }
}

/// Whether the schemas under this keyword describe the same value, and not a member or an item.
pub fn applies_in_place(keyword: &str) -> bool {
    let combines = matches!(keyword, "$ref" | "allOf" | "anyOf" | "oneOf" | "not");
    combines || ["if", "then", "else", "dependentSchemas", "dependencies"].contains(&keyword)
}

/// Where a schema stands, as a chain of keys that costs nothing until it is written out.
#[derive(Debug, Clone, Copy)]
pub struct Path<'a> {
    parent: Option<&'a Path<'a>>,
    key: Key<'a>,
    keyword: &'a str,
}

#[derive(Debug, Clone, Copy)]
enum Key<'a> {
    Keyword,
    Name(&'a str),
    Index(usize),
}

impl<'a> Path<'a> {
    /// The path of a whole schema, held by a tool under `key`.
    pub fn root(key: &'a str) -> Self {
        Path {
            parent: None,
            key: Key::Keyword,
            keyword: key,
        }
    }

    /// Whether this is the path of a whole schema.
    pub fn is_root(&self) -> bool {
        self.parent.is_none()
    }

    /// The keyword that holds this schema, such as `properties` or `items`.
    pub fn keyword(&self) -> &'a str {
        self.keyword
    }

    /// The name of the property that this schema describes, if it describes one.
    pub fn property(&self) -> Option<&'a str> {
        match self.key {
            Key::Name(name) if self.keyword == "properties" => Some(name),
            _ => None,
        }
    }

    /// This path and those that enclose it, innermost first.
    pub fn ancestors(&self) -> impl Iterator<Item = &Path<'a>> {
        std::iter::successors(Some(self), |path| path.parent)
    }

    /// The path as a JSON pointer.
    pub fn pointer(&self) -> String {
        let mut pointer = self.parent.map(Path::pointer).unwrap_or_default();
        pointer.extend(["/", self.keyword]);
        match self.key {
            Key::Keyword => {}
            Key::Name(name) => pointer.extend(["/", &escape(name)]),
            Key::Index(index) => pointer.extend(["/", &index.to_string()]),
        }
        pointer
    }
}

/// Visits a schema and each schema written inside it, once, without following references.
pub fn walk<'j>(schema: &'j Value, path: &Path<'_>, visit: &mut impl FnMut(&'j Value, &Path<'_>)) {
    visit(schema, path);
    for (keyword, value) in schema.members() {
        if !matches!(value, Value::Object(_) | Value::Array(_) | Value::Bool(_)) {
            continue;
        }
        let at = |key| Path {
            parent: Some(path),
            key,
            keyword,
        };
        match (holds(keyword), value) {
            (Holds::Data, _) => {}
            (Holds::Named | Holds::Definitions, _) => {
                for (name, child) in value.members() {
                    walk(child, &at(Key::Name(name)), visit);
                }
            }
            (Holds::Schemas, Value::Array(list)) => {
                for (index, child) in list.iter().enumerate() {
                    walk(child, &at(Key::Index(index)), visit);
                }
            }
            (Holds::Schemas, _) => walk(value, &at(Key::Keyword), visit),
        }
    }
}

/// Changes a schema, then each schema left inside it. `change` is also given the depth.
pub fn rewrite(schema: &mut Value, depth: usize, change: &mut impl FnMut(&mut Value, usize)) {
    change(schema, depth);
    if let Value::Object(keywords) = schema {
        each_child(keywords).for_each(|child| rewrite(child, depth + 1, change));
    }
}

/// The schemas written directly inside one.
pub(crate) fn each_child(schema: &mut Object) -> impl Iterator<Item = &mut Value> {
    (schema.iter_mut()).flat_map(|(keyword, value)| match (holds(keyword), value) {
        (Holds::Named | Holds::Definitions, Value::Object(named)) => named.values_mut().collect(),
        (Holds::Schemas, Value::Array(list)) => list.iter_mut().collect(),
        (Holds::Schemas, child @ Value::Object(_)) => vec![child],
        _ => Vec::new(),
    })
}

/// The names in a schema's `type`.
pub fn types(schema: &Value) -> impl Iterator<Item = &str> {
    let declared = schema.member("type").unwrap_or(&Value::Null);
    let names = declared.items().iter().chain([declared]);
    names.filter_map(Value::as_str)
}

/// Whether a schema's `type` is, or lists, this one.
pub fn has_type(schema: &Value, name: &str) -> bool {
    types(schema).any(|each| each == name)
}

/// The names in a schema's `required`.
pub fn required(schema: &Value) -> impl Iterator<Item = &str> {
    schema["required"].items().iter().filter_map(Value::as_str)
}

/// The values that a schema lists, in `enum` and `const`.
pub fn constants(schema: &Value) -> impl Iterator<Item = &Value> {
    schema["enum"].items().iter().chain(schema.get("const"))
}

/// The names in a schema's `required` that its `properties` lack. None if it has no `properties`.
pub fn undefined_required(schema: &Value) -> Vec<&str> {
    let properties = schema.get("properties");
    let is_undefined = |name: &&str| properties.is_some_and(|all| all.get(name).is_none());
    required(schema).filter(is_undefined).collect()
}
