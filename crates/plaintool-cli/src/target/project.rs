//! Tells a folder of source code from a folder of documents, and guesses how its server starts.
//!
//! Whoever runs `check .` in a project means that project's server, and not our tools for its files.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use plaintool_client::hosts::{Host, Scope};
use plaintool_report::Diagnostic;
use serde_json::Value;

use super::DEFAULT_CONFIG;
use crate::output::shell_word;

/// The files that mark a project, the most telling first.
pub const MANIFESTS: [&str; 13] = [
    DEFAULT_CONFIG,
    "pyproject.toml",
    "package.json",
    "Cargo.toml",
    "go.mod",
    "requirements.txt",
    "setup.py",
    "deno.json",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "Gemfile",
    "composer.json",
];
/// What a script that is a server has in it.
const SERVER_SIGNS: [&str; 6] = [
    "from mcp",
    "import mcp",
    "fastmcp",
    "FastMCP",
    "McpServer",
    "@modelcontextprotocol/",
];
/// How many of a folder's entries, and how much of each file, are looked at.
const MOST_ENTRIES: usize = 500;
const MOST_BYTES: u64 = 256 << 10;

/// A folder that holds a program.
pub struct Project {
    folder: String,
    /// The target that probably means its server.
    target: String,
    /// Whether it plainly is an MCP server.
    pub is_server: bool,
}

impl Project {
    pub fn in_folder(word: &str) -> Option<Self> {
        let folder = Path::new(word);
        let script = script(folder);
        let manifest = MANIFESTS
            .into_iter()
            .find(|name| folder.join(name).is_file());
        let text = manifest
            .map(|name| start_of(&folder.join(name)))
            .unwrap_or_default();
        let target = match (manifest, &script) {
            (Some(DEFAULT_CONFIG), _) => path_word(&folder.join(DEFAULT_CONFIG)),
            (Some(name), _) => format!("-- {}", command(folder, name, &text, script.as_deref())),
            (None, Some(script)) => format!("-- {}", run_script(folder, script)),
            (None, None) => other_target(folder)?,
        };
        let names_an_sdk = ["mcp", "modelcontextprotocol", "plaintool"]
            .iter()
            .any(|name| text.contains(name));
        Some(Self {
            folder: shell_word(word),
            target,
            is_server: names_an_sdk || script.is_some(),
        })
    }

    pub fn refusal(&self) -> Diagnostic {
        let Self { folder, target, .. } = self;
        Diagnostic::error(format!(
            "`{folder}` is a project, and as a target it stands only for plaintool's tools for reading its files"
        ))
        .help(format!("for the project's own server, write in its place: {target}"))
        .help(format!("for the tools that read the folder, write: -- plaintool serve {folder}"))
    }
}

fn command(folder: &Path, manifest: &str, text: &str, script: Option<&Path>) -> String {
    let at = path_word(folder);
    let declared = match manifest {
        "pyproject.toml" => {
            let project: Value = toml::from_str(text).unwrap_or_default();
            let scripts = project["project"]["scripts"].as_object();
            let name = scripts.and_then(|scripts| scripts.keys().next());
            name.map(|name| format!("uv run --directory {at} {}", shell_word(name)))
        }
        "package.json" => {
            let package: Value = serde_json::from_str(text).unwrap_or_default();
            let bin = &package["bin"];
            let first = bin.as_object().and_then(|all| all.values().next());
            match first.unwrap_or(bin).as_str().or(package["main"].as_str()) {
                Some(file) => Some(format!("node {}", path_word(&folder.join(file)))),
                None => (package["scripts"].get("start"))
                    .map(|_| format!("npm --silent --prefix {at} start")),
            }
        }
        "Cargo.toml" => Some(format!(
            "cargo run --quiet --manifest-path {}",
            path_word(&folder.join(manifest))
        )),
        "go.mod" => Some(format!("go -C {at} run .")),
        _ => None,
    };
    let usual = ["server.py", "main.py", "server.js", "index.js"].map(|name| folder.join(name));
    let usual = usual.iter().map(PathBuf::as_path).find(|own| own.is_file());
    declared
        .or_else(|| Some(run_script(folder, script.or(usual)?)))
        .unwrap_or_else(|| "COMMAND…, with the command that starts it".to_owned())
}

fn run_script(folder: &Path, script: &Path) -> String {
    let program = match script.extension().unwrap_or_default().to_str() {
        Some("py") if folder.join("uv.lock").is_file() => {
            &format!("uv run --project {}", path_word(folder))
        }
        Some("py") => "python",
        _ => "node",
    };
    format!("{program} {}", path_word(script))
}

/// A script that uses an MCP SDK, in the folder or in its `src`.
fn script(folder: &Path) -> Option<PathBuf> {
    let mut files = [entries(folder), entries(&folder.join("src"))].concat();
    files.sort_by_key(|path| path.file_stem().is_none_or(|stem| stem != "server"));
    files.into_iter().find(|path| {
        has_extension(path, &["py", "js", "mjs", "ts", "mts"]) && {
            let text = start_of(path);
            SERVER_SIGNS.iter().any(|sign| text.contains(sign))
        }
    })
}

/// A .NET project, or a client's config file.
fn other_target(folder: &Path) -> Option<String> {
    let mut files = entries(folder).into_iter();
    if let Some(project) = files.find(|path| has_extension(path, &["csproj", "fsproj"])) {
        return Some(format!("-- dotnet run --project {}", path_word(&project)));
    }
    let config = (Host::ALL.into_iter())
        .filter_map(|host| Some(folder.join(host.config_path(Scope::Project)?)))
        .find(|path| path.is_file())?;
    Some(format!("{} --server NAME", path_word(&config)))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = folder.read_dir() else {
        return Vec::new();
    };
    let paths = entries.flatten().take(MOST_ENTRIES).map(|own| own.path());
    let mut paths: Vec<PathBuf> = paths.filter(|path| path.is_file()).collect();
    paths.sort();
    paths
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    (path.extension()).is_some_and(|own| extensions.iter().any(|known| own == *known))
}

/// A file that cannot be read tells nothing.
fn start_of(path: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

fn path_word(path: &Path) -> String {
    let short = path.strip_prefix(".").ok().filter(|own| *own != "");
    shell_word(&short.unwrap_or(path).to_string_lossy())
}
