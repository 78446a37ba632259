use plaintool_diff::{Change, Class};
use serde_json::json;

use crate::support::{holding, lines, of_inputs, parse};

fn of_parameter(old: &str, new: &str) -> Vec<Change> {
    of_inputs(&holding(parse(old)), &holding(parse(new)))
}

/// A schema, a narrower one, what is said of it, and a value that only the first accepts.
#[rustfmt::skip]
const NARROWINGS: &[[&str; 4]] = &[
    ["{'type':'number'}", "{'type':'integer'}", "the type of parameter `x` changed from number to integer", "1.5"],
    ["{'type':['string','null']}", "{'type':'string'}", "the type of parameter `x` changed from string or null to string", "null"],
    ["{}", "{'type':'string'}", "the type of parameter `x` changed from any to string", "1"],
    ["{'enum':['a','b','c']}", "{'enum':['a']}", "parameter `x` no longer accepts \"b\", \"c\"", "'b'"],
    ["{'type':'string'}", "{'enum':['a','b']}", "parameter `x` is now limited to \"a\", \"b\"", "'example'"],
    ["{'type':'boolean'}", "{'const':true}", "parameter `x` no longer accepts false", "false"],
    ["{'type':'integer','maximum':100}", "{'type':'integer','maximum':50}", "parameter `x` had `maximum: 100`, and now has `maximum: 50`", "51"],
    ["{'type':'number','minimum':0}", "{'type':'number','exclusiveMinimum':0}", "parameter `x` had `minimum: 0`, and now has `exclusiveMinimum: 0`", "0"],
    ["{'type':'integer','multipleOf':2}", "{'type':'integer','multipleOf':4}", "parameter `x` had `multipleOf: 2`, and now has `multipleOf: 4`", "2"],
    ["{'type':'string'}", "{'type':'string','minLength':1}", "parameter `x` now has `minLength: 1`", "''"],
    ["{'type':'string','maxLength':9}", "{'type':'string','maxLength':7}", "parameter `x` had `maxLength: 9`, and now has `maxLength: 7`", "'examplee'"],
    ["{'type':'string'}", "{'type':'string','pattern':'^[0-9]+$'}", "parameter `x` now has `pattern: \"^[0-9]+$\"`", "'example'"],
    ["{'type':'array'}", "{'type':'array','maxItems':1}", "parameter `x` now has `maxItems: 1`", "['example','example']"],
    ["{'type':'array'}", "{'type':'array','uniqueItems':true}", "parameter `x` now has `uniqueItems: true`", "['example','example']"],
    ["{'items':{'enum':[1,2]}}", "{'items':{'enum':[1]}}", "parameter `x[]` no longer accepts 2", "[2]"],
    ["{'prefixItems':[{'const':0},{'enum':[1,2]}]}", "{'prefixItems':[{'const':0},{'const':1}]}", "parameter `x[1]` no longer accepts 2", "[0,2]"],
    ["{'properties':{'a':{}}}", "{'properties':{'a':{}},'required':['a']}", "parameter `x.a` is now required", "{}"],
    ["{'type':'object'}", "{'type':'object','additionalProperties':false}", "parameter `x` no longer allows keys that it does not declare", "{'undeclared':'example'}"],
    ["{'additionalProperties':{'enum':[1,2]}}", "{'additionalProperties':{'const':1}}", "parameter `x.*` no longer accepts 2", "{'undeclared':2}"],
    ["{'properties':{'a':{},'b':{}}}", "{'properties':{'a':{},'b':{}},'dependentRequired':{'a':['b']}}", "parameter `x` now has `dependentRequired: {\"a\":[\"b\"]}`", "{'a':'example'}"],
];

#[test]
fn a_narrowing_is_breaking_and_shows_a_call_that_was_valid() {
    for [old, new, message, value] in NARROWINGS {
        let changes = of_parameter(old, new);
        assert_eq!(lines(&changes), [format!("breaking: {message}")]);
        assert_eq!(
            changes[0].witness,
            Some(json!({ "x": parse(value) })),
            "{message}"
        );
    }
}

#[test]
fn a_widening_is_additive() {
    for [wider, narrower, ..] in NARROWINGS {
        let changes = of_parameter(narrower, wider);
        let classes: Vec<Class> = changes.iter().map(|change| change.class).collect();
        assert_eq!(classes, [Class::Additive], "{changes:#?}");
    }
}

