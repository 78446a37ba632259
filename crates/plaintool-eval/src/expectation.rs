//! Whether a call's arguments have the values that a case expects.

use plaintool_schema::{Resolver, Schema};
use serde_json::{Map, Value};

use crate::Case;

/// The arguments that a case pins. The model may pass others, as long as they are valid.
pub(crate) struct Expectation<'a>(Vec<(&'a str, Choices<'a>)>);

/// The values that one argument may have.
struct Choices<'a> {
    patterns: Vec<Pattern<'a>>,
    may_be_omitted: bool,
}

enum Pattern<'a> {
    /// Equal as JSON, where 5 and 5.0 are the same number.
    Exact(&'a Value),
    /// The same words, whatever their case and spacing.
    Words(&'a str),
    List(Vec<Pattern<'a>>),
    Object(Expectation<'a>),
}

impl<'a> Expectation<'a> {
    /// Fails with the name of an `accept` entry that is not a list of values.
    pub fn of(case: &'a Case) -> Result<Self, String> {
        if let Some((name, _)) = case
            .accept
            .iter()
            .find(|(_, values)| choices_in(values).is_none())
        {
            return Err(name.clone());
        }
        let mut expectation = Self::exact(&case.arguments);
        (expectation.0).retain(|(name, _)| !case.accept.contains_key(*name));
        expectation.0.extend(Self::accepting(&case.accept).0);
        Ok(expectation)
    }

    fn exact(arguments: &'a Map<String, Value>) -> Self {
        let entry = |(name, value): (&'a String, &'a Value)| {
            let choices = Choices {
                patterns: vec![Pattern::exact(value)],
                may_be_omitted: value.is_null(),
            };
            (name.as_str(), choices)
        };
        Self(arguments.iter().map(entry).collect())
    }

    /// Within a nested object, a value that is not a list of choices is the only choice.
    fn accepting(accept: &'a Map<String, Value>) -> Self {
        let entry = |(name, values): (&'a String, &'a Value)| {
            let values = choices_in(values).unwrap_or(std::slice::from_ref(values));
            let choices = Choices {
                patterns: values.iter().map(Pattern::accepting).collect(),
                may_be_omitted: values.iter().any(|value| value == "" || value.is_null()),
            };
            (name.as_str(), choices)
        };
        Self(accept.iter().map(entry).collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(|(name, _)| *name)
    }

    /// One value for each way of satisfying this argument; `None` stands for leaving it out.
    pub fn examples(&self, name: &str) -> Vec<Option<Value>> {
        let choices = self.0.iter().filter(|(own, _)| *own == name);
        choices
            .flat_map(|(_, choices)| {
                let values = choices
                    .patterns
                    .iter()
                    .map(|pattern| Some(pattern.example()));
                values.chain(choices.may_be_omitted.then_some(None))
            })
            .collect()
    }

    /// One sentence for each argument that has the wrong value.
    pub fn misses(&self, arguments: &Map<String, Value>, schema: &Value) -> Vec<String> {
        self.misses_at("", arguments, Schema::new(&Resolver::new(schema)))
    }

    fn misses_at(
        &self,
        prefix: &str,
        arguments: &Map<String, Value>,
        place: Schema,
    ) -> Vec<String> {
        let mut misses = Vec::new();
        for (name, choices) in &self.0 {
            let given = arguments.get(*name);
            let place = place.property(name);
            if choices.allow(given, place) {
                continue;
            }
            let path = format!("{prefix}{name}");
            match (choices.patterns.as_slice(), given) {
                ([Pattern::Object(inner)], Some(Value::Object(given))) => {
                    misses.extend(inner.misses_at(&format!("{path}."), given, place));
                }
                _ => {
                    let given = given.map_or("missing".to_owned(), Value::to_string);
                    misses.push(format!(
                        "`{path}` is {given}; expected {}",
                        choices.listed()
                    ));
                }
            }
        }
        misses
    }
}

impl Choices<'_> {
    /// Leaving an argument out and passing its default are the same call.
    fn allow(&self, given: Option<&Value>, place: Schema) -> bool {
        let default = (place.branches().into_iter()).find_map(|own| own.get("default"));
        let is_unset = given.is_none_or(|given| {
            given.is_null() || default.is_some_and(|default| equal(given, default))
        });
        let matches = |value| (self.patterns.iter()).any(|pattern| pattern.matches(value, place));
        (self.may_be_omitted && is_unset) || given.or(default).is_some_and(matches)
    }

    fn listed(&self) -> String {
        let values = (self.patterns.iter())
            .filter(|pattern| !matches!(pattern, Pattern::Words("")))
            .map(|pattern| pattern.example().to_string());
        let omitted = self.may_be_omitted.then(|| "nothing".to_owned());
        values.chain(omitted).collect::<Vec<_>>().join(" or ")
    }
}

impl<'a> Pattern<'a> {
    fn exact(value: &'a Value) -> Self {
        match value {
            Value::Array(items) => Self::List(items.iter().map(Self::exact).collect()),
            Value::Object(fields) => Self::Object(Expectation::exact(fields)),
            _ => Self::Exact(value),
        }
    }

    fn accepting(value: &'a Value) -> Self {
        match value {
            Value::String(text) => Self::Words(text),
            Value::Array(items) => Self::List(items.iter().map(Self::accepting).collect()),
            Value::Object(fields) => Self::Object(Expectation::accepting(fields)),
            _ => Self::Exact(value),
        }
    }

    fn matches(&self, value: &Value, place: Schema) -> bool {
        match (self, value) {
            (Self::Exact(expected), _) => equal(expected, value),
            (Self::Words(expected), Value::String(text)) => {
                *expected == text || words(expected).is_some_and(|own| Some(own) == words(text))
            }
            (Self::List(patterns), Value::Array(items)) => {
                let place = place.items();
                patterns.len() == items.len()
                    && (patterns.iter().zip(items)).all(|(own, item)| own.matches(item, place))
            }
            (Self::Object(inner), Value::Object(fields)) => {
                inner.misses_at("", fields, place).is_empty()
            }
            _ => false,
        }
    }

    fn example(&self) -> Value {
        match self {
            Self::Exact(value) => (*value).clone(),
            Self::Words(text) => (*text).into(),
            Self::List(patterns) => patterns.iter().map(Self::example).collect(),
            Self::Object(inner) => (inner.0.iter())
                .filter(|(_, choices)| !choices.may_be_omitted)
                .map(|(name, choices)| (*name, choices.patterns[0].example()))
                .collect(),
        }
    }
}

fn choices_in(values: &Value) -> Option<&[Value]> {
    Some(values.as_array()?.as_slice()).filter(|values| !values.is_empty())
}

fn equal(left: &Value, right: &Value) -> bool {
    jsonschema::json::cmp::equal(left, right)
}

/// The text's words in lower case, or `None` if it has none.
fn words(text: &str) -> Option<Vec<String>> {
    let is_gap = |character: char| character.is_whitespace() || matches!(character, ',' | '_');
    let words = text.split(is_gap).filter(|word| !word.is_empty());
    Some(words.map(str::to_lowercase).collect::<Vec<_>>()).filter(|words| !words.is_empty())
}
