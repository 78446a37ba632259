//! Tells the user why a command could not do its job.

use std::fmt;
use std::io::ErrorKind;

use plaintool_client::Error as ClientError;
use plaintool_report::{Diagnostic, Style, escape, shorten};

use crate::output;

const LOG_LINES: usize = 20;
const LOG_LINE_CHARACTERS: usize = 400;

/// Diagnostics that `plaintool serve` has already laid out, to be shown whole.
#[derive(Debug)]
pub struct Rendered(pub String);

impl fmt::Display for Rendered {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Rendered {}

/// Writes the error to stderr.
pub fn report(error: &anyhow::Error) {
    if let Some(Rendered(text)) = error.downcast_ref() {
        return output::eprint(&escape::terminal_block(text));
    }
    output::eprint(&diagnostic(error).render(Style::stderr()));
}

/// The error with its causes and, for a server that failed, the end of its log and what to try.
pub fn diagnostic(error: &anyhow::Error) -> Diagnostic {
    let summary = || Diagnostic::error(format!("{error:#}"));
    match (error.downcast_ref::<Diagnostic>(), error.downcast_ref()) {
        (Some(diagnostic), _) => diagnostic.clone(),
        (None, Some(cause)) => explain(summary(), cause),
        (None, None) => summary(),
    }
}

/// Adds "did you mean …?" when one of the names is close to the one that was typed.
pub fn suggest<'a>(
    diagnostic: Diagnostic,
    typed: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    const MOST_LISTED: usize = 30;
    let names: Vec<&str> = names.into_iter().collect();
    match plaintool_standard::nearest(typed, names.iter().copied()) {
        Some(nearest) => diagnostic.help(format!("did you mean `{nearest}`?")),
        None if (1..=MOST_LISTED).contains(&names.len()) => {
            diagnostic.help(format!("choose from: {}", names.join(", ")))
        }
        None => diagnostic,
    }
}

fn explain(diagnostic: Diagnostic, cause: &ClientError) -> Diagnostic {
    match cause {
        ClientError::Start { source, .. } if source.kind() == ErrorKind::NotFound => {
            diagnostic.help("check that it is installed, and write the program and each argument as separate words")
        }
        ClientError::Exited { log, .. } => quote_log(diagnostic, log),
        ClientError::Timeout { log, .. } => {
            quote_log(diagnostic, log).help("give a slow server more time with --timeout SECONDS")
        }
        ClientError::Status { status, body } => {
            let diagnostic = if body.is_empty() { diagnostic } else { diagnostic.note(format!("it said: {body}")) };
            diagnostic.help(match status {
                401 | 403 => "pass credentials with --header 'Authorization: Bearer ${TOKEN}'",
                300..=399 => "a redirect to another server is not followed; give the final URL",
                429 | 500.. => "the server or its proxy is in trouble; try again later",
                _ => "check that the URL is that of the MCP endpoint, which often ends in /mcp",
            })
        }
        _ => diagnostic,
    }
}

fn quote_log(diagnostic: Diagnostic, log: &str) -> Diagnostic {
    // Colours are dropped; any other control character is spelt out when the note is rendered.
    let log = anstream::adapter::strip_str(log).to_string();
    let lines: Vec<&str> = log.trim().lines().collect();
    if lines.is_empty() {
        return diagnostic.note("it wrote nothing to stderr");
    }
    let skipped = lines.len().saturating_sub(LOG_LINES);
    let shown = lines[skipped..]
        .iter()
        .map(|line| format!("\n{}", shorten(line, LOG_LINE_CHARACTERS)));
    let diagnostic = diagnostic.note(format!(
        "its stderr ends with:{}",
        shown.collect::<String>()
    ));
    if skipped > 0 {
        diagnostic.help("--server-log shows all of it")
    } else {
        diagnostic
    }
}
