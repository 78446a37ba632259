use std::collections::hash_map::Entry;

use foldhash::HashMap;
use plaintool_catalog::Json;
use plaintool_catalog::keywords::{Holds, holds};
use plaintool_catalog::reference::MAX_INLINED_SCHEMAS;

use super::{Check, Definition};
use crate::Finding;
use crate::model::{Resolver, Server, Subject};

pub const RULE: Definition = Definition {
    id: "runaway-reference",
    summary: "A schema's `$ref`s go round in a circle, or multiply into a huge schema.",
    reason: "Clients that write references out, as those for Gemini must, then hang, fail or cut the schema short.",
    bad: r##"
{"name": "save_outline", "description": "Store a tree of headings.",
 "inputSchema": {"type": "object", "properties": {
   "children": {"type": "array", "items": {"$ref": "#"}, "description": "Headings one level down."}}}}"##,
    good: r#"
{"name": "save_outline", "description": "Store a tree of headings.",
 "inputSchema": {"type": "object", "properties": {
   "outline": {"type": "string", "description": "Headings, as an indented Markdown list."}}}}"#,
    check: Check::Tool(check),
};

fn check(_: &Server<'_>, tool: &Subject<'_>, findings: &mut Vec<Finding>) {
    for schema in tool.schemas().filter(|_| tool.has_references) {
        let Expansion { size, cycle } = expand(schema);
        let at = |reference: &str| [schema.base, &reference[1..]].concat();
        findings.extend(match cycle {
            Some((reference, Cycle::Empty)) => Some(
                Finding::error(
                    at(reference),
                    format!(
                        "`$ref` `{reference}` leads back to itself without describing anything"
                    ),
                )
                .help("end the chain in a real schema"),
            ),
            _ if size > MAX_INLINED_SCHEMAS => Some(
                Finding::error(
                    schema.base,
                    format!("the `$ref`s expand to more than {MAX_INLINED_SCHEMAS} schemas"),
                )
                .help("nest fewer shared definitions, or split the tool"),
            ),
            // No model API is sent the output schema, and validators follow recursion well.
            Some((reference, Cycle::Recursive)) if std::ptr::eq(schema, &tool.input) => Some(
                Finding::warning(
                    at(reference),
                    format!("`{reference}` holds itself, so it cannot be written out"),
                )
                .help("spell out as many levels as are needed, or take a flat list"),
            ),
            _ => None,
        });
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Cycle {
    /// It passes through a property or an item, as a tree's schema does.
    Recursive,
    /// It never reaches into the value, so validation would not end.
    Empty,
}

struct Expansion<'a> {
    /// How many schemas there would be with every reference written out, and cycles cut.
    size: usize,
    cycle: Option<(&'a str, Cycle)>,
}

enum State {
    /// Being measured, this many properties and items below the root.
    Open(usize),
    Measured(usize),
}

/// A schema being measured. The stack is explicit, since a chain of references may be any length.
struct Frame<'a> {
    schema: &'a Json,
    children: Vec<(&'a Json, usize)>,
    size: usize,
}

fn expand<'a>(resolver: &Resolver<'a>) -> Expansion<'a> {
    let mut states = HashMap::<*const Json, State>::default();
    let mut cycle = None;
    let mut stack = vec![Frame {
        schema: &Json::Null,
        children: vec![(resolver.root, 0)],
        size: 0,
    }];
    let mut size = 0;
    while let Some(frame) = stack.last_mut() {
        let Some((child, depth)) = frame.children.pop() else {
            size = frame.size;
            states.insert(frame.schema, State::Measured(size));
            stack.pop();
            if let Some(parent) = stack.last_mut() {
                parent.size = parent.size.saturating_add(size);
            }
            continue;
        };
        match states.entry(child) {
            Entry::Occupied(known) => match *known.get() {
                State::Measured(size) => frame.size = frame.size.saturating_add(size),
                State::Open(opened_at) => {
                    let kind = if opened_at == depth {
                        Cycle::Empty
                    } else {
                        Cycle::Recursive
                    };
                    if cycle.is_none() || kind == Cycle::Empty {
                        cycle = Some((
                            frame
                                .schema
                                .text("$ref")
                                .filter(|to| to.starts_with('#'))
                                .unwrap_or("#"),
                            kind,
                        ));
                    }
                }
            },
            Entry::Vacant(place) => {
                place.insert(State::Open(depth));
                stack.push(Frame {
                    schema: child,
                    children: children(resolver, child, depth),
                    size: 1,
                });
            }
        }
    }
    Expansion { size, cycle }
}

fn children<'a>(resolver: &Resolver<'a>, schema: &'a Json, depth: usize) -> Vec<(&'a Json, usize)> {
    let mut children = Vec::new();
    for (keyword, value) in schema.members() {
        let same_value = matches!(
            keyword.as_str(),
            "$ref"
                | "allOf"
                | "anyOf"
                | "oneOf"
                | "not"
                | "if"
                | "then"
                | "else"
                | "dependentSchemas"
                | "dependencies"
        );
        let mut add = |child| children.push((child, depth + usize::from(!same_value)));
        match (holds(keyword), value) {
            (Holds::Data, Json::String(to)) if keyword == "$ref" => {
                resolver.target(to).into_iter().for_each(add)
            }
            (Holds::Named, _) => value.members().iter().for_each(|(_, child)| add(child)),
            (Holds::Schemas, Json::Array(list)) => list.iter().for_each(add),
            (Holds::Schemas, Json::Object(_)) => add(value),
            _ => {}
        }
    }
    children
}
