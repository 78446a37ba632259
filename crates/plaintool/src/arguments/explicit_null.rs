//! Tells a null from an argument that was left out: in `Option<Option<T>>`, and in a foreign type.

use std::any::type_name;

use schemars::{
    Schema,
    transform::{RecursiveTransform, Transform},
};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    ser::{Error as _, Impossible},
};
use serde_json::Value;

use crate::schema::marker;

/// Whether `T` is an option of an option.
///
/// Only its name can tell that of a type parameter, or without asking any trait of the type.
pub(crate) fn is_clearable<T>() -> bool {
    let sample = type_name::<Option<Option<()>>>();
    sample
        .strip_suffix("()>>")
        .is_some_and(|start| type_name::<T>().starts_with(start))
}

/// Deserialises a field that is there, so that its null is `Some(None)`.
pub fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// For a field of the type `T` that has a function to deserialise it.
pub fn note_nulls<T>(schema: &mut Schema) {
    if is_clearable::<T>() {
        schema.insert(marker::NULLABLE.into(), true.into());
    }
    mark_nullable_parts(schema, marker::OPTIONAL, true);
}

/// For a field of the type `T` that has none, so that serde alone would lose its null.
pub fn note_bare_nulls<T>(schema: &mut Schema) {
    note_nulls::<T>(schema);
    if is_clearable::<T>() {
        schema.insert(marker::BARE.into(), true.into());
    }
}

/// Takes the fields that [`is_left_out`] may skip off a type's list of required ones.
pub fn unrequire_bare(schema: &mut Schema) {
    let unrequire = |part: &mut Schema| {
        let fields = part.get("properties").and_then(Value::as_object);
        let bare: Vec<Value> = (fields.into_iter().flatten())
            .filter(|(_, field)| field.get(marker::BARE).is_some())
            .map(|(name, _)| name.as_str().into())
            .collect();
        if let Some(Value::Array(required)) = part.get_mut("required") {
            required.retain(|name| !bare.contains(name));
        }
    };
    RecursiveTransform(unrequire).transform(schema);
}

/// Keeps each null that a type without `#[data]` takes, since only that type knows what it means.
pub(super) fn keep_foreign_nulls(schema: &mut Value) {
    let definitions = schema.get_mut("$defs").and_then(Value::as_object_mut);
    for definition in definitions.into_iter().flat_map(|all| all.values_mut()) {
        if let Ok(definition) = <&mut Schema>::try_from(definition) {
            mark_nullable_parts(definition, marker::NULLABLE, false);
        }
    }
}

/// Marks each part that takes null beside other values, unless its null is already accounted for.
fn mark_nullable_parts(schema: &mut Schema, key: &str, value: bool) {
    let mark = |part: &mut Schema| {
        let listed = |keyword| {
            part.get(keyword)
                .and_then(Value::as_array)
                .into_iter()
                .flatten()
        };
        let takes_null = listed("type").any(|kind| kind == "null")
            || listed("anyOf").any(|branch| branch["type"] == "null");
        if takes_null
            && part.get(marker::NULLABLE).is_none()
            && part.get(marker::OPTIONAL).is_none()
        {
            part.insert(key.into(), value.into());
        }
    };
    RecursiveTransform(mark).transform(schema);
}

/// Whether the field is the `None` of an option of an option. Written as null, that would come back
/// as `Some(None)`.
pub fn is_left_out<T: Serialize>(field: &T) -> bool {
    is_clearable::<T>() && field.serialize(OnlyNone).is_ok()
}

/// Serialises `None`, and nothing else.
struct OnlyNone;

macro_rules! refuse {
    ($($method:ident $(<$generic:ident>)? ($($parameter:ty),*) $(-> $state:ident)?;)*) => {$(
        fn $method $(<$generic: Serialize + ?Sized>)? (self, $(_: $parameter),*)
            -> Result<refuse!(@ok $($state)?), Self::Error>
        {
            Err(Self::Error::custom("it is there"))
        }
    )*};
    (@ok) => { () };
    (@ok $state:ident) => { Self::$state };
}

impl Serializer for OnlyNone {
    type Ok = ();
    type Error = std::fmt::Error;
    type SerializeSeq = Impossible<(), Self::Error>;
    type SerializeTuple = Self::SerializeSeq;
    type SerializeTupleStruct = Self::SerializeSeq;
    type SerializeTupleVariant = Self::SerializeSeq;
    type SerializeMap = Self::SerializeSeq;
    type SerializeStruct = Self::SerializeSeq;
    type SerializeStructVariant = Self::SerializeSeq;

    fn serialize_none(self) -> Result<(), Self::Error> {
        Ok(())
    }

    refuse! {
        serialize_bool(bool); serialize_char(char); serialize_str(&str); serialize_bytes(&[u8]);
        serialize_i8(i8); serialize_i16(i16); serialize_i32(i32); serialize_i64(i64);
        serialize_u8(u8); serialize_u16(u16); serialize_u32(u32); serialize_u64(u64);
        serialize_f32(f32); serialize_f64(f64); serialize_some<T>(&T); serialize_unit();
        serialize_unit_struct(&str); serialize_unit_variant(&str, u32, &str);
        serialize_newtype_struct<T>(&str, &T); serialize_newtype_variant<T>(&str, u32, &str, &T);
        serialize_seq(Option<usize>) -> SerializeSeq;
        serialize_tuple(usize) -> SerializeTuple;
        serialize_tuple_struct(&str, usize) -> SerializeTupleStruct;
        serialize_tuple_variant(&str, u32, &str, usize) -> SerializeTupleVariant;
        serialize_map(Option<usize>) -> SerializeMap;
        serialize_struct(&str, usize) -> SerializeStruct;
        serialize_struct_variant(&str, u32, &str, usize) -> SerializeStructVariant;
    }
}
