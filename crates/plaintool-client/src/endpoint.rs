//! Where a server is, and how to talk to it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use plaintool_secrets::{Scrubber, credential_parts, is_secret_value};

/// Where a server is. It has no `Debug`, since it may hold secrets.
#[derive(Clone)]
pub enum Endpoint {
    /// A program to start.
    Stdio(Launch),
    /// A server that is already running.
    Http(Remote),
}

/// A command that starts a stdio server.
#[derive(Clone, Default)]
pub struct Launch {
    /// The program, looked up on `PATH`.
    pub program: OsString,
    /// Its arguments.
    pub args: Vec<OsString>,
    /// Variables added to the inherited environment.
    pub env: Vec<(String, String)>,
    /// The folder to start in.
    pub cwd: Option<PathBuf>,
}

impl Launch {
    /// A command that inherits the environment and the current folder.
    pub fn new(
        program: impl Into<OsString>,
        args: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        let args = args.into_iter().map(Into::into).collect();
        Self {
            program: program.into(),
            args,
            ..Self::default()
        }
    }
}

/// The address of an HTTP server.
#[derive(Clone, Default)]
pub struct Remote {
    /// The MCP endpoint, such as `http://127.0.0.1:8000/mcp`.
    pub url: String,
    /// Headers sent with every request.
    pub headers: Vec<(String, String)>,
}

/// One of the protocol's two generations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Era {
    /// Through 2025-11-25: a session opened by `initialize`.
    Legacy,
    /// From 2026-07-28: no handshake, and every request stands alone.
    Modern,
}

/// How a [`Client`](crate::Client) behaves.
#[derive(Clone, Debug)]
pub struct Settings {
    /// How long to wait for each answer. A progress report starts the wait again.
    pub timeout: Duration,
    /// The era to speak, or `None` to find out.
    pub era: Option<Era>,
    /// Whether to tell the server that it may ask the user questions.
    pub elicitation: bool,
    /// Receives each line that a stdio server writes to stderr, as it comes.
    pub on_log: Option<fn(&str)>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(60),
            era: None,
            elicitation: false,
            on_log: None,
        }
    }
}

/// The credentials among an endpoint's variables or headers, kept out of the server's words that we quote.
#[derive(Clone)]
pub(crate) struct Secrets(Scrubber);

impl Secrets {
    pub(crate) fn new(pairs: &[(String, String)]) -> Self {
        let secrets = pairs
            .iter()
            .filter(|(name, value)| is_secret_value(&[name], value));
        let secrets = secrets.map(|(_, value)| value.as_str());
        let mut scrubber = Scrubber::new();
        scrubber.add(secrets.clone());
        scrubber.add_passwords(secrets.flat_map(credential_parts));
        Self(scrubber)
    }

    pub(crate) fn hide(&self, text: &str) -> String {
        self.0.replace(text, "[hidden]").into()
    }
}
