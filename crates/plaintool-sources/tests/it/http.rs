//! The HTTP source, against a loopback mock.

mod bodies;
mod completeness;
mod gateways;
mod paging;
mod writes;

use plaintool::ErrorType::{
    Forbidden, InvalidInput, NotFound, NotSupported, Precondition, Timeout, TooLarge, Unavailable,
};
use plaintool::testing::TestClient;
use serde_json::json;

use crate::support::{Api, Project, Response, fails, param, tool};

const KEY: &str = "ca@na/ry+key";

fn config(tools: &str) -> String {
    let source = "base_url = '${API}/v1/'\nheaders.Authorization = 'Bearer ${ACCESS}'\nquery.key = '${ACCESS}'";
    format!("name = 'x'\n[sources.s]\nkind = 'http'\n{source}\n{tools}")
}

fn client(api: &Api, tools: &str) -> TestClient {
    Project::new()
        .with("API", &api.url)
        .with("ACCESS", KEY)
        .client(&config(tools))
}

/// `get` reads the path that it is given, and `post` adds to it.
fn plain_tools() -> String {
    let keys = format!(
        "path = '/{{to}}'\n{}",
        param("to", "string", "default = 'x'")
    );
    tool("get", "reads", &keys) + &tool("post", "adds", &format!("method = 'post'\n{keys}"))
}

#[test]
fn each_value_is_encoded_for_its_place() {
    let api = Api::start(|_| Response::new(204, ""));
    let list = "items = { type = 'string' }, required = false";
    let keys = [
        "method = 'PUT'\npath = '/items/{id}/tags'\nbody = { source = 'agent', meta = { v = 1 } }\n".into(),
        param("id", "string", ""),
        param("page", "integer", "in = 'query', required = false"),
        param("tags", "array", &format!("in = 'query', name = 'filter[tag]', {list}")),
        param("fields", "array", &format!("in = 'query', style = 'comma', {list}")),
        param("trace", "string", "in = 'header', name = 'X-Trace', required = false"),
        param("note", "string", "name = '/meta/note', required = false"),
        param("owner", "integer", "required = false, nullable = true"),
    ];
    let client = client(&api, &tool("put", "sets", &keys.concat()));
    let all = json!({"id": "a/b?c%", "tags": ["x y", "&"], "fields": ["a,b", "c"], "trace": "t1", "note": "\"hi\"\n", "owner": null});
    assert_eq!(client.call("put", all).unwrap(), json!({"result": null}));
    client
        .call("put", json!({"id": "7", "tags": [], "page": null}))
        .unwrap();

    let [full, bare] = &api.received()[..] else {
        panic!("two requests")
    };
    let key = "key=ca%40na%2Fry%2Bkey";
    let query = "filter%5Btag%5D=x%20y&filter%5Btag%5D=%26&fields=a%2Cb,c";
    assert_eq!(
        full.target,
        format!("/v1/items/a%2Fb%3Fc%25/tags?{key}&{query}")
    );
    assert_eq!(
        full.body,
        json!({"source": "agent", "meta": {"v": 1, "note": "\"hi\"\n"}, "owner": null})
    );
    assert_eq!(
        [
            &full.method,
            &full.headers["x-trace"],
            &full.headers["authorization"]
        ],
        ["PUT", "t1", "Bearer ca@na/ry+key"]
    );
    assert_eq!(bare.target, format!("/v1/items/7/tags?{key}"));
    assert_eq!(bare.body, json!({"source": "agent", "meta": {"v": 1}}));

    for id in ["..", ".", "", "../admin", r"a\..\b"] {
        fails(
            client.call("put", json!({ "id": id })),
            InvalidInput,
            "`id`",
        );
    }
    fails(
        client.call("put", json!({"id": "7", "trace": "a\r\nHost: b"})),
        InvalidInput,
        "`trace`",
    );
    assert_eq!(api.received().len(), 2);
}

