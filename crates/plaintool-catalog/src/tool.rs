//! One tool, as its server sent it.

use plaintool_schema::ValueExt;
use serde::Serialize;
use serde_json::Value;

/// One entry of a `tools/list` result. Nothing about it is assumed to be valid.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Tool {
    json: Value,
}

/// A tool's behaviour hints. `None` is a hint that the server did not send.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hints {
    /// `readOnlyHint`; clients assume `false`.
    pub read_only: Option<bool>,
    /// `destructiveHint`; clients assume `true` of a tool that writes.
    pub destructive: Option<bool>,
    /// `idempotentHint`; clients assume `false`.
    pub idempotent: Option<bool>,
    /// `openWorldHint`; clients assume `true`.
    pub open_world: Option<bool>,
}

const LEVEL_TAG: &str = "level:";

impl Tool {
    /// The whole tool, in the order it was sent.
    pub fn json(&self) -> &Value {
        &self.json
    }

    /// The name; empty when there is none.
    pub fn name(&self) -> &str {
        self.json.text("name").unwrap_or_default()
    }

    /// The title, from either of the two places the protocol allows.
    pub fn title(&self) -> Option<&str> {
        let annotated = || self.json.get("annotations")?.text("title");
        self.json.text("title").or_else(annotated)
    }

    /// The description; empty when there is none.
    pub fn description(&self) -> &str {
        self.json.text("description").unwrap_or_default()
    }

    /// The input schema; `null` when there is none.
    pub fn input_schema(&self) -> &Value {
        &self.json()["inputSchema"]
    }

    /// The output schema, if the tool promises one.
    pub fn output_schema(&self) -> Option<&Value> {
        let schema = self.json().get("outputSchema");
        schema.filter(|schema| !schema.is_null())
    }

    /// The behaviour hints.
    pub fn hints(&self) -> Hints {
        let annotations = self.json.get("annotations");
        let hint = |key| annotations?.get(key)?.as_bool();
        Hints {
            read_only: hint("readOnlyHint"),
            destructive: hint("destructiveHint"),
            idempotent: hint("idempotentHint"),
            open_world: hint("openWorldHint"),
        }
    }

    /// The tags, whether plaintool or FastMCP wrote them.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        // FastMCP 2 spelled its key with an underscore.
        let places = [
            "/_meta/plaintool~1tags",
            "/_meta/fastmcp/tags",
            "/_meta/_fastmcp/tags",
        ];
        let lists = places.into_iter().filter_map(|at| self.json.pointer(at));
        lists.flat_map(Value::items).filter_map(Value::as_str)
    }

    /// The support level that a `level:<level>` tag names, such as `stable` or `beta`.
    pub fn level(&self) -> Option<&str> {
        self.tags().find_map(|tag| tag.strip_prefix(LEVEL_TAG))
    }

    /// The family: the first tag that is not of the form `key:value`.
    pub fn family(&self) -> Option<&str> {
        self.tags().find(|tag| !tag.contains(':'))
    }
}

impl From<Value> for Tool {
    fn from(json: Value) -> Self {
        Tool { json }
    }
}
