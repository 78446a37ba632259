//! A whole server, prepared for the rules, with indexes that are built when first needed.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};
use plaintool_catalog::Catalog;
use plaintool_catalog::clients::{Hit, hits};

use super::Subject;
use crate::prose::names::{Style, Word, squash, words};
use crate::{Evidence, Input};

pub struct Server<'a> {
    pub catalog: &'a Catalog,
    pub tools: Vec<Subject<'a>>,
    /// The client limits that are run into, with the tool's position.
    pub hits: Vec<(Option<usize>, Hit)>,
    pub evidence: Option<&'a Evidence>,
    /// Whether the name that clients put before its tools' names is known, and not assumed.
    pub has_key: bool,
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
    /// How many names have each style and first word.
    openings: HashMap<(Style, Word), usize>,
    styles: HashSet<Style>,
}

impl<'a> Server<'a> {
    pub fn new(input: &'a Input, evidence: Option<&'a Evidence>) -> Self {
        let catalog = &input.catalog;
        let tools = catalog.tools.iter().enumerate();
        let tools = tools.map(|(position, tool)| Subject::new(position, tool));
        Server {
            catalog,
            tools: tools.collect(),
            hits: hits(input.name(), catalog),
            evidence,
            has_key: input.key.is_some(),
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

    /// The tool whose name differs from this only in case, separators or a final "s".
    pub fn respelt(&self, name: &str) -> Option<&'a str> {
        let (letters, known) = (squash(name), &self.naming().by_letters);
        let other_number = || {
            letters.strip_suffix('s').map_or_else(
                || known.get(&format!("{letters}s")),
                |singular| known.get(singular),
            )
        };
        known.get(&letters).or_else(other_number).copied()
    }

    /// A tool whose name is this with one more word before it.
    pub fn completed(&self, name: &str) -> Option<&'a str> {
        self.naming().by_part.get(&squash(name)).copied()
    }

    /// Whether some tool's name is written in the same style and opens with the same word.
    pub fn names_a_tool_like(&self, name: &str) -> bool {
        self.count_opening_like(name) > 0
    }

    /// Whether a name opens with the word that most of the server's tools open with.
    pub fn has_prefix_of(&self, name: &str) -> bool {
        self.count_opening_like(name) * 2 > self.tools.len().max(2)
    }

    pub fn has_style_of(&self, name: &str) -> bool {
        self.naming().styles.contains(&Style::of(name))
    }

    fn count_opening_like(&self, name: &str) -> usize {
        let style = Some(Style::of(name)).filter(|style| self.naming().styles.contains(style));
        let count =
            style.and_then(|style| self.naming().openings.get(&(style, words(name).next()?)));
        count.copied().unwrap_or(0)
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
                    *naming
                        .openings
                        .entry((Style::of(tool.name), first.clone()))
                        .or_default() += 1;
                    naming.styles.insert(Style::of(tool.name));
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
