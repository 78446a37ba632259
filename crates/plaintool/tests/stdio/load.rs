//! Memory, and replies, under floods. Memory is checked where the system has `/proc`.

use std::{
    io::{BufWriter, Write},
    thread,
    time::Duration,
};

use serde_json::json;

use crate::process::*;

pub fn trials() -> Vec<libtest_mimic::Trial> {
    let mut trials = crate::trials![
        a_200_mb_line_is_refused_in_under_64_mb,
        a_hundred_thousand_unread_calls_take_under_32_mb,
        a_client_can_write_thousands_of_calls_before_it_reads,
        a_full_server_refuses_calls_and_still_hears_cancellations,
    ];
    // Ignored because it takes about a minute in a debug build.
    trials.extend(
        crate::trials![a_million_mixed_calls_lose_no_reply_and_leave_memory_flat]
            .into_iter()
            .map(|trial| trial.with_ignored_flag(true)),
    );
    trials
}

/// Memory that the server has allocated; a debug build's code is not counted.
fn heap(server: &Process) -> Option<u64> {
    server.megabytes("RssAnon")
}

/// The most memory that the server has held, with its code counted at a release build's size.
fn peak(server: &Process) -> Option<u64> {
    const RELEASE_CODE: u64 = 9;
    Some(server.megabytes("VmHWM")? - server.megabytes("RssFile")? + RELEASE_CODE)
}

fn call(id: usize, tool: &str, arguments: &str) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{"name":"{tool}","arguments":{arguments}}}}}"#
    )
}

/// Writes the lines from another thread, which gives the input back.
fn flood(
    server: &mut Process,
    lines: impl Iterator<Item = String> + Send + 'static,
) -> thread::JoinHandle<std::process::ChildStdin> {
    let mut input = BufWriter::new(server.input.take().unwrap());
    thread::spawn(move || {
        lines.for_each(|line| writeln!(input, "{line}").unwrap());
        input.into_inner().unwrap()
    })
}

fn a_200_mb_line_is_refused_in_under_64_mb() {
    let mut server = Process::legacy();
    server.write(br#"{"method":"tools/call","params":{"name":"echo","arguments":{"value":""#);
    let megabyte = vec![b'x'; 1_000_000];
    (0..200).for_each(|_| server.write(&megabyte));
    server.write(b"\"}},\"jsonrpc\":\"2.0\",\"id\":\"big\"}\n");
    assert!(
        server.reply(&json!("big"))["error"]["message"]
            .as_str()
            .unwrap()
            .contains("limit of 16777216 bytes")
    );
    assert_eq!(server.call("echo", json!({})), json!({"times": 1}));
    assert!(peak(&server) < Some(64), "{:?}", peak(&server));
}

fn a_hundred_thousand_unread_calls_take_under_32_mb() {
    const CALLS: usize = 100_000;
    let mut server = Process::legacy();
    let arguments = json!({"value": "x".repeat(100)}).to_string();
    let writer = flood(
        &mut server,
        (0..CALLS).map(move |id| call(id, "echo", &arguments)),
    );
    thread::sleep(Duration::from_secs(3));
    assert!(
        !writer.is_finished(),
        "the server stops reading once it is too far ahead"
    );
    let answered = (0..CALLS)
        .filter(|_| server.next().unwrap()["result"]["isError"] == false)
        .count();
    assert_eq!(answered, CALLS);
    assert!(peak(&server) < Some(32), "{:?}", peak(&server));
}

fn a_client_can_write_thousands_of_calls_before_it_reads() {
    let mut server = Process::legacy();
    server.input = flood(&mut server, (0..15_000).map(|id| call(id, "echo", "{}")))
        .join()
        .ok();
    assert_eq!(server.finish().len(), 15_000);
}

fn a_full_server_refuses_calls_and_still_hears_cancellations() {
    let mut server = Process::legacy();
    server.input = flood(
        &mut server,
        (100..1124).map(|id| call(id, "sleep", r#"{"ms":600000}"#)),
    )
    .join()
    .ok();
    assert_eq!(server.call("echo", json!({}))["error_type"], "unavailable");
    server.cancel(&json!(100));
    assert_eq!(server.call("echo", json!({})), json!({"times": 1}));
}

fn a_million_mixed_calls_lose_no_reply_and_leave_memory_flat() {
    const CALLS: usize = 1_000_000;
    let is_cancelled = |id: usize| id % 100 == 7;
    let mut server = Process::legacy();
    let lines = (0..CALLS).map(move |id| match id % 100 {
        _ if is_cancelled(id) => {
            let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}});
            format!("{}\n{cancel}", call(id, "sleep", r#"{"ms":600000}"#))
        }
        0 => call(id, "nothing", "{}"),
        1..=4 => call(id, "missing", "{}"),
        5..=9 => call(id, "echo", r#"{"times":"many"}"#),
        10..=12 => call(id, "sleep", r#"{"ms":1}"#),
        13 => call(id, "delete", r#"{"id":1}"#),
        14..=50 => call(id, "echo_beta", "{}"),
        _ => call(id, "echo", r#"{"times":"2"}"#),
    });
    let writer = flood(&mut server, lines);

    let (mut replies, mut early) = (vec![0_u8; CALLS], None);
    for count in 0..(0..CALLS).filter(|id| !is_cancelled(*id)).count() {
        replies[server.next().unwrap()["id"].as_u64().unwrap() as usize] += 1;
        if count == CALLS / 5 {
            early = heap(&server);
        }
    }
    let late = heap(&server);
    println!("allocated after a fifth of the calls: {early:?} MB; after all: {late:?} MB");
    assert!(late <= early.map(|early| early + 10));
    server.input = writer.join().ok();
    assert_eq!(server.finish().len(), 0);
    assert!(
        replies
            .iter()
            .enumerate()
            .all(|(id, count)| *count == u8::from(!is_cancelled(id)))
    );
}
