//! The targets that plaintool serves itself, and how each becomes a server.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use plaintool_catalog::Catalog;
use plaintool_report::{Diagnostic, Excerpt, Severity, Style, count};
use plaintool_sources::{Config, Faults, Loaded, Mode};

use crate::failure::Rendered;
use crate::output;

/// The target of a command that is given none.
pub const DEFAULT_CONFIG: &str = "plaintool.toml";

const SQLITE_HEADER: [u8; 16] = *b"SQLite format 3\0";

/// An argument for `plaintool serve`.
pub struct Served {
    pub word: String,
    pub form: Form,
}

/// What a [`Served`] target is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Demo,
    Config,
    Sqlite,
    Folder,
}

impl Served {
    /// `None` if the word names nothing that can be served. A pipe is left unread.
    pub fn of(word: &str) -> Result<Option<Self>> {
        let path = Path::new(word);
        let form = match () {
            () if word == "demo" => Form::Demo,
            () if path.is_dir() => Form::Folder,
            () if !path.is_file() => return Ok(None),
            () if word.to_ascii_lowercase().ends_with(".toml") => Form::Config,
            () if is_database(path).with_context(|| format!("cannot read {word}"))? => Form::Sqlite,
            () => return Ok(None),
        };
        let word = word.to_owned();
        Ok(Some(Self { word, form }))
    }

    /// The tools, which can be listed without the variables and the data.
    pub fn catalog(&self) -> Result<Catalog> {
        let listing = self.load(Mode::List)?.server.listing();
        Ok(Catalog::parse(
            &listing.map_err(anyhow::Error::msg)?.to_string(),
        )?)
    }

    /// Builds the server, and shows its warnings. The error holds every fault, laid out at its line.
    pub fn load(&self, mode: Mode) -> Result<Loaded> {
        let path = Path::new(&self.word);
        let config = match self.form {
            Form::Demo => Ok(Config::demo()),
            Form::Config => Config::open(path),
            Form::Sqlite => Config::for_sqlite(path),
            Form::Folder => Config::for_folder(path),
        };
        let config = config.with_context(|| format!("cannot read {}", self.word))?;
        let file = (self.form == Form::Config).then_some(&*self.word);
        let mode = if file.is_some() { mode } else { Mode::Serve };
        let loaded = config
            .load(mode)
            .map_err(|faults| Rendered(render(&faults, file)))?;
        for warning in &loaded.warnings {
            output::eprint(&Diagnostic::new(Severity::Warning, warning).render(Style::stderr()));
        }
        Ok(loaded)
    }
}

fn is_database(path: &Path) -> std::io::Result<bool> {
    let mut header = [0; SQLITE_HEADER.len()];
    Ok(File::open(path)?.read_exact(&mut header).is_ok() && header == SQLITE_HEADER)
}

/// Lays out each fault, quoting its line if the user has a file at `path` to look in.
fn render(faults: &Faults, path: Option<&str>) -> String {
    let style = Style {
        color: false,
        ..Style::stderr()
    };
    let Some(path) = path else {
        let errors = faults
            .faults
            .iter()
            .map(|fault| Diagnostic::error(&fault.message).render(style));
        return errors.collect();
    };
    let mut text = String::new();
    for fault in &faults.faults {
        let excerpt = Excerpt::file(path, &faults.text).mark(fault.span.clone(), "");
        let diagnostic = Diagnostic::error(&fault.message)
            .code(fault.rule)
            .excerpt(excerpt);
        text += &fault
            .help
            .iter()
            .fold(diagnostic, Diagnostic::help)
            .render(style);
        text += "\n";
    }
    text + &Diagnostic::error(format!(
        "{path} has {}",
        count(faults.faults.len(), "fault")
    ))
    .render(style)
}
