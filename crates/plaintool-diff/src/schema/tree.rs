//! Looks at schemas as plain JSON.

use plaintool_schema::{ValueExt, has_references};
use serde_json::Value;

/// Whether two nodes are written alike and refer to nothing, so that there is nothing to find.
pub(super) fn are_identical(left: &[&Value], right: &[&Value]) -> bool {
    left == right && !left.iter().any(|schema| has_references(schema))
}

pub(super) fn equal_but_for_text(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len()
                && (left.iter().zip(right)).all(|(left, right)| equal_but_for_text(left, right))
        }
        (Value::Object(own), Value::Object(its)) => {
            let added = its.keys().filter(|key| !own.contains_key(*key));
            own.keys()
                .chain(added)
                .all(|key| match (key.as_str(), own.get(key), its.get(key)) {
                    (
                        "description" | "title",
                        None | Some(Value::String(_)),
                        None | Some(Value::String(_)),
                    ) => true,
                    ("const" | "enum" | "default", own, its) => own == its,
                    (_, Some(own), Some(its)) => equal_but_for_text(own, its),
                    _ => false,
                })
        }
        _ => left == right,
    }
}

/// A value and everything inside it.
pub(super) fn descendants(value: &Value) -> impl Iterator<Item = &Value> {
    let mut pending = vec![value];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        pending.extend(next.items());
        pending.extend(next.members().values());
        Some(next)
    })
}
