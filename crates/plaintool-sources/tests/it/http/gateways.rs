//! What gateways and older servers do to a reply.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use plaintool::Caller;
use plaintool::ErrorType::{TooLarge, Unavailable};
use serde_json::{Value, json};

use super::{client, config, plain_tools};
use crate::support::{Api, Project, Response, fails, tool};

fn get(header: &'static str, value: &'static str, body: &[u8]) -> plaintool::Result<Value> {
    let body = body.to_vec();
    let api = Api::start(move |_| Response::bytes(200, &body).header(header, value));
    Ok(client(&api, &plain_tools()).call("get", json!({}))?["result"].take())
}

fn all_of(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_compressed_reply_is_read_and_capped_by_its_real_size() {
    let gzip = |text: &[u8]| all_of(GzEncoder::new(text, Compression::fast()));
    for (coding, body) in [
        ("gzip", gzip(b"[1]")),
        (
            "deflate",
            all_of(ZlibEncoder::new(&b"[1]"[..], Compression::fast())),
        ),
        ("br", b"\x0b\x01\x80[1]\x03".to_vec()),
        ("UTF-8", b"[1]".to_vec()),
    ] {
        assert_eq!(get("Content-Encoding", coding, &body).unwrap(), json!([1]));
    }
    assert_eq!(get("Content-Encoding", "gzip", b"").unwrap(), Value::Null);
    fails(
        get("Content-Encoding", "gzip", &gzip(&vec![b' '; 5 << 20])),
        TooLarge,
        "larger than",
    );
    fails(
        get("Content-Encoding", "gzip", &gzip(b"[1, 2, 3]")[..14]),
        Unavailable,
        "cannot be read",
    );
    fails(get("Content-Encoding", "zstd", b"x"), Unavailable, "zstd");
}

#[test]
fn text_is_read_in_its_character_set() {
    for (content_type, body, expected) in [
        (
            "application/json; charset=ISO-8859-1",
            &b"[\"M\xfcnchen\"]"[..],
            json!(["München"]),
        ),
        (
            "text/plain; charset=\"Shift_JIS\"",
            b"\x93\x8c\x8b\x9e",
            json!("東京"),
        ),
        ("application/json", b"\xff\xfe[\x001\x00]\x00", json!([1])),
        (
            "application/json",
            br#"{"\ud83d": "a\ud83d", "b": "\ud83d\ude00"}"#,
            json!({"\u{fffd}": "a\u{fffd}", "b": "😀"}),
        ),
        ("image/png", b"\x89PNG", json!({"base64": "iVBORw=="})),
    ] {
        assert_eq!(get("Content-Type", content_type, body).unwrap(), expected);
    }
}

#[test]
fn a_web_page_is_no_success_unless_it_was_asked_for() {
    fails(
        get("Content-Type", "text/html", b"<body>Sign in</body>"),
        Unavailable,
        "web page",
    );
    fails(
        get("Content-Type", "application/json", b"\n<!DOCTYPE html>"),
        Unavailable,
        "web page",
    );
    assert_eq!(
        get("Content-Type", "text/html", b"[1]").unwrap(),
        json!([1])
    );
    let api = Api::start(|_| Response::new(200, "<html>"));
    let client = client(
        &api,
        &tool("page", "reads", "path = '/x'\nheaders.Accept = 'text/html'"),
    );
    assert_eq!(client.call("page", json!({})).unwrap()["result"], "<html>");
}

#[test]
fn a_cookie_returns_only_with_the_caller_and_the_headers_that_earned_it() {
    let api = Api::start(|request| {
        Response::new(200, json!(request.headers.get("cookie")))
            .header("Set-Cookie", "route=b; Path=/")
    });
    let tools = plain_tools() + &tool("own", "reads", "path = '/x'\nheaders.Cookie = 'lang=de'");
    let client = client(&api, &tools);
    let cookie = |caller, tool| {
        client
            .as_caller(Caller::unrestricted(caller))
            .call(tool, json!({}))
            .unwrap()["result"]
            .take()
    };
    assert_eq!(cookie("ann", "post"), Value::Null);
    assert_eq!(cookie("ann", "get"), "route=b");
    assert_eq!(cookie("bob", "get"), Value::Null);
    assert_eq!(cookie("ann", "own"), "lang=de");
    assert_eq!(cookie("ann", "own"), "lang=de; route=b");
}

#[test]
fn a_search_keeps_its_login_and_its_body_across_a_redirect() {
    let api = Api::start(|request| match request.number {
        0 => Response::new(301, "").header(
            "Location",
            &format!("http://{}/v1/search/", request.headers["host"]),
        ),
        _ => Response::new(200, "[]"),
    });
    let search = tool(
        "search",
        "reads",
        "method = 'POST'\npath = '/search'\nbody = { q = 1 }",
    );
    let project = Project::new()
        .with("API", &api.url.replace("//", "//ann:opensesame@"))
        .with("ACCESS", super::KEY);
    let config = config(&search).replace("headers.Authorization", "headers.X-Key");
    project.client(&config).call("search", json!({})).unwrap();
    let second = &api.received()[1];
    assert_eq!(
        second.headers["authorization"],
        "Basic YW5uOm9wZW5zZXNhbWU="
    );
    assert_eq!(second.body, json!({"q": 1}));
}

#[test]
fn a_read_is_repeated_once_if_a_kept_connection_has_been_closed() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    // Each connection answers its first request, and is closed at its second.
    std::thread::spawn(move || {
        for (number, mut stream) in listener.incoming().flatten().enumerate() {
            let mut lines = BufReader::new(stream.try_clone().unwrap())
                .lines()
                .map_while(Result::ok);
            lines.find(String::is_empty);
            write!(
                stream,
                "HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n{number}"
            )
            .unwrap();
            std::thread::spawn(move || lines.find(String::is_empty));
        }
    });
    let client = Project::new()
        .with("API", &url)
        .with("ACCESS", super::KEY)
        .client(&config(&plain_tools()));
    for number in 0..3 {
        assert_eq!(client.call("get", json!({})).unwrap()["result"], number);
    }
}
