//! The bounds of `#[arg(…)]`.

use std::ops::{Bound, RangeBounds};

use schemars::{Schema, transform::Transform};
use serde_json::{Map, Value};

use super::marker;

/// Limits on a parameter's value. On a list, those for numbers and patterns apply to each item.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Bounds(Map<String, Value>);

impl Bounds {
    /// The lowest number allowed.
    pub fn minimum(self, number: impl Into<Value>) -> Self {
        self.with("minimum", number)
    }

    /// The highest number allowed.
    pub fn maximum(self, number: impl Into<Value>) -> Self {
        self.with("maximum", number)
    }

    /// The number must be greater than this.
    pub fn above(self, number: impl Into<Value>) -> Self {
        self.with("exclusiveMinimum", number)
    }

    /// The number must be less than this.
    pub fn below(self, number: impl Into<Value>) -> Self {
        self.with("exclusiveMaximum", number)
    }

    /// A regular expression that the text must match.
    pub fn pattern(self, pattern: &str) -> Self {
        self.with("pattern", pattern)
    }

    /// How many characters a string, or how many items a list, may have.
    pub fn length(self, range: impl RangeBounds<u64>) -> Self {
        let bounded = match range.start_bound() {
            Bound::Included(fewest) => self.with("minLength", *fewest),
            Bound::Excluded(too_few) => self.with("minLength", too_few.saturating_add(1)),
            Bound::Unbounded => self,
        };
        match range.end_bound() {
            Bound::Included(most) => bounded.with("maxLength", *most),
            Bound::Excluded(too_many) => bounded.with("maxLength", too_many.saturating_sub(1)),
            Bound::Unbounded => bounded,
        }
    }

    fn with(mut self, keyword: &str, value: impl Into<Value>) -> Self {
        self.0.insert(keyword.into(), value.into());
        self
    }

    /// Leaves the bounds on a schema whose type may still be behind a reference.
    pub(crate) fn attach(&self, schema: &mut Map<String, Value>) {
        schema.insert(marker::BOUNDS.into(), self.0.clone().into());
    }
}

impl Transform for Bounds {
    fn transform(&mut self, schema: &mut Schema) {
        self.attach(schema.ensure_object());
    }
}

/// Applies one attached bound, now that the schema's type is known.
pub(super) fn apply(
    schema: &mut Map<String, Value>,
    keyword: &str,
    value: Value,
) -> Result<(), String> {
    if let Some(Value::Array(branches)) = schema.get_mut("anyOf")
        && let [Value::Object(inner), null] = &mut branches[..]
        && null["type"] == "null"
    {
        return apply(inner, keyword, value);
    }
    let kind = match schema.get("type") {
        Some(Value::Array(kinds)) => kinds.iter().find(|kind| *kind != "null"),
        kind => kind,
    };
    let kind = kind.and_then(Value::as_str).unwrap_or("value");
    let keyword = match (kind, keyword) {
        ("array", "minLength") => "minItems",
        ("array", "maxLength") => "maxItems",
        ("array", _) => {
            return match schema.get_mut("items") {
                Some(Value::Object(items)) => apply(items, keyword, value),
                _ => Ok(()),
            };
        }
        ("string", "minLength" | "maxLength" | "pattern") => keyword,
        ("integer" | "number", "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum") => {
            keyword
        }
        _ => {
            return Err(format!(
                "the bound `{keyword}` does not apply to its type, {kind}"
            ));
        }
    };
    // The type's own inclusive bound gives way to the author's exclusive one.
    match keyword {
        "exclusiveMinimum" => schema.shift_remove("minimum"),
        "exclusiveMaximum" => schema.shift_remove("maximum"),
        _ => None,
    };
    schema.insert(keyword.into(), value);
    Ok(())
}
