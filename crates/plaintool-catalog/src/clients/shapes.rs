//! Ways of writing a schema that some client cannot take, found in one walk.

use std::collections::HashSet;

use plaintool_schema::Dialect::{self, Draft7, Draft2020};
use plaintool_schema::ValueExt;
use plaintool_schema::keywords::{Path, has_type, undefined_required, walk};
use serde_json::Value;

use super::gemini_cli::WAIT_PARAMETER;
use super::llama;
use crate::Tool;

/// The length at which VS Code cuts a description inside a schema.
pub(super) const PARAMETER_TEXT_LENGTH: usize = 1024;

/// A way of writing a schema that some client cannot take.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    /// `oneOf`, `anyOf` or `allOf` at the input's root.
    RootUnion,
    /// `not` or `if` at the input's root.
    RootCondition,
    /// An input schema whose type is not `object`.
    RootNotObject,
    /// An input schema of type `object` that has no `properties`.
    RootWithoutProperties,
    /// `not` or `enum` at the input's root.
    RootNotOrEnum,
    /// An output schema whose type is not `object`.
    OutputNotObject,
    /// `properties` or `required` of the wrong kind at the input's root.
    MalformedRoot,
    /// `true` or `false` as a property's schema.
    BooleanSchema,
    /// `true` or `false` as the schema of a property of the input's or the output's root.
    TopLevelBoolean,
    /// A parameter named as the one that Gemini CLI adds.
    WaitParameter,
    /// A parameter's name outside `[a-zA-Z0-9_.-]{1,64}`.
    OddKey,
    /// A parameter's name outside `[A-Za-z_][A-Za-z0-9_]{0,63}`.
    NonIdentifierKey,
    /// An array with no `items`.
    ArrayWithoutItems,
    /// A list of types that holds `array`, with no `items`.
    OptionalArrayWithoutItems,
    /// An output schema that declares draft-07.
    OldOutputDialect,
    /// A keyword that the 2020-12 meta-schema refuses, whatever dialect is declared.
    Invalid,
    /// `items` as a list.
    TupleItems,
    /// `Invalid` or `TupleItems`, where `$schema` is absent or names 2020-12.
    InvalidCurrentDraft,
    /// `Invalid` or `TupleItems`, where `$schema` names another draft.
    InvalidOlderDraft,
    /// A keyword that Codex keeps, with a value that it cannot read.
    Unreadable,
    /// A `$ref` to another document.
    RemoteReference,
    /// An `x-mcp-header` that the protocol forbids.
    BadHeader,
    /// `required` names a property that is not defined.
    UndefinedRequired,
    /// A very long description inside the input schema.
    LongParameterText,
    /// A default or bound that the parameter's description does not repeat.
    UnstatedKeyword,
    /// JSON Schema that OpenAPI 3.0's subset lacks.
    BeyondOpenApi,
    /// A `pattern` that does not start with `^` and end with `$`.
    UnanchoredPattern,
    /// A `pattern` with an escape that llama.cpp's grammars lack.
    PatternEscape,
}

impl Shape {
    pub(super) fn phrase(self) -> &'static str {
        match self {
            Shape::RootUnion => "`oneOf`, `anyOf` or `allOf` at the root of the input schema",
            Shape::RootCondition => "`not` or `if` at the root of the input schema",
            Shape::RootNotObject => "an input schema that is not of type `object`",
            Shape::RootWithoutProperties => "an input schema with no `properties`",
            Shape::RootNotOrEnum => "`not` or `enum` at the root of the input schema",
            Shape::BooleanSchema => "`true` or `false` as a property's schema",
            Shape::OutputNotObject => "an output schema that is not of type `object`",
            Shape::MalformedRoot => {
                "a malformed `properties` or `required` at the root of the input schema"
            }
            Shape::TopLevelBoolean => "`true` or `false` as a top-level property's schema",
            Shape::WaitParameter => "a parameter named `wait_for_previous`",
            Shape::OddKey => "a parameter name outside `[a-zA-Z0-9_.-]{1,64}`",
            Shape::NonIdentifierKey => "a parameter name outside `[A-Za-z_][A-Za-z0-9_]{0,63}`",
            Shape::ArrayWithoutItems => "an array with no `items`",
            Shape::OptionalArrayWithoutItems => "`array` in a list of types, with no `items`",
            Shape::OldOutputDialect => "an output schema that declares draft-07",
            Shape::Invalid => "an input schema that is not valid JSON Schema",
            Shape::TupleItems => "`items` written as a list",
            Shape::InvalidCurrentDraft => {
                "an invalid input schema, or `items` as a list, with no older draft in `$schema`"
            }
            Shape::InvalidOlderDraft => {
                "an invalid input schema, or `items` as a list, with an older draft in `$schema`"
            }
            Shape::Unreadable => {
                "`items` as a list, or a malformed `properties`, `required`, `enum` or the like"
            }
            Shape::RemoteReference => "a `$ref` to another document",
            Shape::BadHeader => "an invalid `x-mcp-header`",
            Shape::UndefinedRequired => "`required` naming an undefined property",
            Shape::LongParameterText => "a parameter description over 1024 characters",
            Shape::UnstatedKeyword => "a default or bound that the description does not repeat",
            Shape::BeyondOpenApi => "`$schema`, `$ref`, `additionalProperties` or a list of types",
            Shape::UnanchoredPattern => "a `pattern` without both `^` and `$`",
            Shape::PatternEscape => r"a `pattern` with an escape such as `\d`, `\s`, `\w` or `\/`",
        }
    }

    /// Whether most servers have it. Such a shape is recorded once per tool.
    fn is_common(self) -> bool {
        matches!(self, Shape::UnstatedKeyword | Shape::BeyondOpenApi)
    }
}

