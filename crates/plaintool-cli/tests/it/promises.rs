//! What `call` says of a result that is not as promised, or that never comes.

use serde_json::json;

use crate::scripted::Scripted;

#[test]
fn a_result_is_held_to_its_output_schema() {
    let call = |result: &str| {
        let schema =
            json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]});
        let server = Scripted::new().with_tool_field("outputSchema", schema);
        (server.on("tools/call", &format!("reply '{result}'"))).run(&["call", "act"])
    };
    call(r#"{"structuredContent":{"n":1}}"#).exits(0);
    let wrong = call(r#"{"structuredContent":{"n":"one"}}"#).exits(1);
    assert_eq!(wrong.says("at /n").json(), json!({"n": "one"}));
    call(r#"{"structuredContent":{}}"#)
        .exits(1)
        .says("required");
    call(r#"{"content":[]}"#)
        .exits(1)
        .says("no `structuredContent`");
    assert_eq!(call(r#"{"isError":true}"#).exits(1).stderr, "");
}

#[test]
fn a_tool_list_without_its_tools_is_not_an_empty_one() {
    Scripted::new()
        .on("tools/list", r#"reply '{"Tools":[]}'"#)
        .run(&["list"])
        .exits(2)
        .says("tools");
}

#[test]
fn a_write_that_gets_no_answer_may_have_been_made() {
    for action in ["exit 1", "kill -9 $$", "exec >&-", "reply NaN", "reply 7"] {
        for is_read_only in [true, false] {
            let run = Scripted::new()
                .with_tool_field("annotations", json!({"readOnlyHint": is_read_only}))
                .on("tools/call", action)
                .run(&["call", "act", "--yes"])
                .exits(2);
            let is_in_doubt = run.stderr.contains("may have been made");
            assert_eq!(is_in_doubt, !is_read_only, "{run:?}");
        }
    }
    let dies_first = Scripted::new().on("tools/list", "exit 1");
    assert!(!dies_first.run(&["call", "act"]).stderr.contains("may have"));
}

#[test]
fn every_sarif_result_of_a_live_server_has_a_file_and_its_own_identity() {
    let run = Scripted::new().run(&["check", "--profile", "strict", "--format", "sarif"]);
    let log = run.json();
    let results = log["runs"][0]["results"].as_array().unwrap();
    let mut identities = std::collections::HashSet::new();
    for result in results {
        let expected =
            json!({"artifactLocation": {"uri": "server.sh"}, "region": {"startLine": 1}});
        assert_eq!(result["locations"][0]["physicalLocation"], expected);
        assert!(identities.insert(result["partialFingerprints"].to_string()));
    }
    assert!(identities.len() > 1);
}
