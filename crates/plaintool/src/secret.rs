//! Secrets that cannot be printed.

use std::{
    env::{self, VarError},
    fmt,
    sync::Arc,
};

use crate::{
    Error, Result,
    scrubber::{KNOWN, REDACTED},
};

/// A key or a password. It cannot be printed or serialised, and if it turns up in a result, an
/// error or the log all the same (raw, percent-encoded or in base64), it is replaced there.
#[derive(Clone)]
pub struct Secret(Arc<str>);

impl Secret {
    /// Makes `value` a secret, for the rest of the process's life.
    pub fn new(value: impl Into<String>) -> Self {
        let value = value.into();
        KNOWN.write().add([&*value]);
        Self(value.into())
    }

    /// As [`Secret::new`], for a credential that a person chose. If it is an ordinary word or
    /// number, such as `admin`, it is replaced only where it stands as a credential
    /// (`password=admin`), so that data which has the same word stays as it is.
    pub fn password(value: impl Into<String>) -> Self {
        let value = value.into();
        KNOWN.write().add_passwords([&*value]);
        Self(value.into())
    }

    /// Reads a secret from an environment variable.
    ///
    /// # Errors
    /// Names the variable if it is unset or empty, or still holds the host's `${…}` reference.
    pub fn from_env(name: &str) -> Result<Self> {
        let problem = match env::var(name) {
            Ok(value) if value.trim().is_empty() => "is empty",
            Ok(value) if value.starts_with("${") && value.ends_with('}') => {
                "holds a `${…}` reference that the host did not expand"
            }
            Ok(value) => return Ok(Self::new(value)),
            Err(VarError::NotPresent) => "is not set",
            Err(VarError::NotUnicode(_)) => "is not valid UTF-8",
        };
        Err(Error::precondition(format!(
            "The environment variable {name} {problem}."
        )))
    }

    /// The value, to hand to whatever it unlocks.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(REDACTED)
    }
}
