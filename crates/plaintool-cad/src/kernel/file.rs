//! The files that documents are saved in.

use std::sync::Arc;

use plaintool::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::error::Category;

use super::composite::Tree;
use super::part::{Part, Recipe};
use crate::model::definition::Definition;
use crate::model::report::DocumentKind;

const FORMAT: &str = "plaintool-cad";
/// The version that is written. Raise it when an older release would misread a new file.
pub(super) const VERSION: u32 = 1;

pub(super) const PART_ENDINGS: &[&str] = &[".part.json"];
pub(super) const ASSEMBLY_ENDINGS: &[&str] = &[".assembly.json"];
const DRAWING_ENDINGS: &[&str] = &[".drawing.json"];
/// The endings of every kind of document.
pub(super) const ENDINGS: &[&str] = &[PART_ENDINGS[0], ASSEMBLY_ENDINGS[0], DRAWING_ENDINGS[0]];

/// What a document holds. Its variant names the key that a file keeps it under.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Content {
    Part(Part),
    Assembly(Tree),
    Drawing(Tree),
}

impl Content {
    pub(super) fn empty(kind: DocumentKind) -> Result<Self> {
        match kind {
            DocumentKind::Part => Ok(Self::Part(Part::default())),
            DocumentKind::Assembly => Ok(Self::Assembly(Tree::default())),
            DocumentKind::Drawing => Err(Error::internal("a drawing cannot start without a sheet")),
        }
    }

    /// The part that a STEP file's text stands for.
    pub(super) fn imported(text: Arc<str>) -> Result<Self> {
        let mut part = Part::default();
        part.push(
            Recipe {
                definition: Definition::Imported(text),
                links: Default::default(),
            },
            None,
        )?;
        Ok(Self::Part(part))
    }

    pub(super) fn of_tree(tree: Tree) -> Self {
        if tree.sheet.is_some() {
            Self::Drawing(tree)
        } else {
            Self::Assembly(tree)
        }
    }

    pub(super) fn kind(&self) -> DocumentKind {
        match self {
            Self::Part(_) => DocumentKind::Part,
            Self::Assembly(_) => DocumentKind::Assembly,
            Self::Drawing(_) => DocumentKind::Drawing,
        }
    }

    pub(super) fn file_endings(&self) -> &'static [&'static str] {
        match self {
            Self::Part(_) => PART_ENDINGS,
            Self::Assembly(_) => ASSEMBLY_ENDINGS,
            Self::Drawing(_) => DRAWING_ENDINGS,
        }
    }

    /// The feature tree, for the tools that need a part.
    pub(super) fn part(&self) -> Result<&Part> {
        match self {
            Self::Part(part) => Ok(part),
            _ => Err(self.is_not(DocumentKind::Part)),
        }
    }

    /// An assembly's or a drawing's entries.
    pub(super) fn tree(&self) -> Option<&Tree> {
        match self {
            Self::Part(_) => None,
            Self::Assembly(tree) | Self::Drawing(tree) => Some(tree),
        }
    }

    /// The error for a tool that needs another kind of document to be active.
    pub(super) fn is_not(&self, needed: DocumentKind) -> Error {
        let needed = needed.noun();
        let active = self.kind().noun();
        Error::precondition(format!(
            "This does not work on the active {active}. Switch to the {needed} that is meant, with \
             `activate_document` or `open_model`, or use `create_{needed}`."
        ))
        .code("WRONG_DOCUMENT_KIND")
    }

    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::Part(part) => part.check(),
            Self::Assembly(tree) => tree.check(false),
            Self::Drawing(tree) => tree.check(true),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Serialize)]
struct File {
    #[serde(flatten)]
    header: Header,
    #[serde(flatten)]
    content: Content,
}

/// What a file holds besides its header. Read as a flattened [`Content`], every fault in it would
/// be reported at the file's last line.
#[derive(Deserialize)]
struct Body {
    part: Option<Part>,
    assembly: Option<Tree>,
    drawing: Option<Tree>,
}

/// A fault in JSON text, with the line that it is on.
fn fault_in(text: &str, error: &serde_json::Error) -> String {
    let line = text.lines().nth(error.line().saturating_sub(1));
    let line: String = line.unwrap_or_default().trim().chars().take(60).collect();
    match error.classify() {
        Category::Eof if text.trim().is_empty() => "it is empty".to_owned(),
        Category::Eof => format!("it is cut short at line {}", error.line()),
        Category::Syntax => format!("it is not plain JSON: {error}, which reads {line:?}"),
        _ => format!("{error}, which reads {line:?}"),
    }
}

/// The contents of the file at `path` in the workspace.
pub(super) fn encode(path: &str, content: &Content) -> Result<Vec<u8>> {
    let stored = content
        .tree()
        .map(|tree| Content::of_tree(tree.stored_in(path)));
    let header = Header {
        format: FORMAT.to_owned(),
        version: VERSION,
    };
    let mut bytes = serde_json::to_vec_pretty(&File {
        header,
        content: stored.unwrap_or_else(|| content.clone()),
    })?;
    bytes.push(b'\n');
    Ok(bytes)
}

/// Reads the contents of the file whose path in the workspace is `name`.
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
    let misread = |error| unreadable(&fault_in(text, &error));
    // The header comes first, since a newer file's body is not expected to make sense.
    let header: Header = serde_json::from_str(text).map_err(misread)?;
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
    let body: Body = serde_json::from_str(text).map_err(misread)?;
    let content = match (body.part, body.assembly, body.drawing) {
        (Some(part), None, None) => Content::Part(part),
        (None, Some(tree), None) => Content::Assembly(tree),
        (None, None, Some(tree)) => Content::Drawing(tree),
        _ => {
            return Err(unreadable(
                &"it must hold one `part`, `assembly` or `drawing`",
            ));
        }
    };
    content
        .check()
        .map_err(|error| unreadable(&error.message()))?;
    let opened = content
        .tree()
        .map(|tree| Content::of_tree(tree.read_from(name)));
    Ok(opened.unwrap_or(content))
}
