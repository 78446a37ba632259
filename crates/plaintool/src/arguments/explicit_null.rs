//! `Option<Option<T>>`, which tells a null from an argument that was left out.

use schemars::Schema;
use serde::{
    Deserialize, Deserializer,
    de::{Error as _, Visitor, value::Error},
    forward_to_deserialize_any,
};

use crate::schema::marker;

/// `Some(None)`, if `T` is an option of an option.
pub(crate) fn some_none<'de, T: Deserialize<'de>>() -> Option<T> {
    T::deserialize(Null { is_outer: true }).ok()
}

/// Deserialises a field that is there, so that its null is `Some(None)`.
pub fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// Keeps null among the values that a schema takes as an argument.
pub fn keep_null(schema: &mut Schema) {
    schema.insert(marker::NULLABLE.into(), true.into());
}

/// Deserialises two options, one inside the other, and nothing else.
struct Null {
    is_outer: bool,
}

impl<'de> Deserializer<'de> for Null {
    type Error = Error;

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.is_outer {
            visitor.visit_some(Self { is_outer: false })
        } else {
            visitor.visit_none()
        }
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("not an option"))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
