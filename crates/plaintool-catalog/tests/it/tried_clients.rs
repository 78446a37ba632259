//! What Claude Code 2.1.358, Codex 0.177.4 and Gemini CLI 0.72.0 sent to a mock model.

use plaintool_catalog::Client::{ClaudeCode, Codex, GeminiCli};
use plaintool_catalog::Verdict::{Degraded, ServerDropped, ToolDropped, Works};
use plaintool_catalog::{Catalog, Client};
use serde_json::{Value, json};

use crate::clients::server;

fn with_schema(schema: Value) -> Catalog {
    Catalog::from_tools([json!({"name": "find", "description": "Find.", "inputSchema": schema})])
}

fn names(client: Client, names: &[&str]) -> Vec<String> {
    let tool = |name| json!({"name": name, "inputSchema": {"type": "object"}});
    let catalog = Catalog {
        name: Some("shop".into()),
        ..Catalog::from_tools(names.iter().map(tool))
    };
    let tools = catalog.view_as(client).catalog.tools;
    tools.iter().map(|tool| tool.name().to_owned()).collect()
}

#[test]
fn claude_code_cuts_texts_after_4096_characters_and_marks_the_cut() {
    let view = |length| {
        let mut catalog = server("find", &"é".repeat(length), json!({}));
        catalog.instructions = Some("é".repeat(length));
        catalog.view_as(ClaudeCode)
    };
    assert_eq!(view(4096).verdict, Works);
    let (over, expected) = (view(4097), "é".repeat(4096) + "… [truncated]");
    assert_eq!(over.verdict, Degraded);
    assert_eq!(over.catalog.tools[0].description(), expected);
    assert_eq!(over.catalog.instructions, Some(expected));
}

#[test]
fn each_client_replaces_its_own_set_of_characters_in_a_name() {
    let odd = ["a.b-c:d é😀"];
    assert_eq!(names(ClaudeCode, &odd), ["mcp__shop__a_b-c_d____"]);
    assert_eq!(names(Codex, &odd), ["a_b_c_d___"]);
    assert_eq!(names(GeminiCli, &odd), ["mcp_shop_a.b-c:d____"]);
}

#[test]
fn a_name_over_128_characters_with_its_prefix_is_dropped_or_hashed() {
    let (fits, over) = ("f".repeat(117), "g".repeat(118));
    assert_eq!(
        names(ClaudeCode, &[&fits, &over]),
        [format!("mcp__shop__{fits}")]
    );
    let hashed = "g".repeat(104) + "_3ce5be5149f9";
    assert_eq!(names(Codex, &[&fits, &over]), [fits, hashed]);
}

#[test]
fn names_that_become_alike_are_dropped_or_hashed() {
    let alike = ["x.y", "x_y"];
    assert_eq!(names(ClaudeCode, &alike), ["mcp__shop__x_y"]);
    assert_eq!(
        names(Codex, &alike),
        ["x_y_a5bca6f66e68", "x_y_cfd316aa2090"]
    );
}

#[test]
fn an_odd_parameter_costs_each_client_something_else() {
    let a = |schema| json!({"a": schema});
    for (properties, expected) in [
        (json!({"filter[x]": {}}), [ToolDropped, Works, Works]),
        (json!({"wait_for_previous": {}}), [Works, Works, Degraded]),
        (a(json!(true)), [Works, Works, ServerDropped]),
        (a(json!({"properties": {"b": true}})), [Works; 3]),
        (
            a(json!("string")),
            [ToolDropped, ToolDropped, ServerDropped],
        ),
        (a(json!({"type": "strng"})), [ToolDropped, Works, Works]),
        (
            a(json!({"type": "string", "description": null})),
            [ToolDropped, Works, Works],
        ),
        (
            a(json!({"type": "string", "required": true})),
            [ToolDropped, ToolDropped, Works],
        ),
        (
            a(json!({"type": "array", "items": [{}]})),
            [ToolDropped, ToolDropped, Works],
        ),
        (
            a(json!({"type": "string", "maxLength": 9})),
            [Works, Degraded, Works],
        ),
        (a(json!({"$ref": "other.json"})), [Degraded; 3]),
    ] {
        let catalog = server("find", "Find.", properties.clone());
        let verdicts = [ClaudeCode, Codex, GeminiCli].map(|client| catalog.view_as(client).verdict);
        assert_eq!(verdicts, expected, "{properties}");
    }
}

#[test]
fn claude_code_does_not_check_a_schema_of_an_older_draft() {
    let catalog = with_schema(json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {"a": {"type": "array", "items": [{}]}},
    }));
    assert_eq!(catalog.view_as(ClaudeCode).verdict, ServerDropped);
}

#[test]
fn gemini_cli_loses_the_server_over_a_schema_that_is_no_object() {
    let list = json!({"type": "array", "items": {}});
    let tool = json!({"name": "find", "inputSchema": {"type": "object"}, "outputSchema": list});
    for catalog in [with_schema(list), Catalog::from_tools([tool])] {
        assert_eq!(catalog.view_as(GeminiCli).verdict, ServerDropped);
    }
}

#[test]
fn claude_code_merges_a_root_union_and_describes_it() {
    let branches = json!([
        {"properties": {"k": {"const": "a"}, "x": {"type": "string"}}, "required": ["k", "x"]},
        {"properties": {"k": {"const": "b"}}, "required": ["k"]},
    ]);
    let view = with_schema(json!({"type": "object", "oneOf": branches})).view_as(ClaudeCode);
    let tool = &view.catalog.tools[0];
    assert_eq!(
        tool.description(),
        "Input constraint: Provide parameters for exactly one of: (k, x) or (k).\n\nFind."
    );
    let expected = json!({
        "type": "object",
        "properties": {"k": {"anyOf": [{"const": "a"}, {"const": "b"}]}, "x": {"type": "string"}},
        "required": ["k"],
        "additionalProperties": true,
    });
    assert_eq!(*tool.input_schema(), expected);
}

#[test]
fn gemini_cli_adds_its_parameter_and_writes_nullable() {
    let properties = json!({"a": {"type": ["null", "string"]}});
    let view = server("find", "Find.", properties).view_as(GeminiCli);
    let shown = &view.catalog.tools[0].input_schema()["properties"];
    assert_eq!(shown["a"], json!({"type": "string", "nullable": true}));
    assert_eq!(shown["wait_for_previous"]["type"], "boolean");
}
