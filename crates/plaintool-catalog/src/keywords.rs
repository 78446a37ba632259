//! Which JSON Schema keywords hold other schemas.

/// What a keyword's value is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    /// A schema, or a list of schemas.
    Schemas,
    /// An object of schemas that apply to the instance.
    Named,
    /// An object of schemas that apply only where a `$ref` names them.
    Definitions,
    /// Plain data, such as a bound or a default.
    Data,
}

/// What this keyword holds, in draft-07 and 2020-12 alike.
pub fn holds(keyword: &str) -> Holds {
    match keyword {
        "properties" | "patternProperties" | "dependentSchemas" => Holds::Named,
        "$defs" | "definitions" => Holds::Definitions,
        "items"
        | "anyOf"
        | "oneOf"
        | "allOf"
        | "additionalProperties"
        | "prefixItems"
        | "additionalItems"
        | "contains"
        | "propertyNames"
        | "not"
        | "if"
        | "then"
        | "else"
        | "unevaluatedItems"
        | "unevaluatedProperties" => Holds::Schemas,
        _ => Holds::Data,
    }
}
