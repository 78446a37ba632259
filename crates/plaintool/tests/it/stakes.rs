//! A confirmation is for one loss, and what a second use of it is told is true.

use plaintool::{Confirm, Effect, ErrorType, Stake, prelude::*, testing::TestClient};
use std::sync::{Arc, Mutex};

use crate::support::*;

#[derive(Default)]
struct Desk {
    active: usize,
    emptied: Vec<usize>,
}

/// Empty the drawer of the desk that is open at the moment.
///
/// Use it when the user no longer wants what is in it. Changes: throws away its
/// contents. Returns: the drawers that have been emptied.
#[tool(discards, stable, loses = contents)]
fn empty(desk: &mut Desk) -> Vec<usize> {
    desk.emptied.push(desk.active);
    desk.emptied.clone()
}

fn contents(desk: &Desk) -> Result<Option<Stake>> {
    Ok((desk.active < 2).then(|| Stake::new("some papers").identity(desk.active)))
}

fn desk(confirm: Confirm) -> TestClient {
    let next = builder("next", Effect::Sets)
        .state_mut::<Desk>()
        .run_blocking(|mut call| {
            call.state_mut::<Desk>()?.active += 1;
            Ok(())
        });
    let label = builder("label", Effect::Sets)
        .state::<Desk>()
        .run_blocking(|mut call| Ok(call.state::<Desk>()?.active))
        .acts_on(|desk: &Desk| Ok(Some(Stake::new(format!("drawer {}", desk.active)))));
    let server = Server::new("desk").state(Desk::default()).confirm(confirm);
    server
        .tools(tools![empty])
        .tools([
            next.warns(|desk: &Desk| Some(format!("Now at {}.", desk.active))),
            label,
        ])
        .test_client()
}

fn with_token(client: &TestClient, tool: &str, held: &Error) -> Result<Value> {
    client
        .without_asking()
        .call(tool, json!({"confirmation": held.confirmation().unwrap()}))
}

#[test]
fn a_token_for_one_loss_does_not_cover_another_in_any_mode() {
    for confirm in [Confirm::Writes, Confirm::Destructive] {
        let desk = desk(confirm);
        let mut held = desk.without_asking().call("empty", json!({})).unwrap_err();
        assert_mentions(held.message(), &["Loses: some papers"]);
        // First a loss with the same words, and then none.
        for _ in 0..2 {
            desk.call("next", json!({})).unwrap();
            held = with_token(&desk, "empty", &held).unwrap_err();
            assert_mentions(held.message(), &["has changed since"]);
        }
        assert_eq!(
            with_token(&desk, "empty", &held).unwrap(),
            json!({"result": [2]})
        );
        assert_mentions(
            with_token(&desk, "empty", &held).unwrap_err().message(),
            &["the change has been made"],
        );
    }
}

#[test]
fn a_confirmation_is_for_what_the_call_acts_on() {
    let desk = desk(Confirm::Writes);
    let held = desk.without_asking().call("label", json!({})).unwrap_err();
    assert_mentions(held.message(), &["Acts on: drawer 0"]);
    assert_eq!(
        desk.call("next", json!({})).unwrap()["warning"],
        "Now at 1."
    );
    let held = with_token(&desk, "label", &held).unwrap_err();
    assert_mentions(held.message(), &["Acts on: drawer 1"]);
    assert_eq!(with_token(&desk, "label", &held).unwrap()["result"], 1);
}

#[test]
fn a_form_is_shown_again_while_the_loss_changes_but_not_for_ever() {
    let run = |losses: &[&'static str]| {
        let losses = Mutex::new(Vec::from(losses).into_iter());
        let tool = builder("drop", Effect::Discards)
            .loses(move |_| Ok(losses.lock().unwrap().next().map(String::from)))
            .run_blocking(|_| Ok(()));
        let call = client([tool]).start("drop", json!({}));
        (call.wait().is_ok(), call.seen().questions.len())
    };
    assert_eq!(run(&["a", "a"]), (true, 1));
    assert_eq!(run(&["a", "b", "b"]), (true, 2));
    assert_eq!(run(&["a", "b", "c", "d", "d"]), (false, 3));
}

#[test]
fn a_body_that_only_claims_to_check_its_loss_does_not_start_unconfirmed() {
    for confirm in [plaintool::Confirm::Writes, plaintool::Confirm::Destructive] {
        let tool = builder("drop", Effect::Discards)
            .checks_loss()
            .run_blocking(|_| Ok("written"));
        let client = Server::new("test")
            .confirm(confirm)
            .tools([tool])
            .test_client();
        for client in [client.declining(), client.without_asking()] {
            failure(client.call("drop", json!({})), ErrorType::NotConfirmed);
        }
        assert_eq!(client.call("drop", json!({})).unwrap()["result"], "written");
    }
}

#[test]
fn a_second_try_after_a_failure_is_told_the_truth() {
    let retry = |first: Error| {
        let first = Arc::new(Mutex::new(Some(first)));
        let tool = builder("add", Effect::Adds)
            .run_blocking(move |_| first.lock().unwrap().take().map_or(Ok(1), Err));
        let client = client([tool]);
        let held = client.without_asking().call("add", json!({})).unwrap_err();
        with_token(&client, "add", &held).unwrap_err();
        let second = with_token(&client, "add", &held);
        failure(with_token(&client, "add", &held), ErrorType::NotConfirmed);
        second
    };
    let locked = Error::unavailable("It is locked.");
    assert_eq!(retry(locked.clone().unchanged()).unwrap()["result"], 1);
    let told = failure(retry(locked), ErrorType::NotConfirmed);
    assert!(
        told.contains("It is locked.") && !told.contains("may have"),
        "{told}"
    );
    assert_mentions(
        &failure(retry(Error::internal("private")), ErrorType::NotConfirmed),
        &["may have been made"],
    );
}
