use plaintool::{Effect, ErrorType, prelude::*, schemars::JsonSchema};
use serde::Serialize;
use serde_json::value::RawValue;

use crate::{schemas::Color, support::*};

#[data]
#[derive(Clone)]
struct Item {
    /// Labels on it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
}

/// The result of a tool that returns `value`, once an independent validator has accepted it.
fn result_of<T: JsonSchema + Serialize + 'static>(value: fn() -> T) -> Value {
    let client = client([builder("get", Effect::Reads)
        .output::<T>()
        .run_blocking(move |_| Ok(value()))]);
    let (schema, result) = (
        client.tools()[0]["outputSchema"].take(),
        client.call("get", json!({})).unwrap(),
    );
    assert_eq!(schema["type"], "object");
    jsonschema::validate(&schema, &result).unwrap();
    result
}

#[test]
fn what_is_not_an_object_is_wrapped_as_result() {
    assert_eq!(
        result_of(|| vec![Item { tags: vec![] }]),
        json!({"result": [{}]})
    );
    assert_eq!(result_of(|| 7_u32), json!({"result": 7}));
    assert_eq!(result_of(|| None::<Item>), json!({"result": null}));
    assert_eq!(
        result_of(|| Some(Item { tags: vec![] })),
        json!({"result": {}})
    );
    assert_eq!(result_of(|| Color::Red), json!({"result": "red"}));
    assert_eq!(result_of(|| ()), json!({"result": null}));
}

#[test]
fn a_field_that_is_skipped_when_empty_is_not_promised() {
    assert_eq!(result_of(|| Item { tags: vec![] }), json!({}));
}

#[test]
#[should_panic(expected = "does not fit its output schema")]
fn the_test_client_catches_a_result_that_breaks_its_schema() {
    let tool = builder("get", Effect::Reads)
        .output::<Item>()
        .run_blocking(|_| Ok(json!({"tags": [null]})));
    let _ = client([tool]).call("get", json!({}));
}

#[test]
fn raw_json_is_passed_on_and_a_tool_may_promise_no_shape() {
    let client = client([builder("get", Effect::Reads)
        .run_blocking(|_| Ok(RawValue::from_string("[\n1,\r\n\t\"a\\n\"]".into())?))]);
    assert_eq!(client.tools()[0].get("outputSchema"), None);
    assert_eq!(
        client.call("get", json!({})).unwrap(),
        json!({"result": [1, "a\n"]})
    );
}

#[test]
fn an_image_travels_beside_the_result() {
    let image = || Content::image(vec![0; 100_000], "image/png");
    let client = client([builder("get", Effect::Reads)
        .run_blocking(move |_| Ok(WithContent::new(json!({"width": 3})).with(image())))]);
    assert_eq!(
        client.call_with_content("get", json!({})).unwrap(),
        (json!({"width": 3}), vec![image()])
    );
}

#[test]
fn a_result_over_the_cap_is_an_error_that_says_whether_the_write_happened() {
    let call = |effect| {
        client([builder("get", effect).run_blocking(|_| Ok("x".repeat(2_000_000)))])
            .call("get", json!({}))
    };
    assert_mentions(
        &failure(call(Effect::Reads), ErrorType::TooLarge),
        &["40000 bytes", "Ask for less"],
    );
    assert_mentions(
        &failure(call(Effect::Adds), ErrorType::TooLarge),
        &["The change was made"],
    );
}

#[test]
fn the_cap_is_exact() {
    let call = |length: usize| {
        capped(
            builder("get", Effect::Reads).run_blocking(move |_| Ok("x".repeat(length))),
            200,
        )
        .call("get", json!({}))
    };
    assert_eq!(call(187).unwrap().to_string().len(), 200);
    failure(call(188), ErrorType::TooLarge);
}

#[test]
fn strings_of_every_length_arrive_whole() {
    let words = || -> Vec<String> {
        let word = |length| ('a'..='z').cycle().take(length).collect();
        (0..40).chain([250, 5000, 3]).map(word).collect()
    };
    assert_eq!(result_of(words), json!({"result": words()}));
}

#[test]
fn a_number_that_json_cannot_hold_fails_the_call_and_does_not_become_null() {
    #[data]
    struct Mean {
        /// Sum over count.
        mean: Option<f64>,
    }

    fn call<T: Serialize + Clone + Send + Sync + 'static>(
        effect: Effect,
        value: T,
    ) -> Result<Value> {
        client([builder("get", effect).run_blocking(move |_| Ok(value.clone()))])
            .call("get", json!({}))
    }

    failure(call(Effect::Reads, f64::NAN), ErrorType::Internal);
    failure(
        call(Effect::Reads, (1, [Some(f32::INFINITY)])),
        ErrorType::Internal,
    );
    let by_name = std::collections::BTreeMap::from([("a", f64::NEG_INFINITY)]);
    failure(call(Effect::Reads, by_name), ErrorType::Internal);
    assert_mentions(
        &failure(call(Effect::Adds, f64::NAN), ErrorType::Internal),
        &["The change was made"],
    );
    assert_eq!(
        result_of(|| [Mean { mean: None }, Mean { mean: Some(0.5) }]),
        json!({"result": [{"mean": null}, {"mean": 0.5}]})
    );
}
