//! The environment's proxies and certificates.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::thread;

use crate::api::{Api, Response};
use crate::http_targets::json_response;
use crate::support::{Folder, Run, plaintool};

fn server() -> Api {
    Api::start(|request| json_response(request, ""))
}

/// On Linux this address leads to the same server, but is not loopback, so it can be proxied.
fn remote(mock: &Api) -> String {
    mock.mcp_url().replace("127.0.0.1", "0.0.0.0")
}

fn is_unused(mock: &Api) -> bool {
    mock.received().is_empty()
}

fn list(url: &str, variables: &[(&str, &str)]) -> Run {
    Run::of(
        plaintool(["list", url])
            .env_clear()
            .envs(variables.iter().copied()),
    )
}

#[test]
fn the_first_variable_with_a_value_names_the_proxy() {
    let target = server();
    let proxy = server();
    let unused = server();
    let bare = proxy.url.replace("http://", "ann:p%40ss@");
    for variables in [
        [("HTTP_PROXY", ""), ("http_proxy", proxy.url.as_str())],
        [
            ("HTTP_PROXY", unused.url.as_str()),
            ("http_proxy", proxy.url.as_str()),
        ],
        [("http_proxy", ""), ("ALL_PROXY", &bare)],
    ] {
        list(&remote(&target), &variables).exits(0).prints("act");
    }
    assert!(is_unused(&target) && is_unused(&unused));
    let requests = proxy.received();
    assert!(
        requests
            .last()
            .unwrap()
            .head
            .contains("proxy-authorization: basic yw5uonbac3m=")
    );
}

#[test]
fn loopback_and_exempt_hosts_are_not_proxied() {
    let target = server();
    let proxy = server();
    for value in [proxy.url.as_str(), "http://[bad"] {
        list(&target.mcp_url(), &[("ALL_PROXY", value)]).exits(0);
        for hosts in ["*", "example.com, 0.0.0.0", "0.0.0.0/8"] {
            list(
                &remote(&target),
                &[("ALL_PROXY", value), ("no_proxy", ""), ("NO_PROXY", hosts)],
            )
            .exits(0);
        }
    }
    assert!(is_unused(&proxy));
}

#[test]
fn a_malformed_proxy_is_named_and_not_bypassed() {
    let target = server();
    for value in [
        "http://ann:hunter2@[bad",
        "htp://127.0.0.1:1",
        "127.0.0.1:port",
        "not a url",
    ] {
        let run = list(&remote(&target), &[("http_proxy", value)])
            .exits(2)
            .says("http_proxy is not a proxy's URL");
        assert!(!run.stderr.contains("hunter2"), "{}", run.stderr);
    }
    assert!(is_unused(&target));
}

#[test]
fn a_proxy_that_refuses_or_is_down_is_named() {
    let target = server();
    let secure = remote(&target).replace("http:", "https:");
    for (status, words) in [(403, "refused to open a tunnel"), (407, "407")] {
        let proxy = Api::start(move |_| Response::new(status, ""));
        let name = format!("the proxy {} (ALL_PROXY)", proxy.url);
        let variables = [("ALL_PROXY", proxy.url.as_str())];
        list(&secure, &variables).exits(2).says(&name).says(words);
        list(&remote(&target), &variables)
            .exits(2)
            .says(&name)
            .says(&status.to_string());
    }
    let closed = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    list(&secure, &[("HTTPS_PROXY", &closed.to_string())])
        .exits(2)
        .says(&format!("the proxy http://{closed} (HTTPS_PROXY)"))
        .says("refused");
}

#[test]
fn a_socks_proxy_is_used() {
    let target = server();
    let behind = server();
    let address = behind.url.replace("http://", "");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = format!("socks5h://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            for answer in [&[5, 0][..], &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]] {
                assert!(client.read(&mut [0; 300]).unwrap() > 0);
                client.write_all(answer).unwrap();
            }
            let mut server = TcpStream::connect(&address).unwrap();
            let mut from_client = client.try_clone().unwrap();
            let mut to_server = server.try_clone().unwrap();
            thread::spawn(move || std::io::copy(&mut from_client, &mut to_server));
            let _ = std::io::copy(&mut server, &mut client);
        }
    });
    list(&remote(&target), &[("ALL_PROXY", &proxy)])
        .exits(0)
        .prints("act");
    assert!(is_unused(&target));
}

#[test]
fn certificates_that_cannot_be_read_are_named() {
    let url = server().mcp_url().replace("http:", "https:");
    let folder = Folder::new();
    for (variable, path, words) in [
        ("SSL_CERT_FILE", folder.path("absent.pem"), "No such file"),
        (
            "SSL_CERT_FILE",
            folder.write("empty.pem", "text"),
            "no PEM certificate",
        ),
        ("SSL_CERT_DIR", folder.path("absent"), "No such file"),
    ] {
        let path = path.to_str().unwrap();
        list(&url, &[(variable, path)])
            .exits(2)
            .says(&format!("{variable} names {path}"))
            .says(words);
    }
}

#[test]
#[ignore = "needs the openssl program"]
fn a_self_signed_certificate_is_trusted_only_if_it_is_listed_and_for_that_host() {
    let folder = Folder::new();
    let openssl = |arguments: &str| {
        let mut command = Command::new("openssl");
        command
            .args(arguments.split(' '))
            .current_dir(folder.path(""))
            .stderr(Stdio::null());
        command
    };
    let make = |name: &str, subject: &str| {
        let key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
        let arguments =
            format!("req -x509 {key} -keyout {name}.key -out {name}.pem -subj {subject}");
        assert!(openssl(&arguments).status().unwrap().success());
    };
    make("other", "/CN=127.0.0.1");
    folder.write("page", "hello");
    for (subject, is_for_the_host) in [
        ("/CN=x -addext subjectAltName=IP:127.0.0.1", true),
        ("/CN=127.0.0.1", true),
        ("/CN=elsewhere", false),
        ("/CN=127.0.0.1 -addext subjectAltName=DNS:elsewhere", false),
    ] {
        make("own", subject);
        let mut server = openssl("s_server -WWW -accept 127.0.0.1:0 -cert own.pem -key own.key")
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(server.stdout.take().unwrap())
            .lines()
            .map(Result::unwrap);
        let address = lines
            .find_map(|line| line.strip_prefix("ACCEPT ").map(str::to_owned))
            .unwrap();
        folder.write("api.toml", format!(
            "name = 'x'\n[sources.s]\nkind = 'http'\nbase_url = 'https://{address}'\n[tools.get_page]\nsource = 's'\neffect = 'reads'\nlevel = 'stable'\npath = '/page'\n\
             description = 'Read the front page of the site. Use it when the user asks what the site has to say today. Read-only. Returns: `result`, its text.'"
        ));
        let [own, other] = ["own.pem", "other.pem"].map(|trusted| {
            Run::of(
                folder
                    .command(["call", "api.toml", "get_page"])
                    .env_clear()
                    .env("SSL_CERT_FILE", folder.path(trusted)),
            )
        });
        server.kill().unwrap();
        server.wait().unwrap();
        if is_for_the_host {
            own.exits(0).prints("hello");
        } else {
            assert!(format!("{own:?}").contains("not valid for name"), "{own:?}");
        }
        assert!(
            format!("{other:?}").contains("no trusted authority"),
            "{other:?}"
        );
    }
}
