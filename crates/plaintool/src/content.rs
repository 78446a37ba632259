//! Images, sound and documents that travel beside a result.

use base64::prelude::*;
use serde_json::{Value, json};

use crate::scrub;

/// One block of content in a result or a prompt.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// Plain text.
    Text(String),
    /// A picture.
    Image {
        /// The file's bytes.
        data: Vec<u8>,
        /// Such as `image/png`.
        mime_type: String,
    },
    /// A sound.
    Audio {
        /// The file's bytes.
        data: Vec<u8>,
        /// Such as `audio/wav`.
        mime_type: String,
    },
    /// A document, with its address.
    Resource {
        /// Where it lives.
        uri: String,
        /// Such as `text/markdown`.
        mime_type: String,
        /// What it holds.
        contents: Contents,
    },
}

/// What a resource holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Contents {
    /// Text.
    Text(String),
    /// Anything else.
    Bytes(Vec<u8>),
}

/// A tool's result, with content blocks that follow its JSON.
#[derive(Debug, Clone, PartialEq)]
pub struct WithContent<T> {
    /// The result itself.
    pub value: T,
    /// The blocks.
    pub content: Vec<Content>,
}

impl<T> WithContent<T> {
    /// A result with no blocks yet.
    pub fn new(value: T) -> Self {
        Self {
            value,
            content: Vec::new(),
        }
    }

    /// Adds a block.
    #[must_use]
    pub fn with(mut self, content: Content) -> Self {
        self.content.push(content);
        self
    }
}

impl Content {
    /// A picture, from its file's bytes.
    pub fn image(data: impl Into<Vec<u8>>, mime_type: impl Into<String>) -> Self {
        Self::Image {
            data: data.into(),
            mime_type: mime_type.into(),
        }
    }

    /// A sound, from its file's bytes.
    pub fn audio(data: impl Into<Vec<u8>>, mime_type: impl Into<String>) -> Self {
        Self::Audio {
            data: data.into(),
            mime_type: mime_type.into(),
        }
    }

    /// A document, as text or as bytes.
    pub fn resource(
        uri: impl Into<String>,
        mime_type: impl Into<String>,
        contents: impl Into<Contents>,
    ) -> Self {
        Self::Resource {
            uri: uri.into(),
            mime_type: mime_type.into(),
            contents: contents.into(),
        }
    }

    /// How many bytes of text, and how many of binary data, it holds.
    pub(crate) fn size(&self) -> (usize, usize) {
        match self {
            Self::Text(text) => (text.len(), 0),
            Self::Image { data, .. } | Self::Audio { data, .. } => (0, data.len()),
            Self::Resource { contents, .. } => contents.size(),
        }
    }

    pub(crate) fn to_wire(&self) -> Value {
        let media = |kind: &str, data: &[u8], mime_type: &str| json!({"type": kind, "data": BASE64_STANDARD.encode(data), "mimeType": mime_type});
        match self {
            Self::Text(text) => json!({"type": "text", "text": scrub(text)}),
            Self::Image { data, mime_type } => media("image", data, mime_type),
            Self::Audio { data, mime_type } => media("audio", data, mime_type),
            Self::Resource {
                uri,
                mime_type,
                contents,
            } => json!({"type": "resource", "resource": contents.to_wire(uri, Some(mime_type))}),
        }
    }
}

impl Contents {
    pub(crate) fn size(&self) -> (usize, usize) {
        match self {
            Self::Text(text) => (text.len(), 0),
            Self::Bytes(bytes) => (0, bytes.len()),
        }
    }

    pub(crate) fn to_wire(&self, uri: &str, mime_type: Option<&str>) -> Value {
        let (key, usual_type, body) = match self {
            Self::Text(text) => ("text", "text/plain", scrub(text).into_owned()),
            Self::Bytes(bytes) => (
                "blob",
                "application/octet-stream",
                BASE64_STANDARD.encode(bytes),
            ),
        };
        json!({"uri": scrub(uri), "mimeType": mime_type.unwrap_or(usual_type), key: body})
    }
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Content {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Contents {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Contents {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<Vec<u8>> for Contents {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(bytes)
    }
}
