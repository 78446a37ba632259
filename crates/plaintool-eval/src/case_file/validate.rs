//! Finds cases that no model could pass, before any request is paid for.

use std::collections::HashSet;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use serde_json::{Map, Value, json};

use super::Problem;
use crate::expectation::Expectation;
use crate::score::describe;
use crate::toolset::Entry;
use crate::{Case, Toolset, Turn};

/// What is wrong with one case, given these tools.
pub(crate) fn faults(case: &Case, tools: &Toolset) -> Vec<Problem> {
    let mut problems = conversation_faults(case);
    let error = |message: String| Problem::error(&case.span, message);

    let called_earlier = case.history.iter().filter_map(|turn| match turn {
        Turn::Call { tool, .. } => Some(tool),
        _ => None,
    });
    let among = case.among.iter().flatten();
    let mut seen = HashSet::new();
    for name in case.tool.iter().chain(among.clone()).chain(called_earlier) {
        if tools.get(name).is_none() && seen.insert(name) {
            problems.push(Problem {
                is_missing_tool: true,
                ..error(format!("no tool is named `{name}`")).at(name)
            });
        }
    }
    let mut offered = HashSet::new();
    for name in among.filter(|name| !offered.insert(*name)) {
        problems.push(error(format!("`among` lists `{name}` twice")).at("among"));
    }

    match (&case.tool, &case.among) {
        (_, Some(among)) if among.is_empty() => {
            let problem = error("`among` is empty".into()).at("among");
            problems.push(problem.help("leave it out to offer every tool"));
        }
        (Some(tool), Some(among)) if !among.contains(tool) => {
            let message = format!("`{tool}` is expected, but `among` does not offer it");
            problems.push(error(message).at("among"));
        }
        (None, _) if !(case.arguments.is_empty() && case.accept.is_empty()) => {
            let problem = error("this case expects arguments, but no call".into());
            problems.push(problem.help("name the tool in `tool`"));
        }
        _ => {}
    }
    if let Some(entry) = case.tool.as_ref().and_then(|name| tools.get(name)) {
        problems.extend(argument_faults(case, entry));
    }
    problems
}

/// Providers refuse empty messages, and conversations that the user does not open.
fn conversation_faults(case: &Case) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut fault = |key, message| problems.push(Problem::error(&case.span, message).at(key));
    if case.prompt.trim().is_empty() {
        fault("prompt", "the prompt is empty");
    }
    if !matches!(case.history.first(), None | Some(Turn::User { .. })) {
        fault("history", "`history` must start with a `user` turn");
    }
    let is_blank = |turn: &Turn| match turn {
        Turn::User { user: text } | Turn::Assistant { assistant: text } => text.trim().is_empty(),
        Turn::Call { .. } => false,
    };
    if case.history.iter().any(is_blank) {
        fault("history", "a turn of `history` is empty");
    }
    problems
}

fn argument_faults(case: &Case, entry: &Entry) -> Vec<Problem> {
    let tool = entry.name();
    let error = |message: String| Problem::error(&case.span, message);
    let expectation = match Expectation::of(case) {
        Ok(expectation) => expectation,
        Err(name) => {
            let message = format!("`accept` must give `{name}` a list of one or more values");
            return vec![error(message).at(&name)];
        }
    };
    let mut problems = Vec::new();
    if let Some(declared) = all_parameters(entry.tool.input_schema()) {
        for name in expectation.names() {
            if !declared.contains_key(name) {
                let mut problem = error(format!("`{tool}` has no parameter `{name}`")).at(name);
                problem.suggest(declared.keys().map(String::as_str));
                problems.push(problem);
            }
        }
    }
    let validator = match entry.validator() {
        Ok(validator) if problems.is_empty() => validator,
        Ok(_) => return problems,
        Err(cause) => {
            let message = format!("calls to `{tool}` cannot be validated: {cause}");
            let help = "only the values that the case expects will be checked";
            problems.push(error(message).at(tool).help(help).warning());
            return problems;
        }
    };
    for fault in schema_faults(validator, &case.arguments.clone().into()) {
        let message = format!("`arguments` breaks the schema of `{tool}`: {fault}");
        problems.push(error(message).at("arguments"));
    }
    for name in case.accept.keys() {
        let faults: Option<Vec<String>> = (expectation.examples(name).into_iter())
            .map(|value| schema_faults(validator, &json!({ name: value? })).pop())
            .collect();
        if let Some(fault) = faults.and_then(|faults| faults.into_iter().next()) {
            let message = format!("no value in `accept` fits the schema of `{tool}`: {fault}");
            problems.push(error(message).at(name));
        }
    }
    problems
}

/// The tool's parameters, when the schema plainly has no others.
fn all_parameters(schema: &Value) -> Option<&Map<String, Value>> {
    let may_add = ["$ref", "allOf", "anyOf", "oneOf", "if", "patternProperties"];
    let extra = schema.get("additionalProperties");
    let is_complete = extra.is_none_or(|extra| *extra == false)
        && may_add.iter().all(|keyword| schema.get(keyword).is_none());
    schema["properties"].as_object().filter(|_| is_complete)
}

/// A case need not pin every required argument, so only what it does say is held to the schema.
fn schema_faults(validator: &Validator, arguments: &Value) -> Vec<String> {
    (validator.iter_errors(arguments))
        .filter(|error| !is_only_incomplete(error))
        .map(|error| describe(&error))
        .collect()
}

fn is_only_incomplete(error: &ValidationError) -> bool {
    use ValidationErrorKind::{AnyOf, MinProperties, OneOfMultipleValid, OneOfNotValid, Required};
    match error.kind() {
        Required { .. } | MinProperties { .. } => true,
        OneOfMultipleValid { .. } => error.instance().is_object(),
        AnyOf { context } | OneOfNotValid { context } => context
            .iter()
            .any(|branch| branch.iter().all(is_only_incomplete)),
        _ => false,
    }
}
