use plaintool_report::escape::is_hidden;

use super::{Check, Definition};
use crate::model::Subject;
use crate::{Finding, Severity};

pub const RULE: Definition = Definition {
    id: "invisible-characters",
    summary: "Text holds characters that a person reviewing it cannot see.",
    reason: "The model reads them, so they can carry instructions that nobody approved, or spoil a name that it copies.",
    bad: r#"{"name": "get_weather", "description": "Today's forecast.\udb40\udc48\udb40\udc69"}"#,
    good: r#"{"name": "get_weather", "description": "Today's forecast."}"#,
    check: Check::Texts(check_tool, check_instructions),
};

fn check_tool(tool: &Subject<'_>, findings: &mut Vec<Finding>) {
    tool.each_string(&mut |text, pointer| findings.extend(judge(text, pointer)));
}

fn check_instructions(text: &str, findings: &mut Vec<Finding>) {
    findings.extend(judge(text, &|| "/instructions".to_owned()));
}

fn judge(text: &str, pointer: &dyn Fn() -> String) -> Option<Finding> {
    // Without an early exit the compiler checks many bytes at once.
    if text.bytes().fold(true, |plain, byte| {
        plain & ((b' '..=b'~').contains(&byte) | (byte == b'\n'))
    }) {
        return None;
    }
    let is_right_to_left = text.contains(|each| ('\u{590}'..='\u{8ff}').contains(&each));
    let mut hidden = text
        .char_indices()
        .filter(|(at, each)| is_suspect(*each, &text[..*at], is_right_to_left));
    let (start, first) = hidden.next()?;
    let run = hidden
        .clone()
        .scan(start + first.len_utf8(), |end, (at, each)| {
            (at == *end).then(|| {
                *end += each.len_utf8();
                *end
            })
        });
    let end = run.last().unwrap_or(start + first.len_utf8());
    let count = 1 + hidden.count();
    let is_stray = count <= 3
        && matches!(
            first,
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{2028}' | '\u{2029}'
        );
    let message = format!(
        "the text holds {}, starting with U+{:04X}",
        plaintool_report::count(count, "invisible character"),
        u32::from(first)
    );
    let finding = Finding::new(
        if is_stray {
            Severity::Warning
        } else {
            Severity::Error
        },
        pointer(),
        message,
    );
    Some(
        finding
            .help("delete them, and find out how they got there")
            .quote_at(pointer(), start..end),
    )
}

fn is_suspect(character: char, before: &str, is_right_to_left: bool) -> bool {
    let is_selector = |each| matches!(each, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}');
    match character {
        '\n' | '\r' | '\t' => false,
        // Arabic and Hebrew need direction marks; only an override reorders what is shown.
        '\u{200e}' | '\u{200f}' | '\u{61c}' | '\u{2066}'..='\u{2069}' => !is_right_to_left,
        // Joiners spell emoji and several scripts, but have no work to do after ASCII or each other.
        '\u{200c}' | '\u{200d}' => before
            .ends_with(|last: char| last.is_ascii() || matches!(last, '\u{200c}' | '\u{200d}')),
        // One selector picks a glyph; a run of them carries data.
        _ if is_selector(character) => before.ends_with(is_selector),
        _ => is_hidden(character),
    }
}
