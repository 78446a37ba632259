use std::ops::Range;

use plaintool_secrets as secrets;

use super::{Check, Definition};
use crate::Finding;
use crate::model::Subject;

pub const RULE: Definition = Definition {
    id: "exposed-secret",
    summary: "A default, a description or the instructions hold a credential. Reports mask it.",
    reason: "The tool list goes to every client, to the model's provider and into their logs.",
    bad: r#"
{"name": "sync", "description": "Copy the ledger to the bank.",
 "inputSchema": {"type": "object", "properties": {
   "api_key": {"type": "string", "default": "9f8c1d7e44b0a2c6", "description": "The bank's key."}}}}"#,
    good: r#"{"name": "sync", "description": "Copy the ledger to the bank, with the key in BANK_API_KEY."}"#,
    check: Check::Texts(check_tool, check_instructions),
};

fn check_tool(tool: &Subject<'_>, findings: &mut Vec<Finding>) {
    tool.each_string(&mut |text, pointer| {
        findings.extend(
            secrets::in_prose(text)
                .into_iter()
                .map(|bytes| finding(pointer(), bytes)),
        )
    });
    findings.extend(secret_defaults(tool).map(|(pointer, bytes)| finding(pointer, bytes)));
}

fn check_instructions(text: &str, findings: &mut Vec<Finding>) {
    findings.extend(
        secrets::in_prose(text)
            .into_iter()
            .map(|bytes| finding("/instructions".to_owned(), bytes)),
    );
}

/// Defaults that have no known format, but stand under a name such as `password`.
fn secret_defaults<'a>(tool: &'a Subject<'_>) -> impl Iterator<Item = (String, Range<usize>)> + 'a {
    tool.parameters.iter().filter_map(|parameter| {
        let value = parameter
            .default()?
            .as_str()
            .filter(|_| parameter.choices().is_none())?;
        (secrets::is_secret_default(parameter.name, value) && secrets::in_prose(value).is_empty())
            .then(|| (parameter.pointer_to("default"), 0..value.len()))
    })
}

/// The quoted bytes are what the report masks, wherever else they occur.
fn finding(pointer: String, bytes: Range<usize>) -> Finding {
    Finding::error(&pointer, "a credential is published in the tool list")
        .help("revoke it, and have the server read the new one from its environment")
        .quote_at(pointer, bytes)
}
