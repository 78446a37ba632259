use serde_json::{Value, json};

use crate::support::{holding, lines, of_tools, parse};

fn of_outputs(old: Value, new: Value) -> Vec<String> {
    lines(&of_tools(
        json!({ "outputSchema": old }),
        json!({ "outputSchema": new }),
    ))
}

#[test]
#[rustfmt::skip]
fn a_result_may_promise_more_but_not_less() {
    for [old, new, expected] in [
        ["{'items':{'properties':{'a':{},'b':{}},'required':['b']}}", "{'items':{'properties':{'a':{}}}}", "breaking: output field `x[].b` was removed"],
        ["{'properties':{'a':{}},'required':['a']}", "{'properties':{'a':{}}}", "breaking: output field `x.a` is no longer always present"],
        ["{'type':'string'}", "{'type':['string','null']}", "breaking: the type of output field `x` changed from string to string or null"],
        ["{'type':'string'}", "{'type':'integer'}", "breaking: the type of output field `x` changed from string to integer"],
        ["{'enum':['a']}", "{'enum':['a','b']}", "breaking: output field `x` can now be \"b\""],
        ["{'enum':['a','b']}", "{'enum':['a']}", "additive: output field `x` can no longer be \"b\""],
        ["{'properties':{'a':{}}}", "{'properties':{'a':{}},'required':['a']}", "additive: output field `x.a` is now always present"],
        ["{'additionalProperties':false}", "{'properties':{'a':{}},'required':['a'],'additionalProperties':false}", "additive: output field `x.a` is new"],
        ["{'additionalProperties':false}", "{}", "additive: output field `x` now allows keys that it does not declare"],
        ["{'description':'A'}", "{'description':'B'}", "cosmetic: the description of output field `x` changed"],
    ] {
        assert_eq!(of_outputs(holding(parse(old)), holding(parse(new))), [expected]);
    }
}

#[test]
fn losing_the_whole_schema_is_breaking() {
    let schema = || holding(json!({}));
    assert_eq!(
        of_outputs(schema(), Value::Null),
        ["breaking: the output schema is gone"]
    );
    assert_eq!(
        of_outputs(Value::Null, schema()),
        ["additive: there is now an output schema"]
    );
}

#[test]
fn a_result_that_is_not_an_object_is_compared_too() {
    let list = |items: &str| json!({ "type": "array", "items": { "type": items } });
    assert_eq!(
        of_outputs(list("integer"), list("number")),
        ["breaking: the type of output field `[]` changed from integer to number"]
    );
}
