//! `plaintool init`.

mod source;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use plaintool_report::{Diagnostic, count};
use plaintool_sources::{Config, Visibility};

use self::source::Source;
use crate::target::DEFAULT_CONFIG;
use crate::{Status, output};

/// Clients allow a few dozen tools at most, and models choose worse long before that.
const MANY_TOOLS: usize = 40;

/// Draft a config file from a database's tables
#[derive(clap::Args)]
pub struct Args {
    /// A SQLite file, a postgres:// URL, or '${NAME}' for the URL in that variable
    /// [default: DATABASE_URL, from the environment or from .env]
    source: Option<String>,
    /// The file to write, or - for stdout
    #[arg(long, short, default_value = DEFAULT_CONFIG)]
    out: PathBuf,
    /// Draft tools for only these tables
    #[arg(long, value_delimiter = ',', value_name = "TABLE,…")]
    tables: Vec<String>,
    /// Hide these tables and columns, such as 'audit_*' or users.email
    #[arg(long, value_delimiter = ',', value_name = "PATTERN,…")]
    exclude: Vec<String>,
    /// Write no file, and print the SQL for a PostgreSQL role that can read only what is not hidden
    #[arg(long, value_name = "ROLE")]
    grants: Option<String>,
    /// Replace the file if it exists, but keep hidden what it hides
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> Result<Status> {
    let to_stdout = args.out == Path::new("-");
    let out = args.out.display().to_string();
    let named = args.source.clone().or_else(|| Source::saved_url(&args.out));
    if let Some(role) = &args.grants {
        let source = Source::find(named.as_deref(), None)?;
        let sql =
            plaintool_sources::grants(&source.database, &args.tables, &visibility(&args)?, role);
        output::print(&sql.map_err(|cause| anyhow!(cause))?)?;
        return Ok(Status::Fine);
    }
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
    let source = Source::find(named.as_deref(), (!to_stdout).then_some(&args.out))?;
    let draft = plaintool_sources::draft(&source.database, &args.tables, &visibility(&args)?)
        .map_err(|cause| anyhow!(cause))?;

    let mut report = draft.notes;
    if draft.tools.len() > MANY_TOOLS {
        report.push(format!("Models choose poorly among more than {MANY_TOOLS} tools: keep the ones you need, or use --tables."));
    }
    if to_stdout {
        report.extend(source.settle()?);
        output::print(&draft.text)?;
    } else {
        // Staged first, so that an old config never comes to use the new one's saved URL.
        let file = output::stage_file(&args.out, &draft.text)?;
        report.extend(source.settle()?);
        let written = if args.force {
            file.replace()
        } else {
            file.create()
        };
        written.with_context(|| output::cannot_write(&args.out))?;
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
        output::remark(&line);
    }
    Ok(Status::Fine)
}

/// What the file in the place of the draft hides, and what the flags add to that.
fn visibility(args: &Args) -> Result<Visibility> {
    // A file that cannot be read hides nothing that could be kept.
    let config = Config::open(&args.out).ok();
    let visibility = config.as_ref().map(Visibility::of).transpose();
    let visibility = visibility.map_err(|cause| anyhow!("{}: {cause}", args.out.display()))?;
    Ok(visibility.unwrap_or_default().excluding(&args.exclude))
}
