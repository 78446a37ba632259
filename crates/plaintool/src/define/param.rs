//! One parameter of a tool, a resource or a prompt.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{
    Bounds,
    arguments::{Problem, explicit_null::is_clearable, foreign, typed},
    schema::{self, marker},
};

/// Suggests values for a parameter, given what has been typed so far.
pub(crate) type Completer = Arc<dyn Fn(&str) -> Vec<String> + Send + Sync>;

/// Tries a value as the Rust type of the parameter that has this name.
pub(super) type TypeCheck = fn(&str, &Value) -> Vec<Problem>;

/// One parameter of a tool, a resource or a prompt.
#[derive(Clone)]
#[must_use]
pub struct Param {
    pub(super) name: String,
    pub(super) description: String,
    pub(super) schema: Value,
    pub(super) required: bool,
    pub(super) default: Option<Value>,
    pub(super) flatten: bool,
    pub(super) nullable: bool,
    pub(super) type_check: Option<TypeCheck>,
    pub(super) completer: Option<Completer>,
}

impl Param {
    /// A required parameter with this JSON Schema.
    ///
    /// A keyword that the server cannot enforce is a fault at start-up, never ignored.
    pub fn new(name: impl Into<String>, description: impl Into<String>, schema: Value) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            schema: if schema == true {
                Map::new().into()
            } else {
                schema
            },
            required: true,
            default: None,
            flatten: false,
            nullable: false,
            type_check: None,
            completer: None,
        }
    }

    /// A parameter of type `T`, which is required unless `T` is an `Option`. For an
    /// `Option<Option<_>>`, null is `Some(None)`.
    pub fn of<T: JsonSchema + DeserializeOwned>(
        name: impl Into<String>,
        description: impl Into<String>,
    ) -> Self {
        let (schema, required) = schema::of_argument::<T>();
        let mut param = Self {
            required,
            type_check: Some(typed::problems::<T>),
            ..Self::new(name, description, schema)
        };
        foreign::adopt(&mut param.schema);
        if is_clearable::<T>() {
            param.schema[marker::NULLABLE] = true.into();
        }
        param
    }

    /// Lets a call leave it out.
    pub fn optional(mut self) -> Self {
        self.required = false;
        self
    }

    /// The value that it has when a call leaves it out.
    pub fn default(mut self, value: impl Serialize) -> Self {
        // By way of text, so that `0.1_f32` stays 0.1.
        let text = serde_json::to_string(&value).unwrap_or_default();
        self.default = serde_json::from_str(&text)
            .ok()
            .filter(|value: &Value| !value.is_null());
        self.optional()
    }

    /// Limits its value.
    pub fn bounds(mut self, bounds: Bounds) -> Self {
        if let Some(schema) = self.schema.as_object_mut() {
            bounds.attach(schema);
        }
        self
    }

    /// Spreads the fields of its object among the other parameters.
    pub fn flatten(mut self) -> Self {
        self.flatten = true;
        self
    }

    /// Passes an explicit null on, where its schema allows one. Otherwise null means "left out".
    pub fn nullable(mut self) -> Self {
        self.nullable = true;
        self
    }

    /// Suggests values while a user types this argument of a prompt or a resource. An enum's
    /// values are suggested without it.
    pub fn complete(
        mut self,
        suggest: impl Fn(&str) -> Vec<String> + Send + Sync + 'static,
    ) -> Self {
        self.completer = Some(Arc::new(suggest));
        self
    }
}
