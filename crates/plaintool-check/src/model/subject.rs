//! One tool, prepared for the rules.

use std::cell::OnceCell;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use plaintool_catalog::Tool;
use plaintool_schema::keywords::{Path, walk};
use plaintool_schema::{ValueExt, has_references};
use serde_json::Value;

use super::{Docstring, Parameter, Passage, Resolver, Section, parameter};
use crate::prose::names::{self, Word};

/// A tool with its parameters listed and its texts scanned.
pub struct Subject<'a> {
    pub tool: &'a Tool,
    /// Its position in the catalog.
    pub position: usize,
    pub name: &'a str,
    /// The words of its name, in lower case.
    pub words: Vec<Word>,
    pub description: &'a str,
    pub docstring: Docstring<'a>,
    pub input: Resolver<'a>,
    pub output: Option<Resolver<'a>>,
    pub parameters: Vec<Parameter<'a>>,
    /// The words that look like code, in its description and those of its parameters.
    pub mentions: Vec<Mention<'a>>,
    /// Whether a `$ref` occurs anywhere in it.
    pub has_references: bool,
    /// What it costs on every turn.
    pub tokens: usize,
    by_name: OnceCell<HashMap<&'a str, usize>>,
    vocabulary: OnceCell<HashSet<&'a str>>,
}

/// A word that looks like code.
pub struct Mention<'a> {
    pub name: &'a str,
    start: usize,
    /// The whole description that it is in.
    pub text: &'a str,
    /// The position of the parameter that the description belongs to; `None` for the tool's.
    pub parameter: Option<usize>,
}

impl<'a> Mention<'a> {
    pub fn all(text: &'a str, parameter: Option<usize>) -> impl Iterator<Item = Self> {
        names::code_words(text).map(move |bytes| Mention {
            start: bytes.start,
            name: &text[bytes],
            text,
            parameter,
        })
    }

    pub fn bytes(&self) -> Range<usize> {
        self.start..self.start + self.name.len()
    }

    /// The few words before it, without its opening quote.
    pub fn before(&self) -> &'a str {
        let from = self.text.floor_char_boundary(self.start.saturating_sub(48));
        self.text[from..self.start]
            .trim_end_matches(names::QUOTES)
            .trim_end()
    }

    /// The few words after it, without its closing quote.
    pub fn after(&self) -> &'a str {
        let end = self.bytes().end;
        self.text[end..self.text.floor_char_boundary(end + 48)].trim_start_matches(names::QUOTES)
    }

    pub fn is_in_backticks(&self) -> bool {
        self.text[..self.start].ends_with('`')
    }
}

impl<'a> Subject<'a> {
    pub fn new(position: usize, tool: &'a Tool) -> Self {
        let description = tool.description();
        let input = Resolver::at(tool.input_schema(), "/inputSchema");
        let output = tool.output_schema();
        let parameters = parameter::collect(&input);
        let mut mentions: Vec<_> = Mention::all(description, None).collect();
        for (index, parameter) in parameters.iter().enumerate() {
            mentions.extend(Mention::all(parameter.description, Some(index)));
        }
        let mut subject = Subject {
            tool,
            position,
            name: tool.name(),
            words: names::words(tool.name()).collect(),
            description,
            docstring: Docstring::parse(description),
            input,
            output: output.map(|schema| Resolver::at(schema, "/outputSchema")),
            parameters,
            mentions,
            has_references: has_references(tool.json()),
            tokens: crate::tokens::of(tool),
            by_name: OnceCell::new(),
            vocabulary: OnceCell::new(),
        };
        for (index, bytes) in subject.documentation() {
            subject.parameters[index]
                .documented
                .get_or_insert((description, bytes));
        }
        subject
    }

