//! The state of one reading of a config file.

use std::cell::{OnceCell, RefCell};
use std::io;
use std::ops::Range;
use std::path::PathBuf;

use plaintool_variables::EnvFile;

use super::{Config, Fault, Faults, Mode, Text, masking};

/// SQLite's own limit for a database in memory.
const MAX_SCRIPT_MEBIBYTES: u64 = 1024;

pub(crate) struct Reader<'a> {
    pub(super) config: &'a Config,
    pub mode: Mode,
    /// The config's `env_file`, and its path as written.
    pub(super) env_file: OnceCell<(EnvFile, String)>,
    faults: RefCell<Vec<Fault>>,
    warnings: RefCell<Vec<String>>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(config: &'a Config, mode: Mode) -> Self {
        Self {
            config,
            mode,
            env_file: OnceCell::new(),
            faults: RefCell::default(),
            warnings: RefCell::default(),
        }
    }

    pub(super) fn text(&self) -> &'a str {
        &self.config.text
    }

    /// A variable's value in the config's `env_file`.
    pub(crate) fn stored(&self, name: &str) -> Option<&str> {
        self.env_file.get()?.0.get(name)
    }

    /// A variable's value in the environment, or else in the config's `env_file`.
    pub fn variable(&self, name: &str) -> Option<String> {
        let given = (self.config.environment)(name).filter(|value| !value.is_empty());
        given.or_else(|| self.stored(name).map(Into::into))
    }

    pub fn report(&self, mut fault: Fault) {
        fault.message = plaintool::scrub(&fault.message).into_owned();
        let mut faults = self.faults.borrow_mut();
        if !faults.contains(&fault) {
            faults.push(fault);
        }
    }

    pub(crate) fn has_faults(&self) -> bool {
        !self.faults.borrow().is_empty()
    }

    /// Reports a file or folder that a source needs and cannot open.
    pub fn report_missing(&self, fault: Fault) {
        match self.mode {
            Mode::List => self.warn(&fault.message),
            Mode::Serve | Mode::Check => self.report(fault),
        }
    }

    /// Reports a source that does not answer, and may later.
    pub fn report_down(&self, fault: Fault) {
        match self.mode {
            Mode::List | Mode::Serve => self.warn(&fault.message),
            Mode::Check => self.report(fault),
        }
    }

    pub fn warn(&self, message: &str) {
        let message = plaintool::scrub(message).into_owned();
        self.warnings.borrow_mut().push(message);
    }

    /// Narrows a string's span to an occurrence of `needle`, where the file spells it that way.
    pub fn locate(&self, span: &Range<usize>, needle: &str, occurrence: usize) -> Range<usize> {
        let text = self.text().get(span.clone()).unwrap_or_default();
        match text.match_indices(needle).nth(occurrence) {
            Some((at, _)) if !needle.is_empty() => span.start + at..span.start + at + needle.len(),
            _ => span.clone(),
        }
    }

    /// A path of the file: relative to the file's folder, or to the home folder after `~/`.
    pub fn path(&self, path: &str) -> PathBuf {
        match (path.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => self.config.folder.join(path),
        }
    }

    /// Reads a text file that the config names.
    pub fn read(&self, path: &Text) -> io::Result<String> {
        let mut embedded = self.config.embedded.iter();
        match embedded.find(|(name, _)| *name == path.value) {
            Some((_, text)) => Ok((*text).into()),
            None => crate::text::read(&self.path(&path.value), MAX_SCRIPT_MEBIBYTES),
        }
    }

    /// The warnings, or the faults if there are any.
    pub(crate) fn finish(self) -> Result<Vec<String>, Faults> {
        let mut faults = self.faults.into_inner();
        if faults.is_empty() {
            return Ok(self.warnings.into_inner());
        }
        faults.sort_by_key(|fault| fault.span.start);
        let lines = self.config.text.split_inclusive('\n');
        let text = lines.map(masking::mask_line).collect();
        Err(Faults { text, faults })
    }
}
