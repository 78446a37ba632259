//! The servers under test: how each is built and started.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, net::SocketAddr};

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use nix::{time::clock_getcpuclockid, unistd::Pid};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contender {
    Plaintool,
    /// Another build of the plaintool server, which is named after its file.
    Beside(&'static Path),
    Rmcp,
    TowerMcp,
    TypeScript,
    FastMcp,
    Floor,
}

impl Contender {
    pub const ALL: [Self; 6] = [
        Self::Plaintool,
        Self::Rmcp,
        Self::TowerMcp,
        Self::TypeScript,
        Self::FastMcp,
        Self::Floor,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Plaintool => "plaintool",
            Self::Beside(program) => program.file_name().and_then(OsStr::to_str).unwrap_or("?"),
            Self::Rmcp => "rmcp",
            Self::TowerMcp => "tower-mcp",
            Self::TypeScript => "TypeScript",
            Self::FastMcp => "FastMCP",
            Self::Floor => "floor",
        }
    }

    pub fn is_peer(self) -> bool {
        !self.is_plaintool() && self != Self::Floor
    }

    fn is_plaintool(self) -> bool {
        matches!(self, Self::Plaintool | Self::Beside(_))
    }

    fn folder(self) -> PathBuf {
        let server = if self.is_plaintool() {
            Self::Plaintool
        } else {
            self
        };
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("servers")
            .join(server.name().to_lowercase())
    }

    /// Runs a command line in the server's folder. No word of it holds a space.
    fn run(self, line: &str, configure: impl FnOnce(&mut Command) -> &mut Command) -> Result<()> {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().context("empty command")?);
        let status = configure(command.args(words).current_dir(self.folder())).status();
        ensure!(
            status
                .with_context(|| format!("cannot run `{line}`"))?
                .success(),
            "`{line}` failed"
        );
        Ok(())
    }

    pub fn build(self) -> Result<()> {
        let (installed, install, build) = match self {
            Self::Beside(_) => return Ok(()),
            Self::TypeScript => ("node_modules", &["npm ci"][..], Some("npm run -s build")),
            Self::FastMcp => (
                ".venv/bin/fastmcp",
                &[
                    "python3 -m venv .venv",
                    ".venv/bin/pip install -q -r requirements.txt",
                ][..],
                None,
            ),
            _ => (
                ".",
                &[][..],
                Some("cargo build -q --release --target-dir target"),
            ),
        };
        let install = if self.folder().join(installed).exists() {
            &[]
        } else {
            install
        };
        install
            .iter()
            .chain(&build)
            .try_for_each(|line| self.run(line, |command| command))
    }

    /// The CPU time of a first `cargo build` of the server without HTTP.
    pub fn clean_build(self) -> Result<Duration> {
        let children = || -> Result<Duration> {
            let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
            let micros = (usage.user_time() + usage.system_time()).num_microseconds();
            Ok(Duration::from_micros(micros.try_into()?))
        };
        let scratch = self
            .folder()
            .join(format!("target/clean-{}", std::process::id()));
        let before = children()?;
        self.run("cargo build -q --no-default-features", |command| {
            command
                .env("CARGO_TARGET_DIR", &scratch)
                .env("CARGO_BUILD_BUILD_DIR", &scratch)
        })?;
        fs::remove_dir_all(scratch)?;
        Ok(children()? - before)
    }

    /// Starts the server on stdio or on `http`. Without a `load`, it has no flags, as in a host.
    pub fn start(self, http: Option<SocketAddr>, load: Option<Load>) -> Result<Process> {
        let folder = self.folder();
        let (program, script) = match self {
            Self::Beside(program) => (std::path::absolute(program)?, None),
            Self::TypeScript => ("node".into(), Some("target/server.js")),
            Self::FastMcp => (folder.join(".venv/bin/python"), Some("server.py")),
            _ => (
                folder.join(format!("target/release/bench-{}", self.name())),
                None,
            ),
        };
        let mut command = Command::new(program);
        command.args(script).current_dir(&folder).env(
            "BENCH_COPIES",
            load.map_or(0, |load| load.copies).to_string(),
        );
        command.env("FASTMCP_CHECK_FOR_UPDATES", "off");
        if let Some(address) = http {
            command.args(["--http", &address.to_string()]);
        }
        if self.is_plaintool() && load.is_some() {
            // Both limits are raised rather than turned off, so their cost is measured.
            command.args(["--max-result-bytes", "4000000"]);
            command.args(http.map(|_| "--rate-limit=10000000"));
        }
        // Another build may be older than the flag.
        let audit = (self == Self::Plaintool && load.is_some_and(|load| load.audit))
            .then(|| folder.join(format!("target/audit-{}.jsonl", std::process::id())));
        if let Some(file) = &audit {
            command.arg("--audit").arg(file);
        }
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let child = child.with_context(|| format!("cannot start {}", self.name()))?;
        Ok(Process { child, audit })
    }
}

/// What a server is set up for in the timed rows.
#[derive(Clone, Copy, PartialEq)]
pub struct Load {
    /// How many extra copies of one tool it lists.
    pub copies: usize,
    /// Whether plaintool keeps an audit file.
    pub audit: bool,
}

/// A running server, ended when this is dropped.
pub struct Process {
    pub child: Child,
    audit: Option<PathBuf>,
}

impl Process {
    /// User and system time of all its threads.
    pub fn cpu(&self) -> Result<Duration> {
        Ok(
            clock_getcpuclockid(Pid::from_raw(self.child.id().try_into()?))?
                .now()?
                .into(),
        )
    }

    /// Checks that its audit file, if it keeps one, has a line for each of its calls.
    pub fn verify_audit(&self, calls: usize) -> Result<()> {
        if let Some(file) = &self.audit {
            let lines = memchr::memchr_iter(b'\n', &fs::read(file)?).count();
            ensure!(lines == calls, "{calls} calls left {lines} audit lines");
        }
        Ok(())
    }

    pub fn resident_megabytes(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        let kilobytes: f64 = line
            .context("no VmRSS")?
            .trim_end_matches("kB")
            .trim()
            .parse()?;
        Ok(kilobytes / 1024.0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if let Some(file) = &self.audit {
            let _ = fs::remove_file(file);
        }
    }
}
