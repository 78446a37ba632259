//! Allow, deny, baselines and evidence.

use plaintool_check::{Baseline, Checker, Evidence, Overrides, Severity};
use serde_json::{Value, json};

use crate::support::{findings, findings_with, server};

fn overriding(allow: &[&str], deny: &[&str], tools: Value) -> Vec<(String, Severity)> {
    let parse = |selectors: &[&str]| selectors.iter().map(|text| text.parse().unwrap()).collect();
    let checker = Checker {
        overrides: Overrides {
            allow: parse(allow),
            deny: parse(deny),
        },
        ..Checker::default()
    };
    findings_with(&checker, tools)
        .into_iter()
        .map(|finding| (finding.tool.unwrap(), finding.severity))
        .collect()
}

#[test]
fn a_selector_that_names_tools_wins_over_one_that_does_not() {
    let tools = || json!([{"name": "old_a", "description": "TODO a"}, {"name": "b", "description": "TODO b"}]);
    let only = |name: &str, severity| vec![(name.to_owned(), severity)];
    assert_eq!(
        overriding(&["placeholder-text:old_*"], &[], tools()),
        only("b", Severity::Warning)
    );
    assert_eq!(
        overriding(&["placeholder-text"], &["placeholder-text:b"], tools()),
        only("b", Severity::Error)
    );
    assert_eq!(
        overriding(&["placeholder-text:b"], &["placeholder-text"], tools()),
        only("old_a", Severity::Error)
    );
    assert_eq!(
        overriding(&["placeholder-text"], &["description-length:b"], tools()),
        only("b", Severity::Error)
    );
}

#[test]
fn an_unconfirmed_limit_is_never_an_error() {
    let output = json!({"$schema": "http://json-schema.org/draft-07/schema#", "type": "object"});
    let tool = || json!({"name": "ring", "description": "Sound the bell.", "outputSchema": output});
    assert_eq!(overriding(&[], &[], tool())[0].1, Severity::Note);
    assert_eq!(
        overriding(&[], &["client-limit"], tool())[0].1,
        Severity::Warning
    );
}

#[test]
fn a_baseline_hides_what_it_holds_and_not_a_new_fault_in_the_same_place() {
    let tool = |advice: &str, padding| json!({"name": "get_a", "description": format!("{advice} {}", "x".repeat(padding))});
    let saved = serde_json::to_string(&Baseline::of(&findings(tool("Use get_b.", 5000)))).unwrap();
    let checker = Checker {
        baseline: Some(Baseline::parse(&saved).unwrap()),
        ..Checker::default()
    };
    let servers = [server(tool("Use get_c.", 5100))];
    let report = checker.check(&servers, &[]);
    assert_eq!(
        (report.findings.len(), report.accepted, report.fixed),
        (1, 1, 1)
    );
    assert!(report.findings[0].message.contains("get_c"));
}

#[test]
fn stable_needs_a_record_from_the_same_server() {
    let tool = |name, meta| json!({"name": name, "description": format!("Ring bell {name}."), "_meta": meta});
    let mut input = server(json!([
        tool("a", json!({"plaintool/tags": ["level:stable"]})),
        tool("b", json!({"fastmcp": {"tags": ["level:stable"]}})),
        tool("c", json!({"plaintool/tags": ["level:beta"]})),
    ]));
    input.catalog.name = Some("desk".into());
    let mut evidence = Evidence::default();
    evidence.read("\u{feff}{\"server\": \"desk\", \"tool\": \"a\"}\r\n\r\n{\"server\": \"shop\", \"tool\": \"b\"}").unwrap();
    assert!(
        evidence
            .read("\n{}")
            .unwrap_err()
            .to_string()
            .contains("line 2")
    );
    let checker = Checker {
        evidence: Some(evidence),
        ..Checker::default()
    };
    let found = checker.check(&[input], &[]).findings;
    assert_eq!(found.len(), 1, "{found:?}");
    assert_eq!(
        (found[0].rule, found[0].tool.as_deref()),
        ("unproven-stable", Some("b"))
    );
}
