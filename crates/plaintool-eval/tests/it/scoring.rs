use serde_json::{Value, json};

use crate::api::{Api, Response};
use crate::support::{client, run};

/// The outcome of one case that expects `forecast`, when the model passes it these arguments.
fn outcome(mut case: Value, arguments: &str) -> Value {
    case["prompt"] = format!("call forecast {arguments}").into();
    case["tool"] = "forecast".into();
    run(&client(&Api::start(Response::obeying)), &[case])["cases"][0].take()
}

#[track_caller]
fn assert_verdicts(case: Value, calls: &[(&str, &str)]) {
    for (arguments, verdict) in calls {
        assert_eq!(
            outcome(case.clone(), arguments)["verdict"],
            *verdict,
            "{arguments}"
        );
    }
}

/// The outcome of a case that expects `tool`, when the reply is this.
fn outcome_of_reply(tool: Value, calls: &'static [(&str, &str)], finish: &'static str) -> Value {
    let mock = Api::start(move |_| Response::completion(calls, "", finish));
    run(
        &client(&mock),
        &[json!({ "prompt": "hello", "tool": tool })],
    )["cases"][0]
        .take()
}

#[test]
fn totals_add_up_and_leave_errors_out() {
    let mock = Api::start(|request| match request.prompt() {
        "fail" => Response::new(400, "no"),
        _ => Response::obeying(request),
    });
    let case = |prompt: &str, tool: Option<&str>| json!({ "prompt": prompt, "tool": tool });
    let report = run(
        &client(&mock),
        &[
            case(r#"call forecast {"city":"A"}"#, Some("forecast")),
            case(r#"call forecast {"city":"B"}"#, Some("forecast")),
            case(r#"call forecast {"city":1}"#, Some("forecast")),
            case("call history", Some("forecast")),
            case(r#"call history {"city":"A"}"#, Some("history")),
            case("hello", None),
            case(r#"call history {"city":"B"}"#, None),
            case("fail", Some("history")),
        ],
    );
    assert_eq!(
        (&report["scored"], &report["errors"]),
        (&json!(7), &json!(1))
    );
    assert_eq!(report["accuracy"], 4.0 / 7.0);
    assert_eq!(report["tool_accuracy"], 5.0 / 7.0);
    assert_eq!(report["argument_accuracy"], 3.0 / 4.0);
    assert_eq!(report["tokens"], json!({ "input": 700, "output": 49 }));
    assert_eq!(report["uncovered_tools"], json!(["ping"]));
    assert_eq!(
        report["tools"],
        json!([
            { "tool": "forecast", "cases": 4, "chosen": 3, "passed": 2, "wrongly_chosen": 0 },
            { "tool": "history", "cases": 1, "chosen": 1, "passed": 1, "wrongly_chosen": 2 },
            { "tool": null, "cases": 2, "chosen": 1, "passed": 1, "wrongly_chosen": 0 },
        ])
    );
    assert_eq!(
        report["confusion"],
        json!([
            { "expected": "forecast", "called": "forecast", "cases": 3 },
            { "expected": "forecast", "called": "history", "cases": 1 },
            { "expected": "history", "called": "history", "cases": 1 },
            { "expected": null, "called": "history", "cases": 1 },
            { "expected": null, "called": null, "cases": 1 },
        ])
    );
    let failed = &report["cases"][7];
    assert_eq!(failed["error"], "HTTP 400: no");
    assert_eq!(failed["tool_correct"], Value::Null);
}

#[test]
fn malformed_and_invalid_arguments_count_against_the_model() {
    for arguments in [
        "{\"city\": ",
        "[1]",
        "null",
        "{}",
        r#"{"city":"A","days":9}"#,
        r#"{"city":"A","x":1}"#,
    ] {
        let outcome = outcome(json!({}), arguments);
        assert_eq!(outcome["verdict"], "invalid_arguments", "{arguments}");
        assert_eq!(outcome["tool_correct"], true);
        assert_eq!(outcome["arguments_correct"], false);
        assert_eq!(outcome["error"], Value::Null);
    }
}

#[test]
fn arguments_are_exact_but_numbers_go_by_value_and_others_are_free() {
    assert_verdicts(
        json!({ "arguments": { "city": "Cairo", "hours": [6, 18.0] } }),
        &[
            (r#"{"hours":[6.0,18],"city":"Cairo","days":2}"#, "pass"),
            (r#"{"hours":[6,18],"city":"cairo"}"#, "wrong_values"),
            (r#"{"hours":[18,6],"city":"Cairo"}"#, "wrong_values"),
            (r#"{"hours":[6],"city":"Cairo"}"#, "wrong_values"),
            (r#"{"city":"Cairo"}"#, "wrong_values"),
        ],
    );
}

#[test]
fn accept_wins_over_arguments_and_forgives_case_and_spacing() {
    assert_verdicts(
        json!({
            "arguments": { "city": "NYC", "days": 2 },
            "accept": { "city": ["NYC", "New York, NY", "-1.5"] },
        }),
        &[
            (r#"{"city":"new york,ny ","days":2}"#, "pass"),
            (r#"{"city":"New York","days":2}"#, "wrong_values"),
            (r#"{"city":"15","days":2}"#, "wrong_values"),
            (r#"{"city":"NYC","days":3}"#, "wrong_values"),
        ],
    );
}

#[test]
fn leaving_an_argument_out_is_the_same_as_passing_its_default() {
    let calls = [
        (r#"{"city":"A"}"#, "pass"),
        (r#"{"city":"A","days":1}"#, "pass"),
        (r#"{"city":"A","days":2}"#, "wrong_values"),
    ];
    assert_verdicts(json!({ "arguments": { "days": 1 } }), &calls);
    assert_verdicts(json!({ "accept": { "days": [""] } }), &calls);
}

#[test]
fn nested_objects_follow_the_same_rules_through_references() {
    let case = json!({ "accept": { "view": [{ "title": ["a", "b"], "unit": ["C"] }] } });
    assert_verdicts(
        case.clone(),
        &[
            (r#"{"city":"A","view":{"title":"B"}}"#, "pass"),
            (r#"{"city":"A","view":null}"#, "wrong_values"),
        ],
    );
    assert_eq!(
        outcome(case, r#"{"city":"A","view":{"title":"c"}}"#)["faults"],
        json!([r#"`view.title` is "c"; expected "a" or "b""#])
    );
}

#[test]
fn only_the_first_of_several_calls_is_scored() {
    let calls = &[("history", "{}"), ("ping", "{}"), ("ping", "{}")];
    assert_eq!(
        outcome_of_reply(json!("ping"), calls, "tool_calls")["verdict"],
        "wrong_tool"
    );
    let outcome = outcome_of_reply(json!("history"), calls, "tool_calls");
    assert_eq!(
        (&outcome["verdict"], &outcome["calls"]),
        (&json!("pass"), &json!(3))
    );
}

#[test]
fn a_call_that_repeats_until_it_is_cut_off_is_scored_as_one() {
    let outcome = outcome_of_reply(json!("ping"), &[("ping", "{}"), ("ping", "{\"")], "length");
    assert_eq!(
        (&outcome["verdict"], &outcome["cut_off"]),
        (&json!("pass"), &json!(true))
    );
}

#[test]
fn empty_arguments_are_none_unless_they_were_cut_off() {
    assert_eq!(
        outcome_of_reply(json!("ping"), &[("ping", "")], "tool_calls")["verdict"],
        "pass"
    );
    let outcome = outcome_of_reply(json!("ping"), &[("ping", "")], "length");
    assert_eq!(
        outcome["faults"],
        json!(["the arguments were cut off by the limit on tokens"])
    );
}

#[test]
fn a_reply_ended_before_any_call_is_neither_a_pass_nor_a_miss() {
    for tool in [Value::Null, json!("ping")] {
        for finish in ["length", "content_filter"] {
            assert_eq!(
                outcome_of_reply(tool.clone(), &[], finish)["verdict"],
                "error"
            );
        }
    }
}

#[test]
fn a_tool_that_was_not_offered_is_a_wrong_call() {
    let mock = Api::start(Response::obeying);
    let report = run(
        &client(&mock),
        &[json!({ "prompt": "call ping", "tool": null, "among": ["history"] })],
    );
    assert_eq!(report["cases"][0]["called"], "ping");
    assert_eq!(report["cases"][0]["tool_correct"], false);
    assert_eq!(report["confusion"][0]["called"], "ping (not offered)");
    assert_eq!(
        mock.received()[0].body["tools"].as_array().unwrap().len(),
        1
    );
}
