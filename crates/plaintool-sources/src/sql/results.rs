//! The three shapes of a SQL tool's result, and their schemas.

use plaintool::{Call, Page, Result};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::rows::distinct_names;
use super::{Column, Engine, Rows, Statement, Watch};
use crate::source::{self, budget};

pub(super) type Row = Box<RawValue>;

/// The result of a tool with `one = true`.
#[derive(Serialize)]
pub(super) struct One {
    pub item: Row,
}

/// The result of a write.
#[derive(Serialize)]
pub(super) struct Written {
    pub rows_changed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items: Option<Vec<Row>>,
}

/// Runs a query for the page that the call asks for.
pub(super) fn page(
    engine: &dyn Engine,
    statement: &Statement,
    call: &Call,
    advice: &str,
    withholds: bool,
) -> Result<Page<Row>> {
    let paging = call.paging()?;
    let skip = paging.offset()?;
    let mut rows = Rows::new(skip, paging.limit(), budget(call));
    rows.withholds = withholds;
    let watch = Watch::Call(call.context().clone());
    engine.read(statement, call.arguments(), &mut rows, &watch)?;

    let advice = || match paging
        .page_with([((), skip + 1)], true)
        .ok()
        .and_then(|page| page.next_cursor())
    {
        Some(cursor) => {
            format!("{advice}To go on after it, repeat the call with cursor \"{cursor}\".")
        }
        None => advice.into(),
    };
    if let Some(error) = rows.too_large(advice) {
        return Err(error);
    }
    paging.page_with(rows.items.into_iter().zip(skip + 1..), rows.more)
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
