//! From JSON or TOML to cases. Both become JSON objects first, so they share every rule.

use std::ops::Range;

use plaintool_schema::surrogates;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use toml::Spanned;

use super::{Case, CaseFormat, Problem, nearest};

const KEYS: [&str; 9] = [
    "id",
    "prompt",
    "tool",
    "arguments",
    "accept",
    "among",
    "history",
    "note",
    "model_labelled",
];

/// What other formats call our keys. Ignoring one of these would weaken the case unnoticed.
const OTHER_NAMES: [(&str, &str); 9] = [
    ("args", "arguments"),
    ("params", "arguments"),
    ("parameters", "arguments"),
    ("expected_arguments", "arguments"),
    ("expected", "tool"),
    ("expected_tool", "tool"),
    ("tools", "among"),
    ("messages", "history"),
    ("turns", "history"),
];

const FORMATS: &str =
    "write one JSON object a line, an array of them, or TOML in a file named `*.toml`";

struct Record {
    span: Range<usize>,
    fields: Map<String, Value>,
    /// Whether it means "no call" only by leaving `tool` out.
    implies_no_call: bool,
}

pub(super) fn cases(text: &str, format: CaseFormat) -> (Vec<Case>, Vec<Problem>) {
    let mut problems = Vec::new();
    let records = match format {
        CaseFormat::JsonLines => json_records(text, &mut problems),
        CaseFormat::Toml => toml_records(text).unwrap_or_else(|error| {
            let span = error.span().unwrap_or_default();
            problems.push(Problem::error(&span, error.message()));
            Vec::new()
        }),
    };
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let cases = records.into_iter().filter_map(|record| {
        let line = line_ends.partition_point(|&end| end < record.span.start) + 1;
        record.into_case(line, &mut problems)
    });
    (cases.collect(), problems)
}

fn json_records(text: &str, problems: &mut Vec<Problem>) -> Vec<Record> {
    let items: Vec<&str> = match serde_json::from_str::<Vec<&RawValue>>(text) {
        Ok(array) => array.into_iter().map(RawValue::get).collect(),
        // The whole file is meant as an array, and its lines would each fail.
        Err(error) if text.trim_start().starts_with('[') => {
            let line = text
                .lines()
                .nth(error.line().saturating_sub(1))
                .unwrap_or(text);
            let problem = Problem::error(&span_of(line, text), format!("not valid JSON: {error}"));
            problems.push(problem.help(FORMATS));
            return Vec::new();
        }
        Err(_) => {
            let is_comment = |line: &str| line.starts_with('#') || line.starts_with("//");
            let lines = text.lines().map(str::trim);
            lines
                .filter(|line| !line.is_empty() && !is_comment(line))
                .collect()
        }
    };
    let mut records = Vec::new();
    for item in items {
        let span = span_of(item, text);
        let fault = match serde_json::from_str(&surrogates::mend(item)) {
            Ok(Value::Object(fields)) => {
                records.push(Record {
                    span,
                    fields,
                    implies_no_call: false,
                });
                continue;
            }
            Ok(_) => "this is not a JSON object".to_owned(),
            Err(error) => {
                let cause = error.to_string().replace(" at line 1 column", " at column");
                format!("this line is not valid JSON: {cause}")
            }
        };
        problems.push(Problem::error(&span, fault).help(FORMATS));
        // The file is in some other format, and every further line would say the same.
        if records.is_empty() && item == "{" {
            break;
        }
    }
    records
}

fn span_of(part: &str, whole: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

fn toml_records(text: &str) -> Result<Vec<Record>, toml::de::Error> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Document {
        #[serde(default, alias = "case")]
        cases: Vec<Spanned<toml::Table>>,
    }

    let Document { cases } = toml::from_str(text)?;
    // A table's own span is only its header, so each case is taken to reach the next.
    let ends = cases.iter().skip(1).map(|next| next.span().start);
    let records = (cases.iter().zip(ends.chain([text.len()]))).map(|(table, end)| {
        let mut fields = table_to_json(table.get_ref());
        // TOML has no null.
        let implies_no_call = !fields.contains_key("tool");
        fields.entry("tool").or_insert(Value::Null);
        let span = table.span().start..end;
        Record {
            span,
            fields,
            implies_no_call,
        }
    });
    Ok(records.collect())
}

