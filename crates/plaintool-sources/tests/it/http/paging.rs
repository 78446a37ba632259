//! Each way in which an API pages a list.

use plaintool::ErrorType::Unavailable;
use serde_json::{Value, json};

use super::client;
use crate::support::{Api, Received, Response, column, fails, pages, tool};

const TOTAL: usize = 7;

/// The API's page of three that starts at `start`, and where the next one starts.
pub fn three_from(start: usize) -> (Vec<Value>, Option<usize>) {
    let items = (start..TOTAL)
        .take(3)
        .map(|id| json!({ "id": id }))
        .collect();
    (items, Some(start + 3).filter(|next| *next < TOTAL))
}

pub fn number(request: &Received, name: &str) -> Option<usize> {
    request.query(name).map(|value| value.parse().unwrap())
}

/// Whatever our page size, every item comes once, and no page is empty.
pub fn assert_complete(
    keys: &str,
    answer: impl Fn(&Received) -> Response + Send + Sync + 'static,
) -> Api {
    let api = Api::start(answer);
    let client = client(
        &api,
        &tool("list", "reads", &format!("path = '/items'\n{keys}")),
    );
    for limit in [1, 2, 3, 7, 20] {
        let pages = pages(&client, "list", json!({ "limit": limit }));
        assert_eq!(column(&pages, "id"), Vec::from_iter(0..TOTAL));
        assert_eq!(pages.len(), TOTAL.div_ceil(limit));
    }
    api
}

#[test]
fn by_a_token_in_the_query() {
    assert_complete(
        "select = '/data'\npaging = { kind = 'cursor', param = 'after', next = '/meta/next' }",
        |request| {
            let (items, next) = three_from(number(request, "after").unwrap_or(0));
            Response::new(
                200,
                json!({"data": items, "meta": {"next": next.map_or(String::new(), |next| next.to_string())}}),
            )
        },
    );
}

#[test]
fn by_a_token_in_the_body() {
    let paging =
        "paging = { kind = 'cursor', param = 'start', next = '/last', has_more = '/more' }";
    assert_complete(
        &format!("method = 'POST'\nselect = '/data'\n{paging}"),
        |request| {
            let start = request.body["start"].as_u64().unwrap_or(0) as usize;
            let (items, next) = three_from(start);
            Response::new(
                200,
                json!({"data": items, "last": start + 3, "more": next.is_some()}),
            )
        },
    );
}

#[test]
fn by_the_last_items_id() {
    assert_complete(
        "select = '/data'\npaging = { kind = 'last', param = 'after', next = '/id', has_more = '/more' }\nfields = ['id']",
        |request| {
            let (items, next) = three_from(number(request, "after").map_or(0, |id| id + 1));
            Response::new(200, json!({"data": items, "more": next.is_some()}))
        },
    );
}

#[test]
fn by_page_number() {
    assert_complete("paging = { kind = 'page', param = 'page' }", |request| {
        Response::new(
            200,
            json!(three_from(3 * (number(request, "page").unwrap_or(1) - 1)).0),
        )
    });
}

#[test]
fn by_offset() {
    assert_complete("paging = { kind = 'offset', param = 'skip' }", |request| {
        Response::new(
            200,
            json!(three_from(number(request, "skip").unwrap_or(0)).0),
        )
    });
}

#[test]
fn by_a_link_which_cannot_replace_the_sources_values() {
    let api = assert_complete("paging = { kind = 'link' }", |request| {
        let (items, next) = three_from(number(request, "from").unwrap_or(0));
        let next = next.map(|next| format!(", </elsewhere?key=other&from={next}>; rel=\"next\""));
        Response::new(200, json!(items)).header(
            "Link",
            &format!("</first>; rel=\"first\"{}", next.unwrap_or_default()),
        )
    });
    let is_ours =
        |request: &Received| request.target.contains("key=ca") && !request.target.contains("other");
    assert!(api.received().iter().all(is_ours));
}

#[test]
fn a_list_that_the_api_does_not_page_is_paged_here() {
    assert_complete("limit = 5", |_| {
        Response::new(
            200,
            Value::from_iter((0..TOTAL).map(|id| json!({ "id": id }))),
        )
    });
}

#[test]
fn an_api_that_never_advances_is_an_error() {
    let api = Api::start(|_| Response::new(200, json!({"data": [{"id": 1}], "next": "same"})));
    let token = "path = '/x'\nselect = '/data'\npaging = { kind = 'cursor', param = 'after', next = '/next' }";
    let misnamed = "path = '/x'\nselect = '/data'\npaging = { kind = 'page', param = 'ignored' }";
    let client = client(
        &api,
        &(tool("by_token", "reads", token) + &tool("by_page", "reads", misnamed)),
    );
    fails(client.call("by_token", json!({})), Unavailable, "same page");
    fails(client.call("by_page", json!({})), Unavailable, "same page");
}
