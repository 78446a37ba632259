//! Drafts a config file from a database's tables, keys and comments.

mod columns;
mod layout;
mod names;
mod tools;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tools::Subject;

use crate::config::{quote, server_name};
use crate::kinds::postgres::Postgres;
use crate::kinds::sqlite::Sqlite;
use crate::sql::{Catalog, Engine, TableName, Watch};

const CATALOG_TIME: Duration = Duration::from_secs(120);

/// Tables that frameworks keep for themselves, in lower case. They get tools only on request.
const BOOKKEEPING: &[&str] = &[
    "__diesel_schema_migrations",
    "__drizzle_migrations",
    "__efmigrationshistory",
    "_prisma_migrations",
    "_sqlx_migrations",
    "alembic_version",
    "ar_internal_metadata",
    "databasechangelog",
    "databasechangeloglock",
    "django_migrations",
    "django_session",
    "flyway_schema_history",
    "goose_db_version",
    "knex_migrations",
    "knex_migrations_lock",
    "pg_stat_statements",
    "pg_stat_statements_info",
    "schema_migrations",
    "sequelizemeta",
    "spatial_ref_sys",
];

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
        /// The file that holds that variable, from the config file's own folder.
        env_file: Option<String>,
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
        Database::Postgres { url, variable, .. } => {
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

    let mut notes = Vec::new();
    if only.is_empty() {
        let is_kept = |table: &&TableName| !BOOKKEEPING.contains(&&*table.name.to_lowercase());
        let bookkeeping: Vec<_>;
        (chosen, bookkeeping) = all.iter().partition(is_kept);
        let names: Vec<_> = bookkeeping.iter().map(|table| &*table.name).collect();
        if !names.is_empty() {
            notes.push(format!(
                "Left out as a framework's own: {}",
                names.join(", ")
            ));
        }
    }

    let env_file = match database {
        Database::Postgres {
            env_file: Some(path),
            ..
        } => format!("env_file = {}\n", quote(path)),
        _ => String::new(),
    };
    let mut draft = Draft {
        text: format!(
            "name = {}\n{env_file}\n[sources.db]\n{source}\n\
             # This adds list_tables, describe_table and run_query, which can read every table.\n# explore = true\n",
            quote(&name)
        ),
        tools: Vec::new(),
        notes,
    };
    for table in all
        .iter()
        .filter(|table| chosen.iter().any(|one| std::ptr::eq(*one, *table)))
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
