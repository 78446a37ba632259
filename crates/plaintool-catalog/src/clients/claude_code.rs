//! What Claude Code does to a union at the root of an input schema, which its API refuses.

use std::collections::{HashMap, HashSet};

use plaintool_schema::keywords::required;
use plaintool_schema::{Resolver, ValueExt};
use serde_json::{Value, json};

use super::shapes::is_plain_key;

/// What stays at the root, beside the merged `properties` and `required`.
const KEPT_KEYWORDS: [&str; 7] = [
    "type",
    "title",
    "description",
    "additionalProperties",
    "$schema",
    "$defs",
    "definitions",
];

/// Merges a root union's branches into the schema. Returns the sentence that stands for the rule.
pub(super) fn flatten(schema: &mut Value) -> String {
    let original = schema.clone();
    let [all, any, one] = ["allOf", "anyOf", "oneOf"].map(|keyword| branches(&original, keyword));
    let (keyword, how_many, choices) = if one.is_empty() {
        ("anyOf", "at least one", any)
    } else {
        ("oneOf", "exactly one", one)
    };
    let certain: Vec<&Value> = std::iter::once(&original).chain(all).collect();

    schema.retain(|keyword| KEPT_KEYWORDS.contains(&keyword));
    schema.set("properties", merged_properties(&certain, &choices));
    schema.set("required", merged_required(&certain, &choices));
    if schema.get("additionalProperties").is_none() {
        schema.set("additionalProperties", Value::Bool(true));
    }

    let groups: Option<Vec<String>> = choices.iter().copied().map(group).collect();
    let rule = match groups {
        Some(groups) if groups.is_empty() => {
            "all listed parameters apply together (flattened from a JSON Schema allOf)".to_owned()
        }
        Some(groups) => format!(
            "Provide parameters for {how_many} of: {}",
            groups.join(" or ")
        ),
        None => format!(
            "Provide parameters for {how_many} of the documented parameter groups (flattened from a JSON Schema {keyword})"
        ),
    };
    format!("Input constraint: {rule}.")
}

fn branches<'a>(root: &'a Value, keyword: &str) -> Vec<&'a Value> {
    let target = |branch: &Value| Resolver::new(root).target(branch.text("$ref")?);
    let list = root[keyword].items();
    list.iter()
        .map(|branch| target(branch).unwrap_or(branch))
        .collect()
}

fn properties(schema: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let members = schema["properties"].members().iter();
    members.map(|(name, property)| (name.as_str(), property))
}

/// A property that always applies keeps its first schema. Otherwise it may have any branch's.
fn merged_properties(certain: &[&Value], choices: &[&Value]) -> Value {
    let mut order = Vec::new();
    let mut forms: HashMap<&str, Vec<Value>> = HashMap::new();
    for (name, property) in certain.iter().copied().flat_map(properties) {
        forms.entry(name).or_insert_with(|| {
            order.push(name);
            vec![property.clone()]
        });
    }
    let settled: HashSet<&str> = order.iter().copied().collect();
    let mut seen = HashSet::new();
    for (name, property) in choices.iter().copied().flat_map(properties) {
        if !settled.contains(name) && seen.insert((name, property)) {
            let own = forms.entry(name).or_insert_with(|| {
                order.push(name);
                Vec::new()
            });
            own.push(property.clone());
        }
    }
    let merged = order
        .into_iter()
        .filter(|name| is_plain_key(name))
        .map(|name| {
            let property = match &forms[name][..] {
                [only] => only.clone(),
                several => json!({"anyOf": several}),
            };
            (name.into(), property)
        });
    Value::Object(merged.collect())
}

/// The names that are required whichever branch is chosen.
fn merged_required(certain: &[&Value], choices: &[&Value]) -> Value {
    let chosen = || choices.iter().copied().flat_map(required);
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for name in chosen() {
        *uses.entry(name).or_default() += 1;
    }
    let in_every_choice = chosen().filter(|name| uses[name] == choices.len());
    let names = certain
        .iter()
        .copied()
        .flat_map(required)
        .chain(in_every_choice);
    let mut seen = HashSet::new();
    names.filter(|name| seen.insert(*name)).collect()
}

/// The names that stand for a branch, such as `(a, b)`.
fn group(branch: &Value) -> Option<String> {
    let mut names: Vec<&str> = required(branch).collect();
    if names.is_empty() {
        names.extend(properties(branch).map(|(name, _)| name));
    }
    (!names.is_empty()).then(|| format!("({})", names.join(", ")))
}