#[test]
#[rustfmt::skip]
fn an_equal_schema_spelled_differently_is_cosmetic() {
    for [old, new] in [
        ["{'type':['string','null']}", "{'anyOf':[{'type':'null'},{'type':'string'}],'default':null}"],
        ["{'type':['string','integer']}", "{'oneOf':[{'type':'integer'},{'type':'string'}]}"],
        ["{'enum':['a','b']}", "{'type':'string','enum':['b','a']}"],
        ["{'enum':['a','b']}", "{'oneOf':[{'const':'a'},{'const':'b'}]}"],
        ["{'const':1}", "{'enum':[1.0]}"],
        ["{'type':'boolean'}", "{'enum':[true,false]}"],
        ["{'type':'integer','minimum':1,'maximum':3}", "{'enum':[1,2,3]}"],
        ["{'type':'integer','minimum':1}", "{'type':'integer','exclusiveMinimum':0}"],
        ["{'type':'number','minimum':0,'exclusiveMinimum':true}", "{'type':'number','exclusiveMinimum':0.0}"],
        ["{'type':'string'}", "{'type':'string','minLength':0}"],
        ["{'type':'string','maxLength':3}", "{'allOf':[{'type':'string'},{'maxLength':3}]}"],
        ["{'type':'object'}", "{'type':'object','additionalProperties':true,'propertyNames':{'type':'string'}}"],
        ["{'items':[{'type':'string'}],'additionalItems':false}", "{'prefixItems':[{'type':'string'}],'items':false}"],
        ["{'required':['a','b']}", "{'required':['b','a']}"],
        ["{'type':'string','not':{'const':'a'}}", "{'allOf':[{'type':'string'},{'not':{'const':'a'}}]}"],
        ["true", "{}"],
    ] {
        for (old, new) in [(old, new), (new, old)] {
            assert_eq!(
                lines(&of_parameter(old, new)),
                ["cosmetic: the input schema is written differently, with the same meaning"],
                "{old} to {new}"
            );
        }
    }
}

#[test]
#[rustfmt::skip]
fn what_cannot_be_shown_either_way_is_unclassified() {
    for [old, new] in [
        ["{'type':'string','pattern':'^[a-z]+$'}", "{'type':'string','pattern':'^[a-z0-9]+$'}"],
        ["{'type':'string'}", "{'type':'string','format':'email'}"],
        ["{'type':'string','nullable':true}", "{'type':'string'}"],
        ["{'type':'string'}", "{'type':'string','x-mcp-header':'Region'}"],
        ["{'not':{'enum':[1,2]}}", "{'not':{'const':1}}"],
        ["{'type':'integer'}", "{'anyOf':[{'type':'integer','maximum':0},{'type':'integer','minimum':1}]}"],
        ["{'required':false}", "{'required':true}"],
        ["{'maximum':'9'}", "{'maximum':'5'}"],
        ["{'$ref':'other.json#/a'}", "{'$ref':'other.json#/b'}"],
        ["{'type':'integer'}", "{'type':'integer','default':5}"],
    ] {
        let changes = of_parameter(old, new);
        assert_eq!(changes[0].class, Class::Unclassified, "{changes:#?}");
    }
}

#[test]
fn bounds_beyond_a_floats_precision_keep_their_order() {
    let changes = of_parameter(
        "{'maximum':9223372036854775807}",
        "{'maximum':9223372036854775806}",
    );
    assert_eq!(changes[0].class, Class::Breaking);
}

#[test]
fn a_default_that_changes_or_goes_is_breaking() {
    assert_eq!(
        lines(&of_parameter("{'default':10}", "{'default':20}")),
        ["breaking: the `default` of parameter `x` changed from 10 to 20"]
    );
    assert_eq!(
        of_parameter("{'default':10}", "{}")[0].class,
        Class::Breaking
    );
    assert_eq!(
        of_parameter("{'default':null}", "{'default':1}")[0].class,
        Class::Breaking
    );
    let required = parse("{'properties':{'x':{}},'required':['x']}");
    let changes = of_inputs(&required, &parse("{'properties':{'x':{'default':1}}}"));
    assert!(changes.iter().all(|change| change.class == Class::Additive));
}

#[test]
fn parameters_that_come_and_go_are_one_change_each() {
    let old = parse(
        "{'properties':{'a':{'type':'string'},'b':{'const':1}},'additionalProperties':false}",
    );
    let new = parse(
        "{'properties':{'a':{'type':'string'},'c':{},'d':{}},'required':['d'],'additionalProperties':false}",
    );
    let changes = of_inputs(&old, &new);
    let expected = [
        "breaking: parameter `b` was removed",
        "breaking: parameter `d` is new and required",
        "additive: parameter `c` is new",
    ];
    assert_eq!(lines(&changes), expected);
    let pointers: Vec<&str> = changes
        .iter()
        .map(|change| &change.pointer["/inputSchema".len()..])
        .collect();
    assert_eq!(
        pointers,
        ["/properties/b", "/properties/d", "/properties/c"]
    );
    assert_eq!(changes[0].witness, Some(json!({ "b": 1 })));
    assert_eq!(changes[1].witness, Some(json!({})));
}

