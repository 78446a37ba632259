//! `plaintool check`

mod anchor;
mod servers;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use plaintool_check::{
    Baseline, Checker, Evidence, Overrides, Report, Rule, Selector, Severity, Source,
};
use plaintool_report::{Diagnostic, Style, Tone, count};

use super::reports::{ReportFile, spare_inputs};
use crate::target::Target;
use crate::{Status, output};

/// Find what would make an agent choose or call a tool wrongly, without calling any
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Which rules to run
    #[arg(long, value_enum, default_value_t)]
    profile: Profile,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write the report to a .html, .json, .sarif or .txt file; may be repeated
    #[arg(long = "report", value_name = "FILE", value_parser = report_file)]
    reports: Vec<ReportFile<Format>>,
    /// In text, show every occurrence and not one for each cause
    #[arg(long)]
    expand: bool,
    /// Do not report a rule, for every tool or for those named (`*` matches anything)
    #[arg(long, value_name = "RULE[:TOOL]", value_delimiter = ',')]
    allow: Vec<Selector>,
    /// Report a rule as an error, for every tool or for those named
    #[arg(long, value_name = "RULE[:TOOL]", value_delimiter = ',')]
    deny: Vec<Selector>,
    /// The mildest severity that makes the exit status 1
    #[arg(long, value_name = "SEVERITY", value_enum, default_value_t)]
    fail_on: FailOn,
    /// Report only the findings that this file does not hold
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept every finding of today by writing it to this file
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    /// Fail a stable tool that this record of live tests lacks; may be repeated
    #[arg(long, value_name = "FILE")]
    evidence: Vec<PathBuf>,
    /// Start every enabled server of a client's config file, and look for clashes between them
    #[arg(long, conflicts_with = "server")]
    all: bool,
    /// Explain one rule, with a bad and a good example
    #[arg(long, value_name = "RULE", value_parser = Rule::named, exclusive = true)]
    explain: Option<Rule>,
    /// List the rules
    #[arg(long, exclusive = true)]
    rules: bool,
    #[command(flatten)]
    target: Target,
}

const EXAMPLES: &str = "\
Examples:
  plaintool check -- npx -y some-mcp-server
  plaintool check tools.json --report report.html
  plaintool check .mcp.json --all
  plaintool check --explain unknown-tool";

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Profile {
    /// What misleads an agent, or makes a client drop a tool
    #[default]
    Default,
    /// That, and the whole description standard
    Strict,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// One JSON document with every occurrence
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// One self-contained page
    Html,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum FailOn {
    Error,
    #[default]
    Warning,
    Note,
}

pub fn run(args: Args) -> Result<Status> {
    if let Some(rule) = args.explain {
        output::print(&format!("{}\n\n{}", heading(rule), rule.explanation()))?;
        return Ok(Status::Fine);
    }
    if args.rules {
        let entry = |rule: Rule| {
            format!(
                "{}\n    {}\n",
                heading(rule),
                rule.summary().unwrap_or(rule.reason())
            )
        };
        output::print(&Rule::all().map(entry).collect::<String>())?;
        return Ok(Status::Fine);
    }

    args.spare_other_files()?;
    let checker = args.checker()?;
    let target = args.target.resolve()?;
    let saved = target.saved_path().map(Path::to_owned);
    let loaded = servers::load(target, args.all)?;
    let report = checker.check(&loaded.servers, &loaded.secrets);

    for ReportFile { path, format } in &args.reports {
        output::write_file(
            path,
            args.render(&report, *format, Style::PLAIN, saved.as_deref())?,
        )?;
    }
    if args.write_baseline.is_none() {
        output::print(&args.render(&report, args.format, Style::stdout(), saved.as_deref())?)?;
    }
    if loaded.failures > 0 {
        bail!("{} could not be checked", count(loaded.failures, "server"));
    }
    if let Some(path) = &args.write_baseline {
        output::write_file(path, output::json(&Baseline::of(&report.findings))?)?;
        output::remark(&format!(
            "Accepted {} in {}",
            count(report.findings.len(), "finding"),
            path.display()
        ));
        return Ok(Status::Fine);
    }
    let mildest = match args.fail_on {
        FailOn::Error => Severity::Error,
        FailOn::Warning => Severity::Warning,
        FailOn::Note => Severity::Note,
    };
    let fails = report
        .findings
        .iter()
        .any(|finding| finding.severity <= mildest);
    // The process is about to end, and freeing a large catalog is a tenth of the whole run.
    std::mem::forget(report);
    std::mem::forget(loaded);
    Ok(if fails {
        Status::Findings
    } else {
        Status::Fine
    })
}

impl Args {
    fn spare_other_files(&self) -> Result<()> {
        let files = self
            .evidence
            .iter()
            .chain(&self.baseline)
            .map(PathBuf::as_path);
        spare_inputs(
            &self.reports,
            files.chain(self.target.word.as_deref().map(Path::new)),
        )?;
        if let Some(path) = self.write_baseline.as_deref().filter(|path| path.is_file()) {
            let text = read(path)?;
            if !text.trim().is_empty() && Baseline::parse(&text).is_err() {
                let message = format!(
                    "{} is not a baseline, and would be replaced",
                    path.display()
                );
                bail!(Diagnostic::error(message).help("name a new file, or delete this one first"));
            }
        }
        Ok(())
    }

    fn checker(&self) -> Result<Checker> {
        let mut evidence: Option<Evidence> = None;
        for path in &self.evidence {
            let records = evidence.get_or_insert_default().read(&read(path)?);
            records.with_context(|| format!("{} is not a record of live tests", path.display()))?;
        }
        let baseline = self.baseline.as_deref().map(|path| {
            Baseline::parse(&read(path)?).with_context(|| {
                format!(
                    "{} is not a baseline; write one with --write-baseline",
                    path.display()
                )
            })
        });
        Ok(Checker {
            profile: match self.profile {
                Profile::Default => plaintool_check::Profile::Default,
                Profile::Strict => plaintool_check::Profile::Strict,
            },
            overrides: Overrides {
                allow: self.allow.clone(),
                deny: self.deny.clone(),
            },
            evidence,
            baseline: baseline.transpose()?,
        })
    }

    fn render(
        &self,
        report: &Report<'_>,
        format: Format,
        style: Style,
        saved: Option<&Path>,
    ) -> Result<String> {
        let needs_lines = matches!(format, Format::Sarif | Format::Github);
        // A pipe cannot be read twice, and has no lines to point at.
        let tool_list = saved
            .filter(|path| needs_lines && path.is_file())
            .map(read)
            .transpose()?;
        let file = anchor::file(&self.target);
        let source = file.as_deref().map(|path| Source {
            path,
            tool_list: tool_list.as_deref(),
        });
        Ok(match format {
            Format::Text => report.text(style, self.expand),
            Format::Json => output::json(report)?,
            Format::Sarif => output::json(&report.sarif(source))?,
            Format::Github => report.github(source),
            Format::Html => report.html(),
        })
    }
}

fn heading(rule: Rule) -> String {
    let profile = if rule.is_default() {
        ""
    } else {
        " (strict profile)"
    };
    Style::stdout().paint(Tone::Strong, rule.id()) + profile
}

fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

fn report_file(name: &str) -> Result<ReportFile<Format>, String> {
    let extensions = [
        ("html", Format::Html),
        ("json", Format::Json),
        ("sarif", Format::Sarif),
        ("txt", Format::Text),
    ];
    ReportFile::parse(name, &extensions)
}
