//! What a tool costs in a model's context.

use plaintool_catalog::{Json, Tool};

/// Tokens in this many bytes. Tokenizers differ; four bytes each is the usual rule of thumb.
pub fn estimate(bytes: usize) -> usize {
    bytes.div_ceil(4)
}

/// The tokens of the three things that every client sends: name, description and input schema.
pub fn of(tool: &Tool) -> usize {
    let schema = tool.tree().get("inputSchema").map_or(0, Json::compact_len);
    estimate(tool.name().len() + tool.description().len() + schema)
}
