//! What a write loses can be worked out by async code.

use std::time::Duration;

use plaintool::{Confirm, Effect, ErrorType, prelude::*, testing::TestClient};

use crate::support::*;

struct Rows(u32);

async fn rows(rows: &Rows, wait: &u64) -> anyhow::Result<Option<String>> {
    tokio::time::sleep(Duration::from_millis(*wait)).await;
    Ok((rows.0 > 0).then(|| format!("{} rows", rows.0)))
}

/// Empty the table, in a program that talks to its database without blocking.
///
/// Use it only from the tests of the library. Changes: removes every row. Returns: how many there were.
#[tool(discards, stable, loses = rows)]
async fn clear_async(
    rows: &mut Rows,
    /// Milliseconds that the count takes.
    #[arg(default = 1)]
    _wait: u64,
) -> u32 {
    std::mem::take(&mut rows.0)
}

/// Empty the table, in a program that blocks while it talks to its database.
///
/// Use it only from the tests of the library. Changes: removes every row. Returns: how many there were.
#[tool(discards, stable, loses = rows)]
fn clear_plain(
    rows: &mut Rows,
    /// Milliseconds that the count takes.
    #[arg(default = 1)]
    _wait: u64,
) -> u32 {
    std::mem::take(&mut rows.0)
}

const TOOLS: [&str; 2] = ["clear_async", "clear_plain"];

fn table(confirm: Confirm) -> Server {
    let add = builder("add", Effect::Adds)
        .state_mut::<Rows>()
        .run_blocking(|mut call| {
            let mut rows = call.state_mut::<Rows>()?;
            rows.0 += 1;
            Ok(rows.0)
        });
    let server = Server::new("table").state(Rows(2)).confirm(confirm);
    server.tools(tools![clear_async, clear_plain]).tools([add])
}

fn confirmed(client: &TestClient, tool: &str, held: &Error) -> Result<Value> {
    client.call(tool, json!({"confirmation": held.confirmation().unwrap()}))
}

#[test]
fn the_loss_is_named_and_is_worked_out_again_before_the_write() {
    for tool in TOOLS {
        let client = table(Confirm::Destructive).test_client().without_asking();
        let first = client.call(tool, json!({})).unwrap_err();
        assert_mentions(first.message(), &["Loses: 2 rows"]);
        client.call("add", json!({})).unwrap();
        let second = confirmed(&client, tool, &first).unwrap_err();
        assert_mentions(second.message(), &["Loses: 3 rows"]);
        assert_eq!(confirmed(&client, tool, &second).unwrap()["result"], 3);
        assert_eq!(client.call(tool, json!({})).unwrap()["result"], 0);
    }
}

#[test]
fn it_is_not_worked_out_when_nobody_is_asked() {
    for tool in TOOLS {
        let client = table(Confirm::Host).test_client();
        assert_eq!(
            client.call(tool, json!({"wait": 3_600_000})).unwrap()["result"],
            2
        );
    }
}

#[test]
fn one_that_never_ends_is_stopped_and_lets_go_of_the_state() {
    for tool in TOOLS {
        let client = table(Confirm::Destructive)
            .timeout(Duration::from_secs(2))
            .test_client();
        failure(
            client.call(tool, json!({"wait": 3_600_000})),
            ErrorType::Timeout,
        );
        assert_eq!(client.call("add", json!({})).unwrap()["result"], 3);
    }
}
