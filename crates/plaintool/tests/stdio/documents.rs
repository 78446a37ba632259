//! Resources and prompts.

use serde_json::json;

use crate::process::*;

pub fn trials() -> Vec<libtest_mimic::Trial> {
    crate::trials![
        fixed_and_templated_resources_are_listed_apart,
        a_template_s_variables_are_decoded_and_typed,
        a_variable_cannot_lead_out_of_a_folder,
        a_missing_resource_has_its_era_s_error,
        a_prompt_s_text_arguments_are_read_as_their_types,
        arguments_are_completed_from_an_enum_or_a_function,
        a_subscriber_hears_of_a_change,
        a_mapped_error_reaches_the_client,
    ]
}

fn fixed_and_templated_resources_are_listed_apart() {
    let mut server = Process::legacy();
    let fixed = json!([{"uri": "records://deleted", "name": "deleted", "title": "Deleted", "description": "How many records have been deleted."}]);
    assert_eq!(
        server.request("resources/list", json!({}))["result"]["resources"],
        fixed
    );
    assert_eq!(
        server.request("resources/templates/list", json!({}))["result"]["resourceTemplates"][0]["uriTemplate"],
        "records://{id}/{+part}"
    );
}

fn a_template_s_variables_are_decoded_and_typed() {
    let mut server = Process::legacy();
    let read = server.request("resources/read", json!({"uri": "records://65/a%20/b"}));
    assert_eq!(
        read["result"]["contents"],
        json!([{"uri": "records://65/a%20/b", "mimeType": "application/x-record", "blob": "QWEgL2I="}])
    );
    assert!(
        server.request("resources/read", json!({"uri": "records://x/a"}))["error"]["message"]
            .as_str()
            .unwrap()
            .contains("`id` must be")
    );
}

fn a_variable_cannot_lead_out_of_a_folder() {
    let mut server = Process::legacy();
    let mut read = |part: &str| {
        server.request(
            "resources/read",
            json!({"uri": format!("records://1/{part}")}),
        )
    };
    for part in [
        "../key",
        "a/%2E%2E/%2e%2e/key",
        "..%2Fkey",
        "/etc/hosts",
        "%2Fetc",
        "..",
    ] {
        let refusal = read(part)["error"]["message"].to_string();
        assert!(
            refusal.contains("`part` cannot be an absolute path"),
            "{refusal}"
        );
    }
    for part in ["v1..v2", "./a/.hidden", "a/...", "a//b"] {
        assert!(read(part)["result"]["contents"].is_array(), "{part}");
    }
}

fn a_missing_resource_has_its_era_s_error() {
    for (version, code) in [(LEGACY, -32002), (MODERN, -32602)] {
        let mut server = Process::connect(version, json!({}), &[]);
        for uri in ["other://1", "records://0/a"] {
            let error = server.request("resources/read", json!({"uri": uri}))["error"].take();
            assert_eq!(
                (&error["code"], &error["data"]["uri"]),
                (&json!(code), &json!(uri))
            );
        }
    }
}

fn a_prompt_s_text_arguments_are_read_as_their_types() {
    let mut server = Process::legacy();
    let listed = server.request("prompts/list", json!({}))["result"]["prompts"][0].take();
    assert_eq!(
        listed["arguments"][1],
        json!({"name": "tone", "description": "How it should sound.", "required": false})
    );
    let got = server.request(
        "prompts/get",
        json!({"name": "draft_reply", "arguments": {"id": "7", "tone": ""}}),
    )["result"]
        .take();
    assert_eq!(
        got["messages"][0],
        json!({"role": "user", "content": {"type": "text", "text": "Reply about 7 in the tone null."}})
    );
    assert_eq!(
        got["messages"][1]["content"],
        json!({"type": "audio", "data": "AA==", "mimeType": "audio/wav"})
    );
    assert_eq!(
        server.request("prompts/get", json!({"name": "draft_reply"}))["error"]["code"],
        -32602
    );
}

fn arguments_are_completed_from_an_enum_or_a_function() {
    let mut server = Process::legacy();
    let mut complete = |target, name, typed| {
        server.request(
            "completion/complete",
            json!({"ref": target, "argument": {"name": name, "value": typed}}),
        )["result"]["completion"]["values"]
            .take()
    };
    assert_eq!(
        complete(
            json!({"type": "ref/prompt", "name": "draft_reply"}),
            "tone",
            "F"
        ),
        json!(["formal", "friendly"])
    );
    assert_eq!(
        complete(
            json!({"type": "ref/resource", "uri": "records://{id}/{+part}"}),
            "part",
            "a"
        ),
        json!(["all"])
    );
}

fn a_subscriber_hears_of_a_change() {
    for version in [LEGACY, MODERN] {
        let mut server = Process::connect(version, json!({}), &["--confirm", "host"]);
        match version {
            LEGACY => server.begin("resources/subscribe", json!({"uri": "records://2/all"})),
            _ => server.begin(
                "subscriptions/listen",
                json!({"notifications": {"resourceSubscriptions": ["records://2/all"]}}),
            ),
        };
        assert!(server.next().unwrap().get("error").is_none());
        server.call("sleep", json!({"ms": 50}));
        server.call("delete", json!({"id": 1}));
        server.begin_call("delete", json!({"id": 2}));
        let update = [server.next().unwrap(), server.next().unwrap()]
            .into_iter()
            .find(|message| message["method"] == "notifications/resources/updated");
        assert_eq!(update.unwrap()["params"]["uri"], "records://2/all");
        assert!(
            server
                .finish()
                .iter()
                .all(|message| message.get("error").is_none())
        );
    }
}

fn a_mapped_error_reaches_the_client() {
    let mut server = Process::legacy();
    for (method, params) in [
        ("resources/read", json!({"uri": "records://0/a"})),
        (
            "prompts/get",
            json!({"name": "draft_reply", "arguments": {"id": "0"}}),
        ),
    ] {
        assert_eq!(
            server.request(method, params)["error"]["message"],
            "There is no record 0."
        );
    }
}
