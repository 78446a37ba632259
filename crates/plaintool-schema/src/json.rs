//! Reads a JSON value that may not be of the kind that is expected.

use std::sync::LazyLock;

use serde_json::{Map, Value};

/// The members of an object, such as a schema's keywords.
pub type Object = Map<String, Value>;

/// Ways to read and change a [`Value`] that pass over one of the wrong kind.
pub trait ValueExt {
    /// An object's member. Most have so few that looking at each is quicker than hashing.
    fn member(&self, key: &str) -> Option<&Value>;
    /// An object's member, when it is a string.
    fn text(&self, key: &str) -> Option<&str>;
    /// An object's members; none for any other value.
    fn members(&self) -> &Map<String, Value>;
    /// An array's items; none for any other value.
    fn items(&self) -> &[Value];
    /// Sets an object's member.
    fn set(&mut self, key: &str, value: Value);
    /// Keeps only the members of an object whose keys pass `keep`.
    fn retain(&mut self, keep: impl Fn(&str) -> bool);
    /// The length in bytes of this value written without white space.
    fn compact_len(&self) -> usize;
}

impl ValueExt for Value {
    fn member(&self, key: &str) -> Option<&Value> {
        match self.as_object()? {
            many if many.len() > 8 => many.get(key),
            few => Some(few.iter().find(|own| own.0.as_str() == key)?.1),
        }
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.member(key)?.as_str()
    }

    fn members(&self) -> &Map<String, Value> {
        static NONE: LazyLock<Map<String, Value>> = LazyLock::new(Map::new);
        self.as_object().unwrap_or_else(|| &NONE)
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn set(&mut self, key: &str, value: Value) {
        if let Value::Object(members) = self {
            members.insert(key.into(), value);
        }
    }

    fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        if let Value::Object(members) = self {
            members.retain(|key, _| keep(key));
        }
    }

    fn compact_len(&self) -> usize {
        self.to_string().len()
    }
}

/// The JSON type of a value.
pub fn type_of(value: &Value) -> &str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// Whether any object, at any depth, has a member that passes the test.
pub fn any_member(node: &Value, test: &impl Fn(&str, &Value) -> bool) -> bool {
    node.items().iter().any(|item| any_member(item, test))
        || (node.members().iter()).any(|(key, value)| test(key, value) || any_member(value, test))
}
