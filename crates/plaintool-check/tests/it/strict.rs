use serde_json::{Value, json};

use crate::support::{findings, findings_with, strict};

fn standard_tool() -> Value {
    json!({
        "name": "find_ticket",
        "description": "Beta: Archived tickets are missed. Look up one ticket in the tracker by its id. Use it when the user names a ticket. Read-only. Returns: its `title`.",
        "inputSchema": {"type": "object", "properties": {"id": {"$ref": "#/$defs/Id"}}, "$defs": {"Id": {"type": "string", "description": "Such as TICK-7."}}},
        "outputSchema": {"type": "object", "properties": {"title": {"type": "string"}}},
        "annotations": {"readOnlyHint": true},
        "_meta": {"fastmcp": {"tags": ["tickets", "level:beta"]}},
    })
}

fn broken(tool: Value) -> Vec<String> {
    findings_with(&strict(), tool)
        .iter()
        .map(|finding| format!("{} {}", finding.rule, finding.pointer))
        .collect()
}

#[test]
fn a_tool_written_to_the_standard_with_fastmcps_tags_passes() {
    assert_eq!(broken(standard_tool()), [""; 0]);
}

#[test]
fn the_standard_applies_only_in_the_strict_profile() {
    let tool = || json!({"name": "ring", "description": "Sound the bell."});
    assert!(findings(tool()).is_empty());
    let broken = broken(tool());
    for expected in [
        "description-length /description",
        "when-to-use /description",
        "missing-effect /annotations",
        "missing-level /_meta",
    ] {
        assert!(broken.contains(&expected.to_owned()), "{broken:?}");
    }
}

#[test]
fn a_defect_that_both_profiles_know_is_reported_once() {
    let mut tool = standard_tool();
    tool["inputSchema"]["$defs"]["Id"] = json!({"type": "string"});
    tool["outputSchema"]["properties"] = json!({"name": {"type": "string"}});
    let expected = [
        "undescribed-parameter /inputSchema/properties/id",
        "missing-result-field /description",
    ];
    assert_eq!(broken(tool), expected);
}

#[test]
fn a_missing_description_and_a_repeated_name_are_errors_by_default() {
    let found =
        findings(json!([{"name": "ring", "description": "Sound the bell."}, {"name": "ring"}]));
    assert_eq!(
        found.iter().map(|finding| finding.rule).collect::<Vec<_>>(),
        ["missing-description", "duplicate-tool"]
    );
}

#[test]
fn help_names_what_a_server_sends_and_not_the_macros_words() {
    let found = findings_with(
        &strict(),
        json!({"name": "ring", "description": "Sound the bell."}),
    );
    let help: String = found.iter().map(|finding| &*finding.help).collect();
    assert!(help.contains("`readOnlyHint`") && help.contains("level:stable"));
    for rust in ["`reads`", "beta = ", "[`", "indented"] {
        assert!(!help.contains(rust), "{help}");
    }
}
