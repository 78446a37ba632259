//! `plaintool init`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use plaintool_report::{Diagnostic, count, escape};
use plaintool_sources::Database;

use crate::{Status, output};

/// Clients allow a few dozen tools at most, and models choose worse long before that.
const MANY_TOOLS: usize = 40;

/// Draft a config file from a database's tables
#[derive(clap::Args)]
pub struct Args {
    /// A SQLite file, a postgres:// URL, or '${NAME}' for the URL in that variable
    source: String,
    /// The file to write, or - for stdout
    #[arg(long, short, default_value = "plaintool.toml")]
    out: PathBuf,
    /// Draft tools for only these tables
    #[arg(long, value_delimiter = ',', value_name = "TABLE,…")]
    tables: Vec<String>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> Result<Status> {
    let to_stdout = args.out == Path::new("-");
    let out = args.out.display().to_string();
    if !to_stdout
        && args
            .out
            .extension()
            .is_none_or(|extension| extension != "toml")
    {
        bail!(
            Diagnostic::error(format!("`{out}` is not named like a config file"))
                .help("end its name in .toml")
        );
    }
    if !to_stdout && !args.force && args.out.exists() {
        bail!(
            Diagnostic::error(format!("{out} already exists"))
                .help("name another file with --out, or replace it with --force")
        );
    }
    let database = database(&args.source, &args.out)?;
    let draft =
        plaintool_sources::draft(&database, &args.tables).map_err(|cause| anyhow!(cause))?;

    let mut report = draft.notes;
    if draft.tools.len() > MANY_TOOLS {
        report.push(format!("Models choose poorly among more than {MANY_TOOLS} tools: keep the ones you need, or use --tables."));
    }
    if let Database::Postgres { variable, .. } = &database {
        report.push(format!(
            "The file takes the URL from {variable}: set it where the server starts."
        ));
    }
    if to_stdout {
        output::print(&draft.text)?;
    } else {
        output::write_file(&args.out, &draft.text)?;
        report.insert(
            0,
            format!(
                "Wrote {} to {out}.",
                count(draft.tools.len(), "read-only tool")
            ),
        );
        report.push(format!("Next: plaintool list {out}"));
    }
    for line in report {
        output::eprint(&format!("{}\n", escape::terminal(&line)));
    }
    Ok(Status::Fine)
}

fn database(source: &str, out: &Path) -> Result<Database> {
    if let Some(variable) = source
        .strip_prefix("${")
        .and_then(|rest| rest.strip_suffix('}'))
    {
        let url = std::env::var(variable)
            .with_context(|| format!("cannot read the variable {variable}"))?;
        return Ok(Database::Postgres {
            url,
            variable: variable.into(),
        });
    }
    let path = PathBuf::from(source);
    // Anything like a connection string may hold a password, so it must not be quoted as a path.
    if !path.exists() && (source.contains("://") || source.contains(['@', '='])) {
        return Ok(Database::Postgres {
            url: source.into(),
            variable: "DATABASE_URL".into(),
        });
    }
    let absolute = path
        .canonicalize()
        .with_context(|| format!("cannot open {source}"))?;
    let folder = std::path::absolute(out)?
        .parent()
        .and_then(|folder| folder.canonicalize().ok());
    let written = match folder
        .as_ref()
        .and_then(|folder| absolute.strip_prefix(folder).ok())
    {
        Some(relative) => relative.to_owned(),
        None => std::path::absolute(&path)?,
    };
    let written = written
        .to_str()
        .context("the database's path is not valid Unicode")?;
    let written = written.replace(std::path::MAIN_SEPARATOR, "/");
    Ok(Database::Sqlite { path, written })
}
