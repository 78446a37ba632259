//! Tasks, through the test client.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use plaintool::{Caller, Effect, ErrorType, Tool, prelude::*, testing::TestClient};

use crate::support::{assert_mentions, builder, client, failure, param};

/// A task called `job` that reports a step, and then waits for `millis`.
fn job(effect: Effect) -> Tool {
    builder("job", effect)
        .task()
        .scopes(["jobs"])
        .param(param::<u64>("millis"))
        .run(|call| async move {
            call.context().progress(1.0, Some(4.0), "Counting");
            tokio::time::sleep(Duration::from_millis(call.arg("millis")?)).await;
            Ok(json!({"count": 7}))
        })
}

fn endless() -> Value {
    json!({"millis": 600_000})
}

fn instant() -> Value {
    json!({"millis": 0})
}

fn named(client: &TestClient, name: &str) -> TestClient {
    client.as_caller(Caller::new(name, ["jobs"]))
}

fn refusal(client: &TestClient, arguments: Value, error_type: ErrorType) -> String {
    let started = client.start_task("job", arguments);
    failure(started.map(|task| task.task_id().into()), error_type)
}

#[test]
fn a_task_gives_the_result_that_a_waiting_client_gets() {
    let client = client([job(Effect::Reads)]);
    let task = client.start_task("job", instant()).unwrap();
    let result = task.wait().unwrap();
    assert_eq!(result, client.call("job", instant()).unwrap());
    for _ in 0..2 {
        let seen = client.task(task.task_id()).unwrap();
        assert_eq!(seen["status"], "completed");
        assert_eq!(seen["result"]["structuredContent"], result);
    }
    task.cancel();
    assert_eq!(client.task(task.task_id()).unwrap()["status"], "completed");
}

#[test]
fn a_cancelled_task_says_whether_it_may_have_changed_anything() {
    for (effect, words) in [
        (Effect::Reads, "Nothing was changed"),
        (Effect::Adds, "may have been made"),
    ] {
        let client = client([job(effect)]);
        let task = client.start_task("job", endless()).unwrap();
        while task.seen().progress.is_empty() {
            std::thread::sleep(Duration::from_millis(5));
        }
        let seen = client.task(task.task_id()).unwrap();
        assert_eq!(seen["status"], "working");
        assert_eq!(seen["statusMessage"], "Counting (1 of 4)");

        task.cancel();
        failure(task.wait(), ErrorType::Timeout);
        let seen = client.task(task.task_id()).unwrap();
        assert_eq!(seen["status"], "cancelled");
        assert_mentions(seen["statusMessage"].as_str().unwrap(), &[words]);
    }
}

#[test]
fn validation_permission_and_confirmation_come_before_the_task() {
    let client = client([job(Effect::Adds)]);
    refusal(&client, json!({"millis": "soon"}), ErrorType::InvalidInput);
    refusal(&client.declining(), instant(), ErrorType::NotConfirmed);
    let stranger = client.as_caller(Caller::new("eve", ["other"]));
    refusal(&stranger, instant(), ErrorType::Forbidden);

    let client = client.without_asking();
    let held = client.start_task("job", instant()).err().unwrap();
    let confirmed = json!({"millis": 0, "confirmation": held.confirmation()});
    let task = client.start_task("job", confirmed.clone()).unwrap();
    refusal(&client, confirmed, ErrorType::NotConfirmed);
    task.wait().unwrap();
}

#[test]
fn a_loss_that_has_changed_since_its_confirmation_starts_no_task() {
    let rows = Arc::new(AtomicUsize::new(1));
    let counted = rows.clone();
    let tool = builder("job", Effect::Discards)
        .task()
        .loses(move |_| Ok(Some(format!("{} rows", counted.load(Ordering::SeqCst)))))
        .run(|_| std::future::pending::<Result<u8>>());
    let client = client([tool]).without_asking();
    let confirmed = || {
        let held = client.start_task("job", json!({})).err().unwrap();
        json!({"confirmation": held.confirmation()})
    };
    // More often than a caller may have tasks: a call that is held back leaves none behind.
    for count in 2..120 {
        let stale = confirmed();
        rows.store(count, Ordering::SeqCst);
        let message = refusal(&client, stale, ErrorType::NotConfirmed);
        assert_mentions(&message, &[&format!("{count} rows")]);
    }
    let task = client.start_task("job", confirmed()).unwrap();
    assert_eq!(client.task(task.task_id()).unwrap()["status"], "working");
}

#[test]
fn a_task_that_is_cancelled_while_it_waits_for_the_state_changed_nothing() {
    let tool = builder("job", Effect::Adds)
        .task()
        .state_mut::<u8>()
        .run(|mut call| async move {
            let _state = call.state_mut::<u8>()?;
            call.context().progress(1.0, None, "");
            std::future::pending::<Result<u8>>().await
        });
    let client = Server::new("test").state(0_u8).tools([tool]).test_client();
    let first = client.start_task("job", json!({})).unwrap();
    while first.seen().progress.is_empty() {
        std::thread::sleep(Duration::from_millis(5));
    }
    let second = client.start_task("job", json!({})).unwrap();
    second.cancel();
    second.wait().unwrap_err();
    assert_eq!(
        client.task(second.task_id()).unwrap()["statusMessage"],
        "`job` was cancelled. Nothing was changed."
    );
}

