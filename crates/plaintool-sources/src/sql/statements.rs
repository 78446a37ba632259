//! Reads a tool's `sql`, and checks it against the tool's parameters and against the database.

use std::time::Duration;

use plaintool::ErrorType;
use serde_json::Value;

use super::{
    Arguments, Column, Filling, Purpose, Rejection, SqlSource, Statement, Template, Watch,
};
use crate::config::{Fault, Parameter, Text, ToolTable, Type};

/// How long start-up waits for a database to describe a statement.
const DESCRIBE_TIME: Duration = Duration::from_secs(3);
/// Each combination of identifiers is a statement of its own, checked at start-up.
const MAX_COMBINATIONS: usize = 256;

/// A tool's statements, for each combination of its identifier parameters.
pub(super) struct Statements {
    identifiers: Vec<Identifier>,
    variants: Vec<Vec<Statement>>,
}

/// A parameter that picks the name of a table or column from a fixed list.
struct Identifier {
    parameter: String,
    choices: Vec<String>,
}

impl Statements {
    /// Also gives the last statement's columns, if the database could say what they are.
    pub fn read(
        source: &SqlSource,
        spec: &ToolTable<'_>,
        purpose: Purpose,
    ) -> Option<(Self, Option<Vec<Column>>)> {
        let identifiers: Vec<_> = spec.parameters.iter().filter_map(read_identifier).collect();
        let example = "\"SELECT id, name FROM customers WHERE id = :id\"";
        let texts = spec.table.require("sql", example).texts("sql")?;
        if texts.len() > 1 && purpose != Purpose::Write {
            let help = "only a tool that writes may list several";
            spec.table
                .fault("sql", "a reading tool has one statement", help);
            return None;
        }
        let templates = parse(source, spec, &texts)?;

        let counts = identifiers
            .iter()
            .map(|identifier| identifier.choices.len());
        let combinations = counts.fold(1, usize::saturating_mul);
        if combinations > MAX_COMBINATIONS {
            let message = format!("its identifiers have more than {MAX_COMBINATIONS} combinations");
            spec.table
                .fault("sql", message, "split it into several tools");
            return None;
        }
        let variant = |number| {
            let filling = |name: &str| match choice(&identifiers, number, name) {
                Some(identifier) => Filling::Identifier(identifier),
                None => Filling::Value(spec.parameter(name).map_or(Type::String, |p| p.kind)),
            };
            let fill =
                |template: &Template| template.fill(source.engine.dialect(), purpose, filling);
            templates.iter().map(fill).collect::<Vec<_>>()
        };
        let variants: Vec<_> = (0..combinations).map(variant).collect();

        let describe_all = |statements: &Vec<Statement>| {
            let pairs = statements.iter().zip(&texts);
            let described = pairs.map(|(statement, text)| describe(source, spec, statement, text));
            described.collect::<Vec<_>>().pop().flatten()
        };
        let mut shapes: Vec<_> = variants.iter().map(describe_all).collect();
        shapes.dedup();
        let columns = shapes.pop().flatten().filter(|_| shapes.is_empty());
        Some((
            Self {
                identifiers,
                variants,
            },
            columns,
        ))
    }

    /// The statements that these validated arguments select.
    pub fn select(&self, arguments: &Arguments) -> &[Statement] {
        &self.variants[self.number(arguments)]
    }

    pub fn count(&self) -> usize {
        self.variants.len()
    }

    /// Which of the combinations they select.
    pub fn number(&self, arguments: &Arguments) -> usize {
        self.identifiers.iter().rev().fold(0, |number, identifier| {
            let given = arguments.get(&identifier.parameter).and_then(Value::as_str);
            let mut choices = identifier.choices.iter();
            let position = choices.position(|choice| Some(choice.as_str()) == given);
            number * identifier.choices.len() + position.expect("validated against the enum")
        })
    }
}

/// What the parameter `name` stands for in a variant. Its number has a digit for each identifier.
fn choice<'a>(identifiers: &'a [Identifier], mut number: usize, name: &str) -> Option<&'a str> {
    for Identifier { parameter, choices } in identifiers {
        if parameter == name {
            return Some(&choices[number % choices.len()]);
        }
        number /= choices.len();
    }
    None
}

