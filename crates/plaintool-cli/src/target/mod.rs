//! Targets: the ways to name a server on the command line, and the one loader for all of them.

mod portable;
mod project;
mod resolved;
mod served;
mod word;

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use plaintool_catalog::Catalog;
use plaintool_client::{Era, Launch, Settings};
use plaintool_report::{Diagnostic, escape};

pub use self::portable::DataSource;
pub use self::project::MANIFESTS;
pub use self::resolved::{Kind, Resolved};
pub use self::served::{DEFAULT_CONFIG, Form, Served};
pub use self::word::missing;
use crate::output;

const HEADING: &str = "Reaching the server";
const KINDS: &str = "a target is `demo`, a plaintool.toml, a SQLite file, a folder, a saved tool list,\n\
                     a client's config file with --server NAME, a URL, or `-- COMMAND…`";

/// The arguments of a command that works on one server.
#[derive(Clone, clap::Args)]
pub struct Target {
    /// `demo`, a plaintool.toml, a SQLite file, a folder, a saved tool list, a client's config file
    /// or a URL [default: plaintool.toml]
    #[arg(value_name = "TARGET", value_hint = clap::ValueHint::AnyPath)]
    pub word: Option<String>,
    #[command(flatten)]
    pub options: TargetOptions,
}

impl Target {
    /// Works out what the target is, without starting anything.
    pub fn resolve(&self) -> Result<Resolved> {
        self.options.resolve(self.word.as_deref())
    }

    /// The target's tools.
    pub fn catalog(&self) -> Result<Catalog> {
        self.resolve()?.catalog()
    }
}

/// Everything about a target but the word that names it.
#[derive(Clone, clap::Args)]
pub struct TargetOptions {
    /// The server to take from a client's config file
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    pub server: Option<String>,
    /// A header to send to a URL; its value may hold ${VARIABLE}
    #[arg(long = "header", short = 'H', value_name = "NAME: VALUE", help_heading = HEADING)]
    pub headers: Vec<String>,
    /// How long to wait for each answer from the server
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds, help_heading = HEADING)]
    timeout: Duration,
    /// The protocol era to speak
    #[arg(long, value_name = "ERA", value_enum, default_value_t, help_heading = HEADING)]
    protocol: Protocol,
    /// Show what the server writes to stderr
    #[arg(long, help_heading = HEADING)]
    server_log: bool,
    /// A command that starts a stdio server, in place of a target
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Protocol {
    /// Whichever the server speaks
    #[default]
    Auto,
    /// 2024-11-05 to 2025-11-25
    Legacy,
    /// 2026-07-28
    Modern,
}

impl TargetOptions {
    /// The target that `word` names or, without one, the command after `--`.
    pub fn resolve(&self, word: Option<&str>) -> Result<Resolved> {
        match (word, self.command.split_first()) {
            (Some(word), None) => self.resolve_word(word),
            (None, Some((program, args))) => {
                Ok(self.resolved(Kind::Command(Launch::new(program, args))))
            }
            (None, None) if Path::new(DEFAULT_CONFIG).is_file() => {
                self.resolve_word(DEFAULT_CONFIG)
            }
            (None, None) => bail!(Diagnostic::error("no target was given").help(KINDS)),
            (Some(word), Some(_)) => bail!(
                Diagnostic::error(format!(
                    "two targets were given: `{word}` and the command after `--`"
                ))
                .help("leave one out; all of a server's command goes after `--`")
            ),
        }
    }

    /// The target that one word names, whatever follows `--`.
    pub fn resolve_word(&self, word: &str) -> Result<Resolved> {
        Ok(self.resolved(word::classify(word, self)?))
    }

    /// A target of a known kind, to be reached with these options.
    pub fn resolved(&self, kind: Kind) -> Resolved {
        let settings = Settings {
            timeout: self.timeout,
            era: match self.protocol {
                Protocol::Auto => None,
                Protocol::Legacy => Some(Era::Legacy),
                Protocol::Modern => Some(Era::Modern),
            },
            // Some servers list tools that ask questions only to a client that can answer.
            elicitation: true,
            on_log: self.server_log.then_some(show_log_line),
        };
        Resolved {
            kind,
            settings,
            may_mean_files: false,
        }
    }
}

fn show_log_line(line: &str) {
    let line = anstream::adapter::strip_str(line).to_string();
    output::eprint(&format!("server: {}\n", escape::terminal_block(&line)));
}

/// Reads a flag's value as a time limit.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    const YEAR: f64 = 365.0 * 24.0 * 3600.0;
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 => Ok(Duration::from_secs_f64(seconds.min(YEAR))),
        _ => Err("expected a number of seconds above 0"),
    }
}
