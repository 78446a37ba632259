//! Joins alternatives.

use plaintool_schema::merged;
use serde_json::{Map, Value};

use super::{Object, marker};

/// serde gives a variant's data a key of its own, on which no doc comment can be written. The
/// variant's goes there.
pub(super) fn with_content_described(mut variant: Object) -> Object {
    let Some(description) = variant.get("description").cloned() else {
        return variant;
    };
    let fields = variant.get_mut("properties").and_then(Value::as_object_mut);
    let is_tag = |field: &Value| field.get("const").is_some();
    let mut data = fields
        .into_iter()
        .flat_map(Map::values_mut)
        .filter(|field| !is_tag(field));
    if let (Some(content), None) = (data.next(), data.next())
        && *content != false
        && content.get("description").is_none()
    {
        let mut described = content.as_object().cloned().unwrap_or_default();
        described.insert("description".into(), description);
        *content = described.into();
        variant.shift_remove("description");
    }
    variant
}

/// The simplest schema for `outer` with these alternatives.
pub(super) fn joined(mut outer: Object, branches: Vec<Object>) -> Object {
    let is_word_list = |branch: &Object| {
        branch.get("type").is_some_and(|kind| kind == "string") && branch.contains_key("enum")
    };
    if branches.len() > 1 && branches.iter().all(is_word_list) {
        // An enum with doc comments on its variants.
        let words = branches
            .iter()
            .flat_map(|branch| branch["enum"].as_array().into_iter().flatten().cloned());
        let meaning = |branch: &Object| {
            let text = branch.get("description")?.as_str()?.trim_end_matches('.');
            (!text.is_empty()).then(|| format!("{}: {text}.", branch["enum"][0]))
        };
        let meanings: Vec<String> = branches.iter().filter_map(meaning).collect();
        outer.extend([
            ("type".into(), "string".into()),
            ("enum".into(), words.collect()),
            (marker::VALUES.into(), meanings.join(" ").into()),
        ]);
        return outer;
    }
    match <[Object; 1]>::try_from(branches) {
        Ok([only]) => merged(only, outer),
        Err(branches) => {
            outer.insert("anyOf".into(), branches.into());
            outer
        }
    }
}
