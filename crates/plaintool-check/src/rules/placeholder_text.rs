use super::{Check, Definition};
use crate::model::{Passage, Server, Subject};
use crate::prose::names::{Word, stem, words};
use crate::prose::pattern;
use crate::{Finding, Severity};

pub const RULE: Definition = Definition {
    id: "placeholder-text",
    summary: "A description is filler, a reminder to write one, or a generator's residue.",
    reason: "It passes for a description, costs tokens on every turn, and tells the agent nothing.",
    bad: r#"{"name": "analyze_drawing", "description": "Handle analyze drawing."}"#,
    good: r#"{"name": "analyze_drawing", "description": "Count the views and dimensions of the open drawing."}"#,
    check: Check::Tool(check),
};

/// Longer texts say something, whatever their words.
const LONGEST_FILLER: usize = 80;

fn check(_: &Server<'_>, tool: &Subject<'_>, findings: &mut Vec<Finding>) {
    let help = "say what the tool does, when to use it and what it returns";
    findings.extend(judge(tool.name, tool.passage(), true).map(|finding| finding.help(help)));
    for parameter in &tool.parameters {
        let finding = parameter
            .own_passage()
            .and_then(|passage| judge(parameter.name, passage, false));
        findings.extend(
            finding.map(|finding| finding.help("say what it holds, with its unit or an example")),
        );
    }
}

fn judge(name: &str, passage: Passage<'_>, is_tool: bool) -> Option<Finding> {
    let text = passage.text;
    let residue = pattern!(
        r"^\s*(?:TODO|TBD|FIXME|XXX)\b|(?:TODO|FIXME): (?:[Aa]dd|[Dd]escri|[Dd]ocument|[Ww]rite|[Ff]ill)|Lorem ipsum|^\[object Object\]|(?m:^[1-5]\d\d: [1-5]\d\d$)|\b_(?:summary|description)_\b|A base class for creating Pydantic models|Usage docs: https://docs\.pydantic"
    );
    if let Some(found) = residue.find(text) {
        let message = format!(
            "`{}` was left in the description",
            text[found.range()].trim()
        );
        return Some(
            Finding::warning(passage.pointer(), message)
                .cause("residue")
                .quote(passage, found.range()),
        );
    }
    let severity = emptiness(name, text, is_tool)?;
    let finding = Finding::new(
        severity,
        passage.pointer(),
        format!("the description of `{name}` says no more than its name"),
    );
    Some(
        finding
            .cause(if is_tool { "tool" } else { name })
            .quote(passage, 0..text.trim_end().len()),
    )
}

/// Whether a text is filler around a name, and how bad that is.
pub(super) fn emptiness(name: &str, text: &str, is_tool: bool) -> Option<Severity> {
    let text = text.trim();
    let text = text.strip_suffix(" Defaults to None.").unwrap_or(text);
    if text.is_empty() || text.len() > LONGEST_FILLER {
        return None;
    }
    let own = |word: &Word| words(name).any(|part| stem(&part) == stem(word));
    // After the tool's own verb, "a placeholder" or "the description" is what it acts on.
    let opens_with_name = is_tool && words(text).next().is_some_and(|word| own(&word));
    let mut is_padded = !text.contains(char::is_alphanumeric);
    for word in words(text) {
        let is_padding = match word.as_str() {
            "a" | "an" | "the" | "this" | "for" | "of" | "to" => continue,
            "description" | "no" | "none" | "undefined" | "placeholder" | "todo" | "tbd"
            | "provided" | "available" | "here" | "goes" => !opens_with_name,
            "handle" | "handles" | "handler" | "tool" | "function" | "operation" | "endpoint"
            | "execute" | "executes" | "perform" | "performs" | "mcp" => is_tool,
            "input" => !is_tool && !text.contains(" to input"),
            "value" | "parameter" | "parameters" | "param" | "argument" | "string" => !is_tool,
            _ => false,
        };
        if !own(&word) {
            is_padded = true;
            if !is_padding {
                return None;
            }
        }
    }
    let is_not_a_sentence = !text.contains(' ') && text.is_ascii();
    if is_padded || (is_tool && is_not_a_sentence) {
        // "The key value" may be all there is to say of `key`, and "Input file" of `file`.
        let qualifies_name = match words(text).last().as_deref() {
            Some("parameter" | "param" | "argument") => false,
            Some("string") => true,
            _ => words(name).count() == 1,
        };
        let is_adequate = !is_tool && qualifies_name && words(text).any(|word| own(&word));
        Some(if is_adequate {
            Severity::Note
        } else {
            Severity::Warning
        })
    } else {
        // "List users." may be all there is to say of `list_users`.
        is_tool.then_some(Severity::Note)
    }
}
