use std::{net::Ipv4Addr, path::PathBuf};

use plaintool::{Effect, ErrorType, prelude::*};

use crate::support::*;

/// Checks that `good` comes back as it went in, and that `bad` is refused by name.
fn round_trip<T>(good: Value, bad: Value) -> Value
where
    T: plaintool::schemars::JsonSchema + serde::Serialize + serde::de::DeserializeOwned,
{
    let client = client([builder("echo", Effect::Reads)
        .param(param::<T>("it"))
        .output::<T>()
        .run_blocking(|call| call.arg::<T>("it"))]);
    assert_eq!(
        client.call("echo", json!({"it": good})).unwrap(),
        json!({"result": good})
    );
    assert_mentions(
        &failure(
            client.call("echo", json!({"it": bad})),
            ErrorType::InvalidInput,
        ),
        &["`it", &bad.to_string()],
    );
    client.tools()[0]["inputSchema"]["properties"]["it"].take()
}

#[test]
fn paths_addresses_and_arrays_are_arguments() {
    round_trip::<PathBuf>(json!("a/é b.txt"), json!(3));
    round_trip::<Ipv4Addr>(json!("127.0.0.1"), json!("127.0.0"));
    round_trip::<[f64; 3]>(json!([1.5, 2.5, 3.5]), json!([1.5]));
}

#[test]
fn a_chrono_date_shows_its_form_and_refuses_a_day_that_does_not_exist() {
    let schema =
        round_trip::<plaintool::chrono::NaiveDate>(json!("2027-02-28"), json!("2027-02-30"));
    assert_eq!(
        schema,
        json!({"type": "string", "format": "date", "description": "Something to test with. Written like 2027-01-31."})
    );
}

#[test]
fn a_jiff_time_without_a_zone_has_no_made_up_format() {
    let schema =
        round_trip::<plaintool::jiff::civil::DateTime>(json!("2027-02-28T09:30:00"), json!("soon"));
    assert_eq!(schema.get("format"), None);
}

#[test]
fn a_uuid_is_canonical_text() {
    let schema = round_trip::<plaintool::uuid::Uuid>(
        json!("67e55044-10b1-426f-9247-bb680e5fe0c8"),
        json!("67e55044"),
    );
    assert_eq!(schema["format"], "uuid");
}

#[test]
fn a_time_that_is_refused_comes_back_with_the_form_to_use() {
    type Times = Vec<plaintool::chrono::DateTime<plaintool::chrono::Utc>>;
    for effect in [Effect::Reads, Effect::Adds] {
        let tool = builder("echo", effect).param(param::<Times>("times"));
        let client = client([tool.run_blocking(|call| call.arg::<Times>("times"))]);
        let refused = client.call("echo", json!({"times": ["2027-01-20"]}));
        assert_mentions(
            &failure(refused, ErrorType::InvalidInput),
            &["`times[0]`", "Write it like 2027-01-31T09:30:00Z."],
        );
    }
}
