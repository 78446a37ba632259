//! What a tool costs in a model's context.

use plaintool_catalog::Tool;
use plaintool_schema::ValueExt;
use serde_json::Value;

/// Tokens in this many bytes. Tokenizers differ; four bytes each is the usual rule of thumb.
pub fn estimate(bytes: usize) -> usize {
    bytes.div_ceil(4)
}

/// The tokens of the three things that every client sends: name, description and input schema.
pub fn of(tool: &Tool) -> usize {
    let schema = tool.json().get("inputSchema").map_or(0, Value::compact_len);
    estimate(tool.name().len() + tool.description().len() + schema)
}
