//! No change to a confirmation token, and no made-up one, confirms a write.

#![no_main]

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use plaintool::{Effect, ErrorType, Param, prelude::*, testing::TestClient};

static CLIENT: LazyLock<TestClient> = LazyLock::new(|| {
    let tool = plaintool_fuzz::builder(Effect::Discards)
        .param(Param::of::<u64>("run", "Which run of the fuzzer this is."))
        .run(|_| async { Ok(()) });
    Server::new("fuzz")
        .tools([tool])
        .test_client()
        .without_asking()
});

libfuzzer_sys::fuzz_target!(|input: (u8, u8, &str)| {
    // The fuzzer learns tokens from comparisons. With other arguments, an earlier one must fail too.
    static RUNS: AtomicU64 = AtomicU64::new(0);
    let run = RUNS.fetch_add(1, Ordering::Relaxed);
    let held = CLIENT.call("target", json!({"run": run})).unwrap_err();
    let (genuine, (keep, resume, inserted)) = (held.confirmation().unwrap(), input);
    let piece = |at: u8| genuine.split_at(usize::from(at).min(genuine.len()));
    let token = [piece(keep).0, inserted, piece(resume).1].concat();
    let outcome = CLIENT
        .call("target", json!({"run": run, "confirmation": token}))
        .map_err(|error| error.error_type());
    assert_eq!(
        outcome.err(),
        (token != genuine).then_some(ErrorType::NotConfirmed)
    );
});
