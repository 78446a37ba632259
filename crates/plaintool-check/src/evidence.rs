//! The record of which tools live tests called successfully.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

/// The calls that the test client recorded in the file named by `PLAINTOOL_EVIDENCE`.
#[derive(Debug, Default)]
pub struct Evidence {
    servers_by_tool: HashMap<String, HashSet<String>>,
}

/// A line that is not a record.
#[derive(Debug, thiserror::Error)]
#[error(r#"line {line} is not of the form {{"server": "…", "tool": "…"}}"#)]
pub struct EvidenceError {
    line: usize,
}

#[derive(Deserialize)]
struct Record {
    server: String,
    tool: String,
}

impl Evidence {
    /// Adds the records of one file, which has one JSON object a line.
    pub fn read(&mut self, text: &str) -> Result<(), EvidenceError> {
        let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
        for (text, line) in lines.filter(|(text, _)| !text.trim().is_empty()) {
            let record: Record = serde_json::from_str(text).map_err(|_| EvidenceError { line })?;
            self.servers_by_tool
                .entry(record.tool)
                .or_default()
                .insert(record.server);
        }
        Ok(())
    }

    /// Whether the tool was called on this server or, for a list that names no server, on any.
    pub(crate) fn proves(&self, server: Option<&str>, tool: &str) -> bool {
        let servers = self.servers_by_tool.get(tool);
        servers.is_some_and(|servers| server.is_none_or(|server| servers.contains(server)))
    }
}
