//! A URL as a target.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use crate::support::{Run, plaintool};

#[derive(Clone)]
pub struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    body: Value,
}

pub struct Mock {
    pub url: String,
    pub requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    pub fn start(answer: impl Fn(&Request, &mut TcpStream) -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self {
            url: format!("http://{}/mcp", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let requests = Arc::clone(&mock.requests);
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let request = read_request(&stream);
                requests.lock().unwrap().push(request.clone());
                let response = answer(&request, &mut stream);
                let _ = stream.write_all(response.as_bytes());
            }
        });
        mock
    }

    fn head_of(&self, method: &str) -> String {
        let requests = self.requests.lock().unwrap();
        requests
            .iter()
            .find(|request| request.body["method"] == method)
            .unwrap()
            .head
            .clone()
    }

    fn run(&self, command: &str, rest: &[&str]) -> Run {
        let header = ["--header", "X-Api-Key: ${SHOP_TOKEN}"];
        Run::of(
            plaintool([command, &self.url])
                .args(rest)
                .args(header)
                .env("SHOP_TOKEN", "s3cret-value"),
        )
    }
}

fn read_request(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let lines = reader
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty());
    let head = lines.collect::<Vec<_>>().join("\n").to_lowercase();
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    Request {
        body: serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default(),
        head,
    }
}

