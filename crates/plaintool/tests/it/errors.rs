use plaintool::{Caller, Effect, ErrorType, prelude::*};

use crate::support::*;

fn outcome(body: fn() -> Result<Value>) -> Result<Value> {
    client([builder("get", Effect::Reads).run_blocking(move |_| body())]).call("get", json!({}))
}

#[test]
fn the_code_is_the_author_s_or_the_type_in_capitals() {
    assert_eq!(
        outcome(|| Err(Error::not_found("No such thing.")))
            .unwrap_err()
            .error_code(),
        "NOT_FOUND"
    );
    assert_eq!(
        outcome(|| Err(Error::not_found("No such thing.").code("NO_THING")))
            .unwrap_err()
            .error_code(),
        "NO_THING"
    );
}

#[test]
fn a_foreign_error_and_a_panic_reach_the_model_without_their_detail() {
    for body in [
        (|| Err(std::io::Error::other("/etc/private"))?) as fn() -> _,
        || panic!("/etc/private"),
    ] {
        let message = failure(outcome(body), ErrorType::Internal);
        assert!(
            message.contains("reference") && !message.contains("private"),
            "{message}"
        );
    }
}

/// Fail with plain text, as a quick first draft of a tool often does.
///
/// Use it only from the tests of the library itself, to see how that is sent. Read-only. Returns: nothing.
#[tool(reads, stable)]
fn fail_with_text() -> Result<u8, String> {
    Err("no".into())
}

#[test]
fn an_error_of_any_type_is_never_a_success() {
    failure(
        client(tools![fail_with_text]).call("fail_with_text", json!({})),
        ErrorType::Internal,
    );
}

#[test]
fn a_secret_is_removed_from_results_and_errors_in_every_spelling() {
    let secret = Secret::new("ca@na#ry \"7");
    assert_eq!(format!("{secret:?}"), "[redacted]");
    let result = outcome(|| {
        Ok(
            json!({"raw": "a ca@na#ry \"7 b", "url": "?k=ca%40na%23ry+%227", "base64": "Y2FAbmEjcnkgIjc=", "n": 7}),
        )
    });
    assert_eq!(
        result.unwrap(),
        json!({"raw": "a [redacted] b", "url": "?k=[redacted]", "base64": "[redacted]=", "n": 7})
    );
    assert_eq!(
        outcome(|| Err(Error::unavailable("GET /?k=ca%40na%23ry%20%227")))
            .unwrap_err()
            .message(),
        "GET /?k=[redacted]"
    );
}

#[test]
fn a_secret_of_digits_leaves_the_result_valid_json() {
    Secret::new("48151623");
    assert_eq!(
        outcome(|| Ok(json!({"pin": 48_151_623, "other": 1_481_516_230}))).unwrap(),
        json!({"pin": "[redacted]", "other": 1_481_516_230})
    );
}

#[test]
fn a_missing_secret_is_named() {
    assert_eq!(
        Secret::from_env("PLAINTOOL_NO_SUCH_KEY")
            .unwrap_err()
            .message(),
        "The environment variable PLAINTOOL_NO_SUCH_KEY is not set."
    );
}

#[test]
fn a_tool_sees_its_caller_and_can_require_a_scope() {
    let client = client([builder("who", Effect::Reads)
        .scopes(["read"])
        .run_blocking(|call| Ok(call.context().caller().id().map(str::to_owned)))]);
    assert_eq!(
        client.call("who", json!({})).unwrap(),
        json!({"result": null})
    );
    assert_eq!(
        client
            .as_caller(Caller::new("ann", ["read"]))
            .call("who", json!({}))
            .unwrap(),
        json!({"result": "ann"})
    );
    failure(
        client
            .as_caller(Caller::new("bob", ["write"]))
            .call("who", json!({})),
        ErrorType::Forbidden,
    );
}

#[test]
fn a_secret_leaves_the_tool_list_s_texts_and_not_its_names() {
    Secret::new("warehouses");
    let tool = &client([echo([param::<String>("warehouses").default("warehouses")])]).tools()[0];
    let expected = json!({"type": "string", "description": "Something to test with. Default: \"[redacted]\".", "default": "[redacted]"});
    assert_eq!(tool["inputSchema"]["properties"]["warehouses"], expected);
}

#[test]
fn a_test_sees_the_cause_of_an_internal_error() {
    let error = outcome(|| Err(std::io::Error::other("the disk is gone"))?).unwrap_err();
    assert_eq!(error.cause(), Some("the disk is gone"));
    assert_mentions(&format!("{error:?}"), &["the disk is gone"]);
}
