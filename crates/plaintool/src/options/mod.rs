//! The flags that every server takes.

#[cfg(feature = "http")]
pub(crate) mod http;
#[cfg(feature = "oauth")]
pub(crate) mod oauth;
#[cfg(feature = "http")]
pub(crate) mod replicas;
#[cfg(feature = "http")]
pub(crate) mod tokens;

use std::time::Duration;

use clap::builder::PossibleValuesParser;
use plaintool_standard::Level;

/// Which calls the server has the user confirm.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Confirm {
    /// Every call that changes anything
    #[default]
    Writes,
    /// Only calls that overwrite or discard
    Destructive,
    /// None: the host asks for approval itself
    Host,
}

/// What an operator can set. [`Server::run`](crate::Server::run) reads these from the command
/// line; a program with flags of its own flattens them into its `clap` parser.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Options {
    /// Which calls the user must confirm [default: the server's choice, usually writes]
    #[arg(long, value_name = "WHICH")]
    pub confirm: Option<Confirm>,

    /// Hide every tool that changes anything
    #[arg(long)]
    pub read_only: bool,

    /// Serve only these families of tools
    #[arg(long, value_name = "FAMILY", value_delimiter = ',')]
    pub only: Vec<String>,

    /// Hide the tools below this support level
    #[arg(long, value_name = "LEVEL", value_parser = PossibleValuesParser::new(Level::NAMES))]
    pub min_level: Option<String>,

    /// The most JSON in one result [default: 40000]
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    pub max_result_bytes: Option<usize>,

    /// The largest request that is read [default: 16777216]
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    pub max_request_bytes: Option<usize>,

    /// The time limit of every call, such as 30, 2.5s, 500ms or 5m [default: the tool's own, or 50s]
    #[arg(long, value_name = "SECONDS", value_parser = parse_duration)]
    pub timeout: Option<Duration>,

    /// Append a line of JSON to this file for every call
    #[arg(long, value_name = "FILE")]
    pub audit: Option<std::path::PathBuf>,

    /// Whether and how to serve over HTTP.
    #[cfg(feature = "http")]
    #[command(flatten)]
    pub http: http::HttpOptions,
}

impl Options {
    /// The result cap. The default is Gemini CLI's, and stays under Claude Code's 25,000 tokens.
    pub(crate) fn result_cap(&self) -> usize {
        self.max_result_bytes.unwrap_or(40_000)
    }

    pub(crate) fn request_cap(&self) -> usize {
        self.max_request_bytes.unwrap_or(16 << 20)
    }
}

fn parse_bytes(text: &str) -> Result<usize, &'static str> {
    text.parse()
        .ok()
        .filter(|bytes| *bytes >= 100)
        .ok_or("give a whole number of bytes, 100 or more")
}

fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    const A_WEEK: f64 = 7.0 * 24.0 * 3600.0;
    let units = [
        ("ms", 0.001),
        ("s", 1.0),
        ("m", 60.0),
        ("h", 3600.0),
        ("", 1.0),
    ];
    units
        .into_iter()
        .find_map(|(unit, seconds)| {
            Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * seconds)
        })
        .filter(|seconds| *seconds > 0.0 && *seconds <= A_WEEK)
        .map(Duration::from_secs_f64)
        .ok_or("give a time of up to a week, such as 30, 2.5s, 500ms or 5m")
}
