//! `plaintool serve`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use plaintool_report::{Diagnostic, Excerpt, Severity, Style, count, escape};
use plaintool_sources::{Config, Faults, Loaded, Mode};

use crate::failure::Rendered;
use crate::{Status, output};

/// Serve a config file, a SQLite file, a folder or the demo as MCP tools
#[derive(clap::Args)]
pub struct Args {
    /// `demo`, a .toml config file, a SQLite file or a folder
    #[arg(default_value = "plaintool.toml")]
    target: PathBuf,
    /// Check the file and every statement in it against its database, then exit
    #[arg(long)]
    check: bool,
    /// Start without the variables and the data, for a client that only lists the tools
    #[arg(long, hide = true, conflicts_with = "check")]
    list_only: bool,
    #[command(flatten)]
    options: plaintool::Options,
}

pub fn run(args: Args) -> Result<Status> {
    let mode = match (args.check, args.list_only) {
        (true, _) => Mode::Check,
        (_, true) => Mode::List,
        _ => Mode::Serve,
    };
    let target = args.target.to_string_lossy();
    let Loaded {
        server,
        tools,
        warnings,
    } = load(&args.target, mode)?;
    for warning in warnings {
        output::eprint(&Diagnostic::new(Severity::Warning, warning).render(Style::stderr()));
    }
    let tools = count(tools.len(), "tool");
    if args.check {
        output::print(&format!(
            "{}: {tools}, no faults\n",
            escape::terminal(&target)
        ))?;
        return Ok(Status::Fine);
    }
    if std::io::stdin().is_terminal() && args.options.http.address.is_none() {
        output::eprint(&how_to_connect(&target, &tools));
    }
    Ok(Status::Exit(server.run_with(args.options)))
}

/// Loads a target. The error holds every fault, laid out at its line.
fn load(target: &Path, mode: Mode) -> Result<Loaded> {
    let name = target.to_string_lossy();
    let is_config = target
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    if name != "demo" && !target.exists() {
        bail!(
            Diagnostic::error(format!("there is no file or folder `{name}`"))
                .help("serve `demo`, a SQLite file, a folder, or a config file, which `plaintool init` can draft")
        );
    }
    let (config, is_file) = match target {
        _ if name == "demo" => (Ok(Config::demo()), false),
        folder if folder.is_dir() => (Config::for_folder(folder), false),
        file if is_config => (Config::open(file), true),
        file => (Config::for_sqlite(file), false),
    };
    let config = config.with_context(|| format!("cannot read {name}"))?;
    let mode = if is_file { mode } else { Mode::Serve };
    config
        .load(mode)
        .map_err(|faults| Rendered(render(&faults, is_file.then_some(&name))).into())
}

/// Lays out each fault, quoting its line if the user has a file at `path` to look in.
fn render(faults: &Faults, path: Option<&str>) -> String {
    let style = Style {
        color: false,
        ..Style::stderr()
    };
    let Some(path) = path else {
        let errors = faults
            .faults
            .iter()
            .map(|fault| Diagnostic::error(&fault.message).render(style));
        return errors.collect();
    };
    let mut text = String::new();
    for fault in &faults.faults {
        let excerpt = Excerpt::file(path, &faults.text).mark(fault.span.clone(), "");
        let diagnostic = Diagnostic::error(&fault.message)
            .code(fault.rule)
            .excerpt(excerpt);
        text += &fault
            .help
            .iter()
            .fold(diagnostic, Diagnostic::help)
            .render(style);
        text += "\n";
    }
    text + &Diagnostic::error(format!(
        "{path} has {}",
        count(faults.faults.len(), "fault")
    ))
    .render(style)
}

/// What a person who starts the server by hand needs to know.
fn how_to_connect(target: &str, tools: &str) -> String {
    let target = escape::terminal(target);
    let is_plain = target
        .chars()
        .all(|c| c.is_alphanumeric() || "./_-:".contains(c));
    let target = if is_plain {
        target.into()
    } else {
        format!("'{}'", target.replace('\'', r"'\''"))
    };
    format!(
        "To give a client these {tools}, run:\n\n    plaintool install {target} --client claude-code\n\n"
    )
}
