//! The `pattern`s that llama.cpp cannot turn into a grammar.

use plaintool_schema::keywords::Path;
use serde_json::Value;

/// The escapes that its grammars have. Its converter copies any other into the grammar unchanged.
const GRAMMAR_ESCAPES: &str = r#"xuUtrn\"[]"#;
/// The escapes that its converter takes off, though not inside `[…]`.
const REMOVED_ESCAPES: &str = "^$.()|{}*+?";

pub(super) enum Fault {
    Unanchored,
    Escape,
}

/// What is wrong with the `pattern` of a schema, if llama.cpp reads it at all.
pub(super) fn pattern_fault(pattern: &str, schema: &Value, path: &Path<'_>) -> Option<Fault> {
    let is_skipped = |at: &Path<'_>| matches!(at.keyword(), "propertyNames" | "not" | "if");
    if schema.get("enum").or(schema.get("const")).is_some() || path.ancestors().any(is_skipped) {
        return None;
    }
    if !(pattern.starts_with('^') && pattern.ends_with('$')) {
        return Some(Fault::Unanchored);
    }
    let (mut characters, mut in_class) = (pattern.chars(), false);
    while let Some(character) = characters.next() {
        match character {
            '[' => in_class = true,
            ']' => in_class = false,
            '\\' => {
                let escaped = characters.next()?;
                let is_removed = !in_class && REMOVED_ESCAPES.contains(escaped);
                if !is_removed && !GRAMMAR_ESCAPES.contains(escaped) {
                    return Some(Fault::Escape);
                }
            }
            _ => {}
        }
    }
    None
}
