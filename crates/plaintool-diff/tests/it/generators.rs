//! Random schemas, edits and calls, drawn from so few values that they often meet.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const KEYS: [&str; 3] = ["a", "b", "c"];
const TYPES: [&str; 7] = [
    "string", "integer", "number", "boolean", "null", "array", "object",
];
const TEXTS: [&str; 6] = ["", "a", "b", "ab", "abc", "é1"];

pub struct Generator(pub Rng);

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())].clone()
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.0.u8(..100) < percent
    }

    fn several(&mut self, mut make: impl FnMut(&mut Self) -> Value) -> Value {
        (0..self.0.usize(1..=3)).map(|_| make(self)).collect()
    }

    fn keys(&mut self, percent: u8) -> Vec<&'static str> {
        KEYS.into_iter().filter(|_| self.chance(percent)).collect()
    }

    fn number(&mut self) -> Value {
        self.pick(&[
            json!(-1),
            json!(0),
            json!(0.5),
            json!(1),
            json!(2.0),
            json!(2.5),
            json!(3),
            json!(4),
        ])
    }

    pub fn tool_schema(&mut self) -> Value {
        let mut schema = self.object(2);
        if self.chance(15) {
            let keyword = self.pick(&["anyOf", "oneOf", "allOf"]);
            schema[keyword] = self.several(|this| json!({ "required": this.keys(40) }));
        }
        schema["$defs"] = json!({ "Node": self.object(1), "Leaf": self.scalar_schema() });
        schema
    }

    /// An object that is silent about other keys declares every key that a call may use. That
    /// leaves out exactly the calls that `diff` assumes nobody makes.
    fn object(&mut self, depth: u8) -> Value {
        let is_silent = self.chance(35);
        let keys = self.keys(if is_silent { 100 } else { 60 });
        let properties: Map<_, _> = keys
            .iter()
            .map(|key| (key.to_string(), self.schema(depth)))
            .collect();
        let mut schema =
            json!({ "type": "object", "properties": properties, "required": self.keys(15) });
        if !is_silent {
            schema["additionalProperties"] = if self.chance(70) {
                self.0.bool().into()
            } else {
                self.schema(0)
            };
        }
        schema
    }

    fn scalar_schema(&mut self) -> Value {
        let mut schema = json!({});
        if self.chance(70) {
            schema["type"] = self.pick(&TYPES[..5]).into();
        }
        while self.chance(40) {
            let (keyword, value) = self.scalar_rule();
            schema[keyword] = value;
        }
        schema
    }

    fn schema(&mut self, depth: u8) -> Value {
        let mut schema = match self.0.u8(..if depth == 0 { 6 } else { 12 }) {
            0 => json!({ "$ref": self.pick(&["#/$defs/Node", "#/$defs/Leaf"]) }),
            1..6 => return self.scalar_schema(),
            6 | 7 => self.object(depth - 1),
            8 => json!({ "type": "array", "items": self.schema(depth - 1) }),
            9 => json!({ "oneOf": self.several(|this| this.variant(depth - 1)) }),
            _ => {
                let keyword = self.pick(&["anyOf", "oneOf", "allOf"]);
                json!({ keyword: self.several(|this| this.schema(depth - 1)) })
            }
        };
        while self.chance(25) {
            let (keyword, value) = self.rule();
            schema[keyword] = value;
        }
        schema
    }

    fn variant(&mut self, depth: u8) -> Value {
        let mut variant = self.object(depth);
        variant["properties"]["a"] = json!({ "const": self.pick(&TEXTS[..3]) });
        variant["required"] = json!(["a"]);
        variant
    }

    fn scalar_rule(&mut self) -> (&'static str, Value) {
        match self.0.u8(..8) {
            0 => (
                "type",
                json!([self.pick(&TYPES[..3]), self.pick(&TYPES[3..])]),
            ),
            1 => ("enum", self.several(|this| this.value(1))),
            2 => ("const", self.value(0)),
            3 | 4 => (
                self.pick(&["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]),
                self.number(),
            ),
            5 => (
                self.pick(&["minLength", "maxLength"]),
                self.0.u8(..3).into(),
            ),
            6 => (
                "multipleOf",
                self.pick(&[json!(0.5), json!(1), json!(2), json!(4)]),
            ),
            _ => ("pattern", self.pick(&["^a", "b", "^[a-z]*$"]).into()),
        }
    }

    fn rule(&mut self) -> (&'static str, Value) {
        match self.0.u8(..12) {
            0..3 => self.scalar_rule(),
            3 => (
                self.pick(&[
                    "minItems",
                    "maxItems",
                    "minProperties",
                    "maxProperties",
                    "maxContains",
                ]),
                self.0.u8(..3).into(),
            ),
            4 => ("uniqueItems", self.0.bool().into()),
            5 => ("required", self.keys(40).into()),
            6 => ("prefixItems", self.several(Self::scalar_schema)),
            7 => (
                "patternProperties",
                json!({ self.pick(&["^a", "[bc]"]): self.schema(0) }),
            ),
            8 => (
                "dependentRequired",
                json!({ self.pick(&KEYS): [self.pick(&KEYS)] }),
            ),
            9 => (
                self.pick(&["unevaluatedProperties", "additionalProperties", "items"]),
                self.0.bool().into(),
            ),
            10 => (
                self.pick(&["not", "if", "then", "else"]),
                self.scalar_schema(),
            ),
            _ => (
                self.pick(&["items", "contains", "propertyNames", "additionalProperties"]),
                self.scalar_schema(),
            ),
        }
    }

    /// Changes one place in a schema.
    pub fn edit(&mut self, schema: &mut Value) {
        let mut places = Vec::new();
        subschemas(schema, String::new(), &mut places);
        let place = self.pick(&places);
        let here = schema.pointer_mut(&place).unwrap();
        let keywords = here
            .as_object()
            .unwrap()
            .keys()
            .filter(|own| *own != "$defs");
        let keywords: Vec<String> = keywords.cloned().collect();
        let is_replaceable = !(place.is_empty() || place.starts_with("/$defs"));
        match self.0.u8(..8) {
            0 if is_replaceable => *here = self.schema(1),
            1 if is_replaceable => {
                let keyword = self.pick(&["anyOf", "oneOf", "allOf"]);
                *here = json!({ keyword: [here.take(), self.schema(1)] });
            }
            2 => here["properties"][self.pick(&KEYS)] = self.schema(1),
            3..6 if !keywords.is_empty() => {
                let (keyword, whole) = (self.pick(&keywords), self.0.bool());
                match &mut here[&keyword] {
                    Value::Array(list) if list.len() > 1 && !whole => {
                        drop(list.remove(self.0.usize(..list.len())))
                    }
                    Value::Object(members) if keyword == "properties" => {
                        drop(members.remove(self.pick(&KEYS)))
                    }
                    Value::Number(_) if keyword != "multipleOf" && !whole => {
                        here[&keyword] = self.0.u8(..4).into()
                    }
                    _ => drop(here.as_object_mut().unwrap().remove(&keyword)),
                }
            }
            _ => {
                let (keyword, value) = self.rule();
                here[keyword] = value;
            }
        }
    }

    pub fn call(&mut self) -> Value {
        self.members(3)
    }

    fn members(&mut self, depth: u8) -> Value {
        let keys = self
            .keys(35)
            .into_iter()
            .chain(self.chance(10).then_some("never-declared"));
        keys.map(|key| (key, self.value(depth - 1))).collect()
    }

    fn value(&mut self, depth: u8) -> Value {
        match self.0.u8(..if depth == 0 { 6 } else { 9 }) {
            0 => Value::Null,
            1 => self.0.bool().into(),
            2 | 3 => self.number(),
            4 | 5 => self.pick(&TEXTS).into(),
            6 => (0..self.0.usize(..4))
                .map(|_| self.value(depth - 1))
                .collect(),
            _ => self.members(depth),
        }
    }
}

fn subschemas(schema: &Value, pointer: String, places: &mut Vec<String>) {
    use plaintool_schema::keywords::{Holds, holds};
    let Some(keywords) = schema.as_object() else {
        return;
    };
    for (keyword, value) in keywords {
        let children: Vec<(String, &Value)> = match (holds(keyword), value) {
            (Holds::Data, _) => continue,
            (Holds::Schemas, Value::Array(list)) => list
                .iter()
                .enumerate()
                .map(|(at, own)| (format!("/{at}"), own))
                .collect(),
            (Holds::Schemas, _) => vec![(String::new(), value)],
            _ => value
                .as_object()
                .unwrap()
                .iter()
                .map(|(name, own)| (format!("/{name}"), own))
                .collect(),
        };
        for (step, child) in children {
            subschemas(child, format!("{pointer}/{keyword}{step}"), places);
        }
    }
    places.push(pointer);
}
