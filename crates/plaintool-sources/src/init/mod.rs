//! Drafts a config file from a database's tables, keys and comments.

mod columns;
mod names;
mod tools;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tools::Subject;

use crate::config::{quote, server_name};
use crate::postgres::Postgres;
use crate::sql::{Catalog, Engine, Watch};
use crate::sqlite::Sqlite;

const CATALOG_TIME: Duration = Duration::from_secs(120);

/// A database to draft tools for.
pub enum Database {
    /// A SQLite file.
    Sqlite {
        /// Where it is.
        path: PathBuf,
        /// How the config file is to name it, from that file's own folder.
        written: String,
    },
    /// A PostgreSQL database. Its URL is never written to the draft.
    Postgres {
        /// The URL to read its catalog through.
        url: String,
        /// The environment variable that the config file is to take the URL from.
        variable: String,
    },
}

/// A drafted config file.
#[derive(Debug)]
pub struct Draft {
    /// The file's text.
    pub text: String,
    /// The names of its tools.
    pub tools: Vec<String>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

/// Drafts a get tool and a search tool for each table and view, or for those named in `only`.
pub fn draft(database: &Database, only: &[String]) -> Result<Draft, String> {
    let (engine, name, source): (Arc<dyn Engine>, _, _) = match database {
        Database::Sqlite { path, written } => (
            Arc::new(Sqlite::open(path.clone())?),
            server_name(path),
            format!("kind = \"sqlite\"\npath = {}", quote(written)),
        ),
        Database::Postgres { url, variable } => {
            let engine = Postgres::at(url)?;
            let name = server_name(Path::new(engine.database()));
            (
                Arc::new(engine),
                name,
                format!("kind = \"postgres\"\nurl = \"${{{variable}}}\""),
            )
        }
    };
    let explain = |error: plaintool::Error| plaintool::scrub(error.message()).into_owned();
    let (catalog, watch) = (
        Catalog::new(Arc::clone(&engine)),
        Watch::lasting(CATALOG_TIME),
    );
    let all = catalog.tables(&watch).map_err(explain)?;
    let mut chosen = Vec::new();
    for wanted in only {
        chosen.push(Catalog::find(&all, wanted).map_err(|near| {
            let advice = near
                .map(|near| format!("; did you mean \"{near}\"?"))
                .unwrap_or_default();
            format!("the database has no table \"{wanted}\"{advice}")
        })?);
    }

    let mut draft = Draft {
        text: format!(
            "name = {}\n\n[sources.db]\n{source}\n\
             # This adds list_tables, describe_table and run_query, which can read every column.\n# explore = true\n",
            quote(&name)
        ),
        tools: Vec::new(),
        notes: Vec::new(),
    };
    for table in all
        .iter()
        .filter(|table| only.is_empty() || chosen.iter().any(|one| std::ptr::eq(*one, *table)))
    {
        // A view over a dropped table, or a virtual table whose module is absent, cannot be read.
        match catalog.details(table, &watch) {
            Ok(details) => Subject::new(&details, engine.dialect()).add_to(&mut draft),
            Err(error) => {
                draft
                    .notes
                    .push(format!("{} is left out: {}", table.name, explain(error)))
            }
        }
    }
    if draft.tools.is_empty() {
        return Err("the database has no table that can be read".into());
    }
    Ok(draft)
}
