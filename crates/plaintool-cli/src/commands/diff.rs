//! `plaintool diff`

use anyhow::{Context, Result};
use plaintool_diff::Class;
use plaintool_report::Style;
use serde::Serialize;

use crate::target::TargetOptions;
use crate::{Status, output};

/// Class each change between two versions of a server's tools
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The version that callers know: any target, most often a saved tool list
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    old: String,
    /// The version to judge: any target, or a command after `--`
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    new: Option<String>,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The mildest class of change that makes the exit status 1
    #[arg(long, value_name = "CLASS", value_enum, default_value_t)]
    fail_on: FailOn,
    #[command(flatten)]
    options: TargetOptions,
}

const EXAMPLES: &str = "\
Examples:
  plaintool list --format json -- ./server > tools.json
  plaintool diff tools.json -- ./server";

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// One JSON document
    Json,
    /// For a pull request or release notes
    Markdown,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum FailOn {
    Breaking,
    #[default]
    Unclassified,
    Routing,
    Additive,
    Cosmetic,
}

#[derive(Serialize)]
struct Document<'a> {
    changes: &'a [plaintool_diff::Change],
}

pub fn run(args: Args) -> Result<Status> {
    let old = args.options.resolve_word(&args.old)?;
    let new = args.options.resolve(args.new.as_deref())?;
    let old = old.catalog().context("cannot read the old version")?;
    let new = new.catalog().context("cannot read the new version")?;
    let changes = plaintool_diff::diff(&old, &new);
    match args.format {
        Format::Text => output::print(&plaintool_diff::text(&changes, Style::stdout()))?,
        Format::Json => output::print_json(&Document { changes: &changes })?,
        Format::Markdown => output::print(&plaintool_diff::markdown(&changes))?,
    }
    let mildest = match args.fail_on {
        FailOn::Breaking => Class::Breaking,
        FailOn::Unclassified => Class::Unclassified,
        FailOn::Routing => Class::Routing,
        FailOn::Additive => Class::Additive,
        FailOn::Cosmetic => Class::Cosmetic,
    };
    let fails = changes.iter().any(|change| change.class <= mildest);
    // The process is about to end, and freeing two large catalogs is a quarter of the whole run.
    std::mem::forget((old, new));
    Ok(if fails {
        Status::Findings
    } else {
        Status::Fine
    })
}
