//! One alternative of a schema, with its references followed and its unions chosen.

use foldhash::HashSet;
use serde_json::Value;

use super::kind::{Kind, Kinds};

/// Schemas that all apply to one value. None at all accept anything.
pub(super) type Node<'a> = Vec<&'a Value>;

/// One keyword of one schema.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rule<'a> {
    pub keyword: &'static str,
    pub value: &'a Value,
    pub layer: &'a Value,
}

/// Schemas that all apply, each read without its `$ref`, `allOf`, `anyOf` and `oneOf`.
#[derive(Debug)]
pub(super) struct Shape<'a> {
    /// Outermost first.
    pub layers: Vec<&'a Value>,
    pub kinds: Kinds,
    /// What `enum` and `const` leave, if either is present.
    pub values: Option<Values<'a>>,
    /// Rules whose meaning is not worked out. They can only be recognised as unchanged.
    pub opaque: Vec<Rule<'a>>,
}

#[derive(Debug)]
pub(super) struct Values<'a> {
    pub list: Vec<&'a Value>,
    keys: HashSet<String>,
    pub rule: Rule<'a>,
}

/// Each opaque keyword, with the one kind that it limits, and the siblings that shape its meaning.
pub(super) const OPAQUE: [(&str, Option<Kind>, &[&str]); 12] = [
    ("not", None, &[]),
    ("if", None, &["then", "else"]),
    ("$dynamicRef", None, &[]),
    ("$recursiveRef", None, &[]),
    (
        "contains",
        Some(Kind::Array),
        &["minContains", "maxContains"],
    ),
    ("unevaluatedItems", Some(Kind::Array), &[]),
    (
        "patternProperties",
        Some(Kind::Object),
        &["additionalProperties"],
    ),
    ("propertyNames", Some(Kind::Object), &[]),
    ("dependencies", Some(Kind::Object), &[]),
    ("dependentRequired", Some(Kind::Object), &[]),
    ("dependentSchemas", Some(Kind::Object), &[]),
    ("unevaluatedProperties", Some(Kind::Object), &[]),
];

impl<'a> Rule<'a> {
    pub fn of(layer: &'a Value, keyword: &'static str) -> Option<Self> {
        // Dozens of keywords are looked for in each schema, and searching a few beats hashing.
        let value = match layer.as_object()? {
            few if few.len() <= 16 => few.iter().find(|(key, _)| *key == keyword)?.1,
            many => many.get(keyword)?,
        };
        Some(Self {
            keyword,
            value,
            layer,
        })
    }

    /// The kind that this opaque rule limits, and the siblings that belong to it.
    pub fn scope(&self) -> (Option<Kind>, &'static [&'static str]) {
        let entry = OPAQUE.iter().find(|(keyword, ..)| *keyword == self.keyword);
        entry.map_or((None, &[]), |&(_, kind, siblings)| (kind, siblings))
    }

    /// Zod writes `propertyNames: {type: string}` on every record, which every key passes.
    fn is_idle(&self) -> bool {
        self.keyword == "propertyNames"
            && (self.value.as_object()).is_some_and(|names| {
                (names.iter()).all(|(keyword, value)| keyword == "type" && value == "string")
            })
    }
}

impl<'a> Shape<'a> {
    /// `opaque` holds the rules that the caller could not take apart.
    pub fn new(layers: Vec<&'a Value>, mut opaque: Vec<Rule<'a>>) -> Self {
        let mut kinds = Kinds::ALL;
        let mut values: Option<Values> = None;
        for &layer in &layers {
            if let Some(rule) = Rule::of(layer, "type") {
                match Kinds::of_type(rule.value) {
                    Some(allowed) => kinds = kinds & allowed,
                    None => opaque.push(rule),
                }
            }
            for rule in ["const", "enum"]
                .map(|own| Rule::of(layer, own))
                .into_iter()
                .flatten()
            {
                let mut list = match (rule.keyword, rule.value) {
                    ("enum", Value::Array(list)) => list.iter().collect(),
                    (_, value) => vec![value],
                };
                list.retain(|value| values.as_ref().is_none_or(|outer| outer.has(value)));
                let keys = list.iter().map(|value| key(value)).collect();
                values = Some(Values { list, keys, rule });
            }
            let rules = OPAQUE
                .iter()
                .filter_map(|(keyword, ..)| Rule::of(layer, keyword));
            opaque.extend(rules.filter(|rule| !rule.is_idle()));
        }
        if let Some(values) = &mut values {
            values.list.retain(|value| kinds.has(Kind::of(value)));
            kinds = values.list.iter().map(|value| Kind::of(value)).collect();
        }
        // `not: {}` is how Zod and the inliners write the schema that accepts nothing.
        if (opaque.iter()).any(|rule| rule.keyword == "not" && accepts_anything(rule.value)) {
            kinds = Kinds::NONE;
        }
        Self {
            layers,
            kinds,
            values,
            opaque,
        }
    }

    pub fn rules(&self, keyword: &'static str) -> impl Iterator<Item = Rule<'a>> {
        (self.layers.iter()).filter_map(move |layer| Rule::of(layer, keyword))
    }

    pub fn opaque_for(&self, kind: Kind) -> impl Iterator<Item = Rule<'a>> {
        let applies = move |rule: &Rule| rule.scope().0.is_none_or(|own| own == kind);
        self.opaque.iter().copied().filter(applies)
    }

