use foldhash::HashMap;
use plaintool_schema::{ValueExt, unused_definitions};

use super::{Check, Definition};
use crate::model::{Server, Subject};
use crate::tokens::estimate;
use crate::{Finding, Severity};

pub const RULE: Definition = Definition {
    id: "wasted-tokens",
    summary: "A tool sends definitions that nothing refers to, source-code indentation, or a paragraph that many tools repeat.",
    reason: "The tool list is sent on every turn, so each token is paid for again and again, and crowds out the task.",
    bad: r#"
{"name": "ping", "description": "Check that the service is up.",
 "inputSchema": {"type": "object", "$defs": {"Page": {"type": "object"}}}}"#,
    good: r#"{"name": "ping", "description": "Check that the service is up.", "inputSchema": {"type": "object"}}"#,
    check: Check::Server(check),
};

/// Waste below this many bytes is not worth a warning, or for text even a note.
const NOTICEABLE: usize = 200;
/// A paragraph in this many tools belongs to the server.
const MANY_TOOLS: usize = 8;

fn check(server: &Server<'_>, findings: &mut Vec<Finding>) {
    let mut paragraphs: HashMap<&str, Vec<&Subject<'_>>> = HashMap::default();
    for tool in &server.tools {
        findings.extend(
            definitions(tool)
                .into_iter()
                .chain(indentation(tool))
                .map(|finding| finding.on(tool)),
        );
        let later = tool.description.trim().split("\n\n").skip(1).map(str::trim);
        for paragraph in later.filter(|paragraph| paragraph.len() >= NOTICEABLE) {
            paragraphs.entry(paragraph).or_default().push(tool);
        }
    }
    for (paragraph, tools) in paragraphs
        .into_iter()
        .filter(|(_, tools)| tools.len() >= MANY_TOOLS)
    {
        let start = tools[0].description.find(paragraph).unwrap_or_default();
        let message = format!(
            "{} tools repeat this paragraph, at about {} tokens each",
            tools.len(),
            estimate(paragraph.len())
        );
        let finding = Finding::note("/description", message)
            .help("say it once, in the server's instructions");
        findings.push(
            finding
                .quote(tools[0].passage(), start..start + paragraph.len())
                .on(tools[0]),
        );
    }
}

fn definitions(tool: &Subject<'_>) -> Option<Finding> {
    let unused = unused_definitions(tool.input.root);
    let table = unused.first()?.0.split('/').nth(1)?;
    let bytes: usize = unused
        .iter()
        .map(|(pointer, schema)| pointer.len() + schema.compact_len())
        .sum();
    let severity = if bytes >= NOTICEABLE {
        Severity::Warning
    } else {
        Severity::Note
    };
    let message = format!(
        "nothing refers to {}, which cost about {} tokens",
        plaintool_report::count(unused.len(), "definition"),
        estimate(bytes)
    );
    Some(
        Finding::new(severity, format!("/inputSchema/{table}"), message)
            .help("send only the definitions that this tool uses")
            .cause("definitions"),
    )
}

fn indentation(tool: &Subject<'_>) -> Option<Finding> {
    let lines = tool
        .description
        .lines()
        .skip(1)
        .filter(|line| !line.trim().is_empty());
    let indents = lines.map(|line| line.len() - line.trim_start().len());
    let bytes = indents.clone().min()? * indents.count();
    (bytes >= NOTICEABLE).then(|| {
        Finding::note(
            "/description",
            format!("{bytes} bytes of the description are the source code's indentation"),
        )
        .help("remove the common indent before sending it")
        .cause("indentation")
    })
}
