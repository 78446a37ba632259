//! A JSON tree that is cheap to build and to walk.

use std::fmt;

use compact_str::CompactString;
use serde::de::{self, MapAccess, SeqAccess};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Number, Value};

/// A JSON value whose objects are plain lists and whose short strings are stored inline.
///
/// Schemas are many small objects with short keys. Hashing and allocating those keys is most of
/// what a [`Value`] costs, so the code that reads every tool of a large catalog reads this instead.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Json {
    /// `null`.
    #[default]
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number.
    Number(Number),
    /// A string.
    String(CompactString),
    /// An array.
    Array(Vec<Json>),
    /// An object's members, in the order written.
    Object(Vec<(CompactString, Json)>),
}

impl Json {
    /// An object's member. Of a repeated key the last counts, as it does in JavaScript.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Json> {
        let found = self
            .members()
            .iter()
            .rfind(|(name, _)| name.as_str() == key);
        found.map(|(_, value)| value)
    }

    /// An object's member, to be changed.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Json> {
        let Json::Object(members) = self else {
            return None;
        };
        let found = members.iter_mut().rfind(|(name, _)| name.as_str() == key);
        found.map(|(_, value)| value)
    }

    /// Sets an object's member. Any other value is left alone.
    pub fn set(&mut self, key: &str, value: Json) {
        if let Some(existing) = self.get_mut(key) {
            *existing = value;
        } else if let Json::Object(members) = self {
            members.push((key.into(), value));
        }
    }

    /// Keeps only the members of an object whose keys pass `keep`.
    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        if let Json::Object(members) = self {
            members.retain(|(key, _)| keep(key));
        }
    }

    /// An object's member, when it is a string.
    #[inline]
    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// An object's members; none for any other value.
    #[inline]
    pub fn members(&self) -> &[(CompactString, Json)] {
        match self {
            Json::Object(members) => members,
            _ => &[],
        }
    }

    /// An array's items; none for any other value.
    #[inline]
    pub fn items(&self) -> &[Json] {
        match self {
            Json::Array(items) => items,
            _ => &[],
        }
    }

    /// The string, if this is one.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Json::String(text) => Some(text),
            _ => None,
        }
    }

    /// The boolean, if this is one.
    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Json::Bool(value) => Some(*value),
            _ => None,
        }
    }

    /// The number, if this is one.
    #[inline]
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Json::Number(number) => number.as_f64(),
            _ => None,
        }
    }

    /// Whether this is an object.
    #[inline]
    pub fn is_object(&self) -> bool {
        matches!(self, Json::Object(_))
    }

    /// The value at a JSON pointer.
    pub fn pointer(&self, pointer: &str) -> Option<&Json> {
        if !pointer.is_empty() && !pointer.starts_with('/') {
            return None;
        }
        crate::reference::segments(pointer).try_fold(self, |node, segment| match node {
            Json::Array(items) => items.get(segment.parse::<usize>().ok()?),
            _ => node.get(&segment),
        })
    }

    /// The length in bytes of this value written without white space.
    pub fn compact_len(&self) -> usize {
        // Brackets and commas.
        let punctuation = |count: usize| count.max(1) + 1;
        match self {
            Json::Null | Json::Bool(true) => 4,
            Json::Bool(false) => 5,
            Json::Number(number) => number.to_string().len(),
            Json::String(text) => quoted_len(text),
            Json::Array(items) => {
                punctuation(items.len()) + items.iter().map(Json::compact_len).sum::<usize>()
            }
            Json::Object(members) => {
                let member = |(key, value): &(CompactString, Json)| {
                    quoted_len(key) + 1 + value.compact_len()
                };
                punctuation(members.len()) + members.iter().map(member).sum::<usize>()
            }
        }
    }

    /// The same value as `serde_json` holds it.
    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).expect("every key is a string")
    }
}

fn quoted_len(text: &str) -> usize {
    let escape = |byte| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 8 | 12 => 1,
        ..0x20 => 5,
        _ => 0,
    };
    // Without an early exit the compiler checks many bytes at once.
    let is_plain = text.bytes().fold(true, |plain, byte| {
        plain & (byte >= 0x20) & (byte != b'"') & (byte != b'\\')
    });
    text.len()
        + 2
        + if is_plain {
            0
        } else {
            text.bytes().map(escape).sum()
        }
}

impl From<&Value> for Json {
    fn from(value: &Value) -> Self {
        Json::deserialize(value).expect("any JSON value is accepted")
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Json::String(text.into())
    }
}

impl fmt::Display for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Json::Null => serializer.serialize_unit(),
            Json::Bool(value) => serializer.serialize_bool(*value),
            Json::Number(number) => number.serialize(serializer),
            Json::String(text) => serializer.serialize_str(text),
            Json::Array(items) => serializer.collect_seq(items),
            Json::Object(members) => {
                serializer.collect_map(members.iter().map(|(key, value)| (key, value)))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Visitor)
    }
}

struct Visitor;

impl<'de> de::Visitor<'de> for Visitor {
    type Value = Json;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json, E> {
        Ok(Json::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json, E> {
        Ok(Json::Number(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json, E> {
        Ok(Json::Number(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Json, E> {
        Ok(Number::from_f64(value).map_or(Json::Null, Json::Number))
    }

    fn visit_str<E>(self, value: &str) -> Result<Json, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Json, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = sequence.next_element()? {
            items.push(item);
        }
        Ok(Json::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Json, A::Error> {
        let mut members = Vec::new();
        while let Some(member) = map.next_entry()? {
            members.push(member);
        }
        Ok(Json::Object(members))
    }
}
