//! A file of `NAME=value` lines, for variables that a client cannot hand to its server.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use crate::text;

const MAX_MEBIBYTES: u64 = 1;

/// The variables in a `.env` file.
#[derive(Default)]
pub struct EnvFile {
    values: HashMap<String, String>,
    /// An application's own file may be in another dialect, in lines that no source needs.
    pub(super) has_unread_lines: bool,
}

impl EnvFile {
    /// Reads a file. One that does not exist has no variables.
    pub fn read(path: &Path) -> io::Result<Self> {
        let mut file = Self::default();
        let text = match text::read(path, MAX_MEBIBYTES) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(file),
            text => text?,
        };
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        for line in dotenvy::from_read_iter(text.as_bytes()) {
            // The parser's error would quote the line, and with it a secret.
            match line {
                Ok((name, value)) => drop(file.values.insert(name, value)),
                Err(_) => file.has_unread_lines = true,
            }
        }
        Ok(file)
    }

    /// A variable's value, unless it is absent or empty.
    pub fn get(&self, name: &str) -> Option<&str> {
        let value = self.values.get(name)?;
        (!value.is_empty()).then_some(value)
    }
}