#[test]
fn the_chosen_part_of_the_reply_arrives_exact() {
    let reply = r#"{"data": [{"id": 1234567890123456789, "name": null, "user": {"login": "ann"}, "noise": 1}], "x": 0}"#;
    let api = Api::start(move |request| {
        Response::new(
            200,
            if request.target.contains("text") {
                "plain words"
            } else {
                reply
            },
        )
    });
    let picking = tool(
        "pick",
        "reads",
        "path = '/x'\nselect = '/data'\nfields = ['id', 'name', '/user/login', 'absent']",
    );
    let client = client(
        &api,
        &[
            picking,
            tool("wrong", "reads", "path = '/x'\nselect = '/rows'"),
            plain_tools(),
        ]
        .concat(),
    );
    let expected = json!({"result": [{"id": "1234567890123456789", "name": null, "user_login": "ann"}], "note": "The API's reply has no field `absent`."});
    assert_eq!(client.call("pick", json!({})).unwrap(), expected);
    assert_eq!(
        client.call("get", json!({"to": "text"})).unwrap()["result"],
        "plain words"
    );
    fails(
        client.call("wrong", json!({})),
        Unavailable,
        "no value at /rows",
    );
}

#[test]
fn statuses_become_error_types() {
    let api = Api::start(|request| {
        Response::new(
            request.target[4..7].parse().unwrap(),
            json!({"message": "the reason"}),
        )
    });
    let client = client(&api, &plain_tools());
    for (status, error_type) in [
        (400, InvalidInput),
        (401, Forbidden),
        (403, Forbidden),
        (404, NotFound),
        (405, NotSupported),
        (409, Precondition),
        (413, TooLarge),
        (422, InvalidInput),
        (429, Unavailable),
        (500, Unavailable),
        (504, Timeout),
    ] {
        let error = fails(
            client.call("get", json!({"to": status.to_string()})),
            error_type,
            "the reason",
        );
        assert_eq!(error.error_code(), format!("HTTP_{status}"));
    }
}

#[test]
fn an_echoed_secret_appears_in_no_result() {
    let api = Api::start(|request| {
        let echo = json!([request.target, request.headers["authorization"]])
            .to_string()
            .replace('/', "\\/");
        match &request.target[4..7] {
            "cut" => Response::new(500, "x".repeat(295) + KEY),
            status => Response::new(status.parse().unwrap(), echo),
        }
    });
    let client = client(&api, &plain_tools());
    let get = |to| client.call("get", json!({ "to": to }));
    let seen = [
        fails(
            get("500"),
            Unavailable,
            "500 Internal Server Error: [\"/v1/500?key=",
        )
        .to_string(),
        fails(get("cut"), Unavailable, "xxx").to_string(),
        fails(get("000"), Unavailable, "did not answer").to_string(),
        get("200").unwrap().to_string(),
    ];
    assert!(
        seen.iter()
            .all(|text| !text.contains("ca@") && !text.contains("ca%40")),
        "{seen:?}"
    );
}

#[test]
fn retry_after_is_honoured_for_idempotent_calls_only() {
    let api = Api::start(|request| match request.number {
        0 | 3 => Response::new(429, "").header("Retry-After", "1"),
        1 => Response::new(503, "").header("Retry-After", "Sun, 06 Nov 1994 08:49:37 GMT"),
        2 => Response::new(200, "7"),
        4 => Response::new(429, "").header("Retry-After", "86400"),
        _ => Response::new(429, "").header("Retry-After", "0"),
    });
    let client = client(&api, &plain_tools());
    let started = std::time::Instant::now();
    assert_eq!(client.call("get", json!({})).unwrap()["result"], 7);
    assert!(started.elapsed().as_secs() >= 1);
    fails(
        client.call("post", json!({})),
        Unavailable,
        "Try again in 1 s",
    );
    fails(
        client.call("get", json!({})),
        Unavailable,
        "Try again in 86400 s",
    );
    assert_eq!(api.received().len(), 5);
    fails(client.call("get", json!({})), Unavailable, "429");
    assert_eq!(api.received().len(), 8);
}

#[test]
fn redirects_stay_within_the_origin() {
    let other = Api::start(|_| Response::new(200, "{}"));
    let elsewhere = other.url.clone();
    let api = Api::start(
        move |request| match request.target.split('?').next().unwrap() {
            "/v1/away" => {
                Response::new(307, "").header("Location", &format!("{elsewhere}{}", request.target))
            }
            "/v1/loop" => Response::new(302, "").header("Location", "loop"),
            "/here" => Response::new(
                200,
                json!([
                    request.method,
                    request.headers.contains_key("authorization")
                ]),
            ),
            path => Response::new(path[4..].parse().unwrap(), "").header("Location", "/here"),
        },
    );
    let client = client(&api, &plain_tools());
    let call = |tool, to| client.call(tool, json!({ "to": to }));
    assert_eq!(call("get", "302").unwrap()["result"], json!(["GET", true]));
    assert_eq!(
        call("post", "308").unwrap()["result"],
        json!(["POST", true])
    );
    assert_eq!(call("post", "303").unwrap()["result"], json!(["GET", true]));
    fails(call("post", "302"), Unavailable, "may have been made");
    fails(call("get", "loop"), Unavailable, "too many");
    fails(call("get", "away"), Forbidden, "another origin");
    assert!(other.received().is_empty());
}

