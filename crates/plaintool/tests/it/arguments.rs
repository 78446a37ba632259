use plaintool::{Bounds, Effect, ErrorType, Param, chrono::NaiveDate, prelude::*, uuid::Uuid};
use proptest::prelude::*;

use crate::{
    schemas::{Address, Color, Lookup},
    support::*,
};

fn shop() -> plaintool::testing::TestClient {
    client([echo([
        param::<Option<String>>("query"),
        param::<u32>("limit")
            .bounds(Bounds::default().minimum(1).maximum(50))
            .default(10),
        param::<Option<bool>>("active"),
        param::<Option<f64>>("price"),
        param::<Option<u64>>("serial"),
        param::<Option<Vec<String>>>("tags"),
        param::<Option<Address>>("address"),
        param::<Option<Color>>("color"),
        param::<Option<Lookup>>("lookup"),
        Param::new(
            "either",
            "Text or a number.",
            json!({"anyOf": [{"type": "integer"}, {"type": "string"}]}),
        )
        .optional(),
    ])])
}

#[test]
fn lossless_mistakes_are_repaired() {
    let shop = shop();
    for (name, sent, meant) in [
        ("tags", json!("[\"red\",\"blue\"]"), json!(["red", "blue"])),
        (
            "address",
            json!("{\"streetLine\":\"x\",\"floor\":\"3\"}"),
            json!({"streetLine": "x", "floor": 3}),
        ),
        (
            "lookup",
            json!("{\"by\":\"id\",\"id\":\"4\"}"),
            json!({"by": "id", "id": 4}),
        ),
        ("limit", json!("5"), json!(5)),
        ("limit", json!(5.0), json!(5)),
        ("limit", json!(null), json!(10)),
        ("active", json!("true"), json!(true)),
        ("price", json!("0.1"), json!(0.1)),
        (
            "serial",
            json!("9007199254740993"),
            json!(9_007_199_254_740_993_u64),
        ),
        (
            "address",
            json!({"streetLine": "x", "floor": null}),
            json!({"streetLine": "x"}),
        ),
    ] {
        assert_eq!(shop.call("echo", json!({name: sent})).unwrap()[name], meant);
    }
    assert_eq!(
        shop.call("echo", json!({"query": null})).unwrap(),
        json!({"limit": 10})
    );
    assert_eq!(
        shop.call("echo", Value::Null).unwrap(),
        json!({"limit": 10})
    );
}

#[test]
fn a_value_that_is_valid_as_sent_is_never_changed() {
    for (name, sent) in [
        ("query", "5"),
        ("query", "[1]"),
        ("query", "null"),
        ("either", "5"),
    ] {
        assert_eq!(
            shop().call("echo", json!({name: sent})).unwrap()[name],
            sent
        );
    }
}

#[test]
fn repairs_that_would_lose_something_are_refused() {
    let shop = shop();
    for (name, sent) in [
        ("limit", json!("5.5")),
        ("limit", json!("five")),
        ("limit", json!("05")),
        ("limit", json!(true)),
        ("active", json!(1)),
        ("query", json!(5)),
        ("tags", json!("red")),
        ("serial", json!(1e19)),
        ("price", json!("0.12345678901234567890123")),
        ("price", json!("1e-999")),
    ] {
        let message = failure(
            shop.call("echo", json!({name: sent})),
            ErrorType::InvalidInput,
        );
        assert_mentions(
            &message,
            &[&format!("`{name}` must be"), &format!("got {sent}")],
        );
    }
}

#[test]
fn every_fault_is_named_with_what_was_expected_and_the_nearest_name() {
    let arguments = json!({"qeury": "x", "limit": 99, "color": "Red", "tags": ["a", 2], "address": {"floor": 1}, "floor": 2});
    assert_mentions(
        &failure(shop().call("echo", arguments), ErrorType::InvalidInput),
        &[
            "`qeury` is not a known name. Did you mean `query`?",
            "`limit` must be an integer, from 1 to 50; got 99.",
            "Did you mean \"red\"?",
            "`tags[1]` must be a string; got 2.",
            "`address.streetLine` is required",
            "`floor` belongs inside `address`.",
        ],
    );
}

#[test]
fn a_fault_inside_a_variant_is_reported_for_that_variant() {
    let message = failure(
        shop().call("echo", json!({"lookup": {"by": "name", "nmae": "x"}})),
        ErrorType::InvalidInput,
    );
    assert_mentions(
        &message,
        &["`lookup.nmae` is not a known name. Did you mean `name`?"],
    );
}

#[test]
fn a_required_argument_cannot_be_missing_or_null() {
    let client = client([echo([param::<u32>("id")])]);
    assert_mentions(
        &failure(client.call("echo", json!({})), ErrorType::InvalidInput),
        &["`id` is required"],
    );
    assert_mentions(
        &failure(
            client.call("echo", json!({"id": null})),
            ErrorType::InvalidInput,
        ),
        &["`id` must be", "got null"],
    );
}

#[test]
fn null_is_a_value_only_for_a_parameter_that_opts_in() {
    let client = client([echo([param::<Option<String>>("note").nullable()])]);
    assert_eq!(
        client.call("echo", json!({"note": null})).unwrap(),
        json!({"note": null})
    );
}

