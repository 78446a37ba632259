use plaintool_catalog::reference::{InlineError, inline};
use serde_json::{Map, json};

#[test]
fn keywords_beside_a_reference_win_and_data_is_left_alone() {
    let schema = json!({
        "properties": {"$ref": {"$ref": "#/$defs/a%20b~1c", "description": "Near."}},
        "default": {"$ref": "data"},
        "$defs": {"a b/c": {"type": "string", "description": "Far."}},
    });
    let expected = json!({
        "properties": {"$ref": {"type": "string", "description": "Near."}},
        "default": {"$ref": "data"},
    });
    assert_eq!(inline(&schema), Ok(expected));
}

#[test]
fn a_schema_that_holds_itself_is_cut_at_the_repeat() {
    let schema = json!({"type": "object", "properties": {"next": {"$ref": "#"}}});
    let inlined = inline(&schema).unwrap();
    assert_eq!(inlined["properties"]["next"], json!({"type": "object"}));
}

#[test]
fn references_that_multiply_or_dangle_are_refused() {
    let mut definitions = Map::new();
    for level in 0..40 {
        let next = json!({"$ref": format!("#/$defs/{}", level + 1)});
        definitions.insert(level.to_string(), json!({"anyOf": [next, next]}));
    }
    definitions.insert("40".into(), json!({}));
    let schema = json!({"$ref": "#/$defs/0", "$defs": definitions});
    assert_eq!(inline(&schema), Err(InlineError::TooLarge));
    let dangling = inline(&json!({"$ref": "#/nowhere"}));
    assert_eq!(dangling, Err(InlineError::Unresolved("#/nowhere".into())));
}
