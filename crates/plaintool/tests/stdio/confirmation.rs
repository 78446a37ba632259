use serde_json::{Value, json};

use crate::process::*;

pub fn trials() -> Vec<libtest_mimic::Trial> {
    crate::trials![
        a_legacy_write_runs_only_after_an_explicit_yes,
        a_client_that_declares_forms_and_has_none_writes_nothing,
        a_modern_write_runs_exactly_once,
        a_modern_decline_cannot_be_turned_into_a_yes,
        a_client_that_cannot_ask_gets_a_token,
        an_open_question_holds_no_lock_and_no_exit,
        a_modern_yes_is_for_the_loss_that_was_shown,
        a_plain_tool_awaits_its_loss_on_whichever_thread_it_runs,
    ]
}

fn asking(version: &str) -> Process {
    Process::connect(version, json!({"elicitation": {}}), &[])
}

fn yes() -> Value {
    json!({"action": "accept", "content": {"confirm": true}})
}

/// Calls `delete`, and gives the server's question this `result` or `error`.
fn answered(server: &mut Process, member: &str, answer: Value) -> Value {
    let id = server.begin_call("delete", json!({"id": 7}));
    let question = server.next().unwrap();
    assert_eq!(
        question["params"]["message"],
        "Delete (`delete`). Changes: deletes the record.\n  id: 7"
    );
    server.send(&json!({"jsonrpc": "2.0", "id": question["id"], member: answer}));
    text_of(&server.reply(&id))
}

fn a_legacy_write_runs_only_after_an_explicit_yes() {
    let mut server = asking(LEGACY);
    let unticked = json!({"action": "accept", "content": {"confirm": false}});
    let ticked_but_declined = json!({"action": "decline", "content": {"confirm": true}});
    for answer in [
        ticked_but_declined,
        json!({"action": "cancel"}),
        json!({"action": "accept"}),
        unticked,
        json!({}),
    ] {
        let error = answered(&mut server, "result", answer);
        assert_eq!(
            (&error["error_type"], error.get("confirmation")),
            (&json!("not_confirmed"), None)
        );
    }
    assert_eq!(answered(&mut server, "result", yes()), json!({"result": 1}));
}

fn a_client_that_declares_forms_and_has_none_writes_nothing() {
    let mut server = asking(LEGACY);
    let error = answered(
        &mut server,
        "error",
        json!({"code": -32601, "message": "Method not found"}),
    );
    assert!(error["error"].as_str().unwrap().contains("--confirm host"));
    assert_eq!(
        (error.get("confirmation"), server.deletions()),
        (None, json!("0"))
    );
}

fn retry(server: &mut Process, id: u32, state: &Value, answer: Value) -> Value {
    server.request("tools/call", json!({"name": "delete", "arguments": {"id": id}, "requestState": state, "inputResponses": {"confirm_write": answer}}))
}

fn a_modern_write_runs_exactly_once() {
    let mut server = asking(MODERN);
    // An answer to a question that the server never put does not count.
    let asked = retry(&mut server, 7, &Value::Null, yes())["result"].take();
    assert_eq!(
        (
            &asked["resultType"],
            &asked["inputRequests"]["confirm_write"]["method"]
        ),
        (&json!("input_required"), &json!("elicitation/create"))
    );

    let state = &asked["requestState"];
    assert_eq!(retry(&mut server, 8, state, yes())["error"]["code"], -32602);
    assert_eq!(
        server.call("delete", json!({"id": 7, "oops": 1}))["error_type"],
        "invalid_input"
    );
    assert_eq!(server.deletions(), "0");
    assert_eq!(
        text_of(&retry(&mut server, 7, state, yes())),
        json!({"result": 1})
    );
    assert_eq!(
        text_of(&retry(&mut server, 7, state, yes()))["error_type"],
        "not_confirmed"
    );
    assert_eq!(server.deletions(), "1");
}

fn a_modern_decline_cannot_be_turned_into_a_yes() {
    let mut server = asking(MODERN);
    let state = retry(&mut server, 7, &Value::Null, Value::Null)["result"]["requestState"].take();
    for answer in [json!({"action": "decline"}), yes()] {
        assert_eq!(
            text_of(&retry(&mut server, 7, &state, answer))["error_type"],
            "not_confirmed"
        );
    }
    assert_eq!(server.deletions(), "0");
}

fn a_client_that_cannot_ask_gets_a_token() {
    for (version, capabilities) in [
        (LEGACY, json!({})),
        (MODERN, json!({})),
        (LEGACY, json!({"elicitation": {"url": {}}})),
    ] {
        let mut server = Process::connect(version, capabilities, &[]);
        let repeated = json!({"id": 7, "confirmation": server.call("delete", json!({"id": 7}))["confirmation"]});
        assert_eq!(
            server.call("delete", repeated.clone()),
            json!({"result": 1})
        );
        assert_eq!(
            server.call("delete", repeated)["error_type"],
            "not_confirmed"
        );
    }
}

fn an_open_question_holds_no_lock_and_no_exit() {
    let mut server = asking(LEGACY);
    server.begin_call("delete", json!({"id": 7}));
    assert_eq!(server.next().unwrap()["method"], "elicitation/create");
    assert_eq!(server.deletions(), "0");
    assert_eq!(text_of(&server.finish()[0])["error_type"], "not_confirmed");
}

fn a_modern_yes_is_for_the_loss_that_was_shown() {
    let mut server = asking(MODERN);
    let purge = |server: &mut Process, state: &Value| {
        server.request("tools/call", json!({"name": "purge", "requestState": state, "inputResponses": {"confirm_write": yes()}}))
    };
    let question = |reply: &Value| {
        reply["result"]["inputRequests"]["confirm_write"]["params"]["message"].to_string()
    };
    let first = purge(&mut server, &Value::Null);
    assert!(question(&first).contains("Loses: 0 records"), "{first}");
    let state = retry(&mut server, 7, &Value::Null, Value::Null)["result"]["requestState"].take();
    retry(&mut server, 7, &state, yes());

    let second = purge(&mut server, &first["result"]["requestState"]);
    assert!(question(&second).contains("Loses: 1 records"), "{second}");
    let done = purge(&mut server, &second["result"]["requestState"]);
    assert_eq!(text_of(&done), json!({"result": 1}));
}

fn a_plain_tool_awaits_its_loss_on_whichever_thread_it_runs() {
    let mut server = Process::legacy();
    for _ in 0..20 {
        let id = server.begin_call("compact", json!({}));
        let held = text_of(&server.reply(&id));
        assert!(
            held["error"].as_str().unwrap().contains("Loses: 0 records"),
            "{held}"
        );
        let id = server.begin_call("compact", json!({"confirmation": held["confirmation"]}));
        assert_eq!(text_of(&server.reply(&id)), json!({"result": 0}));
    }
}
