//! A list of parameters, as one schema and the checks that go with it.

use std::borrow::Cow;

use plaintool_standard::{
    Fault, Place,
    rules::{portable_schema, signature},
};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::param::{Completer, Param, TypeCheck};
use crate::{
    Result,
    arguments::{
        Problem, Validator,
        reader::{Reader, has_null},
        refusal, relaxed, typed,
    },
    paging::{CURSOR_MARK, Query},
    schema::{Direction, marker, portable},
};

/// MCP allows no more suggestions in one answer.
const MAX_COMPLETIONS: usize = 100;

const SIMPLIFY: &str = "use a simpler type or schema";

pub(crate) struct Signature {
    owner: String,
    /// The portable schema of the arguments, not yet published.
    pub schema: Value,
    pub validator: Validator,
    pub faults: Vec<Fault>,
    slots: Vec<Slot>,
}

/// What is kept of a parameter once its schema has joined the others.
struct Slot {
    name: String,
    /// The keys that it is spread over, if it is.
    spread: Option<Vec<String>>,
    /// The value that stands in when it is left out.
    fallback: Option<Value>,
    /// Whether it has the fields of a `Paging`.
    pages: bool,
    type_check: Option<TypeCheck>,
    completer: Option<Completer>,
}

impl Signature {
    pub fn new(owner: &str, params: Vec<Param>) -> Self {
        let mut signature = Self {
            owner: owner.into(),
            schema: json!({"type": "object", "properties": {}, "required": [], "additionalProperties": false}),
            validator: Validator::unusable(),
            faults: Vec::new(),
            slots: Vec::new(),
        };
        for param in params {
            let name = param.name.clone();
            if let Err((problem, help)) = signature.add(param) {
                signature.refuse(&name, &problem, help);
            }
        }
        if let Some(schema) = signature.schema.as_object_mut() {
            schema.retain(|_, value| value.as_array().is_none_or(|required| !required.is_empty()));
        }
        match Validator::compile(&signature.schema) {
            Ok(validator) => signature.validator = validator,
            // Only now is it worth finding out which parameters are to blame.
            Err(_) => {
                for (name, schema) in signature.schema["properties"]
                    .clone()
                    .as_object()
                    .into_iter()
                    .flatten()
                {
                    if let Err(problem) = Validator::compile(schema) {
                        signature.refuse(name, &problem, SIMPLIFY);
                    }
                }
            }
        }
        signature
    }

    /// The signature of an imported tool, whose handler has the last word on its arguments.
    pub fn imported(owner: &str, schema: &Value) -> Self {
        let mut signature = Self::new(owner, Vec::new());
        signature.schema = relaxed(schema);
        signature.validator = Validator::compile(&signature.schema)
            .or_else(|_| Validator::compile(&json!({})))
            .expect("the empty schema compiles");
        if owner.is_empty() {
            signature.faults.push(signature::RULE.fault(
                "",
                Place::Name,
                "an imported tool has no name",
                "give its listing a `name`",
            ));
        }
        signature
    }

    fn refuse(&mut self, name: &str, problem: &str, help: &str) {
        let message = format!("`{name}` cannot be a parameter: {problem}");
        let place = Place::parameter(&[name]);
        self.faults
            .push(portable_schema::RULE.fault(&self.owner, place, message, help));
    }

