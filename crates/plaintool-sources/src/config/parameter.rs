//! One `params.NAME` of a tool.

use plaintool::Param;
use serde_json::{Map, Value};

use super::Table;

/// A parameter's JSON type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
}

const TYPES: &[(&str, Type)] = &[
    ("string", Type::String),
    ("integer", Type::Integer),
    ("number", Type::Number),
    ("boolean", Type::Boolean),
    ("array", Type::Array),
    ("object", Type::Object),
];

impl Type {
    fn name(self) -> &'static str {
        TYPES[self as usize].0
    }

    fn admits(self, value: &Value) -> bool {
        match self {
            Self::String => value.is_string(),
            Self::Integer => value.is_i64(),
            Self::Number => value.is_number(),
            Self::Boolean => value.is_boolean(),
            Self::Array => value.is_array(),
            Self::Object => value.is_object(),
        }
    }
}

pub(crate) struct Parameter<'a> {
    /// For the keys that belong to one kind of source.
    pub table: Table<'a>,
    pub kind: Type,
    pub schema: Map<String, Value>,
    description: String,
    default: Option<Value>,
    required: bool,
    nullable: bool,
}

impl<'a> Parameter<'a> {
    pub(crate) fn read(table: Table<'a>) -> Self {
        let (kind, schema) = read_schema(&table);
        let default = table.node("default").map(super::Node::to_json);
        let required = table.boolean("required");
        if required == Some(true) && default.is_some() {
            let message = "a parameter with a default cannot be required";
            table.fault("required", message, "remove `required` or `default`");
        }
        if default.as_ref().is_some_and(|value| !kind.admits(value)) {
            let message = format!("the default is not of type {}", kind.name());
            table.fault("default", message, "change the default, or `type`");
        }
        Self {
            kind,
            schema,
            description: table.string("description").unwrap_or_default(),
            required: required.unwrap_or(default.is_none()),
            default: default.filter(|value| kind.admits(value)),
            nullable: table.flag("nullable"),
            table,
        }
    }

    pub fn name(&self) -> &'a str {
        self.table.name()
    }

    /// Whether every call gives it a value.
    pub fn always_has_value(&self) -> bool {
        (self.required || self.default.is_some()) && !self.nullable
    }

    pub(super) fn to_param(&self) -> Param {
        let mut schema = self.schema.clone();
        if self.nullable {
            schema["type"] = serde_json::json!([self.kind.name(), "null"]);
            if let Some(Value::Array(choices)) = schema.get_mut("enum") {
                choices.push(Value::Null);
            }
        }
        let mut param = Param::new(self.name(), &self.description, schema.into());
        if self.nullable {
            param = param.nullable();
        }
        match &self.default {
            Some(default) => param.default(default.clone()),
            None if self.required => param,
            None => param.optional(),
        }
    }
}

/// Reads the keys that constrain a value. Only those that suit its type are known.
fn read_schema(table: &Table<'_>) -> (Type, Map<String, Value>) {
    let declared = table.require("type", "\"string\"").choice("type", TYPES);
    let kind = declared.unwrap_or(Type::String);
    let may_be = |kinds: &[Type]| declared.is_none_or(|kind| kinds.contains(&kind));
    let count = |key| table.count(key, 0..=usize::MAX).map(Value::from);

    let mut schema = Map::from_iter([("type".into(), kind.name().into())]);
    let mut add = |keyword: &str, value: Option<Value>| {
        schema.extend(value.map(|value| (keyword.into(), value)));
    };
    if may_be(&[Type::String, Type::Integer, Type::Number]) {
        add("enum", declared.and(read_enum(table, declared)));
    }
    if may_be(&[Type::Integer, Type::Number]) {
        let (minimum, maximum) = (table.number("minimum"), table.number("maximum"));
        let real = |bound: &Option<Value>| bound.as_ref().and_then(Value::as_f64);
        if real(&minimum)
            .zip(real(&maximum))
            .is_some_and(|(low, high)| low > high)
        {
            table.fault("maximum", "`maximum` is below `minimum`", "swap them");
        }
        add("minimum", minimum);
        add("maximum", maximum);
    }
    if may_be(&[Type::String]) {
        add("pattern", table.string("pattern").map(Value::from));
        add("format", table.string("format").map(Value::from));
        add("minLength", count("min_length"));
        add("maxLength", count("max_length"));
    }
    if may_be(&[Type::Array]) {
        add("items", read_items(table, declared.is_some()));
        add("minItems", count("min_items"));
        add("maxItems", count("max_items"));
    }
    if kind == Type::Object {
        add("additionalProperties", Some(true.into()));
    }
    (kind, schema)
}

fn read_enum(table: &Table<'_>, declared: Option<Type>) -> Option<Value> {
    let (values, kind) = (table.node("enum")?.to_json(), declared?);
    let fits = |values: &Vec<Value>| !values.is_empty() && values.iter().all(|v| kind.admits(v));
    if !values.as_array().is_some_and(fits) {
        let message = format!("`enum` must list values of type {}", kind.name());
        table.fault("enum", message, r#"for example: enum = ["open", "closed"]"#);
        return None;
    }
    Some(values)
}

fn read_items(table: &Table<'_>, required: bool) -> Option<Value> {
    if required {
        table.require("items", r#"{ type = "string" }"#);
    }
    let schema = match table.table("items") {
        Some(items) => {
            let (_, schema) = read_schema(&items);
            items.finish();
            schema.into()
        }
        None => serde_json::json!({"type": "string"}),
    };
    required.then_some(schema)
}
