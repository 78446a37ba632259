//! Tool lists that are valid and awkward: types that hold each other, and what a model API refuses.

use serde_json::{Map, Value, json};

use crate::support::Folder;

fn saved(schemas: impl IntoIterator<Item = Value>) -> Folder {
    let tools = schemas.into_iter().enumerate();
    let tool = |(at, schema)| json!({"name": format!("t{at}"), "inputSchema": schema});
    let folder = Folder::new();
    folder.write("tools.json", Value::from_iter(tools.map(tool)).to_string());
    folder
}

/// Each type holds a `zip` and every type.
fn entangled(types: usize) -> Value {
    let refer = |at| (format!("f{at}"), json!({"$ref": format!("#/$defs/T{at}")}));
    let mut properties: Map<String, Value> = (0..types).map(refer).collect();
    properties.insert("zip".into(), json!({"type": "string"}));
    let own = json!({"type": "object", "properties": properties});
    let definitions: Map<_, _> = (0..types)
        .map(|at| (format!("T{at}"), own.clone()))
        .collect();
    json!({"type": "object", "properties": {"top": {"$ref": "#/$defs/T0"}}, "$defs": definitions})
}

#[test]
fn types_that_hold_each_other_are_described_in_proportion_to_their_schema() {
    for types in [7, 12, 40] {
        let folder = saved([entangled(types)]);
        let most = 30_000 + 4 * folder.read("tools.json").len();
        let run = folder.run(["list", "tools.json", "-l"]).exits(0);
        let run = run.prints("top.f0  object, fields as in top.*");
        let run = run.prints("top.f6.zip  string");
        assert!(run.stdout.len() < most, "{}", run.stdout.len());
        folder.run(["docs", "tools.json", "--out", "."]).exits(0);
        assert!(folder.read("spec.md").len() < 2 * most);
    }
}

#[test]
fn a_type_that_is_used_twice_is_listed_twice() {
    let address = json!({"$ref": "#/$defs/Address"});
    let fields = json!({"properties": {"city": {"type": "string"}}, "required": ["city"]});
    saved([json!({"properties": {"from": address, "to": address}, "$defs": {"Address": fields}})])
        .run(["list", "tools.json", "-l"])
        .prints(
            "from  object\n    from.city  string, required\n    to  object\n    to.city  string",
        );
}

#[cfg(unix)]
#[test]
fn an_argument_is_typed_at_any_depth_of_recursion() {
    let server = crate::scripted::Scripted::new().with_tool_field("inputSchema", entangled(12));
    server
        .run(&["call", "act", "top.f0.f3.f0.zip=123"])
        .exits(0);
    let arguments = &server.calls()[0]["arguments"];
    assert_eq!(arguments["top"]["f0"]["f3"]["f0"]["zip"], "123");
}

#[test]
fn what_openai_refuses_is_shown_as_refused() {
    let with = |schema| json!({"type": "object", "properties": {"a": schema}});
    let plain = with(json!({"type": "string"}));
    let verdict = |schemas: Vec<Value>, expected: &str| {
        for client in ["openai-api", "azure-openai"] {
            let args = ["list", "tools.json", "--as", client];
            saved(schemas.clone()).run(args).exits(0).prints(expected);
        }
    };
    for schema in [
        json!({"type": "object"}),
        json!({"properties": {}}),
        json!({"type": "object", "properties": {}, "anyOf": [{}]}),
        json!({"type": "object", "properties": {}, "enum": [{}]}),
        json!({"type": "object", "properties": {}, "not": {}}),
        with(json!({"type": "array"})),
        with(json!({"type": ["array", "null"]})),
        with(json!({"anyOf": [{"type": "array"}]})),
        with(json!({"type": "text"})),
    ] {
        verdict(vec![schema], ": server dropped");
    }
    verdict(vec![plain.clone(); 129], ": server dropped");
    verdict(vec![plain; 128], ": works");
    verdict(vec![with(json!({"type": "object"}))], ": works");
}
