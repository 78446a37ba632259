use plaintool_schema::{InlineError, Resolver, expand, inline, multiplies, unused_definitions};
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

#[test]
fn fields_beside_a_reference_are_added_to_its_own() {
    let schema = json!({
        "$ref": "#/definitions/a", "properties": {"b": {}}, "required": ["b"],
        "definitions": {"a": {"properties": {"a": {}}, "required": ["a"]}},
    });
    let expected = json!({"properties": {"a": {}, "b": {}}, "required": ["b", "a"]});
    assert_eq!(inline(&schema), Ok(expected));
}

#[test]
fn anchors_and_ids_are_followed_each_in_its_own_scope() {
    let schema = json!({
        "$id": "urn:root",
        "anyOf": [
            {"$ref": "#a"}, {"$ref": "#old"}, {"$ref": "urn:inner#a"},
            {"$ref": "urn:inner"}, {"$ref": "urn:root#/$defs/a"},
        ],
        "$defs": {
            "inner": {"$id": "urn:inner", "$ref": "#/$defs/a", "$defs": {"a": {"$anchor": "a", "const": 3}}},
            "a": {"$anchor": "a", "const": 1},
            "old": {"$id": "#old", "const": 2},
        },
    });
    let plain = Resolver::new(&schema).with_plain_references(&schema);
    assert_eq!(plain["$defs"]["inner"]["$ref"], "#/$defs/inner/$defs/a");
    let inlined = inline(&schema).unwrap();
    let found: Vec<_> = (0..5)
        .map(|at| inlined["anyOf"][at]["const"].clone())
        .collect();
    assert_eq!(found, [1, 2, 3, 3, 1]);
    assert_eq!(unused_definitions(&schema), []);
}

#[test]
fn a_pointer_is_read_strictly() {
    let schema = json!({"anyOf": [{}, true], "$defs": {"\u{fffd}": {}}});
    let resolver = Resolver::new(&schema);
    assert_eq!(resolver.target("#/anyOf/%31"), Some(&json!(true)));
    for wrong in ["#/anyOf/01", "#/anyOf/+1", "#/$defs/%ff", "other#/anyOf/1"] {
        assert_eq!(resolver.follow(&json!({"$ref": wrong})), None, "{wrong}");
    }
}

#[test]
fn a_long_ring_of_types_is_measured_once() {
    let link = |at: usize| json!({"items": {"$ref": format!("#/$defs/a%20{}", (at + 1) % 5_000)}});
    let ring: Map<_, _> = (0..5_000).map(|at| (format!("a {at}"), link(at))).collect();
    let schema = json!({"$ref": "#/$defs/a%200", "$defs": ring});
    let expansion = expand(&Resolver::at(&schema, "/inputSchema"));
    assert_eq!(expansion.size, 10_001);
    let cycle = expansion.cycle.unwrap();
    assert_eq!(cycle.pointer, "/inputSchema/$defs/a 0");
    assert!(!cycle.is_empty);
    assert!(multiplies(&schema), "it is too deep for a validator");
}
