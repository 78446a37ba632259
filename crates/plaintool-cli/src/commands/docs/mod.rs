//! `plaintool docs`

mod chart;
mod markdown;
mod progress;
mod spec;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use plaintool_client::hosts::{Connection, Entry, Host, Server, Template};
use plaintool_report::{Diagnostic, escape};
use plaintool_secrets::Redactor;

use self::progress::Tally;
use crate::target::{DataSource, Resolved, Target};
use crate::{Status, describe, output};

/// Stands in every file that this command writes, and so tells them from files that people wrote.
const MARK: &str = "<!-- Written by `plaintool docs`. Change the server, then run it again. -->";

/// Write a server's spec, its progress page and a chart for its README
#[derive(clap::Args)]
pub struct Args {
    /// The folder for spec.md, progress.md and progress.svg
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Write nothing, and exit with 1 when a file is missing or stale
    #[arg(long)]
    check: bool,
    /// Also replace files of these names that plaintool did not write
    #[arg(long, conflicts_with = "check")]
    force: bool,
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args) -> Result<Status> {
    let mut stale = Vec::new();
    for (name, text) in render(&args.target.resolve()?)? {
        let path = args.out.join(name);
        let existing = read(&path)?;
        if existing.as_ref() == Some(&text) {
            continue;
        }
        let is_foreign = existing
            .as_ref()
            .is_some_and(|text| !text.contains(MARK) && !text.trim().is_empty());
        if is_foreign && !args.check && !args.force {
            bail!(
                Diagnostic::error(format!(
                    "{} was not written by `plaintool docs`",
                    path.display()
                ))
                .help("choose another folder with --out, or replace the file with --force")
            );
        }
        stale.push((path, existing, text));
    }

    if !args.check {
        let staged =
            (stale.iter()).map(|(path, _, text)| Ok((path, output::stage_file(path, text)?)));
        for (path, file) in staged.collect::<Result<Vec<_>>>()? {
            file.replace().with_context(|| output::cannot_write(path))?;
        }
    }

    let mut report = Vec::new();
    for (path, existing, text) in &stale {
        let shown = path.display();
        report.push(match existing {
            _ if !args.check => format!("Wrote {shown}"),
            None => format!("{shown} is missing"),
            Some(existing) => {
                let same = existing
                    .lines()
                    .zip(text.lines())
                    .take_while(|(old, new)| old == new);
                format!("{shown} is stale from line {}", same.count() + 1)
            }
        });
    }
    let fails = args.check && !stale.is_empty();
    if fails {
        report.push("Run the same command without --check to bring them up to date.".to_owned());
    } else if stale.is_empty() {
        report.push(format!("{} is up to date", args.out.display()));
    }
    report
        .iter()
        .try_for_each(|line| output::print(&(escape::terminal(line) + "\n")))?;
    Ok(if fails {
        Status::Findings
    } else {
        Status::Fine
    })
}

/// The files hold no date, version or path of this machine, so only a change to the server changes them.
fn render(target: &Resolved) -> Result<[(&'static str, String); 3]> {
    let mut catalog = target.fetch_catalog()?;
    let mut redactor = Redactor::default();
    catalog.instructions = (catalog.instructions).map(|text| redactor.text(&text).into_owned());
    for tool in &mut catalog.tools {
        *tool = redactor.json(tool.json().clone()).into();
    }
    let file_name = target
        .saved_path()
        .and_then(Path::file_stem)
        .map(|stem| stem.to_string_lossy());
    let name = catalog
        .name
        .as_deref()
        .or(file_name.as_deref())
        .unwrap_or("server");
    let sources = DataSource::all_in(&catalog);
    let server = target
        .saved_path()
        .is_none()
        .then(|| target.server())
        .transpose()?;
    let config = server.and_then(|mut server| {
        server.name = describe::key_for(name);
        DataSource::pass_variables(&sources, &mut server);
        server.refer_to_secrets(target.config().is_some());
        client_config(server)
    });

    let tally = Tally::of(&catalog);
    Ok([
        (
            "spec.md",
            format!(
                "{MARK}\n\n{}",
                spec::page(name, &catalog, &sources, config.as_deref())
            ),
        ),
        (
            "progress.md",
            format!("{MARK}\n\n{}", progress::page(name, &tally)),
        ),
        (
            "progress.svg",
            format!("{MARK}\n{}", chart::svg(name, &tally)),
        ),
    ])
}

/// A `.mcp.json` for the server, if that format can describe it.
fn client_config(mut server: Server) -> Option<String> {
    server.filter = Default::default();
    server.extras = Default::default();
    if let Connection::Stdio {
        command,
        args,
        cwd,
        env_file,
    } = &mut server.connection
    {
        (*cwd, *env_file) = (None, None);
        let here = std::env::current_dir().ok()?;
        for word in [&mut *command].into_iter().chain(args) {
            if let Some(inside) = word
                .as_literal()
                .and_then(|path| Path::new(path).strip_prefix(&here).ok())
            {
                *word = Template::literal(&format!("./{}", inside.display()));
            }
        }
        // A program outside the project is found on the reader's PATH.
        let outside = command
            .as_literal()
            .map(Path::new)
            .filter(|path| path.is_absolute());
        if let Some(name) = outside.and_then(Path::file_name) {
            *command = Template::literal(&name.to_string_lossy());
        }
    }
    Some(
        Entry::new(Host::ClaudeCode, &server)
            .ok()?
            .merge_into("")
            .ok()?
            .text,
    )
}

/// A file as it was written, whichever line ends a checkout has given it.
fn read(path: &Path) -> Result<Option<String>> {
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(Some(
            text.trim_start_matches('\u{feff}').replace("\r\n", "\n"),
        )),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}