#[test]
fn a_removed_parameter_is_breaking_even_if_it_would_be_ignored() {
    let changes = of_inputs(
        &parse("{'properties':{'a':{}}}"),
        &parse("{'properties':{'b':{}}}"),
    );
    assert_eq!(
        lines(&changes)[0],
        "breaking: parameter `a` was removed, or renamed to `b`"
    );
    assert_eq!(changes[0].witness, None);
}

#[test]
fn a_new_optional_field_breaks_only_an_object_that_invited_any_key() {
    let worst =
        |old: &str| of_parameter(old, "{'properties':{'a':{},'b':{'type':'null'}}}")[0].class;
    assert_eq!(worst("{'properties':{'a':{}}}"), Class::Additive);
    assert_eq!(
        worst("{'properties':{'a':{}},'additionalProperties':true}"),
        Class::Breaking
    );
    assert_eq!(worst("{}"), Class::Breaking);
    let first_parameter = of_inputs(
        &json!({ "type": "object" }),
        &holding(json!({ "type": "string" })),
    );
    assert_eq!(lines(&first_parameter), ["additive: parameter `x` is new"]);
}

#[test]
fn a_tagged_union_is_compared_variant_by_variant() {
    let variant = |tag: &str, size: &str| {
        let properties = json!({ "kind": { "const": tag }, "size": parse(size) });
        json!({ "type": "object", "properties": properties, "required": ["kind"] })
    };
    let old = json!({ "oneOf": [variant("a", "{'default':1}"), variant("b", "{'default':2}"), variant("c", "{}")] });
    let new = json!({ "oneOf": [variant("d", "{}"), variant("b", "{'default':1}"), variant("a", "{'default':1}")] });
    assert_eq!(
        lines(&of_inputs(&holding(old), &holding(new))),
        [
            "breaking: the `default` of parameter `x.size` changed from 2 to 1",
            "breaking: parameter `x` no longer accepts the variant whose `kind` is \"c\"",
            "additive: parameter `x` now accepts the variant whose `kind` is \"d\"",
        ]
    );
}

#[test]
fn a_branch_that_makes_one_of_ambiguous_is_breaking() {
    let changes = of_parameter(
        "{'oneOf':[{'type':'integer'}]}",
        "{'oneOf':[{'type':'integer'},{'type':'number'}]}",
    );
    assert_eq!(
        (changes[0].class, &changes[0].witness),
        (Class::Breaking, &Some(json!({ "x": 1 })))
    );
}

#[test]
fn a_witness_fills_in_the_other_required_parameters() {
    let schema = |most: u8| {
        let id = json!({ "type": "string", "pattern": "^T-[0-9]{4}$" });
        json!({ "properties": { "id": id, "n": { "type": "integer", "maximum": most } }, "required": ["id"] })
    };
    let change = of_inputs(&schema(9), &schema(5)).remove(0);
    assert_eq!(change.witness, Some(json!({ "id": "T-0000", "n": 6 })));
    assert_eq!(change.pointer, "/inputSchema/properties/n/maximum");
}

#[test]
fn text_that_the_model_reads_is_routing() {
    assert_eq!(
        lines(&of_parameter(
            "{'description':'In mm.','title':'X'}",
            "{'description':'In cm.'}"
        )),
        [
            "routing: the description of parameter `x` changed",
            "cosmetic: the `title` of parameter `x` was \"X\", and is gone",
        ]
    );
}

#[test]
fn a_new_default_is_breaking_even_for_a_parameter_listed_as_required() {
    let version =
        |default: bool| json!({ "properties": { "x": { "default": default } }, "required": ["x"] });
    assert_eq!(
        lines(&of_inputs(&version(false), &version(true))),
        ["breaking: the `default` of parameter `x` changed from false to true"]
    );
}

#[test]
fn an_unchanged_parameter_still_shows_a_change_to_its_definition() {
    let version = |most: u8| json!({ "properties": { "x": { "$ref": "#/$defs/X" }, "y": {} }, "$defs": { "X": { "type": "integer", "maximum": most } } });
    let changes = of_inputs(&version(9), &version(5));
    assert_eq!(changes[0].witness, Some(json!({ "x": 6 })));
}
