//! Pairs the tools of two catalogs, and compares each pair member by member.

use std::collections::{BTreeSet, VecDeque};

use foldhash::{HashMap, HashSet};
use plaintool_catalog::{Catalog, Tool};
use plaintool_schema::ValueExt;
use plaintool_schema::pointer::escape;
use plaintool_secrets::Redactor;
use serde_json::{Value, json};

use crate::change::{quote, transition};
use crate::schema::{self, Role};
use crate::{Change, Class, promises};

/// Every change from `old` to `new`: the most serious first, and then in the order of the tools.
///
/// A credential in either version is replaced by `[credential N]`, since diffs get posted.
pub fn diff(old: &Catalog, new: &Catalog) -> Vec<Change> {
    let mut redactor = Redactor::default();
    let mut changes = server_changes(old, new, &mut redactor);
    let mut record = |tool: &Tool, found: Vec<Change>| {
        changes.extend(found.into_iter().map(|change| Change {
            tool: Some(tool.name().to_owned()),
            ..change
        }));
    };

    // A list, because a faulty server may use one name twice.
    let mut unpaired: HashMap<&str, VecDeque<usize>> = HashMap::default();
    for (at, tool) in new.tools.iter().enumerate() {
        unpaired.entry(tool.name()).or_default().push_back(at);
    }
    let mut removed = Vec::new();
    for tool in &old.tools {
        match unpaired.get_mut(tool.name()).and_then(VecDeque::pop_front) {
            Some(at) => record(tool, tool_changes(tool, &new.tools[at], &mut redactor)),
            None => removed.push(tool),
        }
    }
    let added: BTreeSet<usize> = unpaired.into_values().flatten().collect();
    let added: Vec<&Tool> = added.into_iter().map(|at| &new.tools[at]).collect();

    let by_description: HashMap<&str, &str> = (added.iter())
        .filter(|tool| !tool.description().is_empty())
        .map(|tool| (tool.description(), tool.name()))
        .collect();
    for tool in removed {
        let message = match by_description.get(tool.description()) {
            Some(name) => format!("the tool was removed, or renamed to `{name}`"),
            None => "the tool was removed".to_owned(),
        };
        record(tool, vec![Change::new(Class::Breaking, "", message)]);
    }
    let mut names: HashSet<&str> = old.tools.iter().map(Tool::name).collect();
    for tool in added {
        let change = if names.insert(tool.name()) {
            Change::new(Class::Additive, "", "the tool is new")
        } else {
            Change::new(
                Class::Unclassified,
                "/name",
                "another tool now has this name",
            )
        };
        record(tool, vec![change]);
    }
    changes.sort_by_key(|change| change.class);
    changes
}

fn server_changes(old: &Catalog, new: &Catalog, redactor: &mut Redactor) -> Vec<Change> {
    let mut changes = Vec::new();
    if let (Some(old), Some(new)) = (&old.name, &new.name) {
        let what = "the server's name";
        changes.extend(Change::reworded(
            Class::Cosmetic,
            "/serverInfo/name",
            what,
            [old, new],
        ));
    }
    // A list that was saved without the server's details says nothing about its instructions.
    let tells = |catalog: &Catalog| catalog.name.is_some() || catalog.instructions.is_some();
    if tells(old) && tells(new) {
        let texts = [old, new].map(|catalog| catalog.instructions.as_deref().unwrap_or_default());
        let [before, after] = texts.map(|text| redactor.text(text));
        let what = "the server's instruction text";
        changes.extend(Change::reworded(
            Class::Routing,
            "/instructions",
            what,
            [&before, &after],
        ));
    }
    changes
}

fn tool_changes(old: &Tool, new: &Tool, redactor: &mut Redactor) -> Vec<Change> {
    if old == new {
        return Vec::new();
    }
    let tools = [old, new];
    let mut changes = promises::changes(old, new);
    let titles = tools.map(|tool| tool.title().unwrap_or_default());
    for (class, key, texts) in [
        (Class::Routing, "description", tools.map(Tool::description)),
        (Class::Cosmetic, "title", titles),
    ] {
        if texts[0] != texts[1] {
            let [old, new] = texts.map(|text| redactor.text(text));
            let (pointer, what) = (format!("/{key}"), format!("the {key}"));
            changes.extend(Change::reworded(class, &pointer, &what, [&old, &new]));
        }
    }

    let trees = tools.map(|tool| Some(tool.json()));
    for role in [Role::Input, Role::Output] {
        let schemas = member(trees, role.key());
        if schemas[0] != schemas[1] {
            changes.extend(schema_changes(role, schemas, redactor));
        }
    }
    other_members("", trees, redactor, &mut changes);
    changes
}

fn schema_changes(
    role: Role,
    schemas: [Option<&Value>; 2],
    redactor: &mut Redactor,
) -> Vec<Change> {
    let change = |class, message| vec![Change::new(class, "/outputSchema", message)];
    match (role, schemas) {
        (Role::Output, [Some(_), None]) => change(Class::Breaking, "the output schema is gone"),
        (Role::Output, [None, Some(_)]) => change(Class::Additive, "there is now an output schema"),
        (_, schemas) => {
            let anything = json!({});
            schema::changes(
                role,
                schemas.map(|schema| schema.unwrap_or(&anything)),
                redactor,
            )
        }
    }
}

/// The members that no other code compares, so that none changes in silence.
fn other_members(
    pointer: &str,
    objects: [Option<&Value>; 2],
    redactor: &mut Redactor,
    changes: &mut Vec<Change>,
) {
    let members = objects.into_iter().flatten().flat_map(Value::members);
    for key in members
        .map(|(key, _)| key.as_str())
        .collect::<BTreeSet<_>>()
    {
        let values = member(objects, key);
        let is_object = values.iter().flatten().all(|value| value.is_object());
        let at = format!("{pointer}/{}", escape(key));
        let class = match (pointer, key) {
            ("", "name" | "title" | "description" | "inputSchema" | "outputSchema") => continue,
            ("/annotations", _) if key == "title" || promises::is_hint(key) => continue,
            ("/_meta", "plaintool/tags") | ("/_meta/fastmcp" | "/_meta/_fastmcp", "tags") => {
                continue;
            }
            _ if values[0] == values[1] => continue,
            ("", "annotations" | "_meta" | "execution") | ("/_meta", "fastmcp" | "_fastmcp")
                if is_object =>
            {
                other_members(&at, values, redactor, changes);
                continue;
            }
            ("", "icons") => Class::Cosmetic,
            ("/execution", "taskSupport") => task_support(values),
            _ => Class::Unclassified,
        };
        let [old, new] = values.map(|value| Some(redactor.json(value?.clone())));
        if old != new {
            let how = transition(old.as_ref().map(quote), new.as_ref().map(quote));
            changes.push(Change::new(class, at, format!("`{key}` {how}")));
        }
    }
}

/// A tool may be called directly, as a task, or either way. Losing a way breaks those who used it.
fn task_support(values: [Option<&Value>; 2]) -> Class {
    match values.map(|value| value.and_then(Value::as_str).unwrap_or("forbidden")) {
        [old, new] if old == new => Class::Cosmetic,
        [_, "optional"] => Class::Additive,
        _ => Class::Breaking,
    }
}

/// A member of both versions. Null is how some SDKs write that there is none.
fn member<'a>(objects: [Option<&'a Value>; 2], key: &str) -> [Option<&'a Value>; 2] {
    objects.map(|object| object?.get(key).filter(|value| **value != Value::Null))
}
