//! `plaintool eval`

mod draft;
mod model;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use plaintool_catalog::{Catalog, Client};
use plaintool_eval::{CaseFile, CaseFormat, Comparison, Progress, Report, Toolset};
use plaintool_report::{Diagnostic, Severity, Style, count, escape};

use self::model::ModelOptions;
use super::reports::{ReportFile, spare_inputs};
use crate::target::Target;
use crate::{Status, output};

/// Test with a real model whether the right tool gets called
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// The cases: JSON, JSON Lines, or TOML if the name ends in .toml. The demo has its own
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Give the model the tools as this client would
    #[arg(long = "as", value_name = "CLIENT")]
    client: Option<Client>,
    /// Run the same cases on an older version of the tools too, and compare
    #[arg(long, value_name = "OLD")]
    against: Option<String>,
    /// Exit with 1 when a smaller share of the cases passes, such as 0.9 or 90%
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min_accuracy: Option<f64>,
    /// How many requests may go unanswered before the exit status is 2
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    max_errors: usize,
    /// Run only this many of the cases, picked at random
    #[arg(long, value_name = "COUNT")]
    sample: Option<std::num::NonZeroUsize>,
    /// Which random sample to take
    #[arg(long, default_value_t = 0, requires = "sample")]
    seed: u64,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write the report to a .html, .json, .xml (JUnit) or .txt file; may be repeated
    #[arg(long, value_name = "FILE", value_parser = report_file)]
    report: Vec<ReportFile<Format>>,
    /// Have the model draft cases for the tools that have none, and add them to --cases
    #[arg(long, conflicts_with_all = ["against", "min_accuracy", "sample", "format", "report", "client"])]
    generate: bool,
    /// How many cases to draft for each tool
    #[arg(long, value_name = "COUNT", default_value_t = 6, requires = "generate", value_parser = clap::value_parser!(u8).range(1..=50))]
    per_tool: u8,
    #[command(flatten)]
    model: ModelOptions,
}

const EXAMPLES: &str = "\
Examples:
  plaintool eval demo --model openai/qwen3 --base-url http://localhost:11434/v1
  plaintool eval --generate --cases cases.toml --model anthropic/NAME -- ./server
  plaintool eval --cases cases.toml --model anthropic/NAME --against old.json -- ./server

No tool is ever run.";

const DEMO_CASES: &str = include_str!("../../../demo/cases.toml");
/// A file with more faults than this is better fixed a screen at a time.
const MOST_PROBLEMS_SHOWN: usize = 30;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// One JSON document
    Json,
    /// JUnit XML, for CI systems
    Junit,
    /// One self-contained page
    Html,
}

pub fn run(args: Args) -> Result<Status> {
    if args.generate {
        return draft::run(&args);
    }
    let targets = args.target.word.iter().chain(&args.against).map(Path::new);
    spare_inputs(&args.report, targets.chain(args.cases.as_deref()))?;
    let mut file = match (&args.cases, args.target.word.as_deref()) {
        (Some(path), _) => read_cases(path)?,
        (None, Some("demo")) => CaseFile::parse("demo/cases.toml", DEMO_CASES, CaseFormat::Toml),
        (None, _) => bail!(
            Diagnostic::error("no cases were given")
                .help("name a file with --cases FILE; add --generate to have the model draft it")
        ),
    };
    let tools = toolset(&args.target.catalog()?, args.client)?;
    report_problems(&file, &tools)?;
    if file.cases.is_empty() {
        bail!("{} holds no cases", file.name);
    }
    // A tool is covered by the file, whether or not the sample reaches it.
    let uncovered = tools.uncovered_by(&file.cases);
    if let Some(count) = args.sample {
        file.sample(count.get(), args.seed);
    }
    let old_tools = (args.against.as_deref())
        .map(|old| {
            toolset(
                &args.target.options.resolve_word(old)?.catalog()?,
                args.client,
            )
        })
        .transpose()
        .context("cannot read the old version")?;

    let model = args.model.model()?;
    for tools in [&tools].into_iter().chain(&old_tools) {
        model.check_limits(tools, &file.cases)?;
    }
    let client = args.model.connect(model)?;
    let run = with_bar("cases", |bar| {
        plaintool_eval::evaluate(&client, &tools, &file.cases, bar)
    });
    let comparison = (old_tools.as_ref())
        .map(|old| with_bar("old tools", |bar| Comparison::run(&client, old, &run, bar)));
    let mut report = Report {
        client: args.client.map(|client| client.to_string()),
        min_accuracy: args.min_accuracy,
        comparison,
        ..Report::new(client.model().id().to_string(), file.name.clone(), run)
    };
    report.summary.uncovered = uncovered;
    output::print(&render(&report, args.format, Style::stdout())?)?;
    for ReportFile { path, format } in &args.report {
        output::write_file(path, render(&report, *format, Style::PLAIN)?)?;
    }
    conclude(&report, client.stopped(), args.max_errors)
}

