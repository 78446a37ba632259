//! Rust types that `#[data]` has not seen, whose schemas the author cannot change.

use plaintool_standard::{
    Fault, Place,
    rules::{filler_text, undescribed_parameter},
};
use schemars::{
    Schema,
    transform::{RecursiveTransform, Transform},
};
use serde_json::{Value, json};

use super::explicit_null::keep_foreign_nulls;
use crate::schema::marker;

/// Prepares the schema of a parameter's Rust type for the parts of it that are foreign.
pub(crate) fn adopt(schema: &mut Value) {
    keep_foreign_nulls(schema);
    schema[marker::TYPED] = true.into();
    if let Ok(schema) = <&mut Schema>::try_from(schema) {
        RecursiveTransform(note_numbers).transform(schema);
    }
}

fn note_numbers(part: &mut Schema) {
    // `NonZeroI32` and its like. No portable keyword says this, and the type itself enforces it.
    if part.get("not") == Some(&json!({"const": 0})) {
        part.remove("not");
        part.insert(marker::VALUES.into(), "Not 0.".into());
    }
    let kinds = part.get("type").and_then(Value::as_array);
    if kinds.is_some_and(|kinds| kinds.starts_with(&["string".into(), "number".into()]))
        && part.get("pattern").is_some()
    {
        part.insert(marker::DECIMAL.into(), true.into());
    }
}

/// Whether the fault is only in the description of a foreign field of these arguments.
///
/// The compiler has checked each field of a `#[data]` type. That leaves the data of its variants,
/// which the type inside may describe.
pub(crate) fn is_excused(fault: &Fault, arguments: &Value) -> bool {
    let Place::Parameter(path) = &fault.place else {
        return false;
    };
    [undescribed_parameter::RULE, filler_text::RULE].contains(&fault.rule)
        && is_foreign(arguments, path, false)
}

fn is_foreign(schema: &Value, path: &[String], in_type: bool) -> bool {
    let [name, rest @ ..] = path else {
        return in_type || schema.get(marker::SPREAD).is_some();
    };
    let in_type = in_type || schema.get(marker::TYPED).is_some();
    let is_own = rest.is_empty() && schema.get(marker::OWN_VARIANT).is_some();
    let field = schema["properties"].get(name).filter(|_| !is_own);
    let branches = schema["anyOf"].as_array().into_iter().flatten();
    field.is_some_and(|field| is_foreign(field, rest, in_type))
        || (branches.chain(schema.get("items"))).any(|inner| is_foreign(inner, path, in_type))
}
