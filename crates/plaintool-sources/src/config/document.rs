//! Parses a config file into nodes, and fills in their variables.

use std::collections::HashSet;
use std::ops::Range;

use plaintool::Secret;
use plaintool_secrets::{is_secret_value, mentions_secret};
use plaintool_variables::{Problem, expand};
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Content, Entry, Fault, Mode, Node, Reader, Text};

/// Parses the file, or reports its syntax errors.
pub(crate) fn parse(reader: &Reader<'_>) -> Option<Vec<Entry>> {
    let (root, errors) = DeTable::parse_recoverable(reader.text());
    let mut reported_lines = HashSet::new();
    for error in &errors {
        let span = error.span().unwrap_or(0..0);
        let before = reader.text().get(..span.start).unwrap_or_default();
        let line_start = before.rfind('\n').map_or(0, |end| end + 1);
        // One slip, such as a missing quote, confuses the parser for the rest of its line.
        if reported_lines.insert(line_start) {
            let line = reader.text()[line_start..]
                .lines()
                .next()
                .unwrap_or_default();
            let help = syntax_help(error.message(), line);
            reader.report(Fault {
                help,
                ..Fault::new("syntax", &span, error.message())
            });
        }
    }
    errors.is_empty().then(|| {
        read_env_file(root.get_ref(), reader);
        entries(root.get_ref(), reader)
    })
}

fn read_env_file(root: &DeTable<'_>, reader: &Reader<'_>) {
    let Some(Content::Text(path)) = root.get("env_file").map(|path| node(path, reader).content)
    else {
        return;
    };
    match super::read_env_file(&reader.path(&path.value)) {
        Ok(file) => drop(reader.env_file.set((file, path.written))),
        Err(error) => {
            let message = format!("cannot read {}: {error}", path.written);
            reader.report_missing(Fault::new("variable", &path.span, message));
        }
    }
}

/// The causes that the parser's message does not name, and that are hard to see.
fn syntax_help(message: &str, line: &str) -> Option<String> {
    if message.contains("escape") || message.contains("unicode") {
        return Some(r"put text with backslashes in single quotes: 'C:\data\shop.db'".into());
    }
    let looks_like_syntax =
        |c: &char| !c.is_ascii() && (c.is_whitespace() || "“”‘’＝".contains(*c));
    let code = u32::from(line.chars().find(looks_like_syntax)?);
    Some(format!(
        "the line has the typographic character U+{code:04X}; type a plain space, quote or `=`"
    ))
}

fn entries(table: &DeTable<'_>, reader: &Reader<'_>) -> Vec<Entry> {
    let mut entries: Vec<_> = table
        .iter()
        .map(|(key, value)| Entry {
            key: key.get_ref().to_string(),
            key_span: key.span(),
            node: node(value, reader),
        })
        .collect();
    entries.sort_by_key(|entry| entry.key_span.start);
    entries
}

fn node(value: &Spanned<DeValue<'_>>, reader: &Reader<'_>) -> Node {
    let span = value.span();
    let number = |number: Option<Value>| {
        Content::Scalar(number.unwrap_or_else(|| {
            reader.report(Fault::new("value", &span, "this number is out of range"));
            Value::from(1)
        }))
    };
    let content = match value.get_ref() {
        DeValue::String(written) => Content::Text(text(written, &span, reader)),
        DeValue::Datetime(date) => Content::Text(text(&date.to_string(), &span, reader)),
        DeValue::Boolean(value) => Content::Scalar((*value).into()),
        DeValue::Integer(integer) => {
            let parsed = i64::from_str_radix(integer.as_str(), integer.radix());
            number(parsed.ok().map(Value::from))
        }
        DeValue::Float(float) => {
            let parsed = float.as_str().parse::<f64>().ok();
            number(parsed.filter(|float| float.is_finite()).map(Value::from))
        }
        DeValue::Array(values) => {
            Content::List(values.iter().map(|value| node(value, reader)).collect())
        }
        DeValue::Table(table) => Content::Table(entries(table, reader)),
    };
    Node { span, content }
}

fn text(written: &str, span: &Range<usize>, reader: &Reader<'_>) -> Text {
    let expansion = expand(written, &*reader.config.environment, &|name| {
        reader.stored(name).map(String::from)
    });
    for variable in &expansion.variables {
        if let Some(value) = &variable.value
            && mentions_secret(&variable.name)
            && is_secret_value(&[&variable.name], value)
        {
            Secret::password(value);
        }
    }
    for (reference, problem) in &expansion.problems {
        if *problem == Problem::Malformed || reader.mode != Mode::List {
            reader.report(variable_fault(
                problem,
                &reader.locate(span, reference, 0),
                reader,
            ));
        }
    }
    Text {
        value: expansion.value,
        written: written.into(),
        span: span.clone(),
        variables: expansion.variables,
        complete: expansion.problems.is_empty(),
    }
}

fn variable_fault(problem: &Problem, span: &Range<usize>, reader: &Reader<'_>) -> Fault {
    let fault = |message: String| Fault::new("variable", span, message);
    match problem {
        Problem::Malformed => fault("this is not a well-formed variable".into())
            .help("write `${NAME}` or `${NAME:-default}`, or `$${` for a literal `${`"),
        Problem::Unset(name) => fault(format!("the variable {name} is unset or empty")).help(
            match reader.env_file.get() {
                Some((file, path)) if file.has_unread_lines => format!("{path} has a line that is not NAME=value; put a value with spaces in quotes"),
                Some((_, path)) => format!("set it in {path}, or where the server starts"),
                None => "set it in your shell, under `env` in the client's config, or in a file that `env_file` names here".into(),
            }
        ),
        Problem::Unexpanded(name) => fault(format!(
            "the variable {name} holds a placeholder that the host left unexpanded"
        ))
        .help(format!(
            "set {name} in the environment that the client itself starts in, then restart the client"
        )),
    }
}
