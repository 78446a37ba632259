//! `spec.md`: what a server is for, its tools, its data, how to start it and how to test it.

use plaintool_catalog::{Catalog, Tool};
use plaintool_report::count;
use plaintool_report::escape::{
    markdown, markdown_block, markdown_cell_code, markdown_code, markdown_prose as prose,
};
use plaintool_schema::{Resolver, Schema};
use plaintool_standard::{Description, Effect, Part};

use super::markdown::{names, paragraphs, table};
use crate::describe;
use crate::parameters::parameters;
use crate::target::DataSource;

pub fn page(name: &str, catalog: &Catalog, sources: &[DataSource], config: Option<&str>) -> String {
    let tools = catalog.tools.iter().map(tool_row);
    let config = match config {
        Some(config) => markdown_block("json", config),
        None => "How the server is started is not known from its tool list.\n".to_owned(),
    };
    let sections = [
        ("Purpose", purpose(catalog)),
        (
            "Tools",
            table(&["Tool", "Description", "Parameters", "Returns"], tools),
        ),
        ("Data Source", data_sources(sources)),
        (".mcp.json", config),
        ("Testing Plan", testing_plan(catalog)),
    ];
    let sections = sections.map(|(heading, text)| format!("\n## {heading}\n\n{text}"));
    format!(
        "# MCP Server Spec: {}\n{}",
        markdown(name),
        sections.concat()
    )
}

fn purpose(catalog: &Catalog) -> String {
    let mut text = paragraphs(catalog.instructions.as_deref().unwrap_or_default());
    let effects: Vec<_> = catalog.tools.iter().map(describe::effect).collect();
    let reading = effects
        .iter()
        .filter(|effect| **effect == Some(Effect::Reads))
        .count();
    let unmarked = effects.iter().filter(|effect| effect.is_none()).count();
    let shares = [
        (reading, "read-only"),
        (effects.len() - reading - unmarked, "writing"),
        (unmarked, "unmarked"),
    ];
    let shares = shares
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, kind)| format!("{number} {kind}"));
    text += &format!("The server has {}", count(effects.len(), "tool"));
    if !effects.is_empty() {
        text += &format!(": {}", shares.collect::<Vec<_>>().join(", "));
    }
    text + ".\n"
}

fn tool_row(tool: &Tool) -> Vec<String> {
    let text = tool.description();
    let promised = Description::parse(text).range(Part::Returns);
    let (description, returns) = match promised {
        Some(range) => {
            let sentence = &text[range.clone()];
            let returns = sentence
                .split_once(':')
                .map_or(sentence, |(_, returns)| returns);
            (
                format!("{} {}", &text[..range.start], &text[range.end..]),
                prose(returns),
            )
        }
        None => (text.to_owned(), output_fields(tool)),
    };
    let parameters: Vec<String> = parameters(tool)
        .iter()
        .map(|parameter| {
            let heading = format!(
                "{} ({})",
                markdown_cell_code(&parameter.key),
                markdown(&parameter.facts)
            );
            match prose(&parameter.description) {
                description if description.is_empty() => heading,
                description => format!("{heading}: {description}"),
            }
        })
        .collect();
    let parameters = if parameters.is_empty() {
        "None".to_owned()
    } else {
        parameters.join("<br>")
    };
    vec![
        markdown_cell_code(tool.name()),
        prose(&description),
        parameters,
        returns,
    ]
}

fn output_fields(tool: &Tool) -> String {
    let Some(resolver) = tool.output_schema().map(Resolver::new) else {
        return "Not stated".to_owned();
    };
    let schema = Schema::new(&resolver);
    match names(schema.properties().map(|(name, _)| name.as_str())) {
        fields if fields.is_empty() => markdown(&schema.type_name()),
        fields => fields,
    }
}

fn data_sources(sources: &[DataSource]) -> String {
    if sources.is_empty() {
        return "The server declares no data source.\n".to_owned();
    }
    let described = sources.iter().map(|source| {
        let kind = match source.kind.as_str() {
            "sqlite" => "database (SQLite)".to_owned(),
            "postgres" => "database (PostgreSQL)".to_owned(),
            "http" => "API (HTTP)".to_owned(),
            "files" => "file system".to_owned(),
            other => markdown(other),
        };
        let variables = source.variables.iter().map(|variable| {
            markdown_code(&variable.name) + if variable.required { "" } else { " (optional)" }
        });
        let variables = variables.collect::<Vec<_>>().join(", ");
        format!(
            "### {}\n\n- Type: {kind}\n- Connection: {}\n- Auth: {}\n",
            markdown(&source.name),
            markdown_code(&source.connection),
            if variables.is_empty() {
                "no variables are needed"
            } else {
                &variables
            },
        )
    });
    described.collect::<Vec<_>>().join("\n")
}

fn testing_plan(catalog: &Catalog) -> String {
    let rows = catalog
        .tools
        .iter()
        .map(|tool| vec![markdown_cell_code(tool.name()), cases(tool).join("<br>")]);
    let steps = "\
1. `plaintool check` finds nothing that would make an agent choose or call wrongly.
2. `plaintool call` gives each result in the table below.
3. `plaintool eval` shows that a real model picks the right tool for varied requests, and none for requests that no tool fits.
4. `plaintool diff` against the last release shows no unintended breaking change.
";
    format!("{steps}\n{}", table(&["Tool", "Expected"], rows))
}

/// What a tool's schema, hints and level promise, as things to try.
fn cases(tool: &Tool) -> Vec<String> {
    if tool.level() == Some("planned") {
        return vec!["Every call answers `not_supported`.".to_owned()];
    }
    let parameters = parameters(tool);
    let required = parameters.iter().filter(|parameter| parameter.is_required);
    let mut cases = vec![
        match names(required.map(|parameter| parameter.key.as_str())) {
            required if required.is_empty() => "A call with no arguments succeeds.".to_owned(),
            required => format!(
                "A call with {required} succeeds; leaving one out is an error that names it."
            ),
        },
    ];
    if parameters.iter().any(|parameter| parameter.key == "cursor") {
        cases.push("Following `cursor` to the end gives each item once.".to_owned());
    }
    cases.extend(describe::effect(tool).map(|effect| {
        match effect {
            Effect::Reads => "It changes nothing.",
            _ if effect.hints().idempotent => {
                "Declining it changes nothing, and repeating it changes nothing more."
            }
            _ => "Declining it changes nothing, and confirming it makes the change once.",
        }
        .to_owned()
    }));
    cases
}
