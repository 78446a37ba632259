//! Prints a tool's result, and saves what is not text.

use std::io::{IsTerminal, stdout};
use std::path::Path;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use plaintool_client::ToolResult;
use plaintool_report::escape;
use serde_json::{Value, json};

use super::json_text;
use crate::{describe, output};

/// A pipe always gets one JSON document. A terminal gets a result that is only prose as prose.
pub fn print(result: &ToolResult, whole: bool) -> Result<()> {
    let json = if whole {
        Some(result.raw())
    } else {
        result.json()
    };
    if let Some(json) = json {
        return output::print(&escape::json(&json_text::indent(json.get())));
    }
    let is_prose = result.texts().count() == result.content().len() && !result.content().is_empty();
    if is_prose && stdout().is_terminal() {
        let mut texts = result
            .texts()
            .map(|text| escape::terminal_block(text.trim_end()) + "\n");
        return texts.try_for_each(|text| output::print(&text));
    }
    output::print_json(&json!({"content": result.content()}))
}

/// Writes each binary block to a new file in `folder` or, without one, says that it was not shown.
pub fn save_attachments(result: &ToolResult, tool: &str, folder: Option<&Path>) -> Result<()> {
    for (kind, data) in result.content().iter().filter_map(attachment) {
        let Some(folder) = folder else {
            output::remark(&format!(
                "The result also holds {kind}. Keep it with --save DIR."
            ));
            continue;
        };
        let bytes = BASE64_STANDARD
            .decode(data)
            .with_context(|| format!("the result's {kind} is not base64"))?;
        // The server chooses both words, so neither may hold a path.
        let stem = describe::key_for(tool);
        let extension = describe::key_for(kind.split(['/', '+', ';']).nth(1).unwrap_or("bin"));
        let mut paths =
            (1..).map(|number: u64| folder.join(format!("{stem}-{number}.{extension}")));
        let path = paths
            .find(|path| !path.exists())
            .context("no file name is free")?;
        output::write_file(&path, bytes)?;
        output::remark(&format!("Saved {}", path.display()));
    }
    Ok(())
}

/// A block's media type and base64 text.
fn attachment(block: &Value) -> Option<(&str, &str)> {
    let block = block.get("resource").unwrap_or(block);
    let data = block["data"].as_str().or(block["blob"].as_str())?;
    Some((block["mimeType"].as_str().unwrap_or("binary data"), data))
}
