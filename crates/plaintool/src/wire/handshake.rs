//! What is known of a client that predates 2026-07-28, and so introduces itself only once.

use rmcp::model::{ClientCapabilities, InitializeRequestParams};

/// The one revision without a handshake.
pub(crate) const MODERN: &str = "2026-07-28";

/// Gemini CLI (0.72.0) reads the first text block of any result as `structuredContent`, and holds
/// that to the output schema. In place of each error, its model would be told of a mismatch.
const HOLDS_ERRORS_TO_SCHEMAS: &str = "gemini-cli-mcp-client";

#[derive(Debug, Clone, Copy)]
pub(crate) struct Handshake {
    /// Whether it can show its user a form.
    pub can_ask: bool,
    /// Whether it is safe to give it the tools' output schemas.
    pub takes_output_schemas: bool,
}

impl Handshake {
    /// For a client whose handshake was not kept.
    #[cfg(feature = "http")]
    pub const UNKNOWN: Self = Self {
        can_ask: false,
        takes_output_schemas: false,
    };

    pub fn of(handshake: &InitializeRequestParams) -> Self {
        Self {
            can_ask: can_ask(&handshake.capabilities),
            takes_output_schemas: handshake.client_info.name != HOLDS_ERRORS_TO_SCHEMAS,
        }
    }
}

/// Whether a client can show its user a form. One that names no mode means forms.
pub(crate) fn can_ask(capabilities: &ClientCapabilities) -> bool {
    capabilities
        .elicitation
        .as_ref()
        .is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}
