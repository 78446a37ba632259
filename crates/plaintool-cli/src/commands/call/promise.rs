//! Holds a result to its tool's output schema, as the official clients do.

use plaintool_catalog::Tool;
use plaintool_client::ToolResult;
use plaintool_report::{Diagnostic, Severity, shorten};
use plaintool_schema::multiplies;
use serde_json::Value;

const MOST_MISMATCHES: usize = 10;
const MISMATCH_CHARACTERS: usize = 300;

/// An error if a result that reports success is not as promised, or a warning if that is unknown.
pub fn check(tool: &Tool, result: &ToolResult) -> Option<(Severity, Diagnostic)> {
    let schema = tool.output_schema().filter(|_| !result.is_error())?;
    if multiplies(schema) {
        let message = "the result was not checked, since the output schema's `$ref`s multiply";
        return Some((
            Severity::Warning,
            Diagnostic::new(Severity::Warning, message),
        ));
    }
    let mismatches = mismatches(schema, result).unwrap_or_else(|cause| vec![cause]);
    if mismatches.is_empty() {
        return None;
    }
    let error = Diagnostic::error(format!(
        "`{}` ran, and its result does not match its output schema",
        tool.name()
    ));
    let notes = mismatches
        .iter()
        .map(|own| shorten(own, MISMATCH_CHARACTERS).into_owned());
    Some((Severity::Error, notes.fold(error, Diagnostic::note)))
}

fn mismatches(schema: &Value, result: &ToolResult) -> Result<Vec<String>, String> {
    let content = result.structured().ok_or("it has no `structuredContent`")?;
    let content: Value = serde_json::from_str(content.get())
        .map_err(|error| format!("it cannot be read: {error}"))?;
    let validator = jsonschema::options()
        .should_validate_formats(true)
        .build(schema)
        .map_err(|error| format!("the schema itself is not valid: {error}"))?;
    let errors = validator.iter_errors(&content).take(MOST_MISMATCHES);
    Ok(errors
        .map(|error| match error.instance_path().as_str() {
            "" => error.to_string(),
            place => format!("at {place}: {error}"),
        })
        .collect())
}
