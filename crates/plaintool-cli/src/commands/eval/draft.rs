//! `plaintool eval --generate`

use std::path::Path;

use anyhow::{Context, Result, bail};
use plaintool_atomic::{Locked, Readers};
use plaintool_eval::{Case, CaseFile, CaseFormat};
use plaintool_report::{Diagnostic, Severity, Style, count, escape};

use super::{Args, read_cases, report_problems, toolset, with_bar};
use crate::{Status, output};

pub fn run(args: &Args) -> Result<Status> {
    let tools = toolset(&args.target.catalog()?, None)?;
    let mut existing = Vec::new();
    if let Some(path) = args.cases.as_deref().filter(|path| path.exists()) {
        let file = read_cases(path)?;
        report_problems(&file, &tools)?;
        existing = file.cases;
    }
    let client = args.model.connect(args.model.model()?)?;
    let drafts = with_bar("drafts", |bar| {
        plaintool_eval::generate(&client, &tools, &existing, args.per_tool.into(), bar)
    });
    match &args.cases {
        _ if drafts.cases.is_empty() => {}
        Some(path) => append(path, &drafts.cases)
            .with_context(|| format!("cannot add to {}", path.display()))?,
        None => output::print(&escape::json(&CaseFormat::JsonLines.write(&drafts.cases)?))?,
    }
    if let Some(cause) = client.stopped() {
        bail!("drafting was stopped: {cause}");
    }
    for failure in &drafts.failures {
        let warning = Diagnostic::new(Severity::Warning, format!("no drafts for {failure}"));
        output::eprint(&warning.render(Style::stderr()));
    }
    match (drafts.cases.len(), drafts.failures.len()) {
        (0, 0) => output::eprint("Every tool has cases already.\n"),
        (0, _) => bail!("the model drafted no cases"),
        (drafted, _) => output::eprint(&format!(
            "Drafted {} ({} tokens in, {} out). They are model-labelled: read each one, \
             correct it, and remove its `model_labelled`.\n",
            count(drafted, "case"),
            drafts.tokens_spent.input,
            drafts.tokens_spent.output,
        )),
    }
    Ok(Status::Fine)
}

/// Adds to the end of the file, and only if the whole then reads as the old cases and the new.
fn append(path: &Path, cases: &[Case]) -> Result<()> {
    let file = Locked::open(path)?;
    let format = CaseFormat::of(path);
    let old = file.text();
    let gap = match format {
        _ if old.is_empty() => "",
        CaseFormat::JsonLines if old.ends_with('\n') => "",
        _ => "\n",
    };
    let new = format!("{old}{gap}{}", format.write(cases)?);
    let cases_in = |text: &str| CaseFile::parse("", text, format).cases.len();
    if cases_in(&new) != cases_in(old) + cases.len() {
        bail!("its cases are neither `[[cases]]` tables nor one to a line; the file is unchanged");
    }
    Ok(file.replace(&new, Readers::Usual)?)
}
