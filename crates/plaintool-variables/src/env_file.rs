//! A file of `NAME=value` lines, for variables that a client cannot hand to its server.

/// The variables in a `.env` file.
#[derive(Default)]
pub struct EnvFile {
    /// Each name and its value, in order. The last of a name counts.
    pub values: Vec<(String, String)>,
    /// An application's own file may be in another dialect, in lines that no source needs.
    pub has_unread_lines: bool,
}

impl EnvFile {
    /// Reads a file's text.
    pub fn parse(text: &str) -> Self {
        let mut file = Self::default();
        let text = text
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        for line in dotenvy::from_read_iter(text.as_bytes()) {
            // The parser's error would quote the line, and with it a secret.
            match line {
                Ok(variable) => file.values.push(variable),
                Err(_) => file.has_unread_lines = true,
            }
        }
        file
    }

    /// A variable's value, unless it is absent or empty.
    pub fn get(&self, name: &str) -> Option<&str> {
        let (_, value) = self.values.iter().rfind(|(own, _)| own == name)?;
        (!value.is_empty()).then_some(value)
    }
}
