//! Tasks on two replicas, with a real Redis.

use redis::Commands;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::client::Client;
use super::orders::{ADA, BOB, Orders, TOKENS, wait_until};
use super::replicas::{Cluster, KEY, start_redis};
use super::tasks::{FOR_EVER, accepting, confirmed, get, request, ship, wait_for};
use crate::support::assert_mentions;

/// Ada's client for each replica.
fn clients(cluster: &Cluster) -> [Client; 2] {
    cluster
        .replicas
        .each_ref()
        .map(|replica| replica.client().bearer(ADA))
}

fn counts(cluster: &Cluster, event: &str) -> [usize; 2] {
    cluster
        .replicas
        .each_ref()
        .map(|replica| replica.count(event))
}

#[track_caller]
fn assert_warns(failure: &Value, cause: &str) {
    let message = failure["error"]["message"].as_str();
    assert_mentions(
        message.unwrap_or(&failure.to_string()),
        &[cause, "may have been made"],
    );
}

#[test]
#[ignore = "needs nginx and redis-server"]
fn a_task_started_on_one_replica_is_answered_and_collected_on_the_other() {
    let cluster = Cluster::start();
    let [first, second] = clients(&cluster);
    let task = ship(&first, json!({"millis": 0, "gift": true}));
    let asked = wait_for(&second, &task, "input_required");
    assert_eq!(asked["statusMessage"], "Packing (1 of 2)");
    let bob = second.bearer(BOB);
    assert_eq!(
        get(&bob, &task).json(),
        get(&bob, &json!({"taskId": "unknown"})).json()
    );

    let mut update = task.clone();
    update["inputResponses"] = accepting(&asked, json!({"text": "Enjoy"}));
    request(&second, "tasks/update", update).result();
    wait_until("the result", || {
        get(&second, &task).result()["status"] == "completed"
    });
    let done = get(&second, &task).result();
    assert_eq!(done["result"]["structuredContent"], json!({"result": 1}));
    assert_eq!(done, get(&first, &task).result());
    assert_eq!(counts(&cluster, "card \"Enjoy\""), [1, 0]);

    let mut redis = redis::Client::open(format!("redis://{}", cluster.redis_address)).unwrap();
    let keys: Vec<String> = redis.keys("plaintool:task:*").unwrap();
    assert!(!keys.is_empty());
    for key in keys {
        assert_ne!(
            redis.ttl::<_, i64>(&key).unwrap(),
            -1,
            "{key} never expires"
        );
    }
}

#[test]
#[ignore = "needs nginx and redis-server"]
fn a_task_started_on_one_replica_is_cancelled_on_the_other() {
    let cluster = Cluster::start();
    let [first, second] = clients(&cluster);
    let task = ship(&first, json!({"millis": FOR_EVER}));
    request(&second, "tasks/cancel", task.clone()).result();
    let seen = wait_for(&second, &task, "cancelled");
    assert_mentions(
        seen["statusMessage"].as_str().unwrap(),
        &["may have been made"],
    );
    assert_eq!(counts(&cluster, "shipping stopped"), [1, 0]);
}

#[test]
#[ignore = "needs nginx and redis-server"]
fn a_result_collected_on_the_other_replica_makes_room() {
    let cluster = Cluster::start();
    let [first, second] = clients(&cluster);
    for _ in 0..101 {
        wait_for(&second, &ship(&first, json!({"millis": 0})), "completed");
    }
    assert_eq!(counts(&cluster, "shipped"), [101, 0]);
}

