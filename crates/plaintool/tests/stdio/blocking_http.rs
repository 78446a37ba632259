//! Over HTTP, a sync tool that has been brief runs on a serving thread, and may still block there.

#[expect(dead_code, reason = "the other tests of HTTP use the rest")]
#[path = "../it/http/client.rs"]
mod client;

use std::{
    net::TcpStream,
    sync::{
        atomic::{AtomicU32, Ordering},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use plaintool::{Call, Effect, Level, Param, Tool, prelude::*};
use tokio::{
    runtime::{Builder, Handle},
    task::{block_in_place, consume_budget},
};

use crate::process::Process;
use client::{Client, Reply};

pub const KIND: &str = "blocking-http";

/// What `act` answers, at once, when it is not on a serving thread.
const ELSEWHERE: &str = "elsewhere";

/// How many calls are waiting for their cancellation.
static BLOCKED: AtomicU32 = AtomicU32::new(0);

pub fn trials() -> Vec<libtest_mimic::Trial> {
    crate::trials![
        a_brief_tool_that_blocks_holds_up_no_other_call_and_can_be_cancelled,
        a_brief_tool_that_blocks_still_times_out,
        a_brief_tool_may_block_on_a_runtime_or_panic,
        an_async_tool_that_never_has_to_wait_still_times_out,
        a_crowd_of_calls_is_answered,
    ]
}

fn act(call: Call) -> Result<&'static str> {
    if thread::current().name() != Some("http") {
        return Ok(ELSEWHERE);
    }
    match call.arg::<String>("how")?.as_str() {
        "block" => {
            let (interrupt, interrupted) = mpsc::channel();
            let _guard = call.context().on_cancel(move || _ = interrupt.send(()));
            BLOCKED.fetch_add(1, Ordering::SeqCst);
            interrupted.recv()?;
            BLOCKED.fetch_sub(1, Ordering::SeqCst);
        }
        "block_on" => {
            Handle::current().block_on(tokio::time::sleep(Duration::from_millis(1)));
            Builder::new_current_thread().build()?.block_on(async {});
        }
        "panic" => panic!("on purpose"),
        _ => {}
    }
    Ok("done")
}

/// It also shows that async code may use `block_in_place` on a serving thread.
async fn blocked(_: Call) -> Result<u32> {
    Ok(block_in_place(|| BLOCKED.load(Ordering::SeqCst)))
}

async fn spin(_: Call) -> Result<()> {
    loop {
        consume_budget().await;
    }
}

pub fn server() -> Server {
    let description = "Stand in for a real tool on the wire. Use it only from the tests of the \
        library's HTTP transport. Read-only. Returns: what the test chose.";
    let tool = |name| Tool::builder(name, description, Effect::Reads, Level::Stable);
    Server::new("fixture").tools([
        tool("act")
            .param(Param::of::<String>(
                "how",
                "What to do on a serving thread.",
            ))
            .run_blocking(act),
        tool("blocked").run(blocked),
        tool("spin").run(spin),
    ])
}

fn until<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting");
        thread::sleep(Duration::from_millis(1));
    }
}

fn start(timeout: &str) -> (Process, Client) {
    let flags = ["--http=0", "--rate-limit=100000", "--timeout", timeout];
    let server = Process::spawn_inside(KIND, &flags);
    let address = until(|| {
        let log = server.log();
        let (address, _) = log.split_once("http://")?.1.split_once("/mcp")?;
        address.parse().ok()
    });
    (server, Client::new(address))
}

/// Calls `act` until it has been brief for long enough to run on a serving thread.
fn act_in_place(client: &Client, how: &str) -> serde_json::Value {
    let answer = || client.call("act", json!({"how": how})).answer();
    until(|| Some(answer()).filter(|answer| answer["result"] != ELSEWHERE))
}

fn is_blocked(client: &Client) -> bool {
    client.call("blocked", json!({})).answer()["result"] == 1
}

/// A call that has blocked a serving thread.
fn block(client: &Client) -> TcpStream {
    until(|| {
        let call = client.start("act", json!({"how": "block"}));
        call.set_nonblocking(true).unwrap();
        until(|| (call.peek(&mut [0]).is_ok() || is_blocked(client)).then_some(()));
        is_blocked(client).then_some(call)
    })
}

fn a_brief_tool_that_blocks_holds_up_no_other_call_and_can_be_cancelled() {
    let (_server, client) = start("3600s");
    let blocked = block(&client);
    // None takes the serving thread while another still has one.
    for _ in 0..20 {
        let answer = client.call("act", json!({"how": "block"})).answer();
        assert_eq!(answer["result"], ELSEWHERE);
    }
    assert!(is_blocked(&client));
    drop(blocked);
    until(|| (!is_blocked(&client)).then_some(()));
}

fn a_brief_tool_that_blocks_still_times_out() {
    let (_server, client) = start("500ms");
    assert_eq!(act_in_place(&client, "block")["error_type"], "timeout");
}

fn a_brief_tool_may_block_on_a_runtime_or_panic() {
    let (_server, client) = start("3600s");
    assert_eq!(act_in_place(&client, "block_on")["result"], "done");
    assert_eq!(act_in_place(&client, "panic")["error_type"], "internal");
    assert_eq!(act_in_place(&client, "quickly")["result"], "done");
}

fn a_crowd_of_calls_is_answered() {
    let (_server, client) = start("3600s");
    let call = |_| client.start("act", json!({"how": "quickly"}));
    let calls: Vec<_> = (0..200).map(call).collect();
    for call in calls {
        assert_eq!(Reply::read(call).result()["isError"], false);
    }
}

fn an_async_tool_that_never_has_to_wait_still_times_out() {
    let (_server, client) = start("100ms");
    let reply = Reply::read(client.start("spin", json!({})));
    assert_eq!(reply.answer()["error_type"], "timeout");
}
