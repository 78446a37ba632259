//! Runs the `orders` example.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::client::Client;

pub const ADA: &str = "ada-token-0123456789";
pub const BOB: &str = "bob-token-0123456789";
/// Ada may order; Bob may not.
pub const TOKENS: [(&str, &str); 3] = [
    ("PLAINTOOL_TOKEN_ADA", ADA),
    ("PLAINTOOL_SCOPES_ADA", "orders:read, orders:write"),
    ("PLAINTOOL_TOKEN_BOB", BOB),
];

/// A child process that is ended with the test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Orders {
    pub process: Process,
    pub address: SocketAddr,
    journal: NamedTempFile,
    log: Arc<Mutex<String>>,
}

impl Orders {
    pub fn start(flags: &[&str], variables: &[(&str, &str)]) -> Self {
        Self::try_start("0", flags, variables).unwrap()
    }

    /// What the server says when it refuses to start.
    pub fn refusal(flags: &[&str], variables: &[(&str, &str)]) -> String {
        Self::try_start("0", flags, variables)
            .err()
            .expect("the server started")
    }

    pub fn try_start(
        address: &str,
        flags: &[&str],
        variables: &[(&str, &str)],
    ) -> Result<Self, String> {
        Self::launch(Command::new(program("orders")), address, flags, variables)
    }

    /// A server that may open only this many files.
    #[cfg(unix)]
    pub fn with_descriptors(limit: u32, flags: &[&str]) -> Self {
        let mut shell = Command::new("sh");
        let script = format!("ulimit -n {limit} && exec \"$0\" \"$@\"");
        shell.args(["-c", &script]).arg(program("orders"));
        Self::launch(shell, "0", flags, &[]).unwrap()
    }

    fn launch(
        mut command: Command,
        address: &str,
        flags: &[&str],
        variables: &[(&str, &str)],
    ) -> Result<Self, String> {
        let journal = NamedTempFile::new().unwrap();
        let inherited = std::env::vars_os().map(|(name, _)| name);
        for name in inherited.filter(|name| name.to_string_lossy().starts_with("PLAINTOOL_")) {
            command.env_remove(name);
        }
        command
            .args(["--http", address])
            .args(flags)
            .envs(variables.iter().copied());
        command.env("ORDERS_JOURNAL", journal.path());
        let mut process = Process(
            command
                .stdin(Stdio::null())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        );

        let mut lines = BufReader::new(process.0.stderr.take().unwrap())
            .lines()
            .map_while(Result::ok);
        let mut said = String::new();
        while let Some(line) = lines.next() {
            if let Some(url) = line.strip_prefix("Serving on http://") {
                let address = url.trim_end_matches("/mcp").parse().unwrap();
                let log = Arc::new(Mutex::new(said));
                let written = log.clone();
                std::thread::spawn(move || {
                    for line in lines {
                        eprintln!("{line}");
                        *written.lock().unwrap() += &line;
                    }
                });
                return Ok(Self {
                    process,
                    address,
                    journal,
                    log,
                });
            }
            said += &line;
        }
        assert_eq!(process.0.wait().unwrap().code(), Some(2), "{said}");
        Err(said)
    }

    pub fn client(&self) -> Client {
        Client::new(self.address)
    }

    /// How often the journal has this event.
    pub fn count(&self, event: &str) -> usize {
        let journal = std::fs::read_to_string(&self.journal).unwrap();
        journal.lines().filter(|line| *line == event).count()
    }

    pub fn wait_for_log(&self, words: &str) {
        wait_until(words, || self.log.lock().unwrap().contains(words));
    }

    pub fn wait_for(&self, event: &str) {
        wait_until(event, || self.count(event) > 0);
    }
}

/// An example's program, which `cargo test` has built.
pub fn program(name: &str) -> PathBuf {
    let usual = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target");
    let target = PathBuf::from(option_env!("CARGO_TARGET_DIR").unwrap_or(usual));
    let profile = if cfg!(debug_assertions) {
        "debug"
    } else {
        "release"
    };
    target
        .join(profile)
        .join("examples")
        .join(name)
        .with_extension(std::env::consts::EXE_EXTENSION)
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting for: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