fn table_to_json(table: &toml::Table) -> Map<String, Value> {
    (table.iter())
        .map(|(key, value)| (key.clone(), to_json(value)))
        .collect()
}

fn to_json(value: &toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.as_str().into(),
        toml::Value::Integer(number) => (*number).into(),
        toml::Value::Float(number) => (*number).into(),
        toml::Value::Boolean(flag) => (*flag).into(),
        // An unquoted date is meant as the text that a tool would be sent.
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.iter().map(to_json).collect(),
        toml::Value::Table(table) => table_to_json(table).into(),
    }
}

impl Record {
    fn into_case(mut self, line: usize, problems: &mut Vec<Problem>) -> Option<Case> {
        let mut found = self.key_problems();
        match self.fields.get_mut("tool") {
            Some(tool) if *tool == false => *tool = Value::Null,
            _ => {}
        }
        if let Some(id @ Value::Number(_)) = self.fields.get_mut("id") {
            *id = id.to_string().into();
        }
        let case = Case {
            id: self.take("id", &mut found),
            prompt: self.take("prompt", &mut found).unwrap_or_default(),
            tool: self.take("tool", &mut found),
            arguments: self.take("arguments", &mut found).unwrap_or_default(),
            accept: self.take("accept", &mut found).unwrap_or_default(),
            among: self.take("among", &mut found),
            history: self.take("history", &mut found).unwrap_or_default(),
            note: self.take("note", &mut found),
            model_labelled: self.take("model_labelled", &mut found),
            line,
            span: self.span,
        };
        let is_sound = (found.iter()).all(|problem| problem.severity != super::Severity::Error);
        problems.extend(found);
        is_sound.then_some(case)
    }

    fn key_problems(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        let mut misspelt = Vec::new();
        for (key, value) in (self.fields.iter()).filter(|(key, _)| !KEYS.contains(&key.as_str())) {
            let other_name = OTHER_NAMES.iter().find(|(other, _)| other == key);
            let meant = (other_name.map(|(_, ours)| *ours)).or_else(|| nearest(key, KEYS));
            let problem = match meant {
                Some(meant) => Problem::error(&self.span, format!("a case has no key `{key}`"))
                    .help(format!("did you mean `{meant}`?")),
                // It may hold the arguments or the tool, and without them the case tests something else.
                None if value.is_object() || (value.is_string() && self.implies_no_call) => {
                    Problem::error(&self.span, format!("a case has no key `{key}`"))
                        .help(format!("the keys of a case are {}", KEYS.join(", ")))
                }
                None => Problem::error(&self.span, format!("the key `{key}` is ignored"))
                    .help(format!("the keys of a case are {}", KEYS.join(", ")))
                    .warning(),
            };
            problems.push(problem.at(key));
            misspelt.extend(meant);
        }
        for (key, help) in [
            ("prompt", "add what the user says"),
            ("tool", "name the tool to call, or write `null` for no call"),
        ] {
            if !self.fields.contains_key(key) && !misspelt.contains(&key) {
                let message = format!("this case has no `{key}`");
                problems.push(Problem::error(&self.span, message).help(help));
            }
        }
        problems
    }

    fn take<T: DeserializeOwned>(&mut self, key: &str, problems: &mut Vec<Problem>) -> Option<T> {
        serde_json::from_value(self.fields.remove(key)?).unwrap_or_else(|error| {
            problems.push(Problem::error(&self.span, format!("`{key}`: {error}")).at(key));
            None
        })
    }
}