#[test]
#[ignore = "needs nginx and redis-server"]
fn the_task_of_a_killed_replica_fails_and_never_runs_again() {
    let mut cluster = Cluster::start();
    let [first, second] = clients(&cluster);
    let params = confirmed(&first, json!({"millis": FOR_EVER}));
    let created = request(&first, "tools/call", params.clone()).result();
    let task = json!({"taskId": created["taskId"]});
    // It outlives the other's lease, so its own must have been renewed.
    let healthy = ship(&second, json!({"millis": 0, "gift": true}));
    let finished = ship(&first, json!({"millis": 0}));
    wait_for(&second, &finished, "completed");
    cluster.replicas[0].process.0.kill().unwrap();

    assert_warns(&wait_for(&second, &task, "failed"), "replica");
    assert_eq!(
        request(&second, "tools/call", params).answer()["error_type"],
        "not_confirmed"
    );
    wait_for(&second, &finished, "completed");
    wait_for(&second, &healthy, "input_required");
    assert_eq!(counts(&cluster, "shipping started"), [2, 1]);
}

#[cfg(unix)]
#[test]
#[ignore = "needs redis-server"]
fn a_replica_that_shuts_down_leaves_word_of_its_task() {
    let folder = TempDir::new().unwrap();
    let (_redis, address) = start_redis(folder.path(), None);
    let url = format!("redis://{address}");
    let variables = [&TOKENS[..], &[KEY, ("PLAINTOOL_REDIS_URL", &url)]].concat();
    let [mut first, second] =
        [(); 2].map(|()| Orders::start(&["--shutdown-timeout", "1"], &variables));
    let task = ship(&first.client().bearer(ADA), json!({"millis": FOR_EVER}));
    super::tasks::terminate(&mut first);
    assert_warns(
        &get(&second.client().bearer(ADA), &task).result(),
        "shut down",
    );
}

#[test]
#[ignore = "needs nginx and redis-server"]
fn killing_redis_stops_a_task_which_never_runs_again() {
    let mut cluster = Cluster::start();
    let [first, second] = clients(&cluster);
    let task = ship(&first, json!({"millis": FOR_EVER}));
    cluster.tell_redis("SAVE");
    cluster.redis = None;
    assert_warns(&get(&second, &task).json(), "Redis is down");
    assert_warns(&wait_for(&first, &task, "failed"), "Redis");
    assert_eq!(counts(&cluster, "shipping stopped"), [1, 0]);

    // It comes back from a snapshot in which the task is running.
    cluster.redis = Some(start_redis(cluster.folder.path(), Some(cluster.redis_address)).0);
    assert_warns(&wait_for(&second, &task, "failed"), "Redis");
    assert_eq!(counts(&cluster, "shipping started"), [1, 0]);
}

#[test]
#[ignore = "needs nginx and redis-server"]
fn a_task_that_redis_has_lost_is_stopped() {
    let cluster = Cluster::start();
    let [first, second] = clients(&cluster);
    let task = ship(&first, json!({"millis": FOR_EVER}));
    cluster.tell_redis("FLUSHALL");
    assert_warns(&wait_for(&first, &task, "failed"), "lost");
    cluster.tell_redis("FLUSHALL");
    assert_mentions(&get(&second, &task).body, &["lost", "may have been made"]);
    assert_eq!(counts(&cluster, "shipping stopped"), [1, 0]);
}

#[test]
#[ignore = "needs redis-server"]
fn no_task_starts_without_a_redis_that_can_keep_it() {
    let folder = TempDir::new().unwrap();
    let (redis, address) = start_redis(folder.path(), None);
    let url = format!("redis://{address}");
    let variables = [&TOKENS[..], &[KEY, ("PLAINTOOL_REDIS_URL", &url)]].concat();
    let server = Orders::start(&["--confirm", "host"], &variables);

    let mut admin = redis::Client::open(url.as_str()).unwrap();
    let forbid = ["SETUSER", "default", "-hgetall"];
    redis::cmd("ACL").arg(&forbid).exec(&mut admin).unwrap();
    assert_mentions(&Orders::refusal(&[], &variables), &["HGETALL"]);

    drop(redis);
    let params = json!({"name": "ship_orders", "arguments": {"millis": 0}});
    let refused = request(&server.client().bearer(ADA), "tools/call", params).answer();
    assert_mentions(refused["error"].as_str().unwrap(), &["Nothing was changed"]);
    assert_eq!(server.count("shipping started"), 0);
}
