//! A whole server, prepared for the rules, with indexes that are built when first needed.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};
use plaintool_catalog::Catalog;
use plaintool_catalog::clients::{Hit, server_hits, tool_hits};

use super::Subject;
use crate::Evidence;
use crate::prose::names::{Style, Word, squash, words};

pub struct Server<'a> {
    pub catalog: &'a Catalog,
    pub tools: Vec<Subject<'a>>,
    /// The client limits that are run into, with the tool's position.
    pub hits: Vec<(Option<usize>, Hit)>,
    pub evidence: Option<&'a Evidence>,
    names: HashSet<&'a str>,
    naming: OnceCell<Naming<'a>>,
    parameter_names: OnceCell<HashSet<&'a str>>,
}

/// How the server's tools are named.
#[derive(Default)]
struct Naming<'a> {
    by_letters: HashMap<String, &'a str>,
    /// By the letters that are left without the first word.
    by_part: HashMap<String, &'a str>,
    openings: HashSet<(Style, Word)>,
}

impl<'a> Server<'a> {
    /// `known_as` is the name that clients put before its tools' names.
    pub fn new(catalog: &'a Catalog, known_as: &str, evidence: Option<&'a Evidence>) -> Self {
        let mut hits: Vec<_> = server_hits(catalog)
            .into_iter()
            .map(|hit| (None, hit))
            .collect();
        let tools = catalog.tools.iter().enumerate().map(|(position, tool)| {
            hits.extend(
                tool_hits(known_as, tool)
                    .into_iter()
                    .map(|hit| (Some(position), hit)),
            );
            Subject::new(position, tool)
        });
        Server {
            catalog,
            tools: tools.collect(),
            hits,
            evidence,
            names: catalog
                .tools
                .iter()
                .flat_map(|tool| [Some(tool.name()), tool.title()])
                .flatten()
                .collect(),
            naming: OnceCell::new(),
            parameter_names: OnceCell::new(),
        }
    }

    pub fn instructions(&self) -> &'a str {
        self.catalog.instructions.as_deref().unwrap_or_default()
    }

    /// Whether some tool has this name or title.
    pub fn serves(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// Whether some tool has a parameter with this name.
    pub fn has_parameter(&self, name: &str) -> bool {
        let all = || {
            self.tools
                .iter()
                .flat_map(|tool| &tool.parameters)
                .map(|each| each.name)
        };
        self.parameter_names
            .get_or_init(|| all().collect())
            .contains(name)
    }

    /// The tool whose name differs from this only in case and separators.
    pub fn respelt(&self, name: &str) -> Option<&'a str> {
        self.naming().by_letters.get(&squash(name)).copied()
    }

    /// A tool whose name is this with one more word before it.
    pub fn completed(&self, name: &str) -> Option<&'a str> {
        self.naming().by_part.get(&squash(name)).copied()
    }

    /// Whether some tool's name is written in the same style and opens with the same word.
    pub fn names_a_tool_like(&self, name: &str) -> bool {
        words(name)
            .next()
            .is_some_and(|first| self.naming().openings.contains(&(Style::of(name), first)))
    }

    fn naming(&self) -> &Naming<'a> {
        self.naming.get_or_init(|| {
            let mut naming = Naming::default();
            for tool in &self.tools {
                naming
                    .by_letters
                    .entry(squash(tool.name))
                    .or_insert(tool.name);
                if let [first, ..] = tool.words.as_slice() {
                    naming
                        .openings
                        .insert((Style::of(tool.name), first.clone()));
                }
                if let [_, _, _, ..] = tool.words.as_slice() {
                    naming
                        .by_part
                        .entry(tool.words[1..].concat())
                        .or_insert(tool.name);
                }
            }
            naming
        })
    }
}
