use plaintool_catalog::{Catalog, Tool};
use serde_json::json;

#[test]
fn the_three_saved_forms_give_the_same_tools() {
    let tools = r#"[{"name": "b", "inputSchema": {"z": 1, "a": 2}}]"#;
    let forms = [
        tools.to_owned(),
        format!("\u{feff}{{\r\n\"tools\": {tools}}}"),
        format!(r#"{{"jsonrpc": "2.0", "id": 1, "result": {{"tools": {tools}}}}}"#),
    ];
    for form in forms {
        let catalog = Catalog::parse(&form).unwrap();
        let schema = catalog.tool("b").unwrap().input_schema();
        assert_eq!(schema.to_string(), r#"{"z":1,"a":2}"#);
    }
}

#[test]
fn a_saved_catalog_reads_back_the_same() {
    let catalog = Catalog {
        name: Some("desk".into()),
        version: Some("1.2".into()),
        instructions: Some("Search first.".into()),
        meta: Some(json!({"a": 1})),
        ..Catalog::from_tools([json!({"name": "find"})])
    };
    let saved = serde_json::to_string(&catalog).unwrap();
    assert_eq!(Catalog::parse(&saved).unwrap(), catalog);
}

#[test]
fn what_is_not_a_whole_tool_list_is_refused_with_its_cause() {
    let deep = "[".repeat(10_000);
    for (text, cause) in [
        ("{", "line 1"),
        (r#"{"mcpServers": {}}"#, "not a tool list"),
        (r#"{"error": {"message": "no key"}}"#, "no key"),
        (r#"{"tools": [], "nextCursor": "2"}"#, "one page"),
        ("[{}, 3]", "entry 2"),
        (&deep, "recursion limit"),
    ] {
        let error = Catalog::parse(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn level_and_family_come_from_our_tags_or_fastmcps() {
    let tags = json!(["level:beta", "sketching"]);
    for meta in [
        json!({"plaintool/tags": tags}),
        json!({"fastmcp": {"tags": tags}}),
        json!({"_fastmcp": {"tags": tags}}),
    ] {
        let tool = Tool::from(json!({"_meta": meta}));
        assert_eq!(tool.level(), Some("beta"));
        assert_eq!(tool.family(), Some("sketching"));
    }
}
