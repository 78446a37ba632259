//! Arguments are refused as `invalid_input`, or reach the body in a form that needs no further
//! repair and that their Rust type takes.

#![no_main]

use std::sync::LazyLock;

use plaintool::{Effect, ErrorType, Param, prelude::*, testing::TestClient};

#[data]
struct Arguments {
    /// A bounded integer.
    #[arg(range = -5..=500)]
    count: Option<i16>,
    /// A fraction.
    ratio: Option<f64>,
    /// A switch.
    flag: Option<bool>,
    /// Words.
    #[arg(length = ..=3, pattern = "^[a-z]*$")]
    tags: Option<Vec<String>>,
    /// The same again.
    tree: Option<Box<Arguments>>,
    /// A tagged union.
    shape: Option<Shape>,
    /// A recursive union without tags.
    either: Option<Either>,
}

#[data]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Shape {
    Point,
    Circle {
        /// In mm.
        radius: u8,
    },
}

#[data]
#[serde(untagged)]
enum Either {
    Number(u8),
    List(Vec<Either>),
}

static CLIENT: LazyLock<TestClient> = LazyLock::new(|| {
    let builder =
        plaintool_fuzz::builder(Effect::Reads).param(Param::of::<Arguments>("all", "").flatten());
    let tool = builder.run(|call| async move {
        call.arg::<Arguments>("all")
            .map(|_| call.arguments().clone())
    });
    Server::new("fuzz").tools([tool]).test_client()
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((choice, json)) = data.split_first() else {
        return;
    };
    let Ok(value) = serde_json::from_slice::<Value>(json) else {
        return;
    };
    let key =
        ["count", "ratio", "flag", "tags", "tree", "shape", "either"][usize::from(*choice) % 7];
    match CLIENT.call("target", json!({key: value})) {
        Ok(repaired) => assert_eq!(CLIENT.call("target", repaired.clone()).unwrap(), repaired),
        // "is not valid" is the Rust type refusing what the validator let through.
        Err(error) => assert!(
            error.error_type() == ErrorType::InvalidInput
                && !error.message().contains("` is not valid ("),
            "{error}"
        ),
    }
});
