use plaintool_catalog::clients::LIMITS;
use plaintool_catalog::{Catalog, Client, Verdict};
use serde_json::{Map, Value, json};

pub fn server(name: &str, description: &str, properties: Value) -> Catalog {
    let schema = json!({"type": "object", "properties": properties});
    Catalog {
        name: Some("desk".into()),
        ..Catalog::from_tools([
            json!({"name": name, "description": description, "inputSchema": schema}),
            json!({"name": "ping", "description": "Ping.", "inputSchema": {"type": "object", "properties": {}}}),
        ])
    }
}

#[test]
fn a_plain_server_works_everywhere() {
    let catalog = server("find", "Find.", json!({"id": {"type": "string"}}));
    for client in Client::ALL {
        let view = catalog.view_as(client);
        assert_eq!(view.verdict, Verdict::Works, "{client}");
        assert_eq!(view.catalog.tools.len(), 2);
    }
}

#[test]
fn a_long_name_is_shortened_by_gemini_cli_and_dropped_by_cursor() {
    let catalog = server(
        &format!("{}{}", "a".repeat(30), "b".repeat(30)),
        "Find.",
        json!({}),
    );
    let shortened = format!("mcp_desk_{}...{}", "a".repeat(21), "b".repeat(30));
    assert_eq!(
        catalog.view_as(Client::GeminiCli).catalog.tools[0].name(),
        shortened
    );
    let cursor = catalog.view_as(Client::Cursor);
    assert_eq!(cursor.verdict, Verdict::ToolDropped);
    assert_eq!(cursor.catalog.tools.len(), 1);
}

#[test]
fn one_bad_property_drops_the_whole_server() {
    for (client, properties) in [
        (Client::ClaudeDesktop, json!({"extra": true})),
        (Client::GeminiCli, json!({"extra": true})),
        (Client::AnthropicApi, json!({"id": {"type": "str"}})),
        (Client::VsCode, json!({"tags": {"type": "array"}})),
    ] {
        let view = server("find", "Find.", properties).view_as(client);
        assert_eq!(view.verdict, Verdict::ServerDropped, "{client}");
        assert!(view.catalog.tools.is_empty());
    }
}

#[test]
fn codex_drops_defaults_and_bounds_which_matters_only_if_the_text_lacks_them() {
    let days = |text| json!({"days": {"type": "integer", "description": text, "default": 3, "maximum": 30}});
    let view = server("find", "Find.", days("Days.")).view_as(Client::Codex);
    assert_eq!(view.verdict, Verdict::Degraded);
    let shown = &view.catalog.tools[0].input_schema()["properties"]["days"];
    assert_eq!(*shown, json!({"type": "integer", "description": "Days."}));
    let stated = server("find", "Find.", days("Days, up to 30. Default: 3."));
    assert_eq!(stated.view_as(Client::Codex).verdict, Verdict::Works);
}

#[test]
fn codex_strips_descriptions_only_from_a_schema_over_its_budget() {
    let with_fields = |count: usize| {
        let field =
            json!({"type": "string", "description": "x".repeat(400), "title": "y".repeat(400)});
        let fields: Map<_, _> = (0..count)
            .map(|n| (format!("f{n}"), field.clone()))
            .collect();
        server("find", "Find.", fields.into()).view_as(Client::Codex)
    };
    assert_eq!(with_fields(11).verdict, Verdict::Works);
    let over = with_fields(12);
    assert_eq!(over.verdict, Verdict::Degraded);
    assert_eq!(
        over.catalog.tools[0].input_schema()["properties"]["f0"],
        json!({"type": "string"})
    );
}

#[test]
fn vscode_deletes_a_root_union_and_undefined_required_names() {
    let schema =
        json!({"type": "object", "properties": {"a": {}}, "required": ["a", "b"], "anyOf": [{}]});
    let view = Catalog::from_tools([json!({"name": "find", "inputSchema": schema})])
        .view_as(Client::VsCode);
    let expected = json!({"type": "object", "properties": {"a": {}}, "required": ["a"]});
    assert_eq!(*view.catalog.tools[0].input_schema(), expected);
}

#[test]
fn an_unconfirmed_limit_is_listed_and_changes_nothing() {
    let output = json!({"$schema": "http://json-schema.org/draft-07/schema#", "type": "object"});
    let tool = json!({"name": "find", "inputSchema": {"type": "object"}, "outputSchema": output});
    let view = Catalog::from_tools([tool]).view_as(Client::ClaudeDesktop);
    assert_eq!(
        (view.verdict, view.catalog.tools.len()),
        (Verdict::Works, 1)
    );
    assert!(view.changes[0].message.ends_with("(unconfirmed)"));
}

#[test]
fn every_limit_has_a_source_and_a_month() {
    for limit in LIMITS {
        assert!(limit.source.len() > 20, "{limit:?}");
        assert!(
            limit.date.starts_with("202") && limit.date.len() == 7,
            "{limit:?}"
        );
    }
}

#[test]
fn llama_cpp_takes_only_anchored_patterns_with_escapes_that_its_grammars_have() {
    let verdict = |pattern| {
        let catalog = server(
            "find",
            "Find.",
            json!({"id": {"type": "string", "pattern": pattern}}),
        );
        catalog.view_as(Client::LlamaCpp).verdict
    };
    for pattern in [
        r"^\d+$",
        r"^[^@\s]+$",
        r"^a\/b$",
        r"^[a\.]$",
        "[a-z]+",
        "^a",
    ] {
        assert_eq!(verdict(pattern), Verdict::ServerDropped, "{pattern}");
    }
    for pattern in [r"^[0-9]+\.[0-9]+$", r"^[^\n\]]+$", r"^a\\d$"] {
        assert_eq!(verdict(pattern), Verdict::Works, "{pattern}");
    }
}
