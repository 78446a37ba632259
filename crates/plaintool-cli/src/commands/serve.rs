//! `plaintool serve`.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::Result;
use plaintool_report::{Diagnostic, count, escape};
use plaintool_sources::{Loaded, Mode};

use crate::target::{self, DEFAULT_CONFIG, Served};
use crate::{Status, output};

/// Serve a config file, a SQLite file, a folder or the demo as MCP tools
#[derive(clap::Args)]
pub struct Args {
    /// `demo`, a .toml config file, a SQLite file or a folder
    #[arg(default_value = DEFAULT_CONFIG, value_hint = clap::ValueHint::AnyPath)]
    target: String,
    /// Check the file and every statement in it against its database, then exit
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    options: plaintool::Options,
}

pub fn run(args: Args) -> Result<Status> {
    let mode = if args.check { Mode::Check } else { Mode::Serve };
    let target = args.target;
    let Loaded { server, tools, .. } = served(&target)?.load(mode)?;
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

fn served(word: &str) -> Result<Served> {
    Served::of(word)?.ok_or_else(|| {
        let error = match Path::new(word).exists() {
            true => Diagnostic::error(format!("`{word}` is not a database, a folder or a .toml file")),
            false => target::missing(word),
        };
        error.help("serve `demo`, a SQLite file, a folder, or a config file, which `plaintool init` can draft").into()
    })
}

/// What a person who starts the server by hand needs to know.
fn how_to_connect(target: &str, tools: &str) -> String {
    let target = output::shell_word(&escape::terminal(target));
    format!(
        "To give a client these {tools}, run:\n\n    plaintool install {target} --client claude-code\n\n"
    )
}
