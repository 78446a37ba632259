//! What a kind of source provides.

use plaintool::Tool;
use serde_json::{Value, json};

use crate::config::{Table, ToolTable};

pub(crate) type ToolBuilder = plaintool::Builder<plaintool::ToolSpec>;

/// Something that tools get their data from.
pub(crate) trait Source {
    /// Reads the keys of a `[tools.*]` table that belong to this kind, and gives the tool a body.
    ///
    /// After reporting a fault it still returns a tool, even an unimplemented one, so that the
    /// description is checked in the same run.
    fn tool(&self, spec: &ToolTable<'_>, builder: ToolBuilder) -> Tool;

    /// The tools that `explore = true` adds, each name ending in `suffix`.
    fn explore(&self, _suffix: &str) -> Vec<Tool> {
        Vec::new()
    }

    /// Says whether the source can answer now, where that can be asked without side effects.
    fn ready_check(&self) -> Option<ReadyCheck> {
        None
    }
}

pub(crate) type ReadyCheck = Box<dyn Fn() -> plaintool::Result<()> + Send + Sync>;

/// One value of `kind = "…"`.
pub(crate) struct Kind {
    pub name: &'static str,
    /// What its built-in tools explore. Sources that agree on it would get the same tool names.
    pub explores: Option<&'static str>,
    /// The keys that say where the data is.
    pub connection_keys: &'static [&'static str],
    /// Reads a `[sources.*]` table. It opens no network connection, and returns a
    /// source even after a fault, so that the source's tools are checked too.
    pub open: fn(&Table<'_>) -> Box<dyn Source>,
}

/// The schema of a page whose items are known only at run time.
pub(crate) fn page_schema(item: Value) -> Value {
    let mut page = json!({
        "type": "object",
        "properties": {
            "items": {"type": "array", "description": "The items of this page."},
            "next_cursor": {
                "type": "string",
                "description": "Pass it as `cursor` for the next page. Absent on the last.",
            },
        },
        "required": ["items"],
    });
    // Moved in, since `json!` would copy it, and a row's schema is most of a tool.
    page["properties"]["items"]["items"] = item;
    page
}

/// The cryptography behind TLS.
#[expect(
    deprecated,
    reason = "ring has no post-quantum algorithms, but needs only a C compiler"
)]
pub(crate) fn crypto_provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}
