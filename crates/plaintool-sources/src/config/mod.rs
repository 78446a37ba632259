//! The config file: where its text comes from, and how it becomes a server.

pub(crate) mod document;
mod fault;
pub(crate) mod masking;
mod node;
mod parameter;
mod reader;
mod table;
mod tool;

use std::io;
use std::path::{Path, PathBuf};

pub use fault::{Fault, Faults};
pub(crate) use node::{Content, Entry, Node, Text};
pub(crate) use parameter::{Parameter, Type};
use plaintool::Server;
use plaintool_variables::EnvFile;
pub(crate) use reader::Reader;
pub(crate) use table::Table;
pub(crate) use tool::ToolTable;

/// Far above any file that a person writes or `init` drafts.
const MAX_FILE_MEBIBYTES: u64 = 8;
const MAX_ENV_FILE_MEBIBYTES: u64 = 1;

type Environment = dyn Fn(&str) -> Option<String>;

/// The text of a config file, with the folder that its paths are relative to.
pub struct Config {
    pub(crate) text: String,
    folder: PathBuf,
    /// Files compiled into the program, by the name that the text gives them.
    embedded: &'static [(&'static str, &'static str)],
    environment: Box<Environment>,
}

/// How much of the outside world has to be in place for a config to load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Nothing has to be. For listing the tools on a machine without the secrets or the data.
    List,
    /// Variables, files and folders have to be. A database server may be down.
    Serve,
    /// Database servers have to answer too, so that every statement gets checked.
    Check,
}

/// A config that has no fault.
#[non_exhaustive]
pub struct Loaded {
    /// The server, ready to run.
    pub server: Server,
    /// The names of its tools.
    pub tools: Vec<String>,
    /// Sources that could not be reached, whose statements are therefore unchecked.
    pub warnings: Vec<String>,
}

impl Config {
    /// A config from its text. Relative paths in it start from `folder`.
    pub fn new(text: &str, folder: impl Into<PathBuf>) -> Self {
        Self {
            text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n"),
            folder: folder.into(),
            embedded: &[],
            environment: Box::new(|name| std::env::var(name).ok()),
        }
    }

    /// Reads a config file.
    pub fn open(path: &Path) -> io::Result<Self> {
        let text = crate::text::read(path, MAX_FILE_MEBIBYTES)?;
        Ok(Self::new(&text, split(path)?.0))
    }

    /// The built-in shop.
    pub fn demo() -> Self {
        Self {
            embedded: &[("shop.sql", include_str!("../../demo/shop.sql"))],
            ..Self::new(include_str!("../../demo/plaintool.toml"), "")
        }
    }

    /// The config that explores one SQLite file, read-only.
    pub fn for_sqlite(path: &Path) -> io::Result<Self> {
        Self::exploring("db", "sqlite", path)
    }

    /// The config that explores one folder, read-only.
    pub fn for_folder(path: &Path) -> io::Result<Self> {
        Self::exploring("files", "files", &path.canonicalize()?)
    }

    fn exploring(source: &str, kind: &str, path: &Path) -> io::Result<Self> {
        let (folder, file) = split(path)?;
        let text = format!(
            "name = {}\n\n[sources.{source}]\nkind = \"{kind}\"\npath = {}\nexplore = true\n",
            quote(&server_name(path)),
            quote(&file),
        );
        Ok(Self::new(&text, folder))
    }

    /// Takes the values of `${VAR}` from `lookup` in place of the process's environment.
    #[must_use]
    pub fn with_variables(mut self, lookup: impl Fn(&str) -> Option<String> + 'static) -> Self {
        self.environment = Box::new(lookup);
        self
    }
}

/// Reads a `.env` file. One that does not exist has no variables.
pub fn read_env_file(path: &Path) -> io::Result<EnvFile> {
    match crate::text::read(path, MAX_ENV_FILE_MEBIBYTES) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(EnvFile::default()),
        text => Ok(EnvFile::parse(&text?)),
    }
}

/// A path's absolute folder, and its last part.
fn split(path: &Path) -> io::Result<(PathBuf, String)> {
    let path = std::path::absolute(path)?;
    let (Some(folder), Some(file)) = (path.parent(), path.file_name()) else {
        return Ok((path, ".".into()));
    };
    let file = file.to_str();
    let file = file.ok_or_else(|| io::Error::other("its name is not valid Unicode"))?;
    Ok((folder.into(), file.into()))
}

/// A short name, safe in any client, for a server over this file or folder.
pub(crate) fn server_name(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let words = stem.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let mut name = words.join("-").to_lowercase();
    name.truncate(20);
    if name.is_empty() { "data".into() } else { name }
}

/// Writes any text as a string of a config file.
pub(crate) fn quote(text: &str) -> String {
    toml::Value::from(plaintool_variables::escape(text)).to_string()
}
