//! Schemas and texts that are built to hang or crash a checker.

use plaintool_check::Severity;
use plaintool_report::Style;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value, json};

use crate::support::{findings_with, server, strict, with_parameter};

/// A tool whose definitions `0..count` are each made from a reference to the next.
fn chain(count: usize, last: Value, link: impl Fn(Value) -> Value) -> Value {
    let next = |at: usize| json!({"$ref": format!("#/$defs/{at}")});
    let mut definitions: Map<_, _> = (0..count)
        .map(|at| (at.to_string(), link(next(at + 1))))
        .collect();
    definitions.insert(count.to_string(), last);
    let mut tool = with_parameter("tree", next(0));
    tool["inputSchema"]["$defs"] = definitions.into();
    tool
}

fn runaway(tool: Value) -> Option<(Severity, String)> {
    let mut found = findings_with(&strict(), tool).into_iter();
    found
        .find(|finding| finding.rule == "runaway-reference")
        .map(|finding| (finding.severity, finding.message))
}

#[test]
fn references_that_double_at_each_level_are_an_error() {
    let tool = chain(
        200,
        json!({"type": "string"}),
        |next| json!({"type": "object", "properties": {"a": next, "b": next}}),
    );
    let (severity, message) = runaway(tool).unwrap();
    assert_eq!(severity, Severity::Error);
    assert!(message.contains("expand to more than"), "{message}");
}

#[test]
fn a_long_circle_of_bare_references_is_an_error_and_a_long_chain_is_not() {
    let (severity, message) =
        runaway(chain(10_000, json!({"$ref": "#/$defs/0"}), |next| next)).unwrap();
    assert_eq!(severity, Severity::Error);
    assert!(message.contains("leads back to itself"), "{message}");
    let nested = |next| json!({"type": "object", "properties": {"a": next}});
    assert_eq!(
        runaway(chain(10_000, json!({"type": "string"}), nested)),
        None
    );
}

fn any_text() -> impl Strategy<Value = String> {
    let pieces = vec![
        "default",
        " (default)",
        "默认",
        "(",
        ")",
        "（",
        "'",
        "`",
        "\"",
        "’",
        ":",
        "：",
        "\n",
        "\r\n",
        " ",
        "\u{3000}",
        "  ",
        "- ",
        ", ",
        "、",
        " or ",
        "|",
        "one of",
        "Args:",
        "Returns",
        "Returns:",
        ":param ",
        "optional",
        "required",
        "1",
        "-5",
        " to ",
        "max ",
        ". ",
        "。",
        "é",
        "İ",
        "\u{202e}",
        "a_b",
        "Use ",
        "size",
        "null",
    ];
    prop::collection::vec(prop::sample::select(pieces), 0..14).prop_map(|pieces| pieces.concat())
}

fn any_json() -> impl Strategy<Value = Value> {
    let keys = vec![
        "type",
        "properties",
        "items",
        "anyOf",
        "$ref",
        "$defs",
        "default",
        "enum",
        "required",
        "description",
        "maximum",
        "size",
    ];
    let words = prop::sample::select(vec![
        "object",
        "string",
        "integer",
        "array",
        "#",
        "#/properties/size",
        "#é",
        "size",
    ]);
    let leaf = prop_oneof![
        words.prop_map(Value::from),
        any_text().prop_map(Value::from),
        any::<i8>().prop_map(Value::from),
        any::<Option<bool>>().prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 24, 4, move |inner| {
        let member = (prop::sample::select(keys.clone()), inner.clone());
        prop_oneof![
            prop::collection::vec(inner, 0..3).prop_map(Value::from),
            prop::collection::vec(member, 0..5).prop_map(Value::from_iter)
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_tool_gets_a_report_in_every_format(name in any_text(), text in any_text(), own in any_text(), schema in any_json()) {
        let properties = json!({
            "size": schema,
            "a_b": {"type": "string", "default": "x", "description": own},
            "delay": {"type": "number", "default": 7, "description": own},
        });
        let input = json!({"type": "object", "required": ["a_b"], "properties": properties});
        let servers = [server(json!([
            {"name": name, "description": text, "inputSchema": input, "outputSchema": schema},
            {"name": "raw", "description": own, "inputSchema": schema},
        ]))];
        let report = strict().check(&servers, &[]);
        for output in [report.text(Style::PLAIN, true), report.html(), report.github(None)] {
            prop_assert!(output.contains("missing-effect"));
            prop_assert_eq!(output.find('\u{202e}'), None);
        }
    }
}
