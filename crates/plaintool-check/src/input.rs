//! What a check is given.

use plaintool_catalog::Catalog;

/// A server to check.
#[derive(Debug, Clone)]
pub struct Input {
    /// Its key in a client's config file, if it came from one.
    pub key: Option<String>,
    /// Its tools.
    pub catalog: Catalog,
}

impl Input {
    /// The name that clients know it by.
    pub fn name(&self) -> &str {
        self.key
            .as_deref()
            .unwrap_or(self.catalog.name_in_clients())
    }
}

impl From<Catalog> for Input {
    fn from(catalog: Catalog) -> Self {
        Input { key: None, catalog }
    }
}

/// Where a credential is written in a client's config file.
#[derive(Debug, Clone)]
pub struct ConfigSecret {
    /// The server whose entry holds it.
    pub server: String,
    /// Where in the entry, such as `env.API_KEY` or `args[2]`.
    pub place: String,
    /// Its line in the file.
    pub line: Option<usize>,
    /// A name for the variable that should hold it.
    pub variable: String,
}
