//! A URL as a target.

use std::io::Write;
use std::sync::Mutex;

use serde_json::{Value, json};

use crate::api::{Api, Received, Response};
use crate::support::{Run, plaintool};

impl Api {
    pub fn mcp_url(&self) -> String {
        format!("{}/mcp", self.url)
    }

    fn head_of(&self, method: &str) -> String {
        self.received()
            .into_iter()
            .find(|request| request.body["method"] == method)
            .unwrap()
            .head
    }

    fn run(&self, command: &str, rest: &[&str]) -> Run {
        run_on(&self.mcp_url(), command, rest)
    }
}

fn run_on(url: &str, command: &str, rest: &[&str]) -> Run {
    Run::of(
        plaintool([command, url])
            .args(rest)
            .args(["--header", "X-Api-Key: ${SHOP_TOKEN}"])
            .env("SHOP_TOKEN", "s3cret-value"),
    )
}

fn reply(request: &Received) -> Value {
    let result = match request.body["method"].as_str().unwrap() {
        "server/discover" => {
            json!({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}})
        }
        "initialize" => json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}),
        "tools/list" => {
            json!({"tools": [{"name": "act", "inputSchema": {"properties": {"zone": {"x-mcp-header": "Zone"}}}}]})
        }
        _ => json!({"structuredContent": {"done": true}}),
    };
    json!({"jsonrpc": "2.0", "id": request.body["id"], "result": result})
}

#[test]
fn a_modern_server_gets_the_users_headers_and_the_protocols() {
    let mock = Api::start(|request| json_response(request, ""));
    assert_eq!(
        mock.run("call", &["act", "zone=eu"]).exits(0).json(),
        json!({"done": true})
    );
    let head = mock.head_of("tools/call");
    for header in [
        "x-api-key: s3cret-value",
        "mcp-protocol-version: 2026-07-28",
        "mcp-method: tools/call",
        "mcp-name: act",
        "mcp-param-zone: eu",
    ] {
        assert!(head.contains(header), "{head}");
    }
}

#[test]
fn a_legacy_session_is_kept_and_closed() {
    let mock = Api::start(|request| match request.body["method"].as_str() {
        Some("server/discover") => Response::new(400, "Bad Request: no session"),
        Some("notifications/initialized") | None => Response::new(202, ""),
        _ => {
            let events = format!(
                "id: 0\ndata:\n\nevent: message\r\ndata: {}\r\n\r\n",
                reply(request)
            );
            Response::new(200, &events)
                .headers("content-type: text/event-stream\r\nmcp-session-id: s1\r\n")
        }
    });
    mock.run("list", &[]).exits(0).prints("act");
    let head = mock.head_of("tools/list");
    assert!(
        head.contains("mcp-session-id: s1") && head.contains("mcp-protocol-version: 2025-06-18"),
        "{head}"
    );
    assert!(mock.received().last().unwrap().head.starts_with("delete"));
}

#[test]
fn a_server_with_the_older_event_stream_is_reached() {
    let events = Mutex::new(None);
    let mock = Api::with_stream(move |request, stream| {
        if request.head.starts_with("get") {
            *events.lock().unwrap() = stream.try_clone().ok();
            return Response("HTTP/1.1 200 \r\ncontent-type: text/event-stream\r\n\r\nevent: endpoint\ndata: /inbox?s=1\n\n".into());
        }
        if !request.head.starts_with("post /inbox?s=1") {
            return Response::new(405, "");
        }
        if request.body["id"].is_number() {
            write!(
                events.lock().unwrap().as_ref().unwrap(),
                "data: {}\n\n",
                reply(request)
            )
            .unwrap();
        }
        Response::new(202, "Accepted")
    });
    mock.run("list", &[]).exits(0).prints("act");
}

#[test]
fn refused_credentials_are_explained_and_not_echoed() {
    let mock = Api::start(|_| Response::new(401, "s3cret-value has expired"));
    mock.run("list", &[])
        .exits(2)
        .says("HTTP 401")
        .says("[hidden] has expired")
        .says("--header");
}

#[test]
fn headers_do_not_follow_a_redirect_to_another_server() {
    let other = Api::start(|_| Response::new(500, ""));
    let location = format!("location: {}\r\n", other.mcp_url());
    Api::start(move |_| Response::new(307, "").headers(&location))
        .run("list", &[])
        .exits(2)
        .says("HTTP 307");
    assert!(other.received().is_empty());
}

#[test]
fn a_failed_connection_does_not_show_the_query() {
    let mock = Api::start(|_| Response::default());
    let url = mock.mcp_url() + "?key=${SHOP_TOKEN}";
    let run = run_on(&url, "list", &[])
        .exits(2)
        .says("the connection to http://127.0.0.1:");
    assert!(!run.stderr.contains("s3cret"), "{}", run.stderr);
}

pub fn json_response(request: &Received, headers: &str) -> Response {
    if request.body["id"].is_null() {
        return Response::new(202, "");
    }
    Response::new(200, reply(request))
        .headers(&format!("content-type: application/json\r\n{headers}"))
}

fn count_of(mock: &Api, method: &str) -> usize {
    mock.received()
        .iter()
        .filter(|request| request.body["method"] == method)
        .count()
}