/// Each shape in a tool's schemas, with its pointer.
pub(super) fn find(tool: &Tool) -> Vec<(Shape, String)> {
    let mut finder = Finder::default();
    let input = tool.input_schema();
    walk(input, &Path::root("inputSchema"), &mut |node, path| {
        finder.input(node, path)
    });
    finder.invalid_input(input);
    if let Some(output) = tool.json().get("outputSchema") {
        walk(output, &Path::root("outputSchema"), &mut |node, path| {
            finder.output(node, path)
        });
    }
    finder.found
}

#[derive(Default)]
struct Finder {
    found: Vec<(Shape, String)>,
    common: Vec<Shape>,
    headers: HashSet<String>,
}

impl Finder {
    fn add(&mut self, shape: Shape, path: &Path<'_>, keyword: &str) {
        if shape.is_common() {
            if self.common.contains(&shape) {
                return;
            }
            self.common.push(shape);
        }
        let mut pointer = path.pointer();
        if !keyword.is_empty() {
            pointer.extend(["/", keyword]);
        }
        self.found.push((shape, pointer));
    }

    /// Clients differ in which invalid schemas they notice. Call it after the input's walk.
    fn invalid_input(&mut self, input: &Value) {
        let is_invalid = |shape| matches!(shape, Shape::Invalid | Shape::TupleItems);
        if !self.found.iter().any(|(shape, _)| is_invalid(*shape)) {
            return;
        }
        let root = Path::root("inputSchema");
        if Dialect::of(input) == Some(Draft2020) {
            self.add(Shape::InvalidCurrentDraft, &root, "");
        } else {
            self.add(Shape::InvalidOlderDraft, &root, "");
        }
        if !super::codex::can_read(input) {
            self.add(Shape::Unreadable, &root, "");
        }
        let is_malformed = |keyword: &str, value: &Value| match (keyword, value) {
            ("required", Value::Array(names)) => names.iter().any(|name| name.as_str().is_none()),
            ("required" | "properties", _) => Draft2020.expectation(keyword, value).is_some(),
            _ => false,
        };
        if input
            .members()
            .iter()
            .any(|(keyword, value)| is_malformed(keyword, value))
        {
            self.add(Shape::MalformedRoot, &root, "");
        }
    }

    fn boolean_property(&mut self, node: &Value, path: &Path<'_>) {
        if node.as_bool().is_some() && path.property().is_some() {
            self.add(Shape::BooleanSchema, path, "");
            if is_top_level(path) {
                self.add(Shape::TopLevelBoolean, path, "");
            }
        }
    }

    fn output(&mut self, node: &Value, path: &Path<'_>) {
        self.boolean_property(node, path);
        if path.is_root() && node.is_object() && node.text("type") != Some("object") {
            self.add(Shape::OutputNotObject, path, "");
        }
        if path.is_root() && Dialect::of(node) == Some(Draft7) {
            self.add(Shape::OldOutputDialect, path, "$schema");
        }
    }

    fn input(&mut self, node: &Value, path: &Path<'_>) {
        if path.is_root() && node.text("type") != Some("object") {
            self.add(Shape::RootNotObject, path, "");
        } else if path.is_root() && node.get("properties").is_none() {
            self.add(Shape::RootWithoutProperties, path, "");
        }
        for keyword in ["not", "enum"] {
            if path.is_root() && node.get(keyword).is_some() {
                self.add(Shape::RootNotOrEnum, path, keyword);
            }
        }
        let is_among_types = node.text("type").is_none() && has_type(node, "array");
        if is_among_types && node.get("items").is_none() {
            self.add(Shape::OptionalArrayWithoutItems, path, "type");
        }
        self.boolean_property(node, path);
        if let Some(name) = path.property().filter(|_| is_top_level(path)) {
            self.parameter(name, path);
        }
        for (keyword, value) in node.members() {
            if let Some(shape) = self.keyword_shape(keyword, value, node, path) {
                self.add(shape, path, keyword);
            }
            if !self.common.contains(&Shape::UnstatedKeyword) && is_unstated(keyword, value, node) {
                self.add(Shape::UnstatedKeyword, path, keyword);
            }
        }
    }

