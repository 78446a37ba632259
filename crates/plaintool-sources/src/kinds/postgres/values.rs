//! Values to and from PostgreSQL's text format, which every type has and which loses nothing.

use postgres_protocol::Oid;
use serde_json::{Value, json};

use super::arrays;
use crate::config::Type;
use crate::placeholders::plain_text;
use crate::sql::{self, Cell};

/// Leaves a parameter's type for the server to infer.
pub(super) const INFERRED: Oid = 0;
const BOOL: Oid = 16;
const BYTEA: Oid = 17;
const NAME: Oid = 19;
const INT8: Oid = 20;
const INT2: Oid = 21;
const INT4: Oid = 23;
const TEXT: Oid = 25;
const OID: Oid = 26;
const JSON: Oid = 114;
const FLOAT4: Oid = 700;
const FLOAT8: Oid = 701;
pub(super) const TEXT_ARRAY: Oid = 1009;
const VARCHAR: Oid = 1043;
const NUMERIC: Oid = 1700;
const JSONB: Oid = 3802;

/// Ways to type a statement's parameters, tried in order until the server accepts one.
pub(super) const TYPINGS: [fn(Type) -> Oid; 3] = [
    // A string may stand for a date, a UUID or an enum, so its use decides.
    |kind| match kind {
        Type::Integer => INT8,
        Type::Number => NUMERIC,
        Type::Boolean => BOOL,
        Type::String | Type::Array | Type::Object => INFERRED,
    },
    // A use such as `:name IS NULL` decides nothing.
    |kind| {
        if kind == Type::String {
            TEXT
        } else {
            TYPINGS[0](kind)
        }
    },
    // Functions such as substr() take a narrower integer than bigint.
    |kind| {
        if kind == Type::Boolean {
            BOOL
        } else {
            INFERRED
        }
    },
];

pub(super) fn is_json(oid: Oid) -> bool {
    matches!(oid, JSON | JSONB)
}

/// An argument as input for a parameter of this type.
pub(super) fn to_text(value: &Value, target: Oid) -> Option<String> {
    match value {
        Value::Null => None,
        Value::Array(items) if !matches!(target, JSON | JSONB | TEXT) => {
            Some(arrays::to_text(items))
        }
        other => Some(plain_text(other)),
    }
}

/// How to read a column's text.
#[derive(Clone, Copy)]
pub(super) enum ColumnType {
    Scalar(Oid),
    /// An array of this type.
    Array(Oid),
}

/// Whether a type is known, without asking the server, not to be an array.
pub(super) fn is_common(oid: Oid) -> bool {
    matches!(
        oid,
        BOOL | NAME | INT8 | INT2 | INT4 | TEXT | OID | FLOAT8 | VARCHAR | NUMERIC | JSONB
    )
}

pub(super) fn to_cell(bytes: Option<&[u8]>, source: ColumnType) -> Cell<'_> {
    match source {
        ColumnType::Scalar(source) => scalar(bytes, source),
        ColumnType::Array(element) => {
            let write = |text: Option<&str>, out: &mut Vec<u8>| {
                scalar(text.map(str::as_bytes), element).write(out)
            };
            let list = bytes.and_then(|bytes| arrays::to_json(str::from_utf8(bytes).ok()?, write));
            list.map_or_else(|| scalar(bytes, TEXT), Cell::Written)
        }
    }
}

pub(super) fn scalar(bytes: Option<&[u8]>, source: Oid) -> Cell<'_> {
    let Some(bytes) = bytes else {
        return Cell::Null;
    };
    let Ok(text) = str::from_utf8(bytes) else {
        return Cell::Bytes(bytes.into());
    };
    let typed = match source {
        BOOL => Some(Cell::Boolean(text == "t")),
        INT2 | INT4 | INT8 | OID => text.parse().ok().map(Cell::Integer),
        FLOAT4 | FLOAT8 => text.parse().ok().map(Cell::Real),
        JSON | JSONB => Some(Cell::Document(text)),
        BYTEA => decode_hex(text).map(|bytes| Cell::Bytes(bytes.into())),
        _ => None,
    };
    typed.unwrap_or(Cell::Text(text))
}

fn decode_hex(text: &str) -> Option<Vec<u8>> {
    let digits = text.strip_prefix("\\x")?;
    let pairs = (0..digits.len()).step_by(2);
    pairs
        .map(|at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok())
        .collect()
}

/// The schema of what [`to_cell`] makes of a type. Any column can be NULL after an outer join.
pub(super) fn schema(source: ColumnType, has_raw_text: bool) -> Value {
    let ColumnType::Scalar(source) = source else {
        // A column of arrays may have any number of dimensions, whatever it declares.
        let items = json!({"description": "An element, or a list of them."});
        return json!({"type": ["array", "null"], "items": items});
    };
    match source {
        BOOL => json!({"type": ["boolean", "null"]}),
        INT2 | INT4 | OID => json!({"type": ["integer", "null"]}),
        INT8 => {
            json!({"type": ["integer", "string", "null"], "description": "A string of digits beyond 2^53."})
        }
        FLOAT4 | FLOAT8 => {
            json!({"type": ["number", "string", "null"], "description": "A string for NaN and the infinities."})
        }
        NUMERIC => json!({"type": ["string", "null"], "description": "An exact decimal number."}),
        BYTEA => {
            json!({"type": ["object", "null"], "properties": {"base64": sql::base64_schema()}})
        }
        JSON | JSONB => json!({"description": "Any JSON value."}),
        _ if has_raw_text => {
            json!({"type": ["string", "object", "null"], "properties": {"base64": sql::base64_schema()}})
        }
        _ => json!({"type": ["string", "null"]}),
    }
}
