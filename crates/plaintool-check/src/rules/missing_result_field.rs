use std::ops::Range;

use foldhash::HashSet;
use plaintool_schema::ValueExt;
use plaintool_schema::keywords::{Path, has_type, walk};
use serde_json::Value;

use super::{Check, Definition};
use crate::Finding;
use crate::model::{Section, Server, Subject};
use crate::prose::names::Style;
use crate::prose::{pattern, sentence};

pub const RULE: Definition = Definition {
    id: "missing-result-field",
    summary: "The description promises a result field that the output schema lacks.",
    reason: "An agent looks for the field that it was promised, and reports a failure or invents a value.",
    bad: r#"
{"name": "open_ticket", "description": "Open a blank ticket. Returns its `ticket_id`.",
 "outputSchema": {"type": "object", "properties": {"id": {"type": "string"}}}}"#,
    good: r#"
{"name": "open_ticket", "description": "Open a blank ticket. Returns its `id`.",
 "outputSchema": {"type": "object", "properties": {"id": {"type": "string"}}}}"#,
    check: Check::Tool(check),
};

fn check(server: &Server<'_>, tool: &Subject<'_>, findings: &mut Vec<Finding>) {
    let Some(output) = &tool.output else {
        return;
    };
    let mut promised = promises(tool);
    let mut seen = HashSet::default();
    promised.retain(|(name, _)| {
        let is_plain_word = ["true", "false", "null", "error", "warning"].contains(name);
        !is_plain_word && !server.serves(name) && !tool.schemas_use(name) && seen.insert(*name)
    });
    if promised.is_empty() || !names_every_field(output.root) {
        return;
    }
    for (name, bytes) in promised {
        // It may be named as what to pass the result to.
        if server.has_parameter(name)
            && pattern!(r"(?i)\b(?:as|for|pass|use)\b")
                .is_match(&tool.description[sentence(tool.description, bytes.clone())])
        {
            continue;
        }
        let message = format!("the text promises `{name}`, which is not in the output schema");
        let help = "name a field that the result has, or add this one to the output schema";
        findings.push(
            Finding::warning("/description", message)
                .help(help)
                .quote(tool.passage(), bytes),
        );
    }
}

/// The keys listed under "Returns:", and the code words of a sentence that opens with "Returns".
fn promises<'a>(tool: &Subject<'a>) -> Vec<(&'a str, Range<usize>)> {
    let is_type = |name| ["str", "int", "float", "bool", "dict", "list", "tuple"].contains(&name);
    let entries = tool.docstring.entries.iter().filter(|entry| {
        entry.section == Section::Returns
            && Style::of(entry.name) != Style::Capital
            && !is_type(entry.name)
    });
    let entries = entries.map(|entry| {
        (
            entry.name,
            entry.name_start..entry.name_start + entry.name.len(),
        )
    });
    let mentions = tool.own_mentions().filter(|mention| {
        let style = Style::of(mention.name);
        let is_code = matches!(style, Style::Snake | Style::Camel) || (style == Style::Plain && mention.is_in_backticks());
        let opening = || &tool.description[sentence(tool.description, mention.bytes()).start..mention.bytes().start];
        is_code
            && pattern!(r"^\s*(?:Returns|It returns|The (?:result|response) (?:has|contains|includes)|返回|Devuelve|Retorna|Renvoie|Retourne|Возвращает)").is_match(opening())
            // What follows these words is a value, a condition or an aside.
            && !pattern!(r"(?i)\b(?:if|when|unless|is|are|error|e\.g|such as|like|status|one of|or|to (?:try|use|pass|call))\b|\([^)]*$|[=;]").is_match(opening())
    });
    entries
        .chain(mentions.map(|mention| (mention.name, mention.bytes())))
        .collect()
}

/// Whether the schema spells the whole result out, with no map, untyped value or wrapped text.
fn names_every_field(schema: &Value) -> bool {
    let fields = schema["properties"].members();
    let is_wrapped_text = |(name, only): (&String, &Value)| {
        has_type(only, "string") && ["result", "content", "text", "output"].contains(&name.as_str())
    };
    let mut complete = fields.len() > 1 || !fields.iter().all(is_wrapped_text);
    walk(schema, &Path::root(""), &mut |node, path| {
        let has = |keyword| node.get(keyword).is_some();
        let is_untyped = !["type", "$ref", "anyOf", "oneOf", "allOf", "enum", "const"]
            .into_iter()
            .any(has);
        let is_opaque = (has_type(node, "object") && !has("properties"))
            || (has_type(node, "array") && !has("items"));
        complete &=
            *node == Value::Bool(false) || path.keyword() == "not" || !(is_untyped || is_opaque);
    });
    complete
}
