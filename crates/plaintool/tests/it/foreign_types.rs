use std::{
    collections::BTreeMap,
    net::{IpAddr, Ipv4Addr},
    num::NonZeroI32,
    path::PathBuf,
    time::Duration,
};

use plaintool::{Effect, ErrorType, Param, prelude::*};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

#[derive(Serialize, Deserialize, JsonSchema)]
struct Point {
    x: f64,
    /// The label value.
    label: Option<String>,
    gaps: Vec<Option<u8>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
enum Shape {
    Dot,
    Circle(f64),
    Line { from: Point },
}

#[data]
struct Drawing {
    /// What is drawn, from the back to the front.
    shapes: Vec<Shape>,
    /// How long it is shown.
    shown: Duration,
    /// Only in a build that has its crate.
    #[cfg(false)]
    colour: absent::Colour,
    #[serde(flatten)]
    origin: Point,
}

/// The message that refuses `value` as a `T`.
fn refusal<T: JsonSchema + serde::de::DeserializeOwned>(value: Value) -> String {
    let tool = builder("take", Effect::Reads).param(param::<T>("it"));
    let client = client([tool.run_blocking(|call| call.arg::<T>("it").map(drop))]);
    failure(
        client.call("take", json!({"it": value})),
        ErrorType::InvalidInput,
    )
}

#[test]
fn types_without_doc_comments_are_arguments_and_results_at_any_depth() {
    let point = json!({"x": 1.5, "label": null, "gaps": [1, null]});
    let mut drawing = point.clone();
    drawing["shapes"] = json!(["Dot", {"Circle": 0.5}, {"Line": {"from": point}}]);
    drawing["shown"] = json!({"secs": 1, "nanos": 2});
    let schema = round_trip::<Vec<Drawing>>(json!([drawing]), json!(true));
    assert!(jsonschema::is_valid(&schema, &json!([drawing])));
    assert_eq!(
        broken_rules([echo([param::<Point>("it").flatten()])]),
        [""; 0]
    );
}

#[test]
fn the_author_s_own_text_is_still_held_to_the_standard() {
    #[data]
    enum Own {
        Circle(f64),
    }

    let by_hand = json!({"type": "object", "properties": {"x": {"type": "number"}}});
    for param in [
        param::<Own>("it"),
        param::<Option<Vec<Own>>>("it"),
        Param::of::<Point>("it", ""),
        Param::new("it", "Something to test with.", by_hand),
    ] {
        assert_eq!(broken_rules([echo([param])]), ["undescribed-parameter"]);
    }
}

#[test]
fn a_foreign_type_is_given_the_null_that_it_takes() {
    fn double<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Option<u8>>, D::Error> {
        Option::deserialize(from).map(Some)
    }

    #[derive(Debug, Deserialize, JsonSchema)]
    #[expect(dead_code, reason = "only printed")]
    struct Patch {
        #[serde(default, deserialize_with = "double")]
        told: Option<Option<u8>>,
        untold: Option<Option<u8>>,
    }

    let tool = builder("show", Effect::Reads).param(param::<Patch>("it").flatten());
    let client = client([tool.run_blocking(|call| Ok(format!("{:?}", call.arg::<Patch>("it")?)))]);
    for (sent, read) in [
        (json!({}), "Patch { told: None, untold: None }"),
        (
            json!({"told": null, "untold": null}),
            "Patch { told: Some(None), untold: Some(None) }",
        ),
    ] {
        assert!(jsonschema::is_valid(
            &client.tools()[0]["inputSchema"],
            &sent
        ));
        assert_eq!(client.call("show", sent).unwrap()["result"], read);
    }
}

#[test]
fn what_no_portable_keyword_says_is_in_the_description() {
    let schema = round_trip::<NonZeroI32>(json!(-1), json!(0));
    assert_eq!(schema["description"], "Something to test with. Not 0.");
    let schema = round_trip::<IpAddr>(json!("::1"), json!("1.2.3"));
    assert_mentions(schema["description"].as_str().unwrap(), &["192.0.2.1"]);
}

#[test]
fn a_parser_s_reason_is_given_in_place_of_a_pattern() {
    #[data]
    struct Host {
        /// Its address, on this machine.
        #[arg(pattern = "^127")]
        at: Ipv4Addr,
    }

    assert_eq!(
        refusal::<Host>(json!({"at": "here"})),
        "Invalid arguments. `it.at` is not valid (invalid IPv4 address syntax); got \"here\"."
    );
    assert_mentions(
        &refusal::<Host>(json!({"at": "10.0.0.1"})),
        &["matching ^127"],
    );
}

#[test]
fn a_bad_key_is_not_blamed_on_its_value() {
    assert_eq!(
        refusal::<BTreeMap<IpAddr, u8>>(json!({"here": 1})),
        "Invalid arguments. `it.here` is not valid (invalid IP address syntax)."
    );
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Ends {
    from: Ipv4Addr,
    over: Ipv4Addr,
    to: Ipv4Addr,
}

#[test]
fn each_bad_value_is_named_in_a_flattened_struct_and_in_a_tagged_enum() {
    #[data]
    struct Flat {
        /// How many hops it may take.
        hops: u8,
        #[serde(flatten)]
        ends: Ends,
    }

    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(tag = "kind")]
    enum Route {
        Via { first: Ipv4Addr, ends: Ends },
    }

    let bad = |path: &str, got: &str| {
        format!(" `{path}` is not valid (invalid IPv4 address syntax); got \"{got}\".")
    };
    assert_eq!(
        refusal::<Flat>(json!({"from": "a", "over": "127.0.0.1", "to": "b", "hops": 1})),
        format!(
            "Invalid arguments.{}{}",
            bad("it.from", "a"),
            bad("it.to", "b")
        )
    );
    let route =
        json!({"ends": {"from": "a", "over": "127.0.0.1", "to": "b"}, "first": "c", "kind": "Via"});
    let message = refusal::<Vec<Route>>(json!([route, route]));
    for index in 0..2 {
        for (path, got) in [("ends.from", "a"), ("ends.to", "b"), ("first", "c")] {
            assert_mentions(&message, &[&bad(&format!("it[{index}].{path}"), got)]);
        }
    }
    assert_eq!(message.matches("is not valid").count(), 6);
}

#[test]
fn fields_that_are_refused_together_are_blamed_together() {
    #[derive(Deserialize, JsonSchema)]
    #[serde(try_from = "std::ops::Range<u8>")]
    struct Rising;

    impl TryFrom<std::ops::Range<u8>> for Rising {
        type Error = &'static str;

        fn try_from(range: std::ops::Range<u8>) -> Result<Self, Self::Error> {
            if range.is_empty() {
                Err("it does not rise")
            } else {
                Ok(Self)
            }
        }
    }

    assert_mentions(
        &refusal::<Rising>(json!({"start": 2, "end": 1})),
        &["`it` is not valid (it does not rise)"],
    );
}

#[test]
fn a_decimal_is_refused_as_a_number_that_may_have_been_rounded() {
    /// With the schema that schemars gives `rust_decimal::Decimal`.
    #[derive(Deserialize, JsonSchema)]
    #[schemars(extend("type" = ["string", "number"], "pattern" = r"^-?\d+(\.\d+)?([eE]\d+)?$"))]
    struct Decimal(#[expect(dead_code, reason = "only read")] Value);

    let client = client([echo([param::<Decimal>("it")])]);
    let call = |text: &str| client.call("echo", json!({"it": text.parse::<Value>().unwrap()}));
    for exact in [
        "0.1",
        "1234567890123.45",
        "12345678901234567890",
        "\"1234567890123456.78\"",
    ] {
        assert_eq!(call(exact).unwrap()["it"].to_string(), exact);
    }
    for rounded in ["1234567890123456.78", "100000000000000000001"] {
        assert_mentions(
            &failure(call(rounded), ErrorType::InvalidInput),
            &["send it as a string"],
        );
    }
}