    fn add(&mut self, param: Param) -> Result<(), (String, &'static str)> {
        let unsupported = |problem| (problem, SIMPLIFY);
        let direction = if param.nullable {
            Direction::NullableInput
        } else {
            Direction::Input
        };
        let mut schema = portable(&param.schema, direction).map_err(unsupported)?;
        let mut slot = Slot {
            name: param.name.clone(),
            spread: None,
            fallback: None,
            pages: schema["properties"]["cursor"].get(CURSOR_MARK).is_some(),
            type_check: param.type_check,
            completer: param.completer,
        };

        if param.flatten {
            if schema.get("anyOf").is_some() {
                let problem =
                    "it would put a union at the root of the arguments, which model APIs refuse"
                        .to_owned();
                return Err((
                    problem,
                    "remove `flatten`, so that it is a nested field, or write one tool for each alternative",
                ));
            }
            let (Value::Object(fields), Some(false)) = (
                schema["properties"].take(),
                schema["additionalProperties"].as_bool(),
            ) else {
                return Err((
                    "only a struct with named fields can be spread".into(),
                    "remove `flatten`",
                ));
            };
            slot.spread = Some(fields.keys().cloned().collect());
            for (name, mut field) in fields {
                if slot.type_check.is_some() {
                    field[marker::TYPED] = true.into();
                    field[marker::SPREAD] = true.into();
                }
                if let Some(recurring) = schema.get(marker::RECURRING) {
                    field[marker::RECURRING] = recurring.clone();
                }
                let required = schema["required"]
                    .as_array()
                    .is_some_and(|required| required.iter().any(|listed| *listed == name));
                self.add_property(name, field, required)?;
            }
        } else {
            if !param.description.is_empty() {
                schema["description"] = param.description.into();
            }
            slot.fallback = param.default.or_else(|| schema.get("default").cloned());
            if let Some(default) = &mut slot.fallback {
                let validator = Validator::compile(&schema).map_err(unsupported)?;
                if let Some(problem) = validator.check(default).first() {
                    return Err((
                        format!("its default {}", problem.complaint.trim_end_matches('.')),
                        "change the default or the bounds",
                    ));
                }
                schema["default"] = default.clone();
            }
            // An object that needs no field need not be sent at all.
            if param.required
                && schema.get("properties").is_some()
                && schema.get("required").is_none()
            {
                slot.fallback.get_or_insert(json!({}));
            }
            self.add_property(
                param.name,
                schema,
                param.required && slot.fallback.is_none(),
            )?;
        }
        self.slots.push(slot);
        Ok(())
    }

    fn add_property(
        &mut self,
        name: String,
        schema: Value,
        required: bool,
    ) -> Result<(), (String, &'static str)> {
        if self.schema["properties"].get(&name).is_some() {
            return Err((
                format!("there already is an argument called `{name}`"),
                "rename one of them",
            ));
        }
        self.schema["properties"][&name] = schema;
        if let (true, Some(names)) = (required, self.schema["required"].as_array_mut()) {
            names.push(name.into());
        }
        Ok(())
    }

    /// The name and schema of each argument.
    pub fn properties(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.schema["properties"].as_object().into_iter().flatten()
    }

    pub fn requires(&self, name: &str) -> bool {
        let required = self.schema["required"].as_array();
        required.is_some_and(|names| names.iter().any(|listed| listed == name))
    }

    /// Repairs and validates the arguments, and fills in the defaults.
    ///
    /// A Rust type may refuse what its schema allows, such as the date "2027-02-30". The body finds
    /// that out as it reads its arguments; `thorough` finds it now, before a user is asked to confirm.
    pub fn admit(&self, arguments: &mut Value, thorough: bool) -> Result<()> {
        let mut problems = self.validator.check(arguments);
        for slot in &self.slots {
            if let (Some(fallback), Some(given)) = (&slot.fallback, arguments.as_object_mut())
                && !given.contains_key(&slot.name)
            {
                given.insert(slot.name.clone(), fallback.clone());
            }
        }
        if thorough || !problems.is_empty() {
            self.check_types(arguments, &mut problems);
        }
        if problems.is_empty() {
            Ok(())
        } else {
            Err(refusal(&problems))
        }
    }

    /// Adds what the parameters' Rust types refuse, where nothing is known to be wrong yet.
    fn check_types(&self, arguments: &Value, problems: &mut Vec<Problem>) {
        for slot in &self.slots {
            let Some(type_check) = slot.type_check else {
                continue;
            };
            let (name, value) = slot.read(arguments);
            for found in type_check(name, &value) {
                problems.retain(|known| !(known.is_about_pattern && known.path == found.path));
                let overlaps = |known: &Problem| match &slot.spread {
                    Some(keys) if found.path.is_empty() => {
                        keys.iter().any(|key| known.concerns(key))
                    }
                    _ => known.concerns(&found.path) || found.concerns(&known.path),
                };
                if !problems.iter().any(overlaps) {
                    problems.push(self.with_example(found));
                }
            }
        }
    }

