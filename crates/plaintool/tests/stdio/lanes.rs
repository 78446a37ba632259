//! The fast lane and rmcp give the same replies.

use proptest::{
    prelude::*,
    strategy::ValueTree,
    test_runner::{Config, RngSeed, TestRunner},
};
use serde_json::{Value, json};

use crate::process::*;

pub fn trials() -> Vec<libtest_mimic::Trial> {
    crate::trials![
        both_lanes_give_the_same_replies_in_every_revision,
        each_result_field_is_complete_alone,
        an_error_has_no_structured_content,
        a_modern_list_has_its_cache_fields,
        gemini_cli_gets_the_same_tools_without_output_schemas,
    ]
}

fn any_json() -> impl Strategy<Value = Value> {
    let characters =
        prop::sample::select(&['a', '"', '\\', '\n', '\u{0}', 'é', '\u{2028}', '😀', '5'][..]);
    let text = prop::collection::vec(characters, 0..200).prop_map(String::from_iter);
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        text.clone().prop_map(Value::from)
    ];
    leaf.prop_recursive(2, 8, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((text.clone(), inner), 0..3).prop_map(Value::from_iter)
        ]
    })
}

fn both_lanes_give_the_same_replies_in_every_revision() {
    let mut random = TestRunner::new(Config {
        rng_seed: RngSeed::Fixed(4),
        ..Config::default()
    });
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", LEGACY, MODERN] {
        let mut requests = vec![("tools/list", json!({}))];
        let mut call = |params| requests.push(("tools/call", params));
        for name in [
            "echo",
            "echo_beta",
            "picture",
            "missing",
            "sleep",
            "nothing",
        ] {
            call(json!({"name": name}));
            call(
                json!({"name": name, "arguments": null, "_meta": {"progressToken": 1, "traceparent": "x"}}),
            );
            call(json!({"name": name, "arguments": {"times": "3"}}));
        }
        call(json!({"name": "echo", "arguments": {"value": "x".repeat(50_000)}}));
        for _ in 0..40 {
            let (key, value) = (
                prop::sample::select(&["value", "value", "times", "valeu"][..]),
                any_json(),
            )
                .new_tree(&mut random)
                .unwrap()
                .current();
            call(json!({"name": "echo_beta", "arguments": {key: value}}));
        }

        let mut server = Process::connect(version, json!({}), &[]);
        for (method, params) in requests {
            let message = server.message(method, params);
            server.send(&message);
            let fast = server.reply(&message["id"]);
            // The same request, but the fast lane leaves a method with an escape in it to rmcp.
            server.write(
                format!("{message}\n")
                    .replacen("tools/", "tools\\/", 1)
                    .as_bytes(),
            );
            assert_eq!(fast, server.reply(&message["id"]), "{version}: {message}");
        }
    }
}

fn each_result_field_is_complete_alone() {
    let reply = Process::legacy().request(
        "tools/call",
        json!({"name": "echo_beta", "arguments": {"value": ["\"\\", 2]}}),
    );
    let expected = json!({"value": ["\"\\", 2], "times": 1, "warning": "Beta: It is new."});
    assert_eq!(
        (&reply["result"]["structuredContent"], &text_of(&reply)),
        (&expected, &expected)
    );
    assert_eq!(reply["result"]["content"].as_array().unwrap().len(), 1);
}

fn an_error_has_no_structured_content() {
    let mut server = Process::legacy();
    let text =
        r#"{"error":"No customer has id 7.","code":"CUSTOMER_NOT_FOUND","error_type":"not_found"}"#;
    assert_eq!(
        server.request("tools/call", json!({"name": "missing"}))["result"],
        json!({"content": [{"type": "text", "text": text}], "isError": true})
    );
    assert_eq!(
        server.request(
            "tools/call",
            json!({"name": "sleep", "arguments": {"ms": []}})
        )["result"]["isError"],
        true
    );
    assert_eq!(
        server.request("tools/call", json!({"name": "ecko"}))["error"],
        json!({"code": -32602, "message": "There is no tool called `ecko`. Did you mean `echo`?"})
    );
}

fn a_modern_list_has_its_cache_fields() {
    let list =
        Process::connect(MODERN, json!({}), &[]).request("tools/list", json!({}))["result"].take();
    assert_eq!(
        (&list["resultType"], &list["ttlMs"], &list["cacheScope"]),
        (&json!("complete"), &json!(0), &json!("private"))
    );
}

/// It would hold the text of an error to the schema, and so hide every error from its model.
fn gemini_cli_gets_the_same_tools_without_output_schemas() {
    let mut usual = Process::legacy().request("tools/list", json!({}))["result"]["tools"].take();
    let tools = usual.as_array_mut().unwrap().iter_mut();
    let schemas = tools.filter_map(|tool| tool.as_object_mut().unwrap().remove("outputSchema"));
    assert!(schemas.count() > 0);

    let mut server = Process::spawn(&[]);
    let client = json!({"name": "gemini-cli-mcp-client", "version": "0.72.0"});
    server.request(
        "initialize",
        json!({"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": client}),
    );
    assert_eq!(
        server.request("tools/list", json!({}))["result"]["tools"],
        usual
    );
}
