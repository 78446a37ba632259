//! `Server::map_error` gives a domain error its words once, however it leaves a function.

use std::{error::Error as StdError, io};

use anyhow::Context as _;
use plaintool::{Effect, ErrorType, prelude::*, testing::TestClient};

use crate::support::*;

#[derive(Debug, thiserror::Error)]
enum StoreError {
    #[error("row {0} of the private table is gone")]
    Missing(u8),
    #[error("the private disk failed")]
    Disk(#[from] io::Error),
    #[error(transparent)]
    Tool(#[from] Error),
}

#[derive(Debug, thiserror::Error)]
#[error("a private job failed")]
struct JobError(#[from] StoreError);

fn load(id: u8) -> Result<u8, StoreError> {
    match id {
        0 => Err(io::Error::other("/etc/private"))?,
        1 => Err(Error::forbidden("Not yours."))?,
        _ => Err(StoreError::Missing(id)),
    }
}

fn load_anyhow(id: u8) -> anyhow::Result<u8> {
    Ok(load(id)?)
}

macro_rules! failing {
    ($($name:ident($id:ident) -> $returned:ty $body:block)*) => {
        $(
            /// Load one row of the store, in one of the ways that programs pass errors on.
            ///
            /// Use it only from the tests of the library's errors. Read-only. Returns: the row.
            #[tool(reads, stable)]
            async fn $name(
                /// The row's number.
                $id: u8,
            ) -> $returned $body
        )*

        fn failing() -> Vec<plaintool::Tool> {
            tools![$($name),*]
        }
    };
}

failing! {
    get_plain(id) -> Result<u8> { Ok(load(id)?) }
    get_own(id) -> Result<u8, StoreError> { load(id) }
    get_cause(id) -> Result<u8, JobError> { Ok(load(id)?) }
    get_anyhow(id) -> anyhow::Result<u8> { load_anyhow(id) }
    get_through_anyhow(id) -> Result<u8> { Ok(load_anyhow(id)?) }
    get_with_context(id) -> Result<u8> { Ok(load(id).context("private").context("note")?) }
    get_there_and_back(id) -> anyhow::Result<u8> { Ok(load(id).map_err(Error::from)?) }
    get_boxed(id) -> Result<u8, Box<dyn StdError>> { Ok(load(id)?) }
    get_boxed_twice(id) -> Result<u8, Box<dyn StdError>> { Ok(load(id).map_err(Error::from)?) }
    get_sendable(id) -> Result<u8, Box<dyn StdError + Send + Sync>> { Ok(load(id)?) }
}

fn mapped(tools: impl IntoIterator<Item = plaintool::Tool>) -> Server {
    Server::new("test")
        .tools(tools)
        .map_error(|error: &StoreError| match error {
            StoreError::Missing(id) => {
                Some(Error::not_found(format!("No row {id}.")).code("NO_ROW"))
            }
            _ => None,
        })
}

#[test]
fn a_mapped_error_reaches_the_model_by_every_way_and_any_other_stays_private() {
    let client = mapped(failing()).test_client();
    for tool in failing() {
        let call = |id: u8| client.call(tool.name(), json!({"id": id}));
        let error = call(7).unwrap_err();
        assert_eq!(
            (error.error_type(), error.message(), &*error.error_code()),
            (ErrorType::NotFound, "No row 7.", "NO_ROW"),
            "{}",
            tool.name()
        );
        assert_eq!(failure(call(1), ErrorType::Forbidden), "Not yours.");
        assert!(!failure(call(0), ErrorType::Internal).contains("private"));
        assert_mentions(call(0).unwrap_err().cause().unwrap(), &["/etc/private"]);
    }
}

#[test]
fn a_mapping_belongs_to_its_server() {
    let _other = mapped(failing()).test_client();
    failure(
        client(failing()).call("get_own", json!({"id": 7})),
        ErrorType::Internal,
    );
}

fn get(body: fn() -> Result<u8>) -> Server {
    mapped([builder("get", Effect::Reads).run_blocking(move |_| body())])
}

fn error_of(server: Server) -> Error {
    server.test_client().call("get", json!({})).unwrap_err()
}

#[test]
fn an_error_that_is_anyhow_s_context_is_mapped() {
    let server = get(|| Ok(None.context(StoreError::Missing(3))?));
    assert_eq!(error_of(server).message(), "No row 3.");
}

#[test]
fn another_crate_s_error_is_mapped_where_the_one_around_it_is_not() {
    let server = get(|| Ok(load(0)?)).map_error(|_: &io::Error| Error::unavailable("Try later."));
    assert_eq!(error_of(server).message(), "Try later.");
}

#[test]
fn a_code_that_the_tool_sets_is_kept() {
    let server = get(|| load(7).map_err(|error| Error::from(error).code("MINE")));
    assert_eq!(error_of(server).error_code(), "MINE");
}

#[test]
fn a_mapping_that_panics_is_an_internal_error() {
    let server = get(|| Ok(load(0)?)).map_error(|_: &io::Error| -> Error { panic!("private") });
    assert_eq!(error_of(server).error_type(), ErrorType::Internal);
}

#[test]
fn a_write_that_is_declared_unchanged_keeps_its_confirmation() {
    let tool = builder("put", Effect::Adds)
        .run_blocking(|_| load(7).map_err(|error| Error::from(error).unchanged()));
    let client: TestClient = mapped([tool]).test_client().without_asking();
    let held = client.call("put", json!({})).unwrap_err();
    for _ in 0..2 {
        let again = client.call("put", json!({"confirmation": held.confirmation().unwrap()}));
        assert_eq!(failure(again, ErrorType::NotFound), "No row 7.");
    }
}

/// Remove one row of the store, so that it can no longer be loaded.
///
/// Use it only from the tests of the library's errors. Changes: removes the row. Returns: nothing.
#[tool(discards, stable, loses = row)]
async fn remove_row(
    /// The row's number.
    _id: u8,
) {
}

fn row(id: &u8) -> Result<Option<String>, Box<dyn StdError>> {
    Ok(Some(load(*id)?.to_string()))
}

#[test]
fn the_error_of_a_loses_function_is_mapped() {
    let client = mapped(tools![remove_row]).test_client();
    let call = |id: u8| client.call("remove_row", json!({"id": id}));
    assert_eq!(failure(call(7), ErrorType::NotFound), "No row 7.");
    failure(call(0), ErrorType::Internal);
}
