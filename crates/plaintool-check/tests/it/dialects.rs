//! A schema is judged by the dialect that it declares; clients hold an input to 2020-12 regardless.

use plaintool_check::Severity;
use serde_json::{Value, json};

use crate::support::{findings, reports};

const DIALECTS: [&str; 5] = [
    "http://json-schema.org/draft-04/schema#",
    "http://json-schema.org/draft-06/schema#",
    "http://json-schema.org/draft-07/schema#",
    "https://json-schema.org/draft/2019-09/schema",
    "https://json-schema.org/draft/2020-12/schema",
];

fn tool(key: &str, dialect: Option<&str>, property: &Value) -> Value {
    let mut schema = json!({"type": "object", "properties": {"size": property}});
    if let Some(dialect) = dialect {
        schema["$schema"] = json!(dialect);
    }
    json!({"name": "act", "description": "Do the day's work.", key: schema})
}

fn tuple() -> Value {
    json!({"type": "array", "items": [{"type": "number"}], "additionalItems": false})
}

#[test]
fn each_keyword_is_judged_by_the_declared_dialect() {
    // One letter for each of `DIALECTS`: valid or invalid.
    for (property, verdicts) in [
        (tuple(), "vvvvi"),
        (json!({"items": [{"type": "int"}]}), "iiiii"),
        (json!({"items": true}), "ivvvv"),
        (json!({"additionalItems": 1}), "iiiiv"),
        (json!({"additionalItems": {"type": "int"}}), "iiiiv"),
        (json!({"prefixItems": {}}), "vvvvi"),
        (json!({"minimum": 0, "exclusiveMinimum": true}), "viiii"),
        (json!({"maximum": 9, "exclusiveMaximum": 9}), "ivvvv"),
        (
            json!({"dependencies": {"a": ["b"], "b": {"properties": {}, "required": ["c"]}}}),
            "vvvvv",
        ),
        (json!({"dependencies": {"a": "b"}}), "iiiii"),
        (json!({"dependencies": {"a": {"type": "int"}}}), "iiiii"),
        (json!({"dependentRequired": {"a": "b"}}), "vvvii"),
        (json!({"$defs": {"a": {"type": "int"}}}), "iiiii"),
        (json!({"required": []}), "ivvvv"),
        (json!({"examples": "a"}), "viiii"),
        (json!({"deprecated": "Use `area`."}), "vvvii"),
    ] {
        for key in ["inputSchema", "outputSchema"] {
            let judge = |dialect| match reports("invalid-schema", tool(key, dialect, &property)) {
                true => 'i',
                false => 'v',
            };
            let found: String = DIALECTS.into_iter().map(Some).map(judge).collect();
            assert_eq!(found, verdicts, "{property}");
            assert!(verdicts.ends_with(judge(None)), "{property}");
        }
    }
}

#[test]
fn an_unknown_dialect_is_not_called_invalid() {
    let dialect = Some("http://json-schema.org/draft-03/schema#");
    let tool = |key| tool(key, dialect, &json!({"type": "any"}));
    assert!(!reports("invalid-schema", tool("outputSchema")));
    assert!(reports("client-limit", tool("inputSchema")));
}

#[test]
fn an_input_that_only_an_older_draft_allows_is_a_client_limit() {
    let flagged = json!({"type": "number", "minimum": 0, "exclusiveMinimum": true});
    for (dialect, property, keyword, other_client) in [
        (DIALECTS[2], tuple(), "items", "Codex leaves the tool out"),
        (DIALECTS[0], flagged, "exclusiveMinimum", "VS Code throws"),
    ] {
        let mut errors = findings(tool("inputSchema", Some(dialect), &property));
        errors.retain(|finding| finding.severity == Severity::Error);
        let [only] = &errors[..] else {
            panic!("{errors:#?}");
        };
        assert_eq!(only.rule, "client-limit");
        assert_eq!(
            only.pointer,
            format!("/inputSchema/properties/size/{keyword}")
        );
        for client in ["Anthropic", "Claude Code", other_client] {
            assert!(only.message.contains(client), "{}", only.message);
        }
        assert!(!reports(
            "client-limit",
            tool("outputSchema", Some(dialect), &property)
        ));
    }
}

#[test]
fn what_no_draft_allows_is_reported_once() {
    let tool = tool("inputSchema", Some(DIALECTS[2]), &json!({"type": "int"}));
    assert!(reports("invalid-schema", tool.clone()));
    assert!(!reports("client-limit", tool));
}
