//! From a Rust type, or any JSON Schema, to a schema that every client takes.
//!
//! [`portable`] rewrites a schema into a small subset, which the validator compiles.
//! [`publish`] then makes the text that clients see.

mod bounds;
pub(crate) mod phrases;
mod portable;
mod publish;

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::Value;

pub use bounds::Bounds;
pub(crate) use portable::{Direction, portable};
pub(crate) use publish::publish;

/// Keys that carry notes between the steps above, and are never published.
pub(crate) mod marker {
    /// What all of them start with.
    pub const PREFIX: &str = "x-plaintool-";
    /// Holds, by name, each schema that occurs again inside itself.
    pub const RECURRING: &str = "x-plaintool-recurring";
    /// Stands, with that name, where it occurs again.
    pub const RECURSE: &str = "x-plaintool-recurse";
    /// What the values of an enum mean.
    pub const VALUES: &str = "x-plaintool-values";
    /// An example of a text format.
    pub const EXAMPLE: &str = "x-plaintool-example";
    /// On an argument that comes from a Rust type.
    pub const TYPED: &str = "x-plaintool-typed";
    /// On one that is a field of that type.
    pub const SPREAD: &str = "x-plaintool-spread";
    /// On a variant of a `#[data]` enum whose data has a key of its own.
    pub const OWN_VARIANT: &str = "x-plaintool-own-variant";
    /// On an `Option` in a `#[data]` type, whose null means "left out".
    pub const OPTIONAL: &str = "x-plaintool-optional";
    /// On a decimal type, which holds more digits than a JSON number does.
    pub const DECIMAL: &str = "x-plaintool-decimal";
    /// On an option of an option that serde has not been told of.
    pub const BARE: &str = "x-plaintool-bare";
    /// On an argument for which null is a value: `true` if that is known to differ from leaving it out.
    pub const NULLABLE: &str = "x-plaintool-nullable";
    /// Bounds that wait until the type that they apply to is known.
    pub const BOUNDS: &str = "x-plaintool-bounds";
}

/// The schema of `T` as an argument, and whether a call must give it.
pub(crate) fn of_argument<T: JsonSchema>() -> (Value, bool) {
    // Only a field reveals whether its type is optional.
    #[derive(JsonSchema)]
    struct Holder<T> {
        #[expect(dead_code, reason = "only its schema is used")]
        value: T,
    }

    let settings = SchemaSettings::draft2020_12().for_deserialize();
    let mut holder = settings
        .into_generator()
        .into_root_schema_for::<Holder<T>>()
        .to_value();
    let required = holder.get("required").is_some();
    let mut schema = holder["properties"]["value"].take();
    if let (Some(schema), Some(definitions)) = (schema.as_object_mut(), holder.get_mut("$defs")) {
        schema.insert("$defs".into(), definitions.take());
    }
    (schema, required)
}

/// The schema of `T` as it is serialised.
pub(crate) fn of_result<T: JsonSchema>() -> Value {
    SchemaSettings::draft2020_12()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value()
}

/// The schema of a form with the fields of `T`, in the few keywords that MCP allows there.
pub(crate) fn form<T: JsonSchema>() -> Result<Value, String> {
    let mut schema = publish(
        portable(&of_argument::<T>().0, Direction::Input)?,
        Direction::Output,
    );
    if let Some(form) = schema.as_object_mut() {
        form.retain(|key, _| matches!(key.as_str(), "type" | "properties" | "required"));
    }
    Ok(schema)
}
