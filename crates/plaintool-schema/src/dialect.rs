//! JSON Schema's dialects: which keywords each has, and what values those take.

use std::collections::HashSet;

use serde_json::Value;

use crate::ValueExt;
use crate::keywords::{Holds, Path, holds};

/// A published version of JSON Schema, oldest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Dialect {
    /// Draft-04.
    Draft4,
    /// Draft-06.
    Draft6,
    /// Draft-07.
    Draft7,
    /// 2019-09.
    Draft2019,
    /// 2020-12, which is MCP's default, and what clients and model APIs hold input schemas to.
    Draft2020,
}

use Dialect::{Draft4, Draft6, Draft7, Draft2019, Draft2020};

impl Dialect {
    /// The dialect of a whole schema. `None` if its `$schema` names one that is not known here.
    pub fn of(schema: &Value) -> Option<Dialect> {
        let Some(url) = schema.text("$schema") else {
            return Some(Draft2020);
        };
        let known = [
            ("draft-04", Draft4),
            ("draft-06", Draft6),
            ("draft-07", Draft7),
            ("2019-09", Draft2019),
            ("2020-12", Draft2020),
        ];
        let named = known.into_iter().find(|(name, _)| url.contains(name));
        named.map(|(_, dialect)| dialect)
    }

    /// Whether what stands at this path is a schema, and not inside a keyword that it ignores.
    pub fn reads(self, path: &Path<'_>) -> bool {
        // A `$ref` reaches definitions under either name.
        path.ancestors()
            .all(|at| self.has(at.keyword()) || holds(at.keyword()) == Holds::Definitions)
    }

    /// What a keyword's value should have been, when this dialect's meta-schema refuses it.
    pub fn expectation(self, keyword: &str, value: &Value) -> Option<&'static str> {
        let list = value.items();
        let is_schema =
            |value: &Value| value.is_object() || (self > Draft4 && value.as_bool().is_some());
        let are_schemas = || !list.is_empty() && list.iter().all(is_schema);
        let are_names = |value: &Value| matches!(value, Value::Array(names) if are_distinct_strings(names) && (self > Draft4 || !names.is_empty()));
        let each_member = |is_valid: &dyn Fn(&Value) -> bool| {
            value.is_object() && value.members().iter().all(|(_, child)| is_valid(child))
        };
        let (valid, expected) = match keyword {
            "description" | "title" | "format" | "pattern" | "$ref" | "$schema" | "id" | "$id"
            | "$comment" | "contentEncoding" | "contentMediaType" => {
                (value.as_str().is_some(), "a string")
            }
            "type" => (
                is_type(value)
                    || (!list.is_empty() && list.iter().all(is_type) && are_distinct_strings(list)),
                "`string`, `number`, `integer`, `boolean`, `array`, `object` or `null`, or a list of them",
            ),
            "properties" | "patternProperties" | "dependentSchemas" | "$defs" | "definitions" => (
                each_member(&is_schema),
                "an object whose values are schemas",
            ),
            "dependencies" => (
                each_member(&|child| is_schema(child) || are_names(child)),
                "an object whose values are schemas, or lists of distinct property names",
            ),
            "dependentRequired" => (
                each_member(&are_names),
                "an object whose values are lists of distinct property names",
            ),
            "required" if self == Draft4 => (
                are_names(value),
                "a list of one or more distinct property names, on the enclosing object",
            ),
            "required" => (
                are_names(value),
                "a list of distinct property names, on the enclosing object",
            ),
            "enum" if self == Draft4 => (
                matches!(value, Value::Array(_))
                    && list.iter().collect::<HashSet<_>>().len() == list.len(),
                "a list of distinct values",
            ),
            "enum" | "examples" => (matches!(value, Value::Array(_)), "a list"),
            "anyOf" | "oneOf" | "allOf" | "prefixItems" => {
                (are_schemas(), "a list of one or more schemas")
            }
            "items" if self < Draft2020 => (
                is_schema(value) || are_schemas(),
                "a schema, or a list of one or more",
            ),
            "items" => (
                is_schema(value),
                "one schema (the list form is draft-07's, now `prefixItems`)",
            ),
            "additionalProperties" | "additionalItems" => {
                (is_schema(value) || value.as_bool().is_some(), "a schema")
            }
            "contains"
            | "propertyNames"
            | "not"
            | "if"
            | "then"
            | "else"
            | "unevaluatedItems"
            | "unevaluatedProperties" => (is_schema(value), "a schema"),
            "exclusiveMinimum" | "exclusiveMaximum" if self == Draft4 => (
                value.as_bool().is_some(),
                "`true` or `false`, as draft-04 has the bound in `minimum` or `maximum`",
            ),
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
                (value.as_f64().is_some(), "a number")
            }
            "multipleOf" => (
                value.as_f64().is_some_and(|step| step > 0.0),
                "a number above 0",
            ),
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties"
            | "maxProperties" | "minContains" | "maxContains" => (
                value
                    .as_f64()
                    .is_some_and(|count| count >= 0.0 && count.fract() == 0.0),
                "a whole number, 0 or more",
            ),
            "uniqueItems" | "deprecated" | "readOnly" | "writeOnly" => {
                (value.as_bool().is_some(), "`true` or `false`")
            }
            _ => return None,
        };
        (!valid && self.has(keyword)).then_some(expected)
    }

    /// False for a keyword of other dialects only, which may hold anything in this one.
    fn has(self, keyword: &str) -> bool {
        match keyword {
            "id" => self == Draft4,
            "$id" | "examples" | "contains" | "propertyNames" => self >= Draft6,
            "$comment" | "if" | "then" | "else" | "readOnly" | "writeOnly" | "contentEncoding"
            | "contentMediaType" => self >= Draft7,
            "$defs"
            | "dependentSchemas"
            | "dependentRequired"
            | "unevaluatedItems"
            | "unevaluatedProperties"
            | "minContains"
            | "maxContains"
            | "deprecated" => self >= Draft2019,
            "additionalItems" => self < Draft2020,
            "prefixItems" => self == Draft2020,
            _ => true,
        }
    }
}

fn is_type(value: &Value) -> bool {
    matches!(
        value.as_str(),
        Some("string" | "object" | "integer" | "number" | "boolean" | "array" | "null")
    )
}

fn are_distinct_strings(list: &[Value]) -> bool {
    if let [only] = list {
        return only.as_str().is_some();
    }
    let mut names: Vec<&str> = list.iter().filter_map(Value::as_str).collect();
    names.sort_unstable();
    names.dedup();
    names.len() == list.len()
}
