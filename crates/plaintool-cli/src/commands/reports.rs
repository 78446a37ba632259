//! `--report FILE`, which `check` and `eval` share.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use plaintool_report::Diagnostic;

/// A file to write a report to, in the format that its extension stands for.
#[derive(Clone)]
pub struct ReportFile<Format> {
    pub path: PathBuf,
    pub format: Format,
}

impl<Format: Copy> ReportFile<Format> {
    pub fn parse(name: &str, extensions: &[(&str, Format)]) -> Result<Self, String> {
        let path = PathBuf::from(name);
        let own = path.extension().unwrap_or_default();
        match (extensions.iter()).find(|(known, _)| own.eq_ignore_ascii_case(known)) {
            Some(&(_, format)) => Ok(Self { path, format }),
            None => {
                let known: Vec<&str> = extensions.iter().map(|(known, _)| *known).collect();
                Err(format!(
                    "the name must end in one of .{}",
                    known.join(", .")
                ))
            }
        }
    }
}

/// Stops a report from being written over a file that the command reads.
pub fn spare_inputs<'a, Format>(
    reports: &[ReportFile<Format>],
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    for input in inputs {
        let Ok(file) = input.canonicalize() else {
            continue;
        };
        if (reports.iter()).any(|report| report.path.canonicalize().is_ok_and(|own| own == file)) {
            let message = format!(
                "--report would replace {}, which this command reads",
                input.display()
            );
            bail!(Diagnostic::error(message).help("give the report a name of its own"));
        }
    }
    Ok(())
}