    /// The parts of the description that document a parameter: its entry, or `name (an aside)`.
    fn documentation(&self) -> Vec<(usize, Range<usize>)> {
        let entries = self.docstring.entries.iter();
        let entries =
            entries.filter(|entry| matches!(entry.section, Section::Arguments | Section::Body));
        let entries = entries.map(|entry| (entry.name, entry.text.clone()));
        let asides = self.own_mentions().filter_map(|mention| {
            let length = mention.after().strip_prefix(" (")?.find(')')?;
            let start = mention.after().as_ptr().addr() - self.description.as_ptr().addr() + 1;
            Some((mention.name, start..start + length + 2))
        });
        let located = entries.chain(asides);
        located
            .filter_map(|(name, bytes)| Some((self.position_of(name)?, bytes)))
            .collect()
    }

    pub fn passage(&self) -> Passage<'a> {
        Passage {
            text: self.description,
            holder: "",
            offset: 0,
        }
    }

    /// The description that a mention is in.
    pub fn passage_of(&self, mention: &Mention<'_>) -> Passage<'_> {
        let own = mention
            .parameter
            .and_then(|index| self.parameters[index].own_passage());
        own.unwrap_or(self.passage())
    }

    /// The mentions in the tool's own description.
    pub fn own_mentions(&self) -> impl Iterator<Item = &Mention<'a>> {
        self.mentions
            .iter()
            .take_while(|mention| mention.parameter.is_none())
    }

    fn position_of(&self, name: &str) -> Option<usize> {
        // In reverse, so that the shallowest of several with one name is kept.
        let named = || {
            self.parameters
                .iter()
                .enumerate()
                .rev()
                .map(|(index, each)| (each.name, index))
        };
        self.by_name
            .get_or_init(|| named().collect())
            .get(name)
            .copied()
    }

    /// The shallowest parameter with this name.
    pub fn parameter(&self, name: &str) -> Option<&Parameter<'a>> {
        Some(&self.parameters[self.position_of(name)?])
    }

    pub fn parent_of(&self, parameter: &Parameter<'_>) -> Option<&Parameter<'a>> {
        Some(&self.parameters[parameter.parent?])
    }

    /// The input schema and, if there is one, the output schema.
    pub fn schemas(&self) -> impl Iterator<Item = &Resolver<'a>> {
        std::iter::once(&self.input).chain(&self.output)
    }

    /// Whether a word is a field, a listed value or a default in either schema.
    pub fn schemas_use(&self, word: &str) -> bool {
        let collect = || {
            let mut words = HashSet::default();
            for schema in self.schemas() {
                walk(schema.root, &Path::root(""), &mut |node, _| {
                    for (keyword, value) in node.members() {
                        match keyword.as_str() {
                            "properties" => {
                                words.extend(value.members().iter().map(|(name, _)| name.as_str()))
                            }
                            "enum" | "examples" => {
                                words.extend(value.items().iter().filter_map(Value::as_str))
                            }
                            "const" | "default" => words.extend(value.as_str()),
                            _ => {}
                        }
                    }
                });
            }
            words
        };
        self.vocabulary.get_or_init(collect).contains(word)
    }

    /// Whether it says that it is on its way out, or is another tool under a second name.
    pub fn is_superseded(&self) -> bool {
        crate::prose::pattern!(r"(?i)deprecated|\balias\b|\blegacy\b|已弃用|废弃|非推奨")
            .is_match(self.description)
    }

    /// Visits every string of the tool, keys included, with a way to write its pointer.
    pub fn each_string(&self, visit: &mut impl FnMut(&'a str, &dyn Fn() -> String)) {
        strings(self.tool.json(), &String::new, visit);
    }
}

fn strings<'a>(
    node: &'a Value,
    pointer: &dyn Fn() -> String,
    visit: &mut impl FnMut(&'a str, &dyn Fn() -> String),
) {
    match node {
        Value::String(text) => visit(text, pointer),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                strings(item, &|| format!("{}/{index}", pointer()), visit);
            }
        }
        Value::Object(members) => {
            // Icons are images for the user interface, which no model reads.
            for (key, value) in members.iter().filter(|(key, _)| key.as_str() != "icons") {
                let at = || format!("{}/{}", pointer(), plaintool_schema::pointer::escape(key));
                visit(key, &at);
                strings(value, &at, visit);
            }
        }
        _ => {}
    }
}
