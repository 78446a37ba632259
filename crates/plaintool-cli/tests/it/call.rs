use serde_json::json;

use crate::scripted::Scripted;

const QUESTION: &str = r#""method":"elicitation/create","params":{"message":"Delete it?","requestedSchema":{"type":"object","properties":{"sure":{"type":"boolean"}}}}"#;

#[test]
fn arguments_are_typed_by_the_schema_and_laid_over_the_json() {
    let server = Scripted::new();
    let run = server.run(&[
        "call",
        "act",
        "zip=01234",
        "days=3",
        "--json",
        r#"{"days": 1, "more": []}"#,
    ]);
    assert_eq!(run.exits(0).json(), json!({"done": true}));
    assert_eq!(
        server.calls()[0]["arguments"],
        json!({"zip": "01234", "days": 3, "more": []})
    );
}

#[test]
fn misspelt_names_get_a_suggestion_and_nothing_is_called() {
    let server = Scripted::new();
    server
        .run(&["call", "acts"])
        .exits(2)
        .says("did you mean `act`?");
    server
        .run(&["call", "act", "day=1"])
        .exits(2)
        .says("did you mean `days`?");
    assert!(server.calls().is_empty());
}

#[test]
fn structured_content_is_printed_with_its_numbers_intact() {
    let result =
        r#"reply '{"content":[],"structuredContent":{"id":123456789012345678901234567890}}'"#;
    Scripted::new()
        .on("tools/call", result)
        .run(&["call", "act"])
        .exits(0)
        .prints("123456789012345678901234567890");
}

#[test]
fn a_tool_error_in_either_form_exits_with_one() {
    let server = Scripted::new().on(
        "tools/call",
        r#"reply '{"content":[{"type":"text","text":"Bad."}],"isError":true}'"#,
    );
    assert_eq!(
        server.run(&["call", "act"]).exits(1).json()["content"][0]["text"],
        "Bad."
    );
    let server = Scripted::new().on("tools/call", "refuse -32602");
    assert_eq!(
        server.run(&["call", "act"]).exits(1).json(),
        json!({"error": "No.", "code": -32602})
    );
}

#[test]
fn a_marked_write_is_not_called_without_a_yes() {
    let server = Scripted::new().with_tool_field("annotations", json!({"readOnlyHint": false}));
    let run = server.run(&["call", "act"]).exits(1).says("--yes");
    assert_eq!(run.json()["error_type"], "not_confirmed");
    assert!(server.calls().is_empty());
    server.run(&["call", "act", "--yes"]).exits(0);
    assert_eq!(server.calls().len(), 1);
}

#[test]
fn a_legacy_question_is_accepted_only_with_yes() {
    let ask = format!(
        r#"echo '{{"jsonrpc":"2.0","id":"q",{QUESTION}}}'; receive; reply '{{"content":[]}}'"#
    );
    let server = Scripted::new().on("tools/call", &ask);
    server.run(&["call", "act"]).says("Delete it?");
    assert_eq!(
        server.received().pop().unwrap()["result"],
        json!({"action": "cancel"})
    );
    server.run(&["call", "act", "--yes"]).exits(0);
    assert_eq!(
        server.received().pop().unwrap()["result"],
        json!({"action": "accept", "content": {"sure": true}})
    );
}

fn asking(question: &str) -> Scripted {
    let ask = format!(
        r#"reply '{{"resultType":"input_required","inputRequests":{{"q":{{{question}}}}},"requestState":"s"}}'"#
    );
    Scripted::modern()
        .on(
            "inputResponses",
            r#"reply '{"resultType":"complete","content":[]}'"#,
        )
        .on("tools/call", &ask)
}

#[test]
fn a_modern_question_is_answered_by_repeating_the_call() {
    let server = asking(QUESTION);
    server.run(&["call", "act", "days=2", "--yes"]).exits(0);
    let again = &server.calls()[1];
    assert_eq!(again["arguments"], json!({"days": 2}));
    assert_eq!(again["requestState"], "s");
    assert_eq!(again["inputResponses"]["q"]["action"], "accept");
}

#[test]
fn a_form_is_filled_from_answers_and_defaults_and_never_by_guessing() {
    let server = asking(
        r#""method":"elicitation/create","params":{"message":"Who?","requestedSchema":{"properties":{"age":{"type":"integer"},"role":{"default":"guest"}},"required":["age"]}}"#,
    );
    let answer = || server.calls().pop().unwrap()["inputResponses"]["q"].clone();
    server
        .run(&["call", "act", "--yes"])
        .says("--answer age=VALUE");
    assert_eq!(answer(), json!({"action": "cancel"}));
    server.run(&["call", "act", "--answer", "age=7"]).exits(0);
    assert_eq!(answer()["content"], json!({"age": 7, "role": "guest"}));
}

#[test]
fn a_server_that_never_stops_asking_is_given_up_on() {
    let server = Scripted::modern().on(
        "tools/call",
        r#"reply '{"resultType":"input_required","requestState":"s"}'"#,
    );
    server
        .run(&["call", "act"])
        .exits(2)
        .says("still wanted input");
}

#[test]
fn a_confirmation_token_is_redeemed_only_with_yes() {
    let held = json!({"error": "Adds a row.", "error_type": "not_confirmed", "confirmation": "t0"});
    let held = json!({"isError": true, "content": [{"type": "text", "text": held.to_string()}]});
    let server = Scripted::new()
        .on("t0", r#"reply '{"content":[]}'"#)
        .on("tools/call", &format!("reply '{held}'"));
    server.run(&["call", "act"]).exits(1).says("Adds a row.");
    assert_eq!(server.calls().len(), 1);
    server.run(&["call", "act", "days=1", "--yes"]).exits(0);
    assert_eq!(
        server.calls()[2]["arguments"],
        json!({"days": 1, "confirmation": "t0"})
    );
}

#[test]
fn progress_goes_to_stderr() {
    let report = r#"echo '{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":'$id',"progress":1,"total":4,"message":"Cutting"}}'"#;
    let server = Scripted::new().on(
        "tools/call",
        &format!(r#"{report}; reply '{{"structuredContent":{{}}}}'"#),
    );
    assert_eq!(
        server
            .run(&["call", "act"])
            .exits(0)
            .says("[25%] Cutting")
            .json(),
        json!({})
    );
}

#[test]
fn images_are_saved_inside_the_folder_and_replace_nothing() {
    let image = |kind| json!({"type": "image", "mimeType": kind, "data": "aGk="});
    let result = json!({"content": [image("image/png"), image("image/..\\..")]});
    let server = Scripted::new().on("tools/call", &format!("reply '{result}'"));
    server.folder.write("out/act-1.png", "mine");
    server.run(&["call", "act", "--save", "out"]).exits(0);
    assert_eq!(
        [
            server.folder.read("out/act-1.png"),
            server.folder.read("out/act-2.png")
        ],
        ["mine", "hi"]
    );
    assert_eq!(server.folder.path("out").read_dir().unwrap().count(), 3);
}
