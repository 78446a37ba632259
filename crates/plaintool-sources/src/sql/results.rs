//! The three shapes of a SQL tool's result, and their schemas.

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::Column;
use super::long_row::Part;
use super::rows::distinct_names;
use crate::source;

pub(super) type Row = Box<RawValue>;

/// The result of a tool with `one = true`.
#[derive(Serialize)]
pub(super) struct One {
    pub item: Row,
    /// These three are for a row that is too large for one result.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'static str>,
}

/// The result of a write.
#[derive(Serialize)]
pub(super) struct Written {
    pub rows_changed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items: Option<Vec<Row>>,
}

/// The schema of the one field of a binary value.
pub(crate) fn base64_schema() -> Value {
    json!({"type": "string", "description": "The bytes of a binary value."})
}

/// No column is required and others are allowed, since a table can change under a running server.
fn row_schema(columns: Option<&[Column]>) -> Value {
    let Some(columns) = columns else {
        return json!({"type": "object"});
    };
    let names = distinct_names(columns.iter().map(|column| column.name.as_str()).collect());
    let schemas = columns.iter().map(|column| column.schema.clone());
    let properties: Map<_, _> = names.into_iter().map(String::from).zip(schemas).collect();
    let mut row = json!({"type": "object"});
    row["properties"] = properties.into();
    row
}

pub(super) fn page_schema(columns: Option<&[Column]>) -> Value {
    source::page_schema(row_schema(columns))
}

pub(super) fn query_schema() -> Value {
    let mut schema = page_schema(None);
    schema["properties"]["withheld"] = json!({
        "type": "array",
        "description": "Hidden columns that the query ran without, each as table.column.",
        "items": {"type": "string"},
    });
    schema
}

pub(super) fn one_schema(columns: Option<&[Column]>) -> Value {
    let mut item = row_schema(columns);
    item["description"] = "The row that was found.".into();
    let mut one = json!({"type": "object", "properties": {}, "required": ["item"]});
    one["properties"]["item"] = item;
    one
}

pub(super) fn written_schema(columns: Option<&[Column]>) -> Value {
    let changed = json!({
        "type": "integer",
        "description": "How many rows were added, changed or deleted, by triggers and cascades too.",
    });
    let mut properties = json!({"rows_changed": changed});
    if columns.is_none_or(|columns| !columns.is_empty()) {
        properties["items"] = json!({
            "type": "array",
            "description": "The rows that the statement returned.",
            "items": row_schema(columns),
        });
    }
    json!({"type": "object", "properties": properties, "required": ["rows_changed"]})
}
