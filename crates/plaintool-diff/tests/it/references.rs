use plaintool_diff::Class;
use serde_json::{Value, json};

use crate::support::{holding, lines, of_inputs, parse};

fn reference(name: impl std::fmt::Display) -> Value {
    json!({ "$ref": format!("#/$defs/{name}") })
}

/// Sixty definitions, each of which uses the next twice.
fn chain(link: fn(Value) -> Value, last: Value) -> Value {
    let mut schema = holding(reference(0));
    for level in 0..60 {
        schema["$defs"][level.to_string()] = link(reference(level + 1));
    }
    schema["$defs"]["60"] = last;
    schema
}

#[test]
fn inlining_a_definition_is_cosmetic() {
    let address =
        parse("{'properties':{'zip':{'type':'string','default':'0'}},'required':['zip']}");
    let mut referring = holding(reference("A"));
    referring["$defs"]["A"] = address.clone();
    let changes = of_inputs(&referring, &holding(address));
    assert_eq!(
        lines(&changes),
        ["cosmetic: the input schema is written differently, with the same meaning"]
    );
}

#[test]
fn a_change_to_a_shared_definition_is_reported_once() {
    let schema = |definition: &str| json!({ "properties": { "from": reference("A"), "to": reference("A") }, "$defs": { "A": parse(definition) } });
    let changes = of_inputs(
        &schema("{'properties':{'zip':{'maxLength':9},'old':{}},'additionalProperties':false}"),
        &schema("{'properties':{'zip':{'maxLength':5},'new':{}},'additionalProperties':false}"),
    );
    let pointers: Vec<&str> = changes
        .iter()
        .map(|change| &change.pointer["/inputSchema/$defs/A/properties".len()..])
        .collect();
    assert_eq!(pointers, ["/old", "/zip/maxLength", "/new"]);
}

#[test]
fn a_recursive_schema_is_compared_whatever_its_definitions_are_called() {
    let tree = |name: &str, most: u8| {
        let mut schema = holding(reference(name));
        let children = json!({ "type": "array", "items": reference(name) });
        let size = json!({ "type": "integer", "maximum": most });
        schema["$defs"][name] =
            json!({ "type": "object", "properties": { "children": children, "size": size } });
        schema
    };
    assert_eq!(
        of_inputs(&tree("Node", 5), &tree("Tree", 5))[0].class,
        Class::Cosmetic
    );
    let changes = of_inputs(&tree("Node", 5), &tree("Tree", 4));
    assert_eq!(
        lines(&changes),
        ["breaking: parameter `x.size` had `maximum: 5`, and now has `maximum: 4`"]
    );
    assert_eq!(changes[0].witness, Some(json!({ "x": { "size": 5 } })));
}

#[test]
fn a_definition_that_changes_behind_an_opaque_keyword_is_noticed() {
    let schema = |refused: u8| {
        let mut schema = holding(json!({ "not": reference("A") }));
        schema["$defs"]["A"] = json!({ "const": refused });
        schema
    };
    assert!(of_inputs(&schema(7), &schema(8))[0].class <= Class::Unclassified);
}

#[test]
fn references_that_go_round_in_a_circle_end_with_a_finding() {
    let mut circular = holding(reference("A"));
    circular["$defs"] = json!({ "A": reference("B"), "B": { "anyOf": [reference("A")] } });
    let changes = of_inputs(&holding(json!({})), &circular);
    assert_eq!(changes[0].class, Class::Unclassified);
    assert!(changes[0].message.contains("leads back to itself"));
    assert_eq!(of_inputs(&circular, &circular), []);
}

#[test]
fn unions_that_multiply_end_with_a_finding() {
    let links: [fn(Value) -> Value; 3] = [
        |next| json!({ "allOf": [next, next] }),
        |next| json!({ "anyOf": [next, next] }),
        |next| json!({ "oneOf": [next, next] }),
    ];
    for link in links {
        let changes = of_inputs(
            &chain(link, json!({})),
            &chain(link, json!({ "type": "null" })),
        );
        assert_eq!(changes[0].class, Class::Unclassified);
        assert!(changes[0].message.contains("multiply"));
    }
}

#[test]
fn properties_that_multiply_are_still_compared() {
    let link = |next| json!({ "properties": { "a": next, "b": next }, "required": ["a", "b"] });
    let changes = of_inputs(
        &chain(link, json!({})),
        &chain(link, json!({ "type": "null" })),
    );
    assert_eq!(changes[0].class, Class::Breaking);
    assert!(changes.len() <= 2, "{changes:#?}");
}

#[test]
fn a_very_long_chain_does_not_overflow_the_stack() {
    let schema = |last: Value| {
        let mut schema = holding(reference(0));
        for level in 0..5_000 {
            schema["$defs"][level.to_string()] = holding(reference(level + 1));
        }
        schema["$defs"]["5000"] = last;
        schema
    };
    let changes = of_inputs(&schema(json!({})), &schema(json!({ "type": "null" })));
    assert_eq!(changes[0].class, Class::Unclassified);
}
