//! Readiness, as a load balancer asks for it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Instant;

use axum::{Router, routing::get};
use plaintool::{Options, prelude::*};
use tokio::runtime::Runtime;

use super::client::Client;
use super::orders::{Orders, TOKENS, wait_until};

fn probe(server: Server) -> (Runtime, Client) {
    let mcp = server.into_service(Options::default()).unwrap();
    let app = Router::new().route("/ready", get(async move || mcp.readiness().await));
    let (runtime, address) = super::mounted::serve(app);
    (runtime, Client::new(address))
}

#[test]
fn the_listener_answers_without_a_token_or_a_known_host() {
    let server = Orders::start(&[], &TOKENS);
    let probe = server.client().with("host", "pod.example");
    assert_eq!(probe.request("GET", "/ready").json()["status"], "ok");
}

#[test]
fn what_is_down_is_named_by_its_code_alone_until_it_is_back() {
    let is_up = Arc::new(AtomicBool::new(false));
    let seen = is_up.clone();
    let server = Server::new("test")
        .ready_when(|| Ok(()))
        .ready_when(move || {
            let down = Error::unavailable("10.1.2.3:5432 refuses the user ada").code("DATABASE");
            seen.load(SeqCst).then_some(()).ok_or(down)
        });
    let (_runtime, client) = probe(server);
    let reply = client.request("GET", "/ready");
    assert_eq!(reply.status, 503);
    assert_eq!(
        reply.json(),
        json!({"status": "unavailable", "down": ["DATABASE"]})
    );
    is_up.store(true, SeqCst);
    wait_until("readiness", || {
        client.request("GET", "/ready").status == 200
    });
}

#[test]
fn many_probes_run_a_check_at_most_once_a_second() {
    let runs = Arc::new(AtomicUsize::new(0));
    let counted = runs.clone();
    let (_runtime, client) = probe(Server::new("test").ready_when(move || {
        counted.fetch_add(1, SeqCst);
        Ok(())
    }));
    let start = Instant::now();
    assert!((0..50).all(|_| client.request("GET", "/ready").status == 200));
    assert!(runs.load(SeqCst) as u64 <= 1 + start.elapsed().as_secs());
}

#[test]
fn a_check_that_hangs_or_panics_is_down() {
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let server = Server::new("test")
        .ready_when(move || Ok(released.lock().unwrap().recv()?))
        .ready_when(|| panic!("at 10.1.2.3"));
    let (_runtime, client) = probe(server);
    let reply = client.request("GET", "/ready");
    drop(release);
    assert_eq!(reply.json()["down"], json!(["TIMEOUT", "INTERNAL"]));
}