pub fn response(status: u16, headers: &str, body: &str) -> String {
    format!(
        "HTTP/1.1 {status} \r\n{headers}connection: close\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    )
}

pub fn reply(request: &Request) -> Value {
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
    let mock = Mock::start(|request, _| {
        response(
            200,
            "content-type: application/json\r\n",
            &reply(request).to_string(),
        )
    });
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
    let mock = Mock::start(|request, _| match request.body["method"].as_str() {
        Some("server/discover") => response(400, "", "Bad Request: no session"),
        Some("notifications/initialized") | None => response(202, "", ""),
        _ => {
            let events = format!(
                "id: 0\ndata:\n\nevent: message\r\ndata: {}\r\n\r\n",
                reply(request)
            );
            response(
                200,
                "content-type: text/event-stream\r\nmcp-session-id: s1\r\n",
                &events,
            )
        }
    });
    mock.run("list", &[]).exits(0).prints("act");
    let head = mock.head_of("tools/list");
    assert!(
        head.contains("mcp-session-id: s1") && head.contains("mcp-protocol-version: 2025-06-18"),
        "{head}"
    );
    assert!(
        mock.requests
            .lock()
            .unwrap()
            .last()
            .unwrap()
            .head
            .starts_with("delete")
    );
}

#[test]
fn a_server_with_the_older_event_stream_is_reached() {
    let events = Mutex::new(None);
    let mock = Mock::start(move |request, stream| {
        if request.head.starts_with("get") {
            *events.lock().unwrap() = stream.try_clone().ok();
            return "HTTP/1.1 200 \r\ncontent-type: text/event-stream\r\n\r\nevent: endpoint\ndata: /inbox?s=1\n\n".into();
        }
        if !request.head.starts_with("post /inbox?s=1") {
            return response(405, "", "");
        }
        if request.body["id"].is_number() {
            write!(
                events.lock().unwrap().as_ref().unwrap(),
                "data: {}\n\n",
                reply(request)
            )
            .unwrap();
        }
        response(202, "", "Accepted")
    });
    mock.run("list", &[]).exits(0).prints("act");
}

#[test]
fn refused_credentials_are_explained_and_not_echoed() {
    let mock = Mock::start(|_, _| response(401, "", "s3cret-value has expired"));
    mock.run("list", &[])
        .exits(2)
        .says("HTTP 401")
        .says("[hidden] has expired")
        .says("--header");
}

#[test]
fn headers_do_not_follow_a_redirect_to_another_server() {
    let other = Mock::start(|_, _| response(500, "", ""));
    let location = format!("location: {}\r\n", other.url);
    Mock::start(move |_, _| response(307, &location, ""))
        .run("list", &[])
        .exits(2)
        .says("HTTP 307");
    assert!(other.requests.lock().unwrap().is_empty());
}

#[test]
fn a_failed_connection_does_not_show_the_query() {
    let mut mock = Mock::start(|_, _| String::new());
    mock.url += "?key=${SHOP_TOKEN}";
    let run = mock
        .run("list", &[])
        .exits(2)
        .says("the connection to http://127.0.0.1:");
    assert!(!run.stderr.contains("s3cret"), "{}", run.stderr);
}

fn json_response(request: &Request, headers: &str) -> String {
    if request.body["id"].is_null() {
        return response(202, "", "");
    }
    response(
        200,
        &format!("content-type: application/json\r\n{headers}"),
        &reply(request).to_string(),
    )
}

fn count_of(mock: &Mock, method: &str) -> usize {
    let requests = mock.requests.lock().unwrap();
    requests
        .iter()
        .filter(|request| request.body["method"] == method)
        .count()
}

#[test]
fn a_compressed_reply_in_another_character_set_is_read() {
    let mock = Mock::start(|request, stream| {
        let mut message = reply(request);
        message["result"]["structuredContent"] = json!({"city": "München"});
        let latin: Vec<u8> = message.to_string().chars().map(|c| c as u8).collect();
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        gzip.write_all(&latin).unwrap();
        let head = "HTTP/1.1 200 \r\nconnection: close\r\ncontent-encoding: gzip\r\ncontent-type: application/json; charset=ISO-8859-1\r\n\r\n";
        stream
            .write_all(&[head.as_bytes(), &gzip.finish().unwrap()].concat())
            .unwrap();
        String::new()
    });
    assert_eq!(
        mock.run("call", &["act"]).exits(0).json(),
        json!({"city": "München"})
    );
}

#[test]
fn a_gateways_cookie_and_login_follow_its_redirect_and_the_call_is_sent_once() {
    let mut mock = Mock::start(|request, stream| {
        if request.head.starts_with("post /mcp ") {
            let host = stream.local_addr().unwrap();
            return response(
                301,
                &format!("location: http://{host}/mcp/\r\nset-cookie: route=b\r\n"),
                "",
            );
        }
        let is_known = ["cookie: route=b", "authorization: basic "]
            .iter()
            .all(|line| request.head.contains(line));
        if is_known {
            json_response(request, "")
        } else {
            response(404, "", "")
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
        let mock = Mock::start(move |request, _| match request.body["method"].as_str() {
            Some("tools/call") => response(status, "location: /other\r\n", ""),
            _ => json_response(request, ""),
        });
        mock.run("call", &["act"])
            .exits(2)
            .says("a write is sent once");
        assert_eq!(
            mock.requests.lock().unwrap().last().unwrap().body["method"],
            "tools/call"
        );
        assert_eq!(count_of(&mock, "tools/call"), 1);
    }
}

#[test]
fn a_login_page_is_named() {
    Mock::start(|_, _| response(200, "content-type: text/html\r\n", "<html>Sign in</html>"))
        .run("list", &[])
        .exits(2)
        .says("web page (HTML)");
}

#[test]
fn a_gateway_that_refuses_only_the_probe_gets_the_older_handshake() {
    for status in [401, 403, 0] {
        let mock = Mock::start(move |request, _| match request.body["method"].as_str() {
            Some("server/discover") if status == 0 => String::new(),
            Some("server/discover") => response(status, "", "unknown method"),
            _ => json_response(request, ""),
        });
        mock.run("list", &[]).exits(0).prints("act");
    }
}

#[test]
fn a_closed_stream_is_resumed_from_its_last_whole_event() {
    let answer = Mutex::new(Value::Null);
    let mock = Mock::start(move |request, _| {
        let events = |text: &str| response(200, "content-type: text/event-stream\r\n", text);
        let last_id = request
            .head
            .lines()
            .find_map(|line| line.strip_prefix("last-event-id: "));
        match (request.body["method"].as_str(), last_id) {
            (Some("server/discover"), _) => response(400, "", ""),
            (Some("tools/call"), _) => {
                *answer.lock().unwrap() = reply(request);
                events("id: a\nretry: 10\ndata:\n\n")
            }
            (Some(_), _) => json_response(request, "mcp-session-id: s1\r\n"),
            // The connection breaks in the middle of an event.
            (None, Some("a")) => {
                events("id: b\ndata:\n\nid: c\ndata: {\"cut\"").replace("\"cut\"", "")
            }
            (None, Some("b")) => events(&format!("id: c\ndata: {}\n\n", answer.lock().unwrap())),
            (None, _) => response(405, "", ""),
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
        let mock = Mock::start(move |request, _| match request.body["method"].as_str() {
            Some("tools/call") => {
                let error = json!({"code": code, "message": "no"});
                let reply = json!({"jsonrpc": "2.0", "id": request.body["id"], "error": error});
                response(
                    200,
                    "content-type: application/json\r\n",
                    &reply.to_string(),
                )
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
        let mock = Mock::start(move |request, _| match request.body["method"].as_str() {
            Some("tools/call") if status == 0 => String::new(),
            Some("tools/call") => response(status, "location: /other\r\nretry-after: 0\r\n", ""),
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
