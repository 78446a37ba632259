//! Forms, and one argument as the whole body.

use serde_json::{Value, json};

use super::{client, has_one_fault};
use crate::support::{Api, Received, Response, param, tool};

const FORM: &str = "headers.Content-Type = 'application/x-www-form-urlencoded; charset=utf-8'\n";

fn sent(keys: &[&str], arguments: Value) -> Received {
    let api = Api::start(|_| Response::new(204, ""));
    let keys = format!("method = 'PATCH'\npath = '/x'\n{}", keys.concat());
    client(&api, &tool("send", "sets", &keys))
        .call("send", arguments)
        .unwrap();
    api.received().remove(0)
}

#[test]
fn a_form_is_encoded() {
    let strings = "items = { type = 'string' }";
    let request = sent(
        &[
            FORM,
            "body = { live = true }\n",
            &param("text", "string", ""),
            &param("tags", "array", strings),
            &param("ids", "array", &format!("style = 'comma', {strings}")),
            &param("meta", "object", ""),
        ],
        json!({"text": "a&b=ü c", "tags": ["x", "y"], "ids": ["1", "2"], "meta": {"lines": [{"n": 1}]}}),
    );
    assert_eq!(
        request.text,
        "live=true&text=a%26b%3D%C3%BC+c&tags=x&tags=y&ids=1%2C2&meta%5Blines%5D%5B0%5D%5Bn%5D=1"
    );
    assert!(request.headers["content-type"].starts_with("application/x-www-form-urlencoded"));
}

#[test]
fn a_parameter_without_a_name_is_the_whole_body() {
    let patch = "headers.Content-Type = 'application/json-patch+json'\n";
    for (header, kind, value, expected) in [
        ("", "object", json!({"a": null}), r#"{"a":null}"#),
        (
            patch,
            "array",
            json!([{"op": "remove"}]),
            r#"[{"op":"remove"}]"#,
        ),
        ("", "string", json!("hi"), r#""hi""#),
        (
            "headers.Content-Type = 'text/csv'\n",
            "string",
            json!("a,\"b\"\n"),
            "a,\"b\"\n",
        ),
        (FORM, "object", json!({"a": "b c"}), "a=b+c"),
    ] {
        let items = if kind == "array" {
            ", items = { type = 'object' }"
        } else {
            ""
        };
        let whole = param("whole", kind, &format!("name = ''{items}"));
        assert_eq!(
            sent(&[header, &whole], json!({ "whole": value })).text,
            expected
        );
    }
}

#[test]
fn a_body_that_cannot_be_sent_is_a_fault() {
    let whole = param("whole", "object", "name = ''");
    let other = param("other", "string", "");
    for (keys, words) in [
        (format!("{whole}{other}"), "whole body"),
        (format!("{other}{whole}"), "whole body"),
        (format!("body = {{ a = 1 }}\n{whole}"), "whole body"),
        (
            param("whole", "string", "name = '', in = 'query'"),
            "without a name",
        ),
        (
            format!("headers.Content-Type = 'multipart/form-data'\n{other}"),
            "multipart",
        ),
    ] {
        let keys = format!("method = 'POST'\npath = '/x'\n{keys}");
        has_one_fault("adds", &keys, words);
    }
}

#[test]
fn an_empty_string_is_sent_only_where_it_can_be_meant() {
    let optional = "in = 'query', required = false";
    let request = sent(
        &[
            &param("count", "integer", optional),
            &param(
                "state",
                "string",
                &format!("enum = ['open', 'closed'], {optional}"),
            ),
            &param("text", "string", optional),
        ],
        json!({"count": "", "state": "", "text": ""}),
    );
    assert_eq!(
        ["count", "state", "text"].map(|name| request.query(name)),
        [None, None, Some("")]
    );
}
