//! The result of an imported tool: any result of `tools/call`, with each member kept as it came.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Whole(BTreeMap<String, Box<RawValue>>);

/// The parts of a content block that are looked at.
#[derive(Deserialize, Default)]
struct Block<'a> {
    #[serde(borrow)]
    text: Option<&'a RawValue>,
    #[serde(borrow, alias = "blob")]
    data: Option<&'a RawValue>,
    #[serde(borrow)]
    resource: Option<Box<Block<'a>>>,
}

impl Whole {
    /// Reads JSON that is on one line.
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        let mut whole: Self = serde_json::from_str(json)?;
        // The reply has its own, where the client's revision wants one.
        if whole
            .0
            .remove("resultType")
            .is_some_and(|kind| kind.get() != r#""complete""#)
        {
            return Err(serde::de::Error::custom("the result is not a complete one"));
        }
        if whole.member("content").is_empty() {
            whole
                .0
                .insert("content".into(), RawValue::from_string("[]".into())?);
        }
        Ok(whole)
    }

    fn member(&self, key: &str) -> &str {
        self.0.get(key).map_or("", |value| value.get())
    }

    fn blocks(&self) -> Vec<Block<'_>> {
        serde_json::from_str(self.member("content")).unwrap_or_default()
    }

    /// How many bytes of text, and how many of binary data, it holds. Structured content usually
    /// repeats the text, so the larger of the two counts.
    pub fn size(&self) -> (usize, usize) {
        let data = |block: &Block| {
            block
                .resource
                .as_deref()
                .unwrap_or(block)
                .data
                .map_or(0, |data| data.get().len())
        };
        let base64: usize = self.blocks().iter().map(data).sum();
        let text = self.member("content").len() - base64;
        (
            text.max(self.member("structuredContent").len()),
            base64 / 4 * 3,
        )
    }

    /// Its text, if it is an error.
    pub fn failure(&self) -> Option<String> {
        let text = |block: &Block| serde_json::from_str::<String>(block.text?.get()).ok();
        (self.member("isError") == "true")
            .then(|| Vec::from_iter(self.blocks().iter().filter_map(text)).join("\n"))
    }

    /// Appends its members. Before 2026-07-28, structured content can only be an object.
    pub fn write_members(&self, modern: bool, out: &mut Vec<u8>) {
        for (key, value) in &self.0 {
            if modern || key != "structuredContent" || value.get().starts_with('{') {
                out.extend_from_slice(format!("{}:", Value::from(&**key)).as_bytes());
                out.extend_from_slice(value.get().as_bytes());
                out.push(b',');
            }
        }
        out.pop();
    }
}
