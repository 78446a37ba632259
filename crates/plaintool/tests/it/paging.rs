use plaintool::{Effect, ErrorType, Tool, prelude::*, testing::TestClient};
use proptest::prelude::*;

use crate::support::*;

#[data]
struct Found {
    /// How many there are in all.
    total: usize,
    #[serde(flatten)]
    page: Page<String>,
}

/// Lists `rows`, by offset or by key.
fn lister(rows: Vec<String>, by_key: bool) -> Tool {
    builder("list", Effect::Reads)
        .param(param::<Option<String>>("filter"))
        .paged(20)
        .output::<Found>()
        .run_blocking(move |call| {
            let paging = call.paging()?;
            let page = if by_key {
                let from = paging.after::<usize>()?.map_or(0, |last| last + 1);
                paging
                    .page_by_key(rows.iter().cloned().enumerate().skip(from), |(index, _)| {
                        *index
                    })?
                    .map(|(_, row)| row)
            } else {
                paging.page(rows.iter().cloned())?
            };
            Ok(Found {
                total: rows.len(),
                page,
            })
        })
}

fn all_pages(client: &TestClient, limit: u32) -> Vec<Value> {
    let first = client.call("list", json!({"limit": limit})).unwrap();
    let next = |page: &Value| {
        Some(
            client
                .call(
                    "list",
                    json!({"cursor": page.get("next_cursor")?, "limit": limit}),
                )
                .unwrap(),
        )
    };
    std::iter::successors(Some(first), next).collect()
}

fn numbers(count: usize) -> Vec<String> {
    (0..count).map(|number| number.to_string()).collect()
}

#[test]
fn a_page_has_twenty_items_and_the_last_has_no_cursor() {
    let client = client([lister(numbers(40), false)]);
    let first = client.call("list", json!({})).unwrap();
    assert_eq!(first["items"], json!(numbers(20)));
    let last = client
        .call("list", json!({"cursor": first["next_cursor"]}))
        .unwrap();
    assert_eq!(last, json!({"total": 40, "items": numbers(40)[20..]}));
}

#[test]
fn no_rows_is_an_empty_list() {
    assert_eq!(
        client([lister(vec![], true)])
            .call("list", json!({}))
            .unwrap(),
        json!({"total": 0, "items": []})
    );
}

#[test]
fn a_cursor_works_only_with_the_arguments_that_it_came_from() {
    let client = client([lister(numbers(50), false)]);
    let cursor = client.call("list", json!({"filter": "a"})).unwrap()["next_cursor"].take();
    assert_eq!(
        client
            .call("list", json!({"limit": 1, "cursor": cursor, "filter": "a"}))
            .unwrap()["items"],
        json!(["20"])
    );
    for arguments in [
        json!({"filter": "b", "cursor": cursor}),
        json!({"cursor": cursor}),
        json!({"filter": "a", "cursor": "20"}),
    ] {
        assert_mentions(
            &failure(client.call("list", arguments), ErrorType::InvalidInput),
            &["`cursor` does not belong"],
        );
    }
}

#[test]
fn one_item_over_the_cap_is_an_error_and_never_cut() {
    let client = client([lister(vec!["small".into(), "x".repeat(2_000_000)], false)]);
    let first = client.call("list", json!({})).unwrap();
    assert_eq!(first["items"], json!(["small"]));
    assert_mentions(
        &failure(
            client.call("list", json!({"cursor": first["next_cursor"]})),
            ErrorType::TooLarge,
        ),
        &["first item"],
    );
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn pages_that_end_early_lose_and_repeat_nothing(lengths in prop::collection::vec(0..200usize, 0..60), limit in 1..40u32, by_key: bool) {
        let rows: Vec<String> = lengths.iter().enumerate().map(|(index, length)| format!("{index}{}", "x".repeat(*length))).collect();
        let pages = all_pages(&capped(lister(rows.clone(), by_key), 400), limit);
        prop_assert!(pages.iter().all(|page| page.to_string().len() <= 400));
        let listed: Vec<&Value> = pages.iter().flat_map(|page| page["items"].as_array().unwrap()).collect();
        prop_assert_eq!(json!(listed), json!(rows));
    }
}