    /// The names in `properties`, in the order written. A name may come more than once.
    pub fn declared(&self) -> impl Iterator<Item = &'a str> {
        let properties = self
            .rules("properties")
            .filter_map(|rule| rule.value.as_object());
        properties.flat_map(|own| own.keys().map(String::as_str))
    }

    /// The schemas that `properties` gives this name.
    pub fn declarations(&self, name: &str) -> Node<'a> {
        (self
            .rules("properties")
            .filter_map(|rule| rule.value.get(name)))
        .collect()
    }

    /// Each required name, with the entry that requires it.
    pub fn required(&self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let entries = self
            .rules("required")
            .filter_map(|rule| rule.value.as_array());
        (entries.flatten()).filter_map(|entry| Some((entry.as_str()?, entry)))
    }

    /// What a member with this name must satisfy; with `None`, one that nothing declares.
    ///
    /// Where `patternProperties` might claim the name, the answer errs towards accepting more.
    pub fn member(&self, name: Option<&str>) -> Node<'a> {
        self.member_with(name, |layer| layer.get("patternProperties").is_none())
    }

    /// Like [`Self::member`] for a declared name, but erring towards accepting less.
    pub fn member_at_strictest(&self, name: &str) -> Node<'a> {
        self.member_with(Some(name), |_| true)
    }

    fn member_with(&self, name: Option<&str>, has_rest: impl Fn(&Value) -> bool) -> Node<'a> {
        let schema = |&layer: &&'a Value| {
            let declared = name.and_then(|name| layer["properties"].get(name));
            declared.or_else(|| {
                layer
                    .get("additionalProperties")
                    .filter(|_| has_rest(layer))
            })
        };
        self.layers.iter().filter_map(schema).collect()
    }

    /// Whether the shape lists its fields and is silent about others, as most tools' are.
    pub fn is_silent_about_other_keys(&self) -> bool {
        let mentions = |keyword| self.rules(keyword).next().is_some();
        !(mentions("additionalProperties") || mentions("patternProperties"))
    }

    /// How many leading items have schemas of their own.
    pub fn tuple_length(&self) -> usize {
        let lengths = self.layers.iter().map(|layer| tuple(layer).0.len());
        lengths.max().unwrap_or(0)
    }

    /// What the item at this index must satisfy.
    pub fn item(&self, index: usize) -> Node<'a> {
        let schema = |&layer: &&'a Value| {
            let (leading, rest) = tuple(layer);
            leading.get(index).or(rest)
        };
        self.layers.iter().filter_map(schema).collect()
    }

    /// The members that are fixed to one value, which is what tells a union's variants apart.
    pub fn tags(&self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let properties = self
            .rules("properties")
            .filter_map(|rule| rule.value.as_object());
        let tagged = |(name, schema): (&'a String, _)| Some((name.as_str(), only_value(schema)?));
        properties.flatten().filter_map(tagged)
    }

    /// A tag that both shapes have, with different values.
    pub fn conflicting_tag(&self, other: &Self) -> Option<(&'a str, &'a Value)> {
        let conflicts = |&(name, value): &(&str, &Value)| {
            let mut tags = other.declarations(name).into_iter().filter_map(only_value);
            tags.any(|its| key(its) != key(value))
        };
        self.tags().find(conflicts)
    }

    /// How likely two variants are to be versions of each other. Larger is likelier.
    pub fn likeness(&self, other: &Self) -> (bool, isize) {
        let declares = |shape: &Self, name| !shape.declarations(name).is_empty();
        let shared = self.declared().filter(|name| declares(other, name)).count();
        let all = self.declared().count() + other.declared().count();
        (
            self.conflicting_tag(other).is_none(),
            4 * shared as isize - all as isize,
        )
    }
}

impl Values<'_> {
    pub fn has(&self, value: &Value) -> bool {
        self.keys.contains(&key(value))
    }
}

fn only_value(schema: &Value) -> Option<&Value> {
    let listed = schema["enum"].as_array().filter(|list| list.len() == 1);
    schema.get("const").or(listed.map(|list| &list[0]))
}

pub(super) fn accepts_anything(schema: &Value) -> bool {
    *schema == true
        || schema
            .as_object()
            .is_some_and(|keywords| keywords.is_empty())
}

/// The schemas of the leading items and of the rest, in either draft's spelling.
fn tuple(layer: &Value) -> (&[Value], Option<&Value>) {
    match (&layer["prefixItems"], layer.get("items")) {
        (_, Some(Value::Array(leading))) => (leading, layer.get("additionalItems")),
        (Value::Array(leading), rest) => (leading, rest),
        (_, rest) => (&[], rest),
    }
}

/// A text that two values share exactly when JSON Schema calls them equal.
pub(super) fn key(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_f64() && Kind::of(value) == Kind::Integer => {
            // Adding zero turns minus zero into zero.
            format!("{:.0}", number.as_f64().unwrap_or_default() + 0.0)
        }
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(key)).join(",")),
        Value::Object(members) => {
            let member = |(name, value)| format!("{name:?}:{}", key(value));
            let mut members: Vec<String> = members.iter().map(member).collect();
            members.sort();
            format!("{{{}}}", members.join(","))
        }
        _ => value.to_string(),
    }
}
