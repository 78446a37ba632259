//! Finds NaN and the infinities, which JSON cannot hold and serde_json writes as null.
//!
//! That null would break the output schema, or pass for "there is no value".

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::ser::{self, Error as _, Serialize};
use serde_json::Error;

type Checked = Result<(), Error>;

/// Whether the value that gave this JSON needs [`check`].
pub(super) fn may_hide_one(json: &[u8]) -> bool {
    static NULL: LazyLock<Finder> = LazyLock::new(|| Finder::new("null"));
    NULL.find(json).is_some()
}

/// Fails if the value holds a number that is not finite.
pub(super) fn check(value: &impl Serialize) -> Checked {
    value.serialize(Field("result"))
}

/// A serialiser that writes nothing. It holds the name of the innermost field.
#[derive(Clone, Copy)]
struct Field(&'static str);

macro_rules! accept {
    ($($method:ident($($parameter:ty),*)),* $(,)?) => {$(
        fn $method(self $(, _: $parameter)*) -> Checked {
            Ok(())
        }
    )*};
}

macro_rules! enter {
    ($($method:ident($($parameter:ty),*) -> $parts:ident),* $(,)?) => {$(
        type $parts = Self;

        fn $method(self $(, _: $parameter)*) -> Result<Self, Error> {
            Ok(self)
        }
    )*};
}

macro_rules! unwrap {
    ($($method:ident($($parameter:ty),*)),* $(,)?) => {$(
        fn $method<T: Serialize + ?Sized>(self, $(_: $parameter,)* inner: &T) -> Checked {
            inner.serialize(self)
        }
    )*};
}

impl ser::Serializer for Field {
    type Ok = ();
    type Error = Error;

    fn serialize_f64(self, number: f64) -> Checked {
        if number.is_finite() {
            return Ok(());
        }
        let Self(name) = self;
        Err(Error::custom(format!(
            "`{name}` holds {number}, which JSON cannot express"
        )))
    }

    fn serialize_f32(self, number: f32) -> Checked {
        self.serialize_f64(number.into())
    }

    accept! {
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64),
        serialize_i128(i128), serialize_u128(u128), serialize_bool(bool),
        serialize_char(char), serialize_str(&str), serialize_bytes(&[u8]),
        serialize_none(), serialize_unit(), serialize_unit_struct(&'static str),
        serialize_unit_variant(&'static str, u32, &'static str),
    }

    unwrap! {
        serialize_some(),
        serialize_newtype_struct(&'static str),
        serialize_newtype_variant(&'static str, u32, &'static str),
    }

    enter! {
        serialize_seq(Option<usize>) -> SerializeSeq,
        serialize_tuple(usize) -> SerializeTuple,
        serialize_tuple_struct(&'static str, usize) -> SerializeTupleStruct,
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> SerializeTupleVariant,
        serialize_map(Option<usize>) -> SerializeMap,
        serialize_struct(&'static str, usize) -> SerializeStruct,
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> SerializeStructVariant,
    }
}

macro_rules! parts {
    ($($parts:ident { $($method:ident($($name:ident)?)),* }),* $(,)?) => {$(
        impl ser::$parts for Field {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? part: &T) -> Checked {
                $(self.0 = $name;)?
                part.serialize(*self)
            })*

            accept!(end());
        }
    )*};
}

parts! {
    SerializeSeq { serialize_element() },
    SerializeTuple { serialize_element() },
    SerializeTupleStruct { serialize_field() },
    SerializeTupleVariant { serialize_field() },
    SerializeMap { serialize_key(), serialize_value() },
    SerializeStruct { serialize_field(name) },
    SerializeStructVariant { serialize_field(name) },
}
