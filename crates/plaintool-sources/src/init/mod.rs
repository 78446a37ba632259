//! Drafts a config file from a database's tables, keys and comments.

mod columns;
mod grants;
mod layout;
mod names;
mod tools;
mod visibility;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use grants::grants;
use plaintool::ErrorType;
use tools::Subject;
pub use visibility::Visibility;

use crate::config::{quote, server_name};
use crate::kinds::postgres::Postgres;
use crate::kinds::sqlite::Sqlite;
use crate::sql::{Catalog, Engine, Guard, Listed, Watch};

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
    /// What its tools serve, and what was left out and why.
    pub notes: Vec<String>,
}

impl Database {
    /// Its guard, a name for its server, and the keys of its source that say where it is.
    fn open(&self, visibility: &Visibility) -> Result<(Guard, String, String), String> {
        let (engine, name, keys): (Arc<dyn Engine>, _, _) = match self {
            Self::Sqlite { path, written } => (
                Arc::new(Sqlite::open(path.clone())?),
                server_name(path),
                format!("kind = \"sqlite\"\npath = {}\n", quote(written)),
            ),
            Self::Postgres { url, variable, .. } => {
                let engine = Postgres::at(url)?;
                let name = server_name(Path::new(engine.database()));
                let keys = format!("kind = \"postgres\"\nurl = \"${{{variable}}}\"\n");
                (Arc::new(engine), name, keys)
            }
        };
        let guard = Guard::new(engine, visibility.policy()?);
        let idle = guard
            .idle_exclusions(&Watch::lasting(CATALOG_TIME))
            .map_err(explain)?;
        match idle
            .into_iter()
            .find_map(|idle| Some((idle.pattern, idle.meant?)))
        {
            Some((pattern, meant)) => Err(format!(
                "\"{pattern}\" matches no table or column; did you mean \"{meant}\"?"
            )),
            None => Ok((guard, name, keys)),
        }
    }
}

fn explain(error: plaintool::Error) -> String {
    plaintool::scrub(error.message()).into_owned()
}

/// The tables that `only` names, in the catalog's order. Without any, all of them.
fn choose(all: Vec<Listed>, only: &[String]) -> Result<Vec<Listed>, String> {
    let mut chosen = BTreeSet::new();
    for wanted in only {
        let table = Catalog::find(&all, wanted).map_err(|near| {
            let advice = near.map(|near| format!("; did you mean \"{near}\"?"));
            format!(
                "the database has no table \"{wanted}\"{}",
                advice.unwrap_or_default()
            )
        })?;
        chosen.insert(table.clone());
    }
    Ok(if only.is_empty() {
        all
    } else {
        chosen.into_iter().collect()
    })
}

/// Drafts a get tool and a search tool for each table and view, or for those named in `only`.
pub fn draft(
    database: &Database,
    only: &[String],
    visibility: &Visibility,
) -> Result<Draft, String> {
    let (guard, name, keys) = database.open(visibility)?;
    let watch = Watch::lasting(CATALOG_TIME);
    let look = guard.look(&watch).map_err(explain)?;
    let tables = choose(guard.catalog.tables(&watch).map_err(explain)?, only)?;
    let is_bookkeeping =
        |table: &&Listed| only.is_empty() && BOOKKEEPING.contains(&&*table.name.to_lowercase());
    let (bookkeeping, tables): (Vec<_>, Vec<_>) = tables.iter().partition(is_bookkeeping);

    let env_file = match database {
        Database::Postgres {
            env_file: Some(path),
            ..
        } => format!("env_file = {}\n", quote(path)),
        _ => String::new(),
    };
    let mut draft = Draft {
        text: format!(
            "name = {}\n{env_file}\n[sources.db]\n{keys}{}\
             # This adds list_tables, describe_table and run_query, which can read all that is not hidden.\n\
             # explore = true\n",
            quote(&name),
            visibility.keys(),
        ),
        tools: Vec::new(),
        notes: Vec::new(),
    };
    for table in tables {
        let reason = match look.sight(Some(&table.schema), &table.name) {
            Ok(Some(sight)) => match sight.refusal() {
                Some(reason) => reason.into(),
                None => {
                    Subject::new(table, &sight, guard.catalog.dialect()).add_to(&mut draft);
                    continue;
                }
            },
            Ok(None) => continue,
            Err(error)
                if matches!(
                    error.error_type(),
                    ErrorType::Timeout | ErrorType::Unavailable
                ) =>
            {
                return Err(explain(error));
            }
            // A view over a dropped table, or a virtual table whose module is absent, cannot be read.
            Err(error) => explain(error),
        };
        draft
            .notes
            .push(format!("{} is left out: {reason}", table.full_name()));
    }
    if !bookkeeping.is_empty() {
        let names: Vec<_> = bookkeeping.iter().map(|table| &*table.name).collect();
        draft.notes.push(format!(
            "Left out as a framework's own: {}",
            names.join(", ")
        ));
    }
    if draft.tools.is_empty() {
        let reasons: String = draft
            .notes
            .iter()
            .take(5)
            .map(|note| format!("\n{note}"))
            .collect();
        return Err(format!(
            "the database has no table that can be read{reasons}"
        ));
    }
    Ok(draft)
}
