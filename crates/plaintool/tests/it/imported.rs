//! Tools from elsewhere, and tools that change.

use plaintool::{Builder, Caller, Effect, ErrorType, Tool, ToolSet, ToolSpec, prelude::*};

use crate::support::*;

pub fn import(listing: Value, effect: Effect) -> Builder<ToolSpec> {
    Tool::imported(serde_json::from_value(listing).unwrap(), effect)
}

fn mirror(schema: Value, effect: Effect) -> Tool {
    import(json!({"name": "do.It", "inputSchema": schema}), effect)
        .run_blocking(|call| Ok(json!({"structuredContent": call.arguments()})))
}

#[test]
fn a_listing_and_a_result_pass_whole() {
    let listing = json!({"name": "x", "odd": [1], "inputSchema": {"not": {"required": ["a"]}, "$ref": "urn:other"}});
    let result = json!({"content": [{"type": "hologram", "depth": 3}], "_meta": {"a": 1}});
    let answer = result.clone();
    let client =
        client([import(listing.clone(), Effect::Reads).run_blocking(move |_| Ok(answer.clone()))]);
    assert_eq!(client.tools(), [listing]);
    assert_eq!(client.call("x", json!({})).unwrap(), result);
}

#[test]
fn arguments_are_repaired_and_refused_only_where_the_schema_refuses_them() {
    let schema = json!({
        "type": "object", "required": ["count"], "additionalProperties": false, "patternProperties": {"^x-": {}},
        "properties": {
            "count": {"type": "integer", "minimum": 1},
            "tree": {"anyOf": [{"$ref": "#/$defs/Tree"}, {"type": "null"}]},
            "pair": {"type": "array", "prefixItems": [{"type": "string"}], "items": {"type": "integer"}},
            "word": {"type": "string", "pattern": "^(?=a)\\w+$", "nullable": true},
        },
        "$defs": {"Tree": {"type": "object", "properties": {"next": {"$ref": "#/$defs/Tree"}}}},
    });
    let client = client([mirror(schema, Effect::Reads)]);
    let seen = |arguments| client.call("do.It", arguments).unwrap()["structuredContent"].take();
    let valid = json!({"count": 1, "tree": null, "pair": ["a", 2], "word": null, "x-more": 1});
    assert_eq!(seen(valid.clone()), valid);
    assert_eq!(
        seen(json!({"count": "2", "tree": "{\"next\": {}}"})),
        json!({"count": 2, "tree": {"next": {}}})
    );
    for wrong in [json!({}), json!({"count": 0})] {
        failure(client.call("do.It", wrong), ErrorType::InvalidInput);
    }
}

#[test]
fn a_write_is_confirmed_even_if_it_has_an_argument_called_confirmation() {
    let client = client([mirror(
        json!({"properties": {"confirmation": {"type": "string"}}}),
        Effect::Overwrites,
    )])
    .without_asking();
    let held = client
        .call("do.It", json!({"confirmation": "own"}))
        .unwrap_err();
    assert_mentions(held.message(), &["`plaintool_confirmation`"]);
    let confirmed = json!({"confirmation": "own", "plaintool_confirmation": held.confirmation()});
    assert_eq!(
        client.call("do.It", confirmed).unwrap()["structuredContent"],
        json!({"confirmation": "own"})
    );
}

#[test]
fn scopes_the_cap_and_the_scrubber_hold_for_an_imported_tool() {
    let secret = Secret::new("imported-canary-key");
    let tool = import(json!({"name": "say"}), Effect::Reads)
        .scopes(["speak"])
        .run_blocking(|call| Ok(call.arguments().clone()));
    let client = capped(tool, 200);
    let text = |text: &str| json!({"content": [{"type": "text", "text": text}]});
    assert_eq!(
        client.call("say", text(secret.expose())).unwrap(),
        text("[redacted]")
    );
    failure(
        client.call("say", text(&"x".repeat(200))),
        ErrorType::TooLarge,
    );
    let picture = json!({"content": [{"type": "image", "data": "AAAA".repeat(200)}]});
    assert_eq!(client.call("say", picture.clone()).unwrap(), picture);
    let mut error = text("No such repository.");
    error["isError"] = true.into();
    assert_eq!(
        failure(client.call("say", error), ErrorType::Internal),
        "No such repository."
    );
    assert!(
        client
            .as_caller(Caller::new("ann", ["listen"]))
            .call("say", text("a"))
            .is_err()
    );
}

#[test]
fn a_set_changes_whole_or_not_at_all() {
    let set = ToolSet::default();
    set.replace([mirror(json!({}), Effect::Reads)]).unwrap();
    let client = Server::new("test")
        .tools([echo([])])
        .tool_set(&set)
        .test_client();
    let clash = set.replace([echo([])]).unwrap_err();
    assert_mentions(clash.message(), &["were not changed", "`echo`"]);
    assert!(client.call("do.It", json!({})).is_ok());
    set.replace([]).unwrap();
    assert_eq!(client.tools().len(), 1);
    failure(client.call("do.It", json!({})), ErrorType::NotFound);
}
