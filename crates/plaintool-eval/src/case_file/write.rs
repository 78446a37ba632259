//! From cases back to text.

use serde::Serialize;

use super::{Case, CaseFormat};

impl CaseFormat {
    /// The text of these cases, which can be appended to a file of the same format.
    ///
    /// It fails for TOML when an argument is null, since TOML cannot say that.
    pub fn write(self, cases: &[Case]) -> Result<String, toml::ser::Error> {
        #[derive(Serialize)]
        struct Document<'a> {
            cases: &'a [Case],
        }

        match self {
            _ if cases.is_empty() => Ok(String::new()),
            Self::Toml => toml::to_string(&Document { cases }),
            Self::JsonLines => {
                let line = |case| serde_json::to_string(case).expect("a case is JSON") + "\n";
                Ok(cases.iter().map(line).collect())
            }
        }
    }
}
