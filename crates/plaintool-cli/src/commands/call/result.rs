//! Prints a tool's result, and saves what is not text.

use std::io::{ErrorKind, IsTerminal, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use plaintool_atomic::{Readers, Staged};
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
        let names = (1..).map(|number: u64| format!("{stem}-{number}.{extension}"));
        let path = create_first_free(names.map(|name| folder.join(name)), &bytes)?;
        output::remark(&format!("Saved {}", path.display()));
    }
    Ok(())
}

/// Another call may be saving into the same folder, and take a name that was free a moment ago.
fn create_first_free(paths: impl Iterator<Item = PathBuf>, bytes: &[u8]) -> Result<PathBuf> {
    for path in paths.filter(|path| path.symlink_metadata().is_err()) {
        let file = Staged::new(&path, bytes, Readers::Usual);
        match file.with_context(|| output::cannot_write(&path))?.create() {
            Ok(()) => return Ok(path),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error).context(output::cannot_write(&path)),
        }
    }
    bail!("no file name is free")
}

/// A block's media type and base64 text.
fn attachment(block: &Value) -> Option<(&str, &str)> {
    let block = block.get("resource").unwrap_or(block);
    let data = block["data"].as_str().or(block["blob"].as_str())?;
    Some((block["mimeType"].as_str().unwrap_or("binary data"), data))
}
