//! Which of a caller's claims a function reads, and so on whose behalf it acts.

use serde::{
    Deserializer,
    de::{DeserializeOwned, Error as _, Visitor, value::Error},
    forward_to_deserialize_any,
};
use serde_json::{Map, Value};

use crate::Caller;

/// These differ between two tokens of one signed-in user.
const OF_THE_TOKEN: [&str; 9] = [
    "exp",
    "iat",
    "nbf",
    "jti",
    "auth_time",
    "nonce",
    "sid",
    "scope",
    "scp",
];

#[derive(Clone, Default)]
pub(crate) struct ClaimsRead {
    names: Vec<&'static str>,
    /// A type that is not a plain struct may read any.
    all: bool,
}

impl ClaimsRead {
    pub fn add<T: DeserializeOwned>(&mut self) {
        let mut fields = None;
        let _ = T::deserialize(Probe(&mut fields));
        match fields {
            Some(fields) => self.names.extend(fields),
            None => self.all = true,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && !self.all
    }

    /// What the function reads of this caller, which stays the same when a token is renewed.
    pub fn of(&self, caller: &Caller) -> Value {
        let mut claims = caller
            .claims()
            .as_object()
            .cloned()
            .unwrap_or_else(Map::new);
        claims.retain(|name, _| {
            (self.all || self.names.contains(&&**name)) && !OF_THE_TOKEN.contains(&&**name)
        });
        let mut claims = Value::Object(claims);
        claims.sort_all_objects();
        claims
    }
}

/// Notes the fields that a struct asks for, and gives it nothing.
struct Probe<'a>(&'a mut Option<&'static [&'static str]>);

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("a probe has no value"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        *self.0 = Some(fields);
        self.deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
