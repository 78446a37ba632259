//! A server's tools, paired with the form in which the model is given them.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use jsonschema::Validator;
use plaintool_catalog::{Catalog, Client, Tool, Verdict};
use plaintool_schema::{InlineError, multiplies};

use crate::Case;

/// The tools under test.
///
/// Cases and scores use the server's own names and schemas, whatever a client makes of them.
pub struct Toolset {
    entries: Vec<Entry>,
    by_name: HashMap<String, usize>,
    by_sent_name: HashMap<String, usize>,
    instructions: Option<String>,
}

/// Why a server's tools cannot be put to a model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ToolsetError {
    /// Two tools share a name, so their calls cannot be told apart.
    #[error("two tools are named `{0}`, and no provider accepts that")]
    Duplicate(String),
    /// The client passes none of the tools on.
    #[error("{0} would give its model none of these tools; `plaintool check` says why")]
    AllDropped(Client),
}

pub(crate) struct Entry {
    /// The tool as its server describes it.
    pub tool: Tool,
    /// The tool as the model is given it; `None` when the client drops it.
    pub sent: Option<Tool>,
    validator: OnceLock<Result<Validator, String>>,
}

impl Toolset {
    /// The catalog's tools, whole and unchanged.
    pub fn new(catalog: &Catalog) -> Result<Self, ToolsetError> {
        let sent = catalog.tools.iter().cloned().map(Some);
        Self::sending(catalog, sent, catalog.instructions.clone())
    }

    /// The catalog's tools after this client's renaming, cutting, stripping and dropping.
    pub fn seen_by(catalog: &Catalog, client: Client) -> Result<Self, ToolsetError> {
        let view = catalog.view_as(client);
        if view.catalog.tools.is_empty() {
            return Err(ToolsetError::AllDropped(client));
        }
        let dropped: HashSet<&str> = (view.changes.iter())
            .filter(|change| Verdict::of(client, [change.limit]) >= Verdict::ToolDropped)
            .filter_map(|change| change.tool.as_deref())
            .collect();
        let mut kept = view.catalog.tools.into_iter();
        let sent = (catalog.tools.iter()).map(|tool| {
            if dropped.contains(tool.name()) {
                None
            } else {
                kept.next()
            }
        });
        Self::sending(catalog, sent, view.catalog.instructions)
    }

    /// `sent` has one item for each of the catalog's tools, in order.
    fn sending(
        catalog: &Catalog,
        sent: impl IntoIterator<Item = Option<Tool>>,
        instructions: Option<String>,
    ) -> Result<Self, ToolsetError> {
        let entries: Vec<Entry> = (catalog.tools.iter().zip(sent))
            .map(|(tool, sent)| Entry {
                tool: tool.clone(),
                sent,
                validator: OnceLock::new(),
            })
            .collect();
        Ok(Self {
            by_name: index(entries.iter().map(|entry| Some(&entry.tool)))?,
            by_sent_name: index(entries.iter().map(|entry| entry.sent.as_ref()))?,
            entries,
            instructions,
        })
    }

    /// The tools that none of these cases expects, in the server's order.
    pub fn uncovered_by<'a>(&self, cases: impl IntoIterator<Item = &'a Case>) -> Vec<String> {
        let expected = cases.into_iter().filter_map(|case| case.tool.as_deref());
        let covered: HashSet<&str> = expected.collect();
        let names = self.entries.iter().map(Entry::name);
        names
            .filter(|name| !covered.contains(name))
            .map(str::to_owned)
            .collect()
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn instructions(&self) -> Option<&str> {
        self.instructions.as_deref()
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Entry> {
        self.by_name.get(name).map(|&at| &self.entries[at])
    }

    /// The positions of the tools that the model is given: all, or those named, in that order.
    pub(crate) fn offered(&self, among: Option<&[String]>) -> Vec<usize> {
        let mut positions: Vec<usize> = match among {
            Some(names) => (names.iter())
                .filter_map(|name| self.by_name.get(name).copied())
                .collect(),
            None => (0..self.entries.len()).collect(),
        };
        positions.retain(|&at| self.entries[at].sent.is_some());
        positions
    }

    /// The tool that the model knows by this name, if it was among those offered.
    pub(crate) fn called(&self, sent_name: &str, offered: &[usize]) -> Option<&Entry> {
        let at = self.by_sent_name.get(sent_name)?;
        offered.contains(at).then(|| &self.entries[*at])
    }

    /// The name by which the model knows a tool.
    pub(crate) fn sent_name<'a>(&'a self, name: &'a str) -> &'a str {
        let sent = self.get(name).and_then(|entry| entry.sent.as_ref());
        sent.map_or(name, Tool::name)
    }
}

impl Entry {
    pub fn name(&self) -> &str {
        self.tool.name()
    }

    /// The validator of the server's input schema, or why there can be none.
    pub fn validator(&self) -> Result<&Validator, &str> {
        let built = self.validator.get_or_init(|| {
            let schema = self.tool.input_schema();
            if multiplies(schema) {
                return Err(InlineError::TooLarge.to_string());
            }
            jsonschema::validator_for(schema).map_err(|error| error.to_string())
        });
        built.as_ref().map_err(String::as_str)
    }
}

fn index<'a>(
    tools: impl Iterator<Item = Option<&'a Tool>>,
) -> Result<HashMap<String, usize>, ToolsetError> {
    let mut positions = HashMap::new();
    for (at, tool) in tools.enumerate() {
        if let Some(tool) = tool
            && positions.insert(tool.name().to_owned(), at).is_some()
        {
            return Err(ToolsetError::Duplicate(tool.name().to_owned()));
        }
    }
    Ok(positions)
}
