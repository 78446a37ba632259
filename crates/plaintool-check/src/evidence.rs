//! The record of which tools live tests called successfully.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

/// The calls that the test client recorded in the file named by `PLAINTOOL_EVIDENCE`.
#[derive(Debug, Default)]
pub struct Evidence {
    servers_by_tool: HashMap<String, HashSet<String>>,
}

/// Something in the file that is not a record.
#[derive(Debug, thiserror::Error)]
#[error(r#"{0}; each line must be of the form {{"server": "…", "tool": "…"}}"#)]
pub struct EvidenceError(serde_json::Error);

#[derive(Deserialize)]
struct Record {
    server: String,
    tool: String,
}

impl Evidence {
    /// Adds the records of one file, which has one JSON object a line.
    pub fn read(&mut self, text: &str) -> Result<(), EvidenceError> {
        let records = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
        for record in records.into_iter() {
            let record: Record = record.map_err(EvidenceError)?;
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
