//! Deserialises an argument as serde_json does, but gives an option of an option its null.

use serde::{
    Deserializer,
    de::{
        DeserializeSeed, IgnoredAny, IntoDeserializer, MapAccess, Visitor,
        value::{MapAccessDeserializer, SeqDeserializer},
    },
    forward_to_deserialize_any,
};
use serde_json::{Error, Value};

use super::explicit_null::is_clearable;

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub value: &'a Value,
    /// The same, from [`Validator::marked`](super::Validator::marked). For a flattened struct or a
    /// tagged enum, serde copies a value before it says which type it wants.
    pub marked: &'a Value,
}

/// Whether there is a null anywhere in the value.
pub(crate) fn has_null(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_null),
        Value::Object(fields) => fields.values().any(has_null),
        _ => value.is_null(),
    }
}

impl<'de> Deserializer<'de> for Reader<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Value::Null if !self.marked.is_null() => visitor.visit_some(self.value),
            Value::Array(items) => {
                let items = items.iter().enumerate().map(|(index, value)| Self {
                    value,
                    marked: &self.marked[index],
                });
                SeqDeserializer::new(items).deserialize_any(visitor)
            }
            Value::Object(_) => visitor.visit_map(self.fields()),
            scalar => scalar.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Value::Null if is_clearable::<V::Value>() => visitor.visit_some(self.value),
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        // How serde_json's own types, such as `RawValue`, ask for more than a value.
        if name.starts_with('$') {
            return self.value.deserialize_newtype_struct(name, visitor);
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.value {
            Value::Object(_) => visitor.visit_enum(MapAccessDeserializer::new(self.fields())),
            word => word.deserialize_enum(name, variants, visitor),
        }
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

impl<'de> IntoDeserializer<'de, Error> for Reader<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Reader<'de> {
    fn fields(self) -> impl MapAccess<'de, Error = Error> {
        Fields {
            rest: self.value.as_object().into_iter().flatten(),
            marked: self.marked,
            current: self,
        }
    }
}

struct Fields<'de, I> {
    rest: I,
    marked: &'de Value,
    current: Reader<'de>,
}

impl<'de, I: Iterator<Item = (&'de String, &'de Value)>> MapAccess<'de> for Fields<'de, I> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Error> {
        let Some((key, value)) = self.rest.next() else {
            return Ok(None);
        };
        let marked = &self.marked[key];
        self.current = Reader { value, marked };
        // serde_json reads a key, which may stand for a number, only as part of an object.
        Value::from_iter([(key.clone(), Value::Null)]).deserialize_map(OnlyKey(seed))
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        seed.deserialize(self.current)
    }
}

struct OnlyKey<K>(K);

impl<'de, K: DeserializeSeed<'de>> Visitor<'de> for OnlyKey<K> {
    type Value = Option<K::Value>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object with one key")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let key = object.next_key_seed(self.0)?;
        object.next_value::<IgnoredAny>()?;
        Ok(key)
    }
}
