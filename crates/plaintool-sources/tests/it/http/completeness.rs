//! A result is complete, or says what it leaves out.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use plaintool::ErrorType::{InvalidInput, NotFound, Unavailable};
use serde_json::{Value, json};

use super::paging::{assert_complete, number, three_from};
use super::{client, config};
use crate::support::{Api, Project, Response, column, fails, pages, param, tool};

fn list(
    keys: &str,
    answer: impl Fn() -> Response + Send + Sync + 'static,
) -> plaintool::Result<Value> {
    let api = Api::start(move |_| answer());
    client(
        &api,
        &tool("list", "reads", &format!("path = '/items'\n{keys}")),
    )
    .call("list", json!({}))
}

#[test]
fn a_refusal_of_the_page_past_the_last_ends_the_list() {
    for (status, body) in [
        (404, ""),
        (416, ""),
        (204, ""),
        (400, r#"{"code": "rest_post_invalid_page_number"}"#),
    ] {
        for (kind, step) in [("page", 3), ("offset", 1)] {
            assert_complete(
                &format!("paging = {{ kind = '{kind}', param = 'at', first = 0 }}"),
                move |request| match three_from(step * number(request, "at").unwrap_or(0)).0 {
                    items if items.is_empty() => Response::new(status, body),
                    items => Response::new(200, json!(items)),
                },
            );
        }
    }
}

#[test]
fn other_refusals_do_not_end_a_list() {
    let by_page = "paging = { kind = 'page', param = 'page' }";
    fails(list(by_page, || Response::new(404, "")), NotFound, "404");
    for (keys, status, error_type) in [
        (by_page, 422, InvalidInput),
        (by_page, 500, Unavailable),
        ("limit = 5", 404, NotFound),
    ] {
        let api = Api::start(move |request| match request.number {
            0 => Response::new(200, "[1]").header("Link", "<?page=2>; rel=next"),
            _ => Response::new(status, "Only the first results are available"),
        });
        let client = client(
            &api,
            &tool("list", "reads", &format!("path = '/x'\n{keys}")),
        );
        fails(client.call("list", json!({})), error_type, "Only the first");
    }
}

#[test]
fn no_content_is_an_empty_list() {
    let keys = "limit = 5\nselect = '/data'";
    assert_eq!(
        list(keys, || Response::new(204, "")).unwrap(),
        json!({"items": []})
    );
    assert_eq!(
        list(keys, || Response::new(200, "{}")).unwrap(),
        json!({"items": []})
    );
    fails(list(keys, || Response::new(202, "")), Unavailable, "202");
    fails(
        list(keys, || Response::new(200, r#"{"error": 1}"#)),
        Unavailable,
        "also says `error`",
    );
}

#[test]
fn links_are_followed_without_paging() {
    for place in ["header", "next", "@odata.nextLink", "_links"] {
        assert_complete("limit = 5\nselect = '/data'", move |request| {
            let (items, next) = three_from(number(request, "from").unwrap_or(0));
            let next = next.map(|next| format!("/v1/items?from={next}"));
            match (place, next) {
                ("header", Some(next)) => Response::new(200, json!({"data": items}))
                    .header("Link", &format!("<{next}>; rel=next")),
                ("_links", next) => Response::new(
                    200,
                    json!({"data": items, "_links": {"next": {"href": next}}}),
                ),
                (_, next) => Response::new(200, json!({"data": items, place: next, "total": 7})),
            }
        });
    }
}

#[test]
fn a_sign_of_pages_that_cannot_be_fetched_is_an_error_or_a_note() {
    for (member, header) in [
        (r#""has_more": true"#, "X-A"),
        (r#""nextPageToken": "abc""#, "X-A"),
        (r#""meta": {"pagination": {"total_pages": 3}}"#, "X-A"),
        (r#""total": 131"#, "X-A"),
        (r#""a": 1"#, "X-Total-Count"),
        (r#""a": 1"#, "X-Next-Page"),
        (r#""a": 1"#, "Content-Range"),
    ] {
        let answer = move || {
            Response::new(200, format!(r#"{{"data": [1], {member}}}"#)).header(header, "131")
        };
        for keys in [
            "limit = 5",
            "paging = { kind = 'link' }",
            "paging = { kind = 'cursor', param = 'a', next = '/nxet' }",
        ] {
            fails(
                list(&format!("select = '/data'\n{keys}"), answer),
                Unavailable,
                "incomplete",
            );
        }
        let whole = list("select = '/data'", answer).unwrap();
        assert!(
            whole["note"].as_str().unwrap().contains("only one page"),
            "{whole}"
        );
        assert_eq!(
            list("select = '/data'\npaging.kind = 'none'", answer).unwrap(),
            json!({"items": [1]})
        );
    }
    let by_id = "paging = { kind = 'last', param = 'after', next = '/di' }";
    fails(
        list(by_id, || Response::new(200, r#"[{"id": 1}]"#)),
        Unavailable,
        "`/di`",
    );
}

#[test]
fn a_whole_list_is_not_taken_for_a_page() {
    for members in [
        r#""total": 1, "next": null"#,
        r#""id": 7, "total": 2500"#,
        r#""has_more": false, "next_cursor": "x""#,
    ] {
        let answer = move || Response::new(200, format!(r#"{{"data": [1], {members}}}"#));
        assert_eq!(
            list("select = '/data'\nlimit = 5", answer).unwrap(),
            json!({"items": [1]})
        );
    }
}

#[test]
fn a_call_that_reaches_its_cap_of_requests_gives_a_cursor() {
    let api = Api::start(|request| {
        let page = number(request, "page").unwrap_or(1);
        Response::new(
            200,
            if page <= 45 {
                json!([{ "id": page }])
            } else {
                json!([])
            },
        )
    });
    let client = client(
        &api,
        &tool(
            "list",
            "reads",
            "path = '/x'\npaging = { kind = 'page', param = 'page' }",
        ),
    );
    assert_eq!(
        column(&pages(&client, "list", json!({"limit": 100})), "id"),
        Vec::from_iter(1..=45)
    );
}

#[test]
fn a_misspelt_field_is_an_error_and_an_absent_one_a_note() {
    let answer = || {
        Response::new(
            200,
            r#"[{"title": "a", "user": {"login": "b"}, "closed_by": 1, "tags": []}, {"title": "c", "user": null, "due": 1}]"#,
        )
    };
    for limit in ["", "limit = 5"] {
        for (field, words) in [
            ("titel", "It has `title`"),
            ("closedBy", "It has `closed_by`"),
            ("clsd_by", "It has `closed_by`"),
            ("user.login", "It has `/user/login`"),
            ("/tags/name", "It has a list"),
        ] {
            fails(
                list(&format!("fields = ['{field}']\n{limit}"), answer),
                Unavailable,
                words,
            );
        }
        fails(
            list(&format!("fields = ['/user/lgoin']\n{limit}"), answer),
            Unavailable,
            "It has `login`",
        );
        let result = list(
            &format!("fields = ['due', '/user/login', 'closed_at']\n{limit}"),
            answer,
        )
        .unwrap();
        assert_eq!(result["note"], "The API's reply has no field `closed_at`.");
    }
}

#[test]
fn a_link_is_followed_as_it_is_and_stays_out_of_sight() {
    let api = Api::start(
        |request| match request.target.split("key=").next().unwrap() {
            "/v1/items?" => Response::new(200, r#"[{"id": 0}]"#)
                .header("Link", "</pages/9?since=2&t=a+b&t=%2F&sig=hush>; rel=next"),
            "/pages/9?since=2&t=a+b&t=%2F&sig=hush&" if !request.target.contains("open") => {
                Response::new(200, r#"[{"id": 1}]"#)
            }
            _ => Response::new(400, ""),
        },
    );
    let tools = tool(
        "list",
        "reads",
        &format!(
            "path = '/items'\nlimit = 1\nquery.status = 'open'\n{}",
            param("since", "integer", "default = 0")
        ),
    );
    let first = client(&api, &tools).call("list", json!({})).unwrap();
    let cursor = &first["next_cursor"];
    let decoded = BASE64_URL_SAFE_NO_PAD
        .decode(cursor.as_str().unwrap())
        .unwrap();
    assert!(!String::from_utf8_lossy(&decoded).contains("hush"));
    let second = client(&api, &tools).call("list", json!({ "cursor": cursor }));
    assert_eq!(second.unwrap(), json!({"items": [{"id": 1}]}));

    let stranger = Project::new()
        .with("API", &api.url)
        .with("ACCESS", "another-key")
        .client(&config(&tools));
    fails(
        stranger.call("list", json!({ "cursor": cursor })),
        InvalidInput,
        "no longer valid",
    );
}

#[test]
fn a_link_never_leads_to_another_origin() {
    let other = Api::start(|_| Response::new(200, "[]"));
    let inner = other.url.clone();
    assert_complete("limit = 5", move |request| {
        let (items, next) = three_from(number(request, "from").unwrap_or(0));
        let link = next.map(|next| format!("<{inner}/items?from={next}>; rel=next"));
        Response::new(200, json!(items)).header("Link", &link.unwrap_or_default())
    });
    let link = format!("<{}/export/2>; rel=next", other.url);
    fails(
        list("limit = 5", move || {
            Response::new(200, "[1]").header("Link", &link)
        }),
        Unavailable,
        "another origin",
    );
    assert!(other.received().is_empty());
}

#[test]
fn errors_beside_the_chosen_part_are_not_dropped() {
    let reply = |items: Value| json!({"data": {"items": items}, "errors": [{"message": "denied"}]});
    for limit in ["", "limit = 5"] {
        let keys = format!("select = '/data/items'\n{limit}");
        let failed = list(&keys, move || Response::new(200, reply(Value::Null)));
        fails(failed, Unavailable, "denied");
        let partial = list(&keys, move || Response::new(200, reply(json!([1])))).unwrap();
        assert!(partial["note"].as_str().unwrap().contains("denied"));
        let fine = json!({"data": {"items": [1]}, "errors": [], "success": true});
        let fine = list(&keys, move || Response::new(200, &fine)).unwrap();
        assert_eq!(fine.get("note"), None);
    }
}

#[test]
fn a_token_or_a_flag_under_a_rarer_name_shows_further_pages() {
    for more in [
        r#""offset": "itr7/rec9""#,
        r#""metadata": {"continue": "eyJ2"}"#,
        r#""isLast": false"#,
    ] {
        let answer = move || Response::new(200, format!(r#"{{"data": [1], {more}}}"#));
        fails(
            list("select = '/data'\nlimit = 5", answer),
            Unavailable,
            "further pages",
        );
    }
}

#[test]
fn a_list_that_changes_between_pages_loses_no_item() {
    for (later, is_noted) in [
        (&[2, 3, 4][..], false),
        (&[0, 1, 2, 3, 4], false),
        (&[1, 3, 4], true),
    ] {
        let api = Api::start(move |request| {
            let ids = if request.number == 0 {
                &[1, 2, 3, 4]
            } else {
                later
            };
            let items = ids
                .iter()
                .map(|id| json!({"id": id, "views": request.number}));
            Response::new(200, Value::from_iter(items))
        });
        let client = client(&api, &tool("list", "reads", "path = '/items'\nlimit = 2"));
        let pages = pages(&client, "list", json!({}));
        assert_eq!(column(&pages, "id"), [1, 2, 3, 4]);
        assert_eq!(pages[1].get("note").is_some(), is_noted);
    }
}