#[test]
fn another_caller_gets_the_answer_for_an_unknown_id() {
    let local = client([job(Effect::Reads)]);
    let ada = named(&local, "ada");
    let task = ada.start_task("job", endless()).unwrap();
    for other in [named(&local, "bob"), named(&local, ""), local] {
        let unknown = failure(other.task("no-such-task"), ErrorType::NotFound);
        assert_eq!(
            failure(other.task(task.task_id()), ErrorType::NotFound),
            unknown
        );
        assert_eq!(
            other.cancel_task(task.task_id()).unwrap_err().message(),
            unknown
        );
    }
    assert_eq!(ada.task(task.task_id()).unwrap()["status"], "working");
}

#[test]
fn a_caller_who_may_no_longer_call_the_tool_cannot_collect() {
    let ada = named(&client([job(Effect::Reads)]), "ada");
    let task = ada.start_task("job", instant()).unwrap();
    task.wait().unwrap();
    let demoted = ada.as_caller(Caller::new("ada", ["other"]));
    failure(demoted.task(task.task_id()), ErrorType::Forbidden);
}

#[test]
fn one_caller_can_run_only_so_many_tasks() {
    let ada = named(&client([job(Effect::Adds)]), "ada").without_asking();
    let confirmed = |client: &TestClient| {
        let held = client.start_task("job", endless()).err().unwrap();
        json!({"millis": 600_000, "confirmation": held.confirmation()})
    };
    let tasks = [(); 16].map(|()| ada.start_task("job", confirmed(&ada)).unwrap());
    let one_more = confirmed(&ada);
    let message = refusal(&ada, one_more.clone(), ErrorType::Unavailable);
    assert_mentions(&message, &["16 tasks running", "not started"]);
    let bob = named(&ada, "bob");
    assert!(bob.start_task("job", confirmed(&bob)).is_ok());

    tasks[0].cancel();
    tasks[0].wait().unwrap_err();
    assert!(
        ada.start_task("job", one_more).is_ok(),
        "its confirmation is still good"
    );
}

#[test]
fn only_a_result_that_was_collected_makes_room() {
    let client = client([job(Effect::Reads)]);
    let ids = [(); 100].map(|()| {
        let task = client.start_task("job", instant()).unwrap();
        task.wait().unwrap();
        task.task_id().to_owned()
    });
    assert_mentions(
        &refusal(&client, instant(), ErrorType::Unavailable),
        &["collected"],
    );
    client.task(&ids[50]).unwrap();
    assert!(client.start_task("job", instant()).is_ok());
    assert_mentions(
        &failure(client.task(&ids[50]), ErrorType::NotFound),
        &["no longer kept"],
    );
    assert_eq!(client.task(&ids[0]).unwrap()["status"], "completed");
}

#[test]
fn an_error_is_a_result_and_a_panic_is_a_failure_without_its_detail() {
    let client = client([
        builder("refuse", Effect::Reads)
            .task()
            .run_blocking(|_| Err::<u8, _>(Error::not_found("No such row."))),
        builder("crash", Effect::Adds)
            .task()
            .run_blocking(|_| -> Result<u8> { panic!("private detail") }),
    ]);
    let ended = |tool| {
        let task = client.start_task(tool, json!({})).unwrap();
        task.wait().unwrap_err();
        client.task(task.task_id()).unwrap()
    };
    let refused = ended("refuse");
    assert_eq!(refused["status"], "completed");
    assert_eq!(refused["result"]["isError"], true);
    let crashed = ended("crash");
    assert_eq!(crashed["status"], "failed");
    assert_mentions(
        crashed["error"]["message"].as_str().unwrap(),
        &["may have been made"],
    );
    assert!(!crashed.to_string().contains("private detail"));
}

/// Stand in for a long job while the library is tested.
///
/// Use it only from the tests of the library itself. Read-only. Returns: `result`, the minutes left.
#[tool(reads, stable, task_required)]
fn minutes_left(context: &Context) -> u64 {
    (context.deadline() - std::time::Instant::now()).as_secs() / 60
}

#[test]
fn a_required_task_has_a_long_limit_and_refuses_a_client_that_would_wait() {
    let client = client(tools![minutes_left]);
    failure(
        client.call("minutes_left", json!({})),
        ErrorType::NotSupported,
    );
    let task = client.start_task("minutes_left", json!({})).unwrap();
    assert!(task.wait().unwrap()["result"].as_u64() > Some(30));
}

#[data]
struct Member {
    /// The company.
    tenant: String,
}

#[test]
fn a_task_is_collected_only_under_the_rule_and_the_claims_that_started_it() {
    let job = |name| {
        builder(name, Effect::Reads)
            .task()
            .allow(|caller| caller.claims()["role"] != "guest")
    };
    let client = client([
        job("typed").claims::<Member>().run_blocking(|_| Ok(1)),
        job("untyped").claims::<Value>().run_blocking(|_| Ok(1)),
    ]);
    let ada = Caller::unrestricted("ada").with_claim("tenant", "acme");
    let with = |name, value| client.as_caller(ada.clone().with_claim(name, value));
    for tool in ["typed", "untyped"] {
        let task = with("jti", "first").start_task(tool, json!({})).unwrap();
        let id = task.task_id();
        with("jti", "renewed").task(id).unwrap();
        failure(with("tenant", "globex").task(id), ErrorType::Forbidden);
        failure(with("role", "guest").task(id), ErrorType::Forbidden);
        assert_eq!(with("theme", "dark").task(id).is_ok(), tool == "typed");
    }
}

#[test]
fn a_tool_that_asks_becomes_a_task_even_if_it_reports_no_progress() {
    let tool = builder("job", Effect::Reads)
        .task()
        .asks()
        .run(|_| std::future::pending::<Result<u8>>());
    let client = client([tool]);
    let task = client.start_task("job", json!({})).unwrap();
    assert_eq!(client.task(task.task_id()).unwrap()["status"], "working");
}