    /// Clients and APIs check only top-level names.
    fn parameter(&mut self, name: &str, path: &Path<'_>) {
        if !is_plain_key(name) {
            self.add(Shape::OddKey, path, "");
        }
        let starts_with_digit = name.starts_with(|first: char| first.is_ascii_digit());
        if !is_plain_key(name) || name.contains(['.', '-']) || starts_with_digit {
            self.add(Shape::NonIdentifierKey, path, "");
        }
        if name == WAIT_PARAMETER {
            self.add(Shape::WaitParameter, path, "");
        }
    }

    fn keyword_shape(
        &mut self,
        keyword: &str,
        value: &Value,
        node: &Value,
        path: &Path<'_>,
    ) -> Option<Shape> {
        if Draft2020.expectation(keyword, value).is_some() {
            let is_tuple = keyword == "items" && matches!(value, Value::Array(_));
            return Some(if is_tuple {
                Shape::TupleItems
            } else {
                Shape::Invalid
            });
        }
        let text = value.as_str().unwrap_or_default();
        match keyword {
            "type" if text == "array" && node.get("items").is_none() => {
                Some(Shape::ArrayWithoutItems)
            }
            "type" if text.is_empty() => Some(Shape::BeyondOpenApi),
            "description" if super::hits::is_longer(text, PARAMETER_TEXT_LENGTH) => {
                Some(Shape::LongParameterText)
            }
            "oneOf" | "anyOf" | "allOf" if path.is_root() => Some(Shape::RootUnion),
            "not" | "if" if path.is_root() => Some(Shape::RootCondition),
            "$ref" if !text.starts_with('#') => Some(Shape::RemoteReference),
            "$ref" | "$schema" | "additionalProperties" | "propertyNames" | "exclusiveMinimum" => {
                Some(Shape::BeyondOpenApi)
            }
            "required" if has_type(node, "object") && !undefined_required(node).is_empty() => {
                Some(Shape::UndefinedRequired)
            }
            "pattern" => llama::pattern_fault(text, node, path).map(|fault| match fault {
                llama::Fault::Unanchored => Shape::UnanchoredPattern,
                llama::Fault::Escape => Shape::PatternEscape,
            }),
            "x-mcp-header" => (!self.is_valid_header(text, node, path)).then_some(Shape::BadHeader),
            _ => None,
        }
    }

    /// A header's name is a unique HTTP token, on a string, integer or boolean parameter.
    fn is_valid_header(&mut self, name: &str, node: &Value, path: &Path<'_>) -> bool {
        let is_token =
            |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
        !name.is_empty()
            && name.bytes().all(is_token)
            && ["string", "integer", "boolean"]
                .iter()
                .any(|kind| has_type(node, kind))
            && path
                .ancestors()
                .all(|at| at.is_root() || at.property().is_some())
            && self.headers.insert(name.to_ascii_lowercase())
    }
}

fn is_top_level(path: &Path<'_>) -> bool {
    path.ancestors().count() == 2
}

/// Whether Anthropic's API takes this as a parameter's name.
pub(super) fn is_plain_key(name: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    (1..=64).contains(&name.len()) && name.bytes().all(allowed)
}

/// Whether a default or bound tells the model something that the description does not.
fn is_unstated(keyword: &str, value: &Value, node: &Value) -> bool {
    let is_lower_bound = match keyword {
        "minimum" | "exclusiveMinimum" | "minLength" => true,
        "default" | "maximum" | "exclusiveMaximum" | "maxLength" | "maxItems" => false,
        _ => return false,
    };
    let written = match value {
        Value::String(text) => text.as_str().to_lowercase(),
        Value::Bool(true) => "true".to_owned(),
        // Generators write the limits of the integer type, and 0 or 1 for a count.
        Value::Number(number) => match number.as_f64() {
            Some(0.0 | 1.0) if is_lower_bound => return false,
            Some(number) if number.abs() < f64::from(i32::MAX) => number.to_string(),
            _ => return false,
        },
        _ => return false,
    };
    let description = node.text("description").unwrap_or_default();
    !description
        .replace(',', "")
        .to_lowercase()
        .contains(&written.replace(',', ""))
}