#[test]
fn a_compressed_reply_in_another_character_set_is_read() {
    let mock = Api::start(|request| {
        let mut message = reply(request);
        message["result"]["structuredContent"] = json!({"city": "München"});
        let latin: Vec<u8> = message.to_string().chars().map(|c| c as u8).collect();
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        gzip.write_all(&latin).unwrap();
        Response::bytes(200, &gzip.finish().unwrap())
            .header("content-encoding", "gzip")
            .header("content-type", "application/json; charset=ISO-8859-1")
    });
    assert_eq!(
        mock.run("call", &["act"]).exits(0).json(),
        json!({"city": "München"})
    );
}

#[test]
fn a_gateways_cookie_and_login_follow_its_redirect_and_the_call_is_sent_once() {
    let mut mock = Api::start(|request| {
        if request.head.starts_with("post /mcp ") {
            let host = &request.headers["host"];
            return Response::new(301, "").headers(&format!(
                "location: http://{host}/mcp/\r\nset-cookie: route=b\r\n"
            ));
        }
        let is_known = ["cookie: route=b", "authorization: basic "]
            .iter()
            .all(|line| request.head.contains(line));
        if is_known {
            json_response(request, "")
        } else {
            Response::new(404, "")
        }
    });
    mock.url = mock.url.replace("//", "//ann:pw@");
    assert_eq!(
        mock.run("call", &["act"]).exits(0).json(),
        json!({"done": true})
    );
    assert_eq!(count_of(&mock, "tools/call"), 1);
}

#[test]
fn a_redirected_call_is_not_sent_again() {
    for status in [301, 302] {
        let mock = Api::start(move |request| match request.body["method"].as_str() {
            Some("tools/call") => Response::new(status, "").headers("location: /other\r\n"),
            _ => json_response(request, ""),
        });
        mock.run("call", &["act"])
            .exits(2)
            .says("a write is sent once");
        assert_eq!(mock.received().last().unwrap().body["method"], "tools/call");
        assert_eq!(count_of(&mock, "tools/call"), 1);
    }
}

#[test]
fn a_login_page_is_named() {
    Api::start(|_| {
        Response::new(200, "<html>Sign in</html>").headers("content-type: text/html\r\n")
    })
    .run("list", &[])
    .exits(2)
    .says("web page (HTML)");
}

#[test]
fn a_gateway_that_refuses_only_the_probe_gets_the_older_handshake() {
    for status in [401, 403, 0] {
        let mock = Api::start(move |request| match request.body["method"].as_str() {
            Some("server/discover") if status == 0 => Response::default(),
            Some("server/discover") => Response::new(status, "unknown method"),
            _ => json_response(request, ""),
        });
        mock.run("list", &[]).exits(0).prints("act");
    }
}

#[test]
fn a_closed_stream_is_resumed_from_its_last_whole_event() {
    let answer = Mutex::new(Value::Null);
    let mock = Api::start(move |request| {
        let events =
            |text: &str| Response::new(200, text).headers("content-type: text/event-stream\r\n");
        let last_id = request
            .head
            .lines()
            .find_map(|line| line.strip_prefix("last-event-id: "));
        match (request.body["method"].as_str(), last_id) {
            (Some("server/discover"), _) => Response::new(400, ""),
            (Some("tools/call"), _) => {
                *answer.lock().unwrap() = reply(request);
                events("id: a\nretry: 10\ndata:\n\n")
            }
            (Some(_), _) => json_response(request, "mcp-session-id: s1\r\n"),
            // The connection breaks in the middle of an event.
            (None, Some("a")) => {
                let mut broken = events("id: b\ndata:\n\nid: c\ndata: {\"cut\"");
                broken.0.truncate(broken.0.len() - "\"cut\"".len());
                broken
            }
            (None, Some("b")) => events(&format!("id: c\ndata: {}\n\n", answer.lock().unwrap())),
            (None, _) => Response::new(405, ""),
        }
    });
    assert_eq!(
        mock.run("call", &["act"]).exits(0).json(),
        json!({"done": true})
    );
    assert_eq!(count_of(&mock, "tools/call"), 1);
}

#[test]
fn a_gateway_s_own_time_out_leaves_the_change_in_doubt() {
    for (code, may_be_done) in [(-32001, true), (-32603, true), (-32602, false)] {
        let mock = Api::start(move |request| match request.body["method"].as_str() {
            Some("tools/call") => {
                let error = json!({"code": code, "message": "no"});
                let reply = json!({"jsonrpc": "2.0", "id": request.body["id"], "error": error});
                Response::new(200, reply).headers("content-type: application/json\r\n")
            }
            _ => json_response(request, ""),
        });
        let run = mock.run("call", &["act"]).exits(1);
        assert_eq!(run.stderr.contains("may have been made"), may_be_done);
    }
}

#[test]
fn a_failed_call_says_whether_the_change_may_have_been_made() {
    for (status, may_be_done) in [
        (0, true),
        (302, true),
        (504, true),
        (403, false),
        (429, false),
    ] {
        let mock = Api::start(move |request| match request.body["method"].as_str() {
            Some("tools/call") if status == 0 => Response::default(),
            Some("tools/call") => {
                Response::new(status, "").headers("location: /other\r\nretry-after: 0\r\n")
            }
            _ => json_response(request, ""),
        });
        let run = mock.run("call", &["act"]).exits(2);
        assert_eq!(
            run.stderr.contains("may have been made"),
            may_be_done,
            "{run:?}"
        );
        assert_eq!(count_of(&mock, "tools/call"), 1);
    }
}
