use plaintool_catalog::Catalog;
use plaintool_check::{Checker, Finding, Input, Profile, Severity};
use serde_json::{Value, json};

/// A server with one tool or a list of them. A missing input schema is one with no parameters.
pub fn server(tools: Value) -> Input {
    let mut tools = if let Value::Array(tools) = tools {
        tools
    } else {
        vec![tools]
    };
    for tool in tools
        .iter_mut()
        .filter(|tool| tool.get("inputSchema").is_none())
    {
        tool["inputSchema"] = json!({"type": "object"});
    }
    Catalog::from_tools(tools).into()
}

/// A tool with one parameter.
pub fn with_parameter(name: &str, schema: Value) -> Value {
    json!({
        "name": "act",
        "description": "Do the day's work.",
        "inputSchema": {"type": "object", "properties": {name: schema}},
    })
}

pub fn strict() -> Checker {
    Checker {
        profile: Profile::Strict,
        ..Checker::default()
    }
}

pub fn findings_with(checker: &Checker, tools: Value) -> Vec<Finding> {
    checker.check(&[server(tools)], &[]).findings
}

pub fn findings(tools: Value) -> Vec<Finding> {
    findings_with(&Checker::default(), tools)
}

/// Whether the rule gives a warning or an error.
pub fn reports(rule: &str, tools: Value) -> bool {
    findings(tools)
        .iter()
        .any(|finding| finding.rule == rule && finding.severity != Severity::Note)
}
