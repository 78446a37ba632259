//! What the fuzz targets share.

use plaintool::{Builder, Effect, Level, Tool, ToolSpec};

/// A tool called `target`, with a description that meets the standard.
pub fn builder(effect: Effect) -> Builder<ToolSpec> {
    let changes = if effect == Effect::Reads {
        "Read-only."
    } else {
        "Changes: nothing real."
    };
    let description = format!(
        "Stand in for a real tool while a parser is fuzzed. Use it only from the fuzz targets of the library. {changes} Returns: what the target chose."
    );
    Tool::builder("target", description, effect, Level::Stable)
}
