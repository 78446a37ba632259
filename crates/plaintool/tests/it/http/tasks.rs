//! Tasks over HTTP, on one server.

use serde_json::{Value, json};

use super::client::{Client, Reply};
use super::orders::{ADA, BOB, Orders, TOKENS, wait_until};

pub const FOR_EVER: u64 = 600_000;

/// A request from a client that takes tasks and shows forms.
pub fn request(client: &Client, method: &str, mut params: Value) -> Reply {
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
        json!({"elicitation": {}, "extensions": {"io.modelcontextprotocol/tasks": {}}});
    Reply::read(client.send(method, params))
}

/// The parameters of a call of `ship_orders` that the user has confirmed.
pub fn confirmed(client: &Client, arguments: Value) -> Value {
    let mut params = json!({"name": "ship_orders", "arguments": arguments});
    let asked = request(client, "tools/call", params.clone()).result();
    assert_eq!(asked["resultType"], "input_required");
    params["inputResponses"] = accepting(&asked, json!({"confirm": true}));
    params["requestState"] = asked["requestState"].clone();
    params
}

/// The response that fills in the one open form.
pub fn accepting(asked: &Value, form: Value) -> Value {
    let key = asked["inputRequests"].as_object().unwrap().keys().next();
    json!({key.unwrap(): {"action": "accept", "content": form}})
}

/// Starts a task, and gives the parameters that name it.
pub fn ship(client: &Client, arguments: Value) -> Value {
    let created = request(client, "tools/call", confirmed(client, arguments)).result();
    assert_eq!(created["resultType"], "task", "{created}");
    json!({"taskId": created["taskId"]})
}

pub fn get(client: &Client, task: &Value) -> Reply {
    request(client, "tasks/get", task.clone())
}

/// Polls until the task is no longer `working`, when it must have this status.
#[track_caller]
pub fn wait_for(client: &Client, task: &Value, status: &str) -> Value {
    wait_until("the task", || {
        get(client, task).result()["status"] != "working"
    });
    let seen = get(client, task).result();
    assert_eq!(seen["status"], status, "{seen}");
    seen
}

#[test]
fn a_confirmed_task_runs_once_and_only_its_caller_sees_it() {
    let server = Orders::start(&[], &TOKENS);
    let [ada, bob] = [ADA, BOB].map(|token| server.client().bearer(token));
    let mut params = confirmed(&ada, json!({"millis": 100}));
    params["_meta"]["progressToken"] = json!(1);
    let created = request(&ada, "tools/call", params.clone());
    assert!(!created.body.contains("notifications/progress"));
    let task = json!({"taskId": created.result()["taskId"]});
    assert_eq!(
        request(&ada, "tools/call", params).answer()["error_type"],
        "not_confirmed"
    );

    for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
        let [theirs, unknown] = [&task["taskId"], &json!("unknown")]
            .map(|id| request(&bob, method, json!({"taskId": id, "inputResponses": {}})).json());
        assert_eq!(theirs["error"]["code"], -32602);
        assert_eq!(theirs, unknown);
    }
    let done = wait_for(&ada, &task, "completed");
    assert_eq!(done["result"]["structuredContent"], json!({"result": 1}));
    assert_eq!(server.count("shipping started"), 1);
}

#[test]
fn a_task_has_one_closing_audit_line_which_is_written_when_it_ends() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let flags = ["--audit", file.path().to_str().unwrap()];
    let server = Orders::start(&flags, &TOKENS);
    let ada = server.client().bearer(ADA);
    let outcomes = || {
        let text = std::fs::read_to_string(&file).unwrap();
        let outcome = |line: &str| line.parse::<Value>().unwrap()["outcome"].take();
        Vec::from_iter(text.lines().map(outcome))
    };
    wait_for(&ada, &ship(&ada, json!({"millis": 0})), "completed");
    let task = ship(&ada, json!({"millis": FOR_EVER}));
    wait_until("the second start", || server.count("shipping started") == 2);
    let mut expected = vec!["not_confirmed", "started", "ok", "not_confirmed", "started"];
    wait_until("the lines", || outcomes().len() >= expected.len());
    assert_eq!(outcomes(), expected);

    request(&ada, "tasks/cancel", task.clone()).result();
    wait_for(&ada, &task, "cancelled");
    expected.push("timeout");
    wait_until("the last line", || outcomes().len() >= expected.len());
    assert_eq!(outcomes(), expected);
}

#[test]
fn a_client_without_the_extension_waits_for_the_result() {
    let server = Orders::start(&["--confirm", "host"], &TOKENS);
    let modern = server.client().bearer(ADA);
    let legacy = modern.legacy(json!({"extensions": {"io.modelcontextprotocol/tasks": {}}}));
    for client in [modern, legacy] {
        assert_eq!(
            client.call("ship_orders", json!({"millis": 50})).answer()["result"],
            1
        );
    }
}

#[cfg(unix)]
#[test]
fn a_shutdown_lets_a_short_task_finish_and_stops_a_long_one() {
    let mut server = Orders::start(&["--shutdown-timeout", "3"], &TOKENS);
    let ada = server.client().bearer(ADA);
    ship(&ada, json!({"millis": FOR_EVER}));
    ship(&ada, json!({"millis": 500}));
    terminate(&mut server);
    assert_eq!(server.count("shipped"), 1);
    assert_eq!(server.count("shipping stopped"), 1);
}

/// Sends SIGTERM, and waits for a clean exit.
#[cfg(unix)]
pub fn terminate(server: &mut Orders) {
    let process = &mut server.process.0;
    let mut kill = std::process::Command::new("kill");
    assert!(
        kill.arg(process.id().to_string())
            .status()
            .unwrap()
            .success()
    );
    assert!(process.wait().unwrap().success());
}
