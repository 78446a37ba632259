//! The sections and `name: text` entries of a description, in the common docstring styles.

use std::ops::Range;

/// What a heading introduces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Body,
    Arguments,
    Returns,
    Raises,
    Other,
}

/// A line such as `Args:`.
pub struct Heading {
    pub section: Section,
    pub bytes: Range<usize>,
}

/// A line such as `- limit (int): How many.`, with the lines indented under it.
pub struct Entry<'a> {
    pub name: &'a str,
    pub name_start: usize,
    /// Everything after the name.
    pub text: Range<usize>,
    pub section: Section,
    /// Whether it is one of the section's own entries, not indented under another.
    pub outermost: bool,
}

#[derive(Default)]
pub struct Docstring<'a> {
    pub headings: Vec<Heading>,
    pub entries: Vec<Entry<'a>>,
}

impl<'a> Docstring<'a> {
    pub fn parse(description: &'a str) -> Self {
        let mut docstring = Docstring::default();
        if !description.contains('\n') {
            return docstring;
        }
        let mut section = Section::Body;
        // The indent of the section's first line, and the entries that are still being continued.
        let mut section_indent = None;
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut next_start = 0;
        for raw in description.split_inclusive('\n') {
            let line = raw.trim();
            let indent = raw.len() - raw.trim_start().len();
            let start = next_start + indent;
            next_start += raw.len();
            if line.bytes().all(|byte| byte == b'-') {
                continue;
            }
            let bytes = start..start + line.len();
            open.retain(|(opened_at, _)| *opened_at < indent);
            for (_, entry) in &open {
                docstring.entries[*entry].text.end = bytes.end;
            }
            if let Some(heading) = heading(line).filter(|_| open.is_empty()) {
                (section, section_indent) = (heading, None);
                docstring.headings.push(Heading { section, bytes });
                continue;
            }
            let tagged = [":param ", "@param "]
                .iter()
                .find_map(|tag| line.strip_prefix(tag));
            let entry = tagged.map_or_else(|| entry(line), tagged_entry);
            let base = *section_indent.get_or_insert(indent);
            let ends_list = entry.is_none() && indent == base && section == Section::Arguments;
            if indent < base || ends_list {
                section = Section::Body;
            }
            if let Some((name, rest)) = entry {
                docstring.entries.push(Entry {
                    name,
                    name_start: name.as_ptr().addr() - description.as_ptr().addr(),
                    text: bytes.end - rest.len()..bytes.end,
                    section: if tagged.is_some() {
                        Section::Arguments
                    } else {
                        section
                    },
                    outermost: open.is_empty(),
                });
                open.push((indent, docstring.entries.len() - 1));
            }
        }
        docstring
    }
}

fn heading(line: &str) -> Option<Section> {
    let title = line.trim_matches(['#', '*', ':', '：', ' ']);
    if line.len() > 40 || line.starts_with("* ") {
        return None;
    }
    let is_marked = title.len() < line.len();
    Some(match title.to_lowercase().as_str() {
        "args"
        | "arguments"
        | "parameters"
        | "params"
        | "keyword args"
        | "input parameters"
        | "required parameters"
        | "optional parameters"
        | "参数"
        | "参数说明"
        | "參數"
        | "引数"
        | "매개변수"
        | "parámetros"
        | "parâmetros"
        | "paramètres"
        | "parameter"
        | "argumentos"
        | "аргументы"
        | "параметры" => Section::Arguments,
        "returns"
        | "return"
        | "yields"
        | "output"
        | "response"
        | "返回"
        | "返回值"
        | "戻り値"
        | "반환"
        | "devuelve"
        | "retorna"
        | "retourne"
        | "rückgabe"
        | "возвращает" => Section::Returns,
        "raises" | "throws" | "attributes" => Section::Raises,
        "example" | "examples" | "example usage" | "usage" | "note" | "notes" if is_marked => {
            Section::Other
        }
        _ if line.starts_with('#') => Section::Other,
        _ => return None,
    })
}

/// Splits `name` off the front of a text.
fn leading_name(text: &str) -> Option<(&str, &str)> {
    let is_part = |each: char| each.is_ascii_alphanumeric() || each == '_';
    let (name, rest) = text.split_at(text.find(|each| !is_part(each)).unwrap_or(text.len()));
    name.starts_with(|first: char| !first.is_ascii_digit())
        .then_some((name, rest))
}

fn entry(line: &str) -> Option<(&str, &str)> {
    // A name in double quotes is a key in an example of JSON.
    const MARKS: [char; 4] = ['`', '*', '\'', '\\'];
    let unbulleted = line.trim_start_matches(['-', '*', '•', ' ']);
    let (name, rest) = leading_name(unbulleted.trim_start_matches(MARKS))?;
    let rest = rest.trim_start_matches(MARKS).trim_start();
    let after_type = match rest.strip_prefix('(') {
        Some(inside) => inside.split_once(')')?.1.trim_start_matches(['*', ' ']),
        None => rest,
    };
    let separators = [":", "：", "- ", "– ", "— "];
    let separator = separators
        .iter()
        .find(|separator| after_type.starts_with(**separator))?;
    if after_type.starts_with("://") {
        return None;
    }
    let has_type = after_type.len() < rest.len();
    Some((
        name,
        if has_type {
            rest
        } else {
            rest[separator.len()..].trim_start()
        },
    ))
}

/// The rest of a Sphinx `:param int limit: …` or a JSDoc `@param {number} limit …` line.
fn tagged_entry(rest: &str) -> Option<(&str, &str)> {
    if let Some((declaration, text)) = rest
        .split_once(':')
        .filter(|(left, _)| left.split(' ').count() <= 2)
    {
        return Some((
            leading_name(declaration.rsplit(' ').next()?)?.0,
            text.trim_start(),
        ));
    }
    let untyped = rest
        .strip_prefix('{')
        .and_then(|typed| typed.split_once('}'))
        .map_or(rest, |(_, after)| after);
    leading_name(untyped.trim_start_matches([' ', '[']))
}
