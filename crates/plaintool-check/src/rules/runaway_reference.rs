use plaintool_schema::{Cycle, Expansion, MAX_INLINED_SCHEMAS, expand};

use super::{Check, Definition};
use crate::Finding;
use crate::model::{Server, Subject};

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
        let Expansion { size, cycle, .. } = expand(schema);
        findings.extend(match cycle {
            Some(Cycle {
                reference,
                pointer,
                is_empty: true,
                ..
            }) => Some(
                Finding::error(
                    pointer,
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
            Some(Cycle {
                reference, pointer, ..
            }) if std::ptr::eq(schema, &tool.input) => Some(
                Finding::warning(
                    pointer,
                    format!("`{reference}` holds itself, so it cannot be written out"),
                )
                .help("spell out as many levels as are needed, or take a flat list"),
            ),
            _ => None,
        });
    }
}
