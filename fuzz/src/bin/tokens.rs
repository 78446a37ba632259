//! No change to a confirmation token, and no made-up one, confirms a write.

#![no_main]

use std::sync::LazyLock;

use plaintool::{Effect, ErrorType, prelude::*, testing::TestClient};

static CLIENT: LazyLock<TestClient> = LazyLock::new(|| {
    let tool = plaintool_fuzz::builder(Effect::Discards).run(|_| async { Ok(()) });
    Server::new("fuzz")
        .tools([tool])
        .test_client()
        .without_asking()
});

libfuzzer_sys::fuzz_target!(|input: (u8, u8, &str)| {
    let held = CLIENT.call("target", json!({})).unwrap_err();
    let (genuine, (keep, resume, inserted)) = (held.confirmation().unwrap(), input);
    let piece = |at: u8| genuine.split_at(usize::from(at).min(genuine.len()));
    let token = [piece(keep).0, inserted, piece(resume).1].concat();
    let outcome = CLIENT
        .call("target", json!({"confirmation": token}))
        .map_err(|error| error.error_type());
    assert_eq!(
        outcome.err(),
        (token != genuine).then_some(ErrorType::NotConfirmed)
    );
});