#[test]
fn a_huge_reply_is_refused_with_advice() {
    let api = Api::start(|request| {
        Response::new(
            200,
            "x".repeat(if request.target.contains("5mb") {
                5 << 20
            } else {
                500_000
            }),
        )
    });
    let client = client(&api, &plain_tools());
    fails(
        client.call("get", json!({"to": "5mb"})),
        TooLarge,
        "narrower arguments",
    );
    fails(
        client.call("post", json!({"to": "5mb"})),
        TooLarge,
        "The request succeeded",
    );
    fails(client.call("get", json!({})), TooLarge, "");
}

#[test]
fn an_api_that_is_down_is_unavailable_and_recovers() {
    let api = Api::start(|request| Response::new(if request.number < 2 { 0 } else { 200 }, "1"));
    let client = client(&api, &plain_tools());
    assert!(api.received().is_empty());
    fails(client.call("get", json!({})), Unavailable, "Try again");
    fails(
        client.call("post", json!({})),
        Unavailable,
        "may have been made",
    );
    assert_eq!(client.call("get", json!({})).unwrap()["result"], 1);
}

#[test]
fn each_mistake_in_a_request_is_one_fault() {
    let optional = param("id", "string", "required = false");
    for (effect, keys, words) in [
        (
            "reads",
            "path = '/x/{id}'".into(),
            "`id` is not a parameter",
        ),
        (
            "reads",
            format!("path = '/x/{{id}}'\n{optional}"),
            "needs one value",
        ),
        ("reads", "path = '/x?a=1'".into(), "only a path"),
        (
            "reads",
            "path = '/x'\nmethod = 'DELETE'".into(),
            "changes things",
        ),
        (
            "reads",
            "path = '/x'\nselect = 'data.rows'".into(),
            "JSON pointer",
        ),
        (
            "reads",
            "path = '/x'\nbody = { a = 1 }".into(),
            "has no body",
        ),
        (
            "reads",
            "path = '/x'\npaging = { kind = 'page' }".into(),
            "no `param`",
        ),
        (
            "reads",
            format!("path = '/x'\n{}", param("key", "string", "")),
            "already has a value",
        ),
        (
            "reads",
            format!(
                "path = '/x'\n{}",
                param("a", "string", "in = 'header', name = 'authorization'")
            ),
            "already has",
        ),
        (
            "adds",
            "path = '/x'\nbody = { a = 1 }".into(),
            "no `method`",
        ),
    ] {
        has_one_fault(effect, &keys, words);
    }
}

#[track_caller]
fn has_one_fault(effect: &str, keys: &str, words: &str) {
    let project = Project::new()
        .with("API", "http://127.0.0.1")
        .with("ACCESS", KEY);
    let found = project.faults(&config(&tool("a", effect, keys)));
    assert!(
        found.faults.len() == 1 && found.faults[0].message.contains(words),
        "{keys}\n{found}"
    );
}

#[test]
fn a_key_that_is_one_word_is_scrubbed_where_it_is_echoed() {
    let api = Api::start(|request| match request.number {
        0 => Response::new(401, "moonbeam is unknown here"),
        _ => Response::new(
            200,
            json!({"X-Shop": "moonbeam", "own": request.headers["x-api-key"], "band": "moonbeam"}),
        ),
    });
    let source = "base_url = '${API}'\nheaders.X-Shop = '${SHOP_TOKEN}'";
    let get = tool("get", "reads", "path = '/x'\nheaders.X-Api-Key = '${OWN}'");
    let client = Project::new()
        .with("API", &api.url)
        .with("SHOP_TOKEN", "moonbeam")
        .with("OWN", "p0Lm-77xq")
        .client(&format!(
            "name = 'x'\n[sources.s]\nkind = 'http'\n{source}\n{get}"
        ));
    fails(
        client.call("get", json!({})),
        Forbidden,
        "[redacted] is unknown",
    );
    assert_eq!(
        client.call("get", json!({})).unwrap()["result"],
        json!({"X-Shop": "[redacted]", "own": "[redacted]", "band": "moonbeam"})
    );
}
