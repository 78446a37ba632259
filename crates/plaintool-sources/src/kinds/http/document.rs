//! A JSON reply that is parsed only as far as it is looked into.

use std::collections::BTreeMap;

use plaintool::Result;
use plaintool_schema::pointer::segments;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::json;

/// A part of a reply. Building a tree of a long list would cost far more than its page does.
#[derive(Clone, Copy)]
pub(super) struct Document<'a>(&'a RawValue);

impl<'a> Document<'a> {
    /// `None` if the text is not JSON.
    pub fn parse(text: &'a str) -> Option<Self> {
        serde_json::from_str(text).ok().map(Self)
    }

    pub fn text(self) -> &'a str {
        self.0.get()
    }

    /// The part that a JSON pointer names.
    pub fn at(self, pointer: &str) -> Option<Self> {
        keys(pointer).iter().try_fold(self, |part, key| {
            if part.text().starts_with('[') {
                return part.items()?.get(key.parse::<usize>().ok()?).copied();
            }
            part.members()?.get(key).copied()
        })
    }

    /// The members of an object.
    pub fn members(self) -> Option<BTreeMap<String, Self>> {
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(self.text()).ok()?;
        Some(
            members
                .into_iter()
                .map(|(key, value)| (key, Self(value)))
                .collect(),
        )
    }

    /// The items of a list. Some APIs send null for an empty one.
    pub fn items(self) -> Option<Vec<Self>> {
        let items: Option<Vec<&RawValue>> = serde_json::from_str(self.text()).ok()?;
        Some(items.into_iter().flatten().map(Self).collect())
    }

    /// As a value that every client reads back unchanged.
    pub fn value(self) -> Result<Value> {
        let mut exact = Vec::new();
        json::write_document(&mut exact, self.text());
        Ok(serde_json::from_slice(&exact)?)
    }
}

/// The keys that a JSON pointer, or the name of one member, leads through.
pub(super) fn keys(name: &str) -> Vec<String> {
    match name {
        "" => Vec::new(),
        _ if name.starts_with('/') => segments(name).map(String::from).collect(),
        _ => vec![name.to_owned()],
    }
}

/// A name without its case and punctuation, so that `nextPage` and `next_page` are the same.
pub(super) fn bare(name: &str) -> String {
    let letters = name.chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}