    /// Deserialises one parameter out of admitted arguments. An error names the others' faults too.
    pub fn decode<T: DeserializeOwned>(&self, name: &str, arguments: &Value) -> Result<T> {
        let is_special = |slot: &&Slot| (slot.spread.is_some() || slot.pages) && slot.name == name;
        let special = self.slots.iter().find(is_special);
        let spread = special.filter(|slot| slot.spread.is_some());
        // For the few keys of a call, a search is quicker than the map's hash.
        let mut given = arguments.as_object().into_iter().flatten();
        let own = given.find(|(key, _)| *key == name).map(|(_, value)| value);
        let is_given = own.is_some() || spread.is_some();
        let own = Cow::Borrowed(own.unwrap_or(&Value::Null));
        let (name, mut value) = spread.map_or((name, own), |slot| slot.read(arguments));
        if special.is_some_and(|slot| slot.pages) && value.is_object() {
            value.to_mut()["cursor"] = self.query(arguments).bind(&value["cursor"]).into();
        }
        let decoded = if is_given && has_null(&value) {
            let all = self.validator.marked(arguments);
            let marked = spread.map_or(Cow::Borrowed(&all[name]), |slot| slot.read(&all).1);
            T::deserialize(Reader {
                value: &value,
                marked: &marked,
            })
        } else {
            T::deserialize(&*value)
        };
        decoded.map_err(|_| {
            let found = typed::problems::<T>(name, &value).into_iter();
            let mut problems = found.map(|problem| self.with_example(problem)).collect();
            self.check_types(arguments, &mut problems);
            refusal(&problems)
        })
    }

    /// Shows how to write a value that its type refused: "premature end of input" does not.
    fn with_example(&self, mut problem: Problem) -> Problem {
        let mut steps = problem.path.split(['.', '[']);
        let schema = steps.try_fold(&self.schema, |schema, step| {
            let item = || schema.get("items").or(schema.get("additionalProperties"));
            schema["properties"].get(step).or_else(item)
        });
        if let Some(example) = schema.and_then(|schema| schema[marker::EXAMPLE].as_str()) {
            problem.complaint += &format!(" Write it like {example}.");
        }
        problem
    }

    /// What the cursors of a call with these arguments are tied to.
    pub fn query(&self, arguments: &Value) -> Query {
        Query::of(&self.owner, arguments)
    }

    /// The values to suggest for an argument, and whether there are more.
    pub fn complete(&self, name: &str, typed: &str) -> (Vec<String>, bool) {
        let completer = self
            .slots
            .iter()
            .find(|slot| slot.name == name)
            .and_then(|slot| slot.completer.as_ref());
        let mut values = completer.map_or_else(
            || {
                let choices = self.schema["properties"][name]["enum"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(Value::as_str);
                choices
                    .filter(|choice| choice.to_lowercase().starts_with(&typed.to_lowercase()))
                    .map(str::to_owned)
                    .collect()
            },
            |suggest| suggest(typed),
        );
        let more = values.len() > MAX_COMPLETIONS;
        values.truncate(MAX_COMPLETIONS);
        (
            values
                .iter()
                .map(|value| crate::scrub(value).into_owned())
                .collect(),
            more,
        )
    }
}

impl Slot {
    /// Its value, and the name under which the caller sent that.
    fn read<'a>(&'a self, arguments: &'a Value) -> (&'a str, Cow<'a, Value>) {
        let Some(keys) = &self.spread else {
            return (&self.name, Cow::Borrowed(&arguments[&self.name]));
        };
        let own: Map<String, Value> = keys
            .iter()
            .filter_map(|key| Some((key.clone(), arguments.get(key)?.clone())))
            .collect();
        ("", Cow::Owned(own.into()))
    }
}
