//! Separates a doc comment's description from the sections that are meant for programmers.

use crate::text;

/// A doc comment, without its `Args:`, `Returns:`, `# Errors` and similar sections.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct DocComment {
    /// The description. A line that was left out is empty, so line numbers match the comment's.
    pub description: String,
    /// The entries of its `Args:` or `# Arguments` section.
    pub arguments: Vec<ArgumentLine>,
}

/// One entry of an `Args:` or `# Arguments` section.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArgumentLine {
    /// The parameter that it describes.
    pub name: String,
    /// Its description, on one line.
    pub text: String,
    /// The line of the comment on which it starts, from 0.
    pub line: usize,
}

#[derive(Clone, Copy, PartialEq)]
struct Section {
    lists_arguments: bool,
    /// The indent of a `Name:` header, whose section ends with its indented block.
    /// A `# Heading` has none: its section runs to the next heading.
    block_indent: Option<usize>,
}

impl DocComment {
    /// Parses the text of a comment.
    pub fn parse(comment: &str) -> Self {
        let lines: Vec<&str> = comment.lines().collect();
        let mut parsed = Self::default();
        let mut section: Option<Section> = None;
        let mut entry_indent = None;
        let mut fenced = false;
        for (number, line) in lines.iter().enumerate() {
            let after_blank = number > 0 && lines[number - 1].trim().is_empty();
            fenced ^= line.trim_start().starts_with("```");
            let header = if fenced {
                None
            } else {
                Section::opened_by(line, &lines[number + 1..])
            };
            if header.is_some() {
                (section, entry_indent) = (header, None);
            } else if !fenced && section.is_some_and(|open| open.ends_at(line, after_blank)) {
                section = None;
            }
            match section {
                None => parsed.description.push_str(line.trim()),
                Some(open) if open.lists_arguments && header.is_none() => {
                    parsed.add_argument_line(line, number, &mut entry_indent);
                }
                Some(_) => {}
            }
            parsed.description.push('\n');
        }
        parsed
            .description
            .truncate(parsed.description.trim_end().len());
        parsed
    }

    /// The line of the comment, from 0, that holds this offset of the description.
    pub fn line_of(&self, offset: usize) -> usize {
        self.description
            .bytes()
            .take(offset)
            .filter(|byte| *byte == b'\n')
            .count()
    }

    fn add_argument_line(&mut self, line: &str, number: usize, entry_indent: &mut Option<usize>) {
        let continues = entry_indent.is_some_and(|entries| indent(line) > entries);
        match (
            split_entry(line).filter(|_| !continues),
            self.arguments.last_mut(),
        ) {
            (Some((name, text)), _) => {
                *entry_indent = Some(indent(line));
                self.arguments.push(ArgumentLine {
                    name: name.into(),
                    text: text.into(),
                    line: number,
                });
            }
            (None, Some(entry)) if !line.trim().is_empty() => {
                entry.text.push(' ');
                entry.text.push_str(line.trim());
            }
            (None, _) => {}
        }
    }
}

impl Section {
    fn opened_by(line: &str, following: &[&str]) -> Option<Self> {
        let trimmed = line.trim();
        let (title, block_indent) = match heading(line) {
            Some(title) => (title, None),
            None => (trimmed.strip_suffix(':')?, Some(indent(line))),
        };
        let lists_arguments = match title.to_lowercase().as_str() {
            "args" | "arguments" | "parameters" => true,
            "returns" | "raises" | "errors" | "panics" | "safety" | "example" | "examples" => false,
            _ => return None,
        };
        // "Returns:" alone on a line may just be where the description's last sentence wrapped.
        let next = following.iter().find(|next| !next.trim().is_empty());
        let has_block = next.is_some_and(|next| indent(next) > indent(line));
        (lists_arguments || block_indent.is_none() || has_block).then_some(Self {
            lists_arguments,
            block_indent,
        })
    }

    fn ends_at(self, line: &str, after_blank: bool) -> bool {
        let Some(header) = self.block_indent else {
            return heading(line).is_some();
        };
        let is_entry = self.lists_arguments && !after_blank && split_entry(line).is_some();
        !line.trim().is_empty() && indent(line) <= header && !is_entry
    }
}

/// The title of a Markdown heading.
pub(crate) fn heading(line: &str) -> Option<&str> {
    let title = line.trim().strip_prefix('#')?.trim_start_matches('#');
    Some(title.strip_prefix(' ')?.trim())
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Splits `name: text`, `name (type): text` or ``* `name` - text``.
fn split_entry(line: &str) -> Option<(&str, &str)> {
    let entry = line
        .trim()
        .trim_start_matches(['*', '-'])
        .trim_start()
        .trim_start_matches('`');
    let (name, rest) = entry.split_at(entry.find(['`', ':', ' '])?);
    let mut rest = rest.trim_start_matches('`').trim_start();
    if rest.starts_with('(') {
        rest = rest.split_once(')')?.1.trim_start();
    }
    let described = rest.strip_prefix([':', '-', '–', '—'])?;
    text::is_identifier(name).then_some((name, described.trim()))
}
