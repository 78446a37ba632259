use super::{Check, Definition};
use crate::Finding;
use crate::model::{Section, Server, Subject};
use crate::prose::pattern;

pub const RULE: Definition = Definition {
    id: "leaked-docstring",
    summary: "A description holds a docstring's `Args:`, `Returns:` or `Raises:` block.",
    reason: "It speaks of types and exceptions that the agent cannot see, and keeps the parameters' text out of the schema.",
    bad: r#"{"name": "get_uptime", "description": "Time since the last boot.\n\nReturns:\n    str: The uptime."}"#,
    good: r#"{"name": "get_uptime", "description": "Time since the last boot, such as \"3 days\"."}"#,
    check: Check::Tool(check),
};

fn check(_: &Server<'_>, tool: &Subject<'_>, findings: &mut Vec<Finding>) {
    let text = tool.description;
    if !text.contains('\n') {
        return;
    }
    let heading = tool.docstring.headings.iter().find(|heading| {
        let (title, below) = (
            &text[heading.bytes.clone()],
            text[heading.bytes.end..].trim_start(),
        );
        // A list with bullets, or under a Markdown heading, was written for the reader.
        let is_docstring_style = below.starts_with("---")
            || (title.ends_with(':') && !below.starts_with(['-', '*', '•', '1']));
        is_docstring_style
            && match heading.section {
                Section::Arguments => {
                    title == "Args:" || below.starts_with("---") || has_python_type(below)
                }
                Section::Returns => has_python_type(below),
                Section::Raises => true,
                Section::Body | Section::Other => false,
            }
    });
    let tag = || {
        Some(
            pattern!(r"(?::param|:rtype|:raises|@param|@returns|@throws)[ :]")
                .find(text)?
                .range(),
        )
    };
    if let Some(bytes) = heading.map(|heading| heading.bytes.clone()).or_else(tag) {
        let message = format!(
            "the description holds a docstring's `{}` block",
            text[bytes.clone()].trim()
        );
        let help = "describe each parameter in the schema, and say in a sentence what comes back";
        findings.push(
            Finding::warning("/description", message)
                .help(help)
                .cause("docstring")
                .quote(tool.passage(), bytes),
        );
    }
}

fn has_python_type(text: &str) -> bool {
    pattern!(r"^(?:\w+ \()?(?:(?:str|int|float|bool|dict|list|bytes|None|Any)[:,)\n]|(?:[Dd]ict|[Ll]ist|Optional|Union|[Tt]uple)\[)").is_match(text)
}
