//! Each rule's two examples are its first tests.

use plaintool_check::{Checker, Evidence, Input, Rule};
use serde_json::Value;

use crate::support::server;

fn rules_broken_by(rule: Rule, example: &str) -> Vec<&'static str> {
    let servers = match serde_json::from_str(example).unwrap() {
        Value::Object(servers) if rule.id() == "server-clash" => {
            let input = |(key, tools)| Input {
                key: Some(key),
                ..server(tools)
            };
            servers.into_iter().map(input).collect()
        }
        tools => vec![server(tools)],
    };
    let checker = Checker {
        evidence: Some(Evidence::default()),
        ..Checker::default()
    };
    checker
        .check(&servers, &[])
        .findings
        .iter()
        .map(|finding| finding.rule)
        .collect()
}

#[test]
fn a_bad_example_breaks_its_rule_and_a_good_one_breaks_none() {
    // The standard tests its own examples, and the command line those that are config files.
    let rules = Rule::all().filter(|rule| !rule.is_standard() && rule.id() != "secret-in-config");
    let outcomes = rules.map(|rule| {
        (
            rule.id(),
            rule.examples()
                .map(|example| rules_broken_by(rule, example)),
        )
    });
    let wrong: Vec<_> = outcomes
        .filter(|(id, [bad, good])| !bad.contains(id) || !good.is_empty())
        .collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn ids_are_distinct_words_and_a_misspelt_one_gets_a_suggestion() {
    let mut ids: Vec<&str> = Rule::all().map(Rule::id).collect();
    assert!(
        ids.concat()
            .chars()
            .all(|each| each.is_ascii_lowercase() || each == '-')
    );
    ids.sort_unstable();
    ids.dedup();
    assert_eq!(ids.len(), Rule::all().count());
    let error = Rule::named("unknown_tools").err().unwrap().to_string();
    assert!(error.ends_with("did you mean `unknown-tool`?"), "{error}");
}

#[test]
fn a_retired_rule_may_still_be_named() {
    let selector = "input-data-line:create_*".parse::<plaintool_check::Selector>();
    assert!(selector.is_ok());
    let entry = r#"{"tool": "a", "rule": "input-data-line", "pointer": "", "cause": ""}"#;
    assert!(plaintool_check::Baseline::parse(&format!(r#"{{"accepted": [{entry}]}}"#)).is_ok());
}
