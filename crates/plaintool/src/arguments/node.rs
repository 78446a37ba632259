//! A portable schema, compiled for checking values.

use std::{cmp::Ordering, ops::RangeInclusive};

use regex_lite::Regex;
use serde_json::{Number, Value};

use crate::schema::{marker, phrases};

/// A compiled schema. The first node is its root.
pub(crate) struct Validator {
    pub(super) nodes: Vec<Node>,
    /// Whether the schema occurs inside itself.
    pub recursive: bool,
}

/// The kinds of value that a node admits, one bit each.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Kinds(u8);

#[derive(Default)]
pub(super) struct Node {
    pub kinds: Kinds,
    pub choices: Option<Vec<Value>>,
    /// Each bound, with the outcomes of comparing a number to it that break it.
    pub bounds: Vec<(Number, &'static [Ordering])>,
    pub step: Option<f64>,
    /// Characters of a string, or items of a list.
    pub length: Option<RangeInclusive<usize>>,
    pub pattern: Option<Regex>,
    /// Whether its strings have a format, such as a date's, that the empty one does not fit.
    pub formatted: bool,
    /// Whether its null has to be marked, to be read as `Some(None)`.
    pub bare: bool,
    /// Whether a number must have arrived with every digit that was sent.
    pub decimal: bool,
    pub unique: bool,
    pub items: Option<usize>,
    pub properties: Vec<Property>,
    pub others: Others,
    pub branches: Vec<usize>,
    /// What it accepts, in words.
    pub expected: String,
}

pub(super) struct Property {
    pub name: String,
    pub node: usize,
    pub required: bool,
}

/// What becomes of a key that is not among the properties.
#[derive(Clone, Copy, Default)]
pub(super) enum Others {
    #[default]
    Allowed,
    Refused,
    Checked(usize),
}

impl Kinds {
    pub const NULL: Self = Self(1);
    pub const BOOLEAN: Self = Self(2);
    pub const INTEGER: Self = Self(4);
    pub const FRACTION: Self = Self(8);
    pub const STRING: Self = Self(16);
    pub const ARRAY: Self = Self(32);
    pub const OBJECT: Self = Self(64);
    const ANY: Self = Self(127);

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(number) if number.is_f64() => Self::FRACTION,
            Value::Number(_) => Self::INTEGER,
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    pub fn admit(self, value: &Value) -> bool {
        self.0 & Self::of(value).0 != 0
    }

    fn named(kind: &Value) -> Result<Self, String> {
        Ok(match kind {
            Value::Null => Self::ANY,
            Value::Array(kinds) => Self(
                kinds
                    .iter()
                    .try_fold(0, |all, kind| Self::named(kind).map(|kind| all | kind.0))?,
            ),
            _ => match kind.as_str() {
                Some("null") => Self::NULL,
                Some("boolean") => Self::BOOLEAN,
                Some("integer") => Self::INTEGER,
                Some("number") => Self(Self::INTEGER.0 | Self::FRACTION.0),
                Some("string") => Self::STRING,
                Some("array") => Self::ARRAY,
                Some("object") => Self::OBJECT,
                _ => return Err(format!("{kind} is not a JSON Schema type")),
            },
        })
    }
}

impl Validator {
    pub fn compile(schema: &Value) -> Result<Self, String> {
        let mut validator = Self {
            nodes: Vec::new(),
            recursive: false,
        };
        validator.add(schema, &mut Vec::new())?;
        Ok(validator)
    }

    /// A validator for a tool whose schema has a fault, and which is therefore never served.
    pub fn unusable() -> Self {
        Self {
            nodes: vec![Node::default()],
            recursive: false,
        }
    }

    /// `named` has the nodes of the recurring schemas that are in scope.
    fn add<'a>(
        &mut self,
        schema: &'a Value,
        named: &mut Vec<(&'a str, usize)>,
    ) -> Result<usize, String> {
        let (mut index, outer) = (self.reserve(), named.len());
        if let Some(Value::Object(recurring)) = schema.get(marker::RECURRING) {
            named.extend(recurring.keys().map(|name| (&**name, self.reserve())));
            for (position, alone) in (outer..).zip(recurring.values()) {
                self.fill(named[position].1, alone, named)?;
            }
        }
        match schema.get(marker::RECURSE) {
            Some(wanted) => {
                self.recursive = true;
                let found = named.iter().rfind(|(name, _)| wanted == name);
                (_, index) = *found.ok_or_else(|| format!("it has no definition of {wanted}"))?;
            }
            None => self.fill(index, schema, named)?,
        }
        named.truncate(outer);
        Ok(index)
    }

    /// A place for a node. Until that is filled, it may turn out to admit any kind of value.
    fn reserve(&mut self) -> usize {
        self.nodes.push(Node {
            kinds: Kinds::ANY,
            ..Node::default()
        });
        self.nodes.len() - 1
    }

