//! Code around every call.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use plaintool::{Effect, ErrorType, prelude::*};

use crate::support::*;

fn server() -> Server {
    let write = builder("add", Effect::Adds)
        .param(param::<u8>("count").default(1))
        .run_blocking(|call| call.arg::<u8>("count"));
    Server::new("test").tools([write])
}

#[test]
fn hooks_nest_around_a_confirmed_call_and_see_its_arguments_and_result() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let mut server = server();
    for name in ["outer", "inner"] {
        let seen = seen.clone();
        server = server.hook(move |call| {
            let seen = seen.clone();
            async move {
                seen.lock()
                    .unwrap()
                    .push(format!("{name} {} {}", call.tool(), call.arguments()));
                let outcome = call.run().await?;
                seen.lock()
                    .unwrap()
                    .push(format!("{name} {}", outcome.json()));
                Ok(outcome)
            }
        });
    }
    let client = server.test_client();
    failure(
        client.declining().call("add", json!({})),
        ErrorType::NotConfirmed,
    );
    client.call("add", json!({"count": "2"})).unwrap();
    assert_eq!(
        *seen.lock().unwrap(),
        [
            r#"outer add {"count":2}"#,
            r#"inner add {"count":2}"#,
            r#"inner {"result":2}"#,
            r#"outer {"result":2}"#
        ]
    );
}

#[test]
fn a_hook_that_refuses_panics_or_hangs_tells_whether_the_change_was_made() {
    let client = server()
        .timeout(Duration::from_secs(2))
        .hook(|call| async move {
            match call.arguments()["count"].as_u64() {
                Some(1) => Err(Error::forbidden("Not today.")),
                Some(2) => panic!("on purpose"),
                Some(3) => std::future::pending().await,
                _ => call.run().await.and(Err(Error::forbidden("Not for you."))),
            }
        })
        .test_client();
    let call = |count: u8| client.call("add", json!({"count": count}));
    assert_eq!(failure(call(1), ErrorType::Forbidden), "Not today.");
    assert!(!failure(call(2), ErrorType::Internal).contains("may have"));
    assert_mentions(
        &failure(call(3), ErrorType::Timeout),
        &["Nothing was changed"],
    );
    assert_mentions(
        &failure(call(4), ErrorType::Forbidden),
        &["The change was made"],
    );
}