fn read_identifier(parameter: &Parameter<'_>) -> Option<Identifier> {
    if !parameter.table.flag("identifier") {
        return None;
    }
    let listed = parameter.schema.get("enum").cloned();
    let choices = listed.and_then(|listed| serde_json::from_value(listed).ok());
    let choices = choices.filter(|_| parameter.always_has_value());
    if choices.is_none() {
        parameter.table.fault(
            "identifier",
            "an identifier must always be one of a fixed list of names",
            "give it an `enum` of strings, and a `default` unless it is required",
        );
    }
    Some(Identifier {
        parameter: parameter.name().into(),
        choices: choices?,
    })
}

/// Parses each statement, and matches the names in them with the declared parameters.
fn parse(source: &SqlSource, spec: &ToolTable<'_>, texts: &[&Text]) -> Option<Vec<Template>> {
    let reader = spec.table.reader;
    let mut templates = Vec::new();
    let mut all_declared = true;
    for text in texts {
        if !text.complete {
            return None;
        }
        let template = Template::parse(&text.value, source.engine.dialect());
        let template = template.inspect_err(|placeholder| {
            let span = reader.locate(&text.span, placeholder, 0);
            let fault = Fault::new("sql", &span, "a parameter is written as `:name`");
            reader.report(fault.help("name it, and declare it under `params`"));
        });
        let template = template.ok()?;
        for name in template
            .names()
            .filter(|name| spec.parameter(name).is_none())
        {
            spec.report_undeclared(name, &reader.locate(&text.span, &format!(":{name}"), 0));
            all_declared = false;
        }
        let is_array = |name: &&str| spec.parameter(name).is_some_and(|p| p.kind == Type::Array);
        for name in template.compared().filter(is_array) {
            let span = reader.locate(&text.span, &format!(":{name}"), 0);
            let message = format!("`{name}` is an array, so no single value equals it");
            let help = format!(
                "write `IN (:{name})` with nothing else in the brackets; to compare it as JSON, write `json(:{name})`"
            );
            reader.report(Fault::new("sql", &span, message).help(help));
        }
        templates.push(template);
    }
    // A misspelt name is one mistake, not also an unused parameter.
    for parameter in spec.parameters.iter().filter(|_| all_declared) {
        let name = parameter.name();
        if !templates
            .iter()
            .flat_map(Template::names)
            .any(|used| used == name)
        {
            let message = format!("the statement never uses `{name}`");
            let fault = Fault::new("unused-parameter", &parameter.table.span, message);
            reader.report(fault.help(format!("write :{name} in it, outside quotes, or remove it")));
        }
    }
    Some(templates)
}

fn describe(
    source: &SqlSource,
    spec: &ToolTable<'_>,
    statement: &Statement,
    text: &Text,
) -> Option<Vec<Column>> {
    if !source.answers.get() {
        return None;
    }
    let reader = spec.table.reader;
    let Rejection { error, offset } = match source
        .engine
        .describe(statement, &Watch::lasting(DESCRIBE_TIME))
    {
        Ok(columns) => return Some(columns),
        Err(rejection) => rejection,
    };
    if matches!(
        error.error_type(),
        ErrorType::Unavailable | ErrorType::Timeout
    ) {
        source.answers.set(false);
        let message = format!(
            "the statements of source `{}` were not checked: {}",
            source.name,
            error.message()
        );
        reader.report_down(Fault::new("source", &spec.table.span_of("source"), message));
    } else if error.error_code() == "READ_ONLY" && spec.reads() {
        let fault = Fault::new(
            "sql",
            &text.span,
            "the effect is `reads`, but this is not a read-only query",
        );
        reader.report(fault.help("set `effect` to adds, sets, overwrites or discards"));
    } else {
        let (before, from) = offset
            .and_then(|at| statement.sql.split_at_checked(at))
            .unwrap_or_default();
        let word = super::word(from);
        let span = reader.locate(&text.span, word, before.matches(word).count());
        reader.report(Fault::new("sql", &span, error.message()));
    }
    None
}
