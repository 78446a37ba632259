//! Code as people write it before they have read the manual.

use std::{cell::Cell, error::Error as StdError, thread};

use anyhow::Context as _;
use plaintool::{ErrorType, prelude::*};
use rusqlite::Connection;

use crate::support::*;

/// List the whole numbers that the database holds, smallest first.
///
/// Use it when the user asks which numbers there are. Read-only. Returns: `items`, and `next_cursor` if there are more.
#[tool(reads, stable)]
fn list_numbers(db: &Connection, #[arg(flatten)] paging: Paging) -> Result<Page<i64>> {
    let mut select = db.prepare("SELECT n FROM numbers ORDER BY n LIMIT ? OFFSET ?")?;
    let rows = select.query_map([paging.sql_limit(), paging.sql_offset()?], |row| row.get(0))?;
    paging.page_at_offset(rows.collect::<Result<Vec<_>, _>>()?)
}

#[test]
fn a_sqlite_connection_is_state_and_pages_by_limit_and_offset() {
    let db = Connection::open_in_memory().unwrap();
    db.execute_batch("CREATE TABLE numbers(n); INSERT INTO numbers VALUES (1), (2), (3), (4)")
        .unwrap();
    let client = Server::new("test")
        .state(db)
        .tools(tools![list_numbers])
        .test_client();
    let first = client.call("list_numbers", json!({"limit": 2})).unwrap();
    assert_eq!(first["items"], json!([1, 2]));
    let last = client.call(
        "list_numbers",
        json!({"limit": 2, "cursor": first["next_cursor"]}),
    );
    assert_eq!(last.unwrap(), json!({"items": [3, 4]}));
}

/// Count this visit in a cell that only one thread may touch at a time.
///
/// Use it only from the tests of the library's locks. Read-only. Returns: the visits so far.
#[tool(reads, stable)]
fn visit(visits: &Cell<u32>) -> u32 {
    let before = visits.get();
    thread::sleep(std::time::Duration::from_millis(1));
    visits.set(before + 1);
    before + 1
}

#[test]
fn readers_of_state_that_is_not_sync_take_turns() {
    let client = Server::new("test")
        .state(Cell::new(0_u32))
        .tools(tools![visit])
        .test_client();
    let calls: Vec<_> = (0..20).map(|_| client.start("visit", json!({}))).collect();
    let mut counts: Vec<_> = calls
        .iter()
        .map(|call| call.wait().unwrap()["result"].as_u64().unwrap())
        .collect();
    counts.sort_unstable();
    assert_eq!(counts, Vec::from_iter(1..=20));
}

fn look_up(id: u8) -> Result<()> {
    Err(Error::not_found(format!("No customer has id {id}.")).code("NO_CUSTOMER"))
}

/// Look a customer up, in a program whose errors are all anyhow's.
///
/// Use it only from the tests of the library's errors, which want it to fail. Read-only. Returns: nothing.
#[tool(reads, stable)]
fn with_anyhow(
    /// The customer's number, in digits.
    id: String,
) -> anyhow::Result<()> {
    let found = || anyhow::Ok(look_up(id.parse()?)?);
    found().context("a note for programmers")
}

/// Look a customer up, in a program whose errors are all boxed.
///
/// Use it only from the tests of the library's errors, which want it to fail. Read-only. Returns: nothing.
#[tool(reads, stable)]
async fn with_a_box(
    /// The customer's number, in digits.
    id: String,
) -> Result<(), Box<dyn StdError>> {
    Ok(look_up(id.parse()?)?)
}

#[test]
fn an_error_for_the_model_survives_anyhow_and_a_box_and_any_other_stays_private() {
    let client = client(tools![with_anyhow, with_a_box]);
    for tool in ["with_anyhow", "with_a_box"] {
        let error = client.call(tool, json!({"id": "7"})).unwrap_err();
        assert_eq!(
            (error.error_type(), error.message(), &*error.error_code()),
            (ErrorType::NotFound, "No customer has id 7.", "NO_CUSTOMER")
        );
        let message = failure(client.call(tool, json!({"id": "x"})), ErrorType::Internal);
        assert!(
            !message.contains("digit") && !message.contains("programmers"),
            "{message}"
        );
    }
    let bare = Error::from(anyhow::Error::from(look_up(1).unwrap_err()));
    assert_eq!(bare.error_code(), "NO_CUSTOMER");
}

#[test]
fn an_enum_keeps_its_order_when_only_some_values_are_described() {
    #[data]
    enum Priority {
        Low,
        /// Within a day.
        Normal,
        High,
    }

    let tool = &client([echo([param::<Priority>("priority")])]).tools()[0];
    let expected = json!({
        "type": "string",
        "enum": ["Low", "Normal", "High"],
        "description": "Something to test with. \"Normal\": Within a day.",
    });
    assert_eq!(tool["inputSchema"]["properties"]["priority"], expected);
}