/// A gate must not open on cases that were never answered.
fn conclude(report: &Report, stopped: Option<&str>, max_errors: usize) -> Result<Status> {
    if let Some(cause) = stopped {
        bail!("the run was stopped: {cause}");
    }
    if report.errors() > max_errors || report.summary.passed.total == 0 {
        let first = report
            .run
            .outcomes
            .iter()
            .find_map(|outcome| outcome.error());
        let mut diagnostic = Diagnostic::error(format!(
            "no answer to {}",
            count(report.errors(), "request")
        ));
        if let Some(cause) = first {
            diagnostic = diagnostic.note(format!("the first: {}", escape::terminal(cause)));
        }
        bail!(diagnostic.help("run again to retry them, or allow some with --max-errors"));
    }
    if (report.comparison.as_ref()).is_some_and(|against| against.passed.new.total == 0) {
        bail!(
            Diagnostic::error("no case fits the old tools, so nothing was compared")
                .help("give --against an older version of the same server")
        );
    }
    let fails = report.misses_threshold() || report.is_regression();
    Ok(if fails {
        Status::Findings
    } else {
        Status::Fine
    })
}

fn toolset(catalog: &Catalog, client: Option<Client>) -> Result<Toolset> {
    if catalog.tools.is_empty() {
        bail!("the server has no tools");
    }
    Ok(match client {
        Some(client) => Toolset::seen_by(catalog, client)?,
        None => Toolset::new(catalog)?,
    })
}

fn read_cases(path: &Path) -> Result<CaseFile> {
    let name = path.display().to_string();
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
    Ok(CaseFile::parse(&name, &text, CaseFormat::of(path)))
}

fn report_problems(file: &CaseFile, tools: &Toolset) -> Result<()> {
    let mut problems = file.problems(tools);
    problems.sort_by_key(|problem| problem.severity);
    for problem in problems.iter().take(MOST_PROBLEMS_SHOWN) {
        output::eprint(&(file.diagnostic(problem).render(Style::stderr()) + "\n"));
    }
    match problems.partition_point(|problem| problem.severity == Severity::Error) {
        0 => Ok(()),
        errors => bail!(
            "{} has {}; nothing was sent",
            file.name,
            count(errors, "error")
        ),
    }
}

fn render(report: &Report, format: Format, style: Style) -> Result<String> {
    Ok(match format {
        Format::Text => report.text(style),
        Format::Json => output::json(&report.json())?,
        Format::Junit => report.junit(),
        Format::Html => report.html(),
    })
}

/// Shows the work's progress on stderr, if that is a terminal.
fn with_bar<T>(label: &'static str, work: impl FnOnce(Progress) -> T) -> T {
    let style = ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len}, {eta} left")
        .expect("the template is valid")
        .progress_chars("=> ");
    let bar = ProgressBar::no_length()
        .with_style(style)
        .with_message(label);
    let result = work(&|done, all| {
        bar.set_length(all as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    result
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse().map(|percent: f64| percent / 100.0),
        None => text.parse(),
    };
    (share.ok().filter(|share| (0.0..=1.0).contains(share)))
        .ok_or("expected a fraction from 0 to 1, such as 0.9, or a percentage, such as 90%")
}

fn report_file(name: &str) -> Result<ReportFile<Format>, String> {
    let extensions = [
        ("html", Format::Html),
        ("json", Format::Json),
        ("xml", Format::Junit),
        ("txt", Format::Text),
    ];
    ReportFile::parse(name, &extensions)
}
