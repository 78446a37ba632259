//! `plaintool list`

use anyhow::{Result, bail};
use plaintool_catalog::{Catalog, Client, Tool, View};
use plaintool_report::{Cell, Diagnostic, Style, Table, Tone, count, escape};
use plaintool_standard::Effect;

use crate::failure::suggest;
use crate::output::{self, Format};
use crate::parameters::parameters;
use crate::target::Target;
use crate::{Status, describe};

/// Show a server's tools
#[derive(clap::Args)]
pub struct Args {
    /// Show each tool's whole description and its parameters
    #[arg(long, short)]
    long: bool,
    /// Show only this tool, in full
    #[arg(long = "tool", value_name = "NAME")]
    tools: Vec<String>,
    /// Show what this client's model is given, after the client has renamed, cut and stripped
    #[arg(long = "as", value_name = "CLIENT")]
    client: Option<Client>,
    /// How to print the tools; the JSON can be saved and used as a target
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args) -> Result<Status> {
    let mut catalog = args.target.resolve()?.or_its_files().catalog()?;
    if catalog.tools.is_empty() {
        output::remark(
            "The server lists no tools. Some list none until their environment variables are set.",
        );
    }
    keep_only(&mut catalog, &args.tools)?;
    let mut changes = String::new();
    if let Some(client) = args.client {
        let view = catalog.view_as(client);
        changes = describe_changes(client, &view);
        catalog = view.catalog;
    }

    if args.format == Format::Json {
        output::eprint(&changes);
        output::print_json(&catalog)?;
        return Ok(Status::Fine);
    }
    let style = Style::stdout();
    let mut sections = vec![heading(&catalog, style)];
    if args.long || args.client.is_some() || !args.tools.is_empty() {
        let instructions = catalog
            .instructions
            .as_deref()
            .filter(|_| args.tools.is_empty());
        sections.extend(instructions.map(|text| indented(text, 2)));
        sections.extend(catalog.tools.iter().map(|tool| details(tool, style)));
    } else if !catalog.tools.is_empty() {
        sections.push(overview(&catalog, style));
    }
    sections.push(changes);
    sections.retain(|section| !section.is_empty());
    output::print(&sections.join("\n"))?;
    Ok(Status::Fine)
}

fn keep_only(catalog: &mut Catalog, names: &[String]) -> Result<()> {
    if let Some(name) = names.iter().find(|name| catalog.tool(name).is_none()) {
        bail!(unknown_tool(catalog, name));
    }
    catalog
        .tools
        .retain(|tool| names.is_empty() || names.iter().any(|name| name == tool.name()));
    Ok(())
}

/// The error for a name that is none of the catalog's.
pub fn unknown_tool(catalog: &Catalog, name: &str) -> Diagnostic {
    let error = Diagnostic::error(format!("the server has no tool `{name}`"));
    suggest(error, name, catalog.tools.iter().map(Tool::name))
}

fn heading(catalog: &Catalog, style: Style) -> String {
    let tools = count(catalog.tools.len(), "tool");
    let identity =
        [&catalog.name, &catalog.version].map(|part| part.as_deref().unwrap_or_default());
    match identity.join(" ").trim() {
        "" => format!("{tools}\n"),
        identity => format!("{}: {tools}\n", style.paint(Tone::Strong, identity)),
    }
}

fn overview(catalog: &Catalog, style: Style) -> String {
    let has_effects = catalog
        .tools
        .iter()
        .any(|tool| describe::effect(tool).is_some());
    let has_levels = catalog.tools.iter().any(|tool| tool.level().is_some());
    let is_shown = [true, has_effects, has_levels, true];
    let headings = ["TOOL", "EFFECT", "LEVEL", "DESCRIPTION"]
        .into_iter()
        .zip(is_shown);
    let mut table =
        Table::new(headings.filter_map(|(heading, is_shown)| is_shown.then_some(heading)));
    for tool in &catalog.tools {
        let [effect, level] = labels(tool).map(|label| label.unwrap_or((Tone::Faint, "-")));
        let cells = [
            (Tone::Strong, tool.name()),
            effect,
            level,
            (Tone::Plain, &describe::summary(tool)),
        ];
        let shown = cells
            .into_iter()
            .zip(is_shown)
            .filter(|(_, is_shown)| *is_shown);
        table.row(shown.map(|((tone, text), _)| Cell::new(tone, text)));
    }
    table.render(style)
}

/// The tool's effect and its level, where it declares them.
fn labels(tool: &Tool) -> [Option<(Tone, &str)>; 2] {
    let effect = describe::effect(tool).map(|effect| match effect {
        Effect::Reads => (Tone::Good, effect.name()),
        _ if effect.hints().destructive => (Tone::Bad, effect.name()),
        _ => (Tone::Warning, effect.name()),
    });
    let level = tool.level().map(|level| {
        (
            if level == "stable" {
                Tone::Plain
            } else {
                Tone::Warning
            },
            level,
        )
    });
    [effect, level]
}

fn details(tool: &Tool, style: Style) -> String {
    let mut text = style.paint(Tone::Strong, tool.name());
    for (tone, label) in labels(tool).into_iter().flatten() {
        text += &format!("  {}", style.paint(tone, label));
    }
    text += "\n";
    text += &indented(tool.description(), 2);
    for parameter in parameters(tool) {
        let key = style.paint(Tone::Strong, &parameter.key);
        text += &format!(
            "    {key}  {}\n",
            style.paint(Tone::Faint, &parameter.facts)
        );
        text += &indented(&parameter.description, 6);
    }
    text
}

fn indented(text: &str, columns: usize) -> String {
    let indent = |line| format!("{:columns$}{line}", "").trim_end().to_owned() + "\n";
    escape::terminal_block(text.trim())
        .lines()
        .map(indent)
        .collect()
}

fn describe_changes(client: Client, view: &View) -> String {
    let mut text = format!("{}: {}\n", client.title(), view.verdict);
    for change in &view.changes {
        let subject = change.tool.as_deref().unwrap_or("the server");
        text += &format!(
            "  {}\n",
            escape::terminal(&format!("{subject}: {}", change.message))
        );
    }
    text
}