#[test]
fn what_only_the_type_refuses_is_reported_with_the_other_faults() {
    let client = client([echo([param::<u32>("count"), param::<bool>("active")])]);
    let message = failure(
        client.call("echo", json!({"count": 5_000_000_000_u64, "active": 3})),
        ErrorType::InvalidInput,
    );
    assert_mentions(
        &message,
        &["`count` is not valid", "5000000000", "`active` must be"],
    );
}

#[test]
fn a_flood_of_faults_gives_a_short_error() {
    let message = failure(
        shop().call(
            "echo",
            json!({"tags": vec![1; 100_000], "query": [vec!["x"; 100_000]]}),
        ),
        ErrorType::InvalidInput,
    );
    assert!(
        message.len() < 3000 && message.ends_with("more faults than these."),
        "{message}"
    );
}

#[test]
fn a_misspelt_tool_gets_a_suggestion() {
    assert_mentions(
        shop().call("ecoh", json!({})).unwrap_err().message(),
        &["Did you mean `echo`?"],
    );
}

fn any_value() -> impl Strategy<Value = Value> {
    let leaves = [
        json!(null),
        json!(true),
        json!(0),
        json!(7),
        json!(-1),
        json!(99),
        json!(2.5),
        json!("7"),
        json!("red"),
        json!("id"),
        json!("[]"),
        json!(""),
    ];
    prop::sample::select(leaves.to_vec()).prop_recursive(2, 8, 3, |inner| {
        let keys =
            prop::sample::select(&["by", "id", "streetLine", "floor"][..]).prop_map(str::to_owned);
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((keys, inner), 0..3).prop_map(Value::from_iter)
        ]
    })
}

#[test]
fn validation_agrees_with_an_independent_validator() {
    let shop = shop();
    let schema = shop.tools()[0]["inputSchema"].take();
    let (reference, names) = (
        jsonschema::validator_for(&schema).unwrap(),
        schema["properties"].as_object().unwrap().keys().cloned(),
    );
    proptest!(seeded(1500), |(name in prop::sample::select(names.collect::<Vec<_>>()), value in any_value())| {
        let arguments = json!({&name: value});
        match shop.call("echo", arguments.clone()) {
            Ok(received) if reference.is_valid(&arguments) => prop_assert_eq!(&received[&name], &value),
            Ok(received) => prop_assert!(reference.is_valid(&received)),
            Err(_) => prop_assert!(!reference.is_valid(&arguments)),
        }
    });
}

#[test]
fn the_argument_that_gemini_cli_adds_is_dropped_unless_the_tool_has_it() {
    let sent = json!({"wait_for_previous": true});
    assert_eq!(
        client([echo([])]).call("echo", sent.clone()).unwrap(),
        json!({})
    );
    let own = client([echo([param::<bool>("wait_for_previous")])]);
    assert_eq!(own.call("echo", sent.clone()).unwrap(), sent);
}

#[test]
fn empty_text_is_left_out_wherever_it_cannot_be_a_value() {
    let sent = json!({"query": "", "either": "", "limit": "", "active": "", "color": "", "tags": "", "lookup": "", "address": {"streetLine": "", "floor": ""}});
    assert_eq!(
        shop().call("echo", sent).unwrap(),
        json!({"query": "", "either": "", "limit": 10, "address": {"streetLine": ""}})
    );
    let client = client([echo([param::<Option<NaiveDate>>("day"), param::<u8>("id")])]);
    assert_eq!(
        client.call("echo", json!({"day": "", "id": 1})).unwrap(),
        json!({"id": 1})
    );
    failure(
        client.call("echo", json!({"id": ""})),
        ErrorType::InvalidInput,
    );
}

#[data]
struct Größe {
    /// When it was measured.
    day: NaiveDate,
    /// What was measured.
    id: Uuid,
    /// How often.
    count: Option<u8>,
    /// Earlier measurements.
    earlier: Option<Vec<Größe>>,
}

#[test]
fn all_that_the_types_refuse_is_reported_at_once() {
    let tool = builder("read", Effect::Reads)
        .param(param::<NaiveDate>("day"))
        .param(param::<Uuid>("id"))
        .param(param::<Vec<Größe>>("sizes"))
        .param(param::<(NaiveDate, Uuid)>("pair"))
        .run_blocking(|call| call.arg::<NaiveDate>("day"));
    let client = client([tool]);
    let good = json!({"day": "2027-01-31", "id": Uuid::nil()});
    for count in [json!(1), json!("many")] {
        let sizes = json!([{"day": "x", "count": count, "id": "x"}, good, {"day": "2027-01-31", "id": "x"}]);
        let sent =
            json!({"day": "2027-02-30", "id": "x", "sizes": sizes, "pair": ["x", Uuid::nil()]});
        let message = failure(client.call("read", sent), ErrorType::InvalidInput);
        let mut named: Vec<_> = message
            .split(" `")
            .filter_map(|piece| Some(piece.split_once("` is not valid")?.0))
            .collect();
        named.sort();
        assert_eq!(
            named,
            [
                "day",
                "id",
                "pair[0]",
                "sizes[0].day",
                "sizes[0].id",
                "sizes[2].id"
            ],
            "{message}"
        );
        assert_eq!(
            message.contains("`sizes[0].count` must be"),
            count == "many"
        );
    }
}
