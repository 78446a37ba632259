//! The files that documents are saved in.

use plaintool::{Error, Result};
use serde::{Deserialize, Serialize};

use super::part::Part;
use crate::model::report::DocumentKind;

const FORMAT: &str = "plaintool-cad";
/// The version that is written. Raise it when an older release would misread a new file.
pub(super) const VERSION: u32 = 1;

pub(super) const PART_ENDINGS: &[&str] = &[".part.json"];

/// What a document holds. Its variant names the key that a file keeps it under.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Content {
    Part(Part),
}

impl Content {
    pub(super) fn empty(kind: DocumentKind) -> Self {
        match kind {
            DocumentKind::Part => Self::Part(Part::default()),
        }
    }

    pub(super) fn kind(&self) -> DocumentKind {
        match self {
            Self::Part(_) => DocumentKind::Part,
        }
    }

    pub(super) fn file_endings(&self) -> &'static [&'static str] {
        match self {
            Self::Part(_) => PART_ENDINGS,
        }
    }

    /// The feature tree, for the tools that need a part.
    pub(super) fn part(&self) -> Result<&Part> {
        match self {
            Self::Part(part) => Ok(part),
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::Part(part) => part.check(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct File {
    #[serde(flatten)]
    header: Header,
    #[serde(flatten)]
    content: Content,
}

pub(super) fn encode(content: &Content) -> Result<Vec<u8>> {
    let header = Header {
        format: FORMAT.to_owned(),
        version: VERSION,
    };
    let mut bytes = serde_json::to_vec_pretty(&File {
        header,
        content: content.clone(),
    })?;
    bytes.push(b'\n');
    Ok(bytes)
}

/// Reads a file's contents. `name` is for errors.
pub(super) fn decode(name: &str, bytes: &[u8]) -> Result<Content> {
    let unreadable = |problem: &dyn std::fmt::Display| {
        let problem = problem.to_string();
        Error::invalid_input(format!(
            "{name:?} cannot be opened: {}.",
            problem.trim_end_matches('.')
        ))
        .code("INVALID_FILE")
    };
    let text = str::from_utf8(bytes).map_err(|_| unreadable(&"it is not UTF-8 text"))?;
    let text = text.trim_start_matches('\u{feff}');
    // The header comes first, since a newer file's body is not expected to make sense.
    let header: Header = serde_json::from_str(text).map_err(|error| unreadable(&error))?;
    if header.format != FORMAT {
        return Err(unreadable(&format_args!(
            "its format is {:?}, not {FORMAT:?}",
            header.format
        )));
    }
    if header.version > VERSION {
        return Err(Error::not_supported(format!(
            "{name:?} has version {} of the format, and this release reads up to {VERSION}. Update plaintool-cad.",
            header.version
        )));
    }
    let file: File = serde_json::from_str(text).map_err(|error| unreadable(&error))?;
    file.content
        .check()
        .map_err(|error| unreadable(&error.message()))?;
    Ok(file.content)
}