    fn fill<'a>(
        &mut self,
        index: usize,
        schema: &'a Value,
        named: &mut Vec<(&'a str, usize)>,
    ) -> Result<(), String> {
        let mut node = Node::limits_of(schema)?;
        node.items = schema
            .get("items")
            .map(|items| self.add(items, named))
            .transpose()?;
        let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            let required = required.iter().any(|listed| listed == name);
            node.properties.push(Property {
                name: name.clone(),
                node: self.add(property, named)?,
                required,
            });
        }
        if let Some(name) = required.iter().find(|name| {
            node.properties
                .iter()
                .all(|property| **name != property.name)
        }) {
            return Err(format!(
                "it requires {name}, which is not among its properties"
            ));
        }
        node.others = match schema.get("additionalProperties") {
            None => Others::Allowed,
            Some(Value::Bool(false)) => Others::Refused,
            Some(others) => Others::Checked(self.add(others, named)?),
        };
        for branch in schema["anyOf"].as_array().into_iter().flatten() {
            node.branches.push(self.add(branch, named)?);
        }
        if !node.branches.is_empty() {
            node.kinds.0 &= node
                .branches
                .iter()
                .fold(0, |all, branch| all | self.nodes[*branch].kinds.0);
        }

        self.nodes[index] = node;
        Ok(())
    }
}

impl Node {
    /// The part of a node that does not involve other nodes.
    fn limits_of(schema: &Value) -> Result<Self, String> {
        use Ordering::{Equal, Greater, Less};
        let number = |keyword: &str| match schema.get(keyword) {
            Some(value) => value
                .as_number()
                .cloned()
                .map(Some)
                .ok_or_else(|| format!("its `{keyword}` is not a number")),
            None => Ok(None),
        };
        let mut bounds = Vec::new();
        for (keyword, breaks) in [
            ("minimum", &[Less][..]),
            ("maximum", &[Greater]),
            ("exclusiveMinimum", &[Less, Equal]),
            ("exclusiveMaximum", &[Greater, Equal]),
        ] {
            bounds.extend(number(keyword)?.map(|bound| (bound, breaks)));
        }
        let count = |text: &str, list: &str| {
            schema[text]
                .as_u64()
                .or(schema[list].as_u64())
                .and_then(|count| usize::try_from(count).ok())
        };
        let (fewest, most) = (
            count("minLength", "minItems"),
            count("maxLength", "maxItems"),
        );
        let pattern = schema["pattern"]
            .as_str()
            .map(Regex::new)
            .transpose()
            .map_err(|error| format!("its pattern is not supported: {error}"))?;
        Ok(Self {
            kinds: Kinds::named(&schema["type"])?,
            choices: schema["enum"].as_array().cloned(),
            bounds,
            step: number("multipleOf")?.and_then(|step| step.as_f64()),
            length: fewest
                .or(most)
                .map(|_| fewest.unwrap_or(0)..=most.unwrap_or(usize::MAX)),
            pattern,
            formatted: schema.get(marker::EXAMPLE).is_some()
                || schema["format"]
                    .as_str()
                    .is_some_and(|format| !matches!(format, "regex" | "uri-reference")),
            bare: schema.get(marker::BARE).is_some(),
            decimal: schema.get(marker::DECIMAL).is_some(),
            unique: schema["uniqueItems"] == true,
            expected: phrases::expected(schema),
            ..Self::default()
        })
    }

    /// Whether a value of the right kind is within the limits. Its children are checked apart.
    pub fn allows(&self, value: &Value) -> bool {
        let has_length = |length: &dyn Fn() -> usize| {
            self.length
                .as_ref()
                .is_none_or(|allowed| allowed.contains(&length()))
        };
        let within_limits = match value {
            Value::Number(number) => {
                let on_step = |step: f64| {
                    number.as_f64().is_some_and(|number| {
                        (number / step - (number / step).round()).abs() < 1e-9
                    })
                };
                self.bounds
                    .iter()
                    .all(|(bound, breaks)| !breaks.contains(&compare(number, bound)))
                    && self.step.is_none_or(on_step)
            }
            Value::String(text) => {
                has_length(&|| text.chars().count())
                    && self
                        .pattern
                        .as_ref()
                        .is_none_or(|pattern| pattern.is_match(text))
            }
            Value::Array(items) => {
                let distinct = || items.iter().collect::<std::collections::HashSet<_>>().len();
                has_length(&|| items.len()) && (!self.unique || distinct() == items.len())
            }
            _ => true,
        };
        let is_choice = |choice: &Value| match (choice, value) {
            (Value::Number(choice), Value::Number(number)) => compare(choice, number).is_eq(),
            _ => choice == value,
        };
        within_limits
            && self
                .choices
                .as_ref()
                .is_none_or(|choices| choices.iter().any(is_choice))
    }
}

/// Compares whole numbers exactly, however large.
fn compare(left: &Number, right: &Number) -> Ordering {
    match (left.as_i128(), right.as_i128()) {
        (Some(left), Some(right)) => left.cmp(&right),
        _ => left
            .as_f64()
            .partial_cmp(&right.as_f64())
            .unwrap_or(Ordering::Equal),
    }
}
