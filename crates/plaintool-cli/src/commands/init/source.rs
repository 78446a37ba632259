//! Works out which database `init` was given, and how the config file is to reach it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use plaintool_atomic::{Readers, Staged};
use plaintool_report::Diagnostic;
use plaintool_sources::{Database, read_env_file};

use crate::output;

const USUAL_VARIABLE: &str = "DATABASE_URL";
/// Not the usual one, which an application's own environment could point at another database.
const SAVED_VARIABLE: &str = "PLAINTOOL_DATABASE_URL";
const APPLICATION_ENV_FILE: &str = ".env";
/// Beside the config file. It holds a `.gitignore` that ignores all of it.
const PRIVATE_FOLDER: &str = ".plaintool";

/// A database, and the config file's way to it.
pub struct Source {
    pub database: Database,
    /// Where its URL has to be saved, when it was typed and is kept nowhere else.
    save_in: Option<PathBuf>,
}

impl Source {
    /// `out` is the config file, unless that is only printed.
    pub fn find(word: Option<&str>, out: Option<&Path>) -> Result<Self> {
        let Some(word) = word else {
            return Self::in_variable(USUAL_VARIABLE, out);
        };
        if let Some(variable) = plaintool_variables::inside_braces(word) {
            return Self::in_variable(variable, out);
        }
        let path = PathBuf::from(word);
        // Anything like a connection string may hold a password, so it must not be quoted as a path.
        if !path.exists() && (word.contains("://") || word.contains(['@', '='])) {
            return Ok(Self::typed(word, out));
        }
        let written = seen_from(out, &path)?;
        Ok(Self {
            database: Database::Sqlite { path, written },
            save_in: None,
        })
    }

    /// The URL that an earlier `init` saved for this config file, unless the usual variable has one.
    pub fn saved_url(config: &Path) -> Option<String> {
        let file = read_env_file(&config.with_file_name(saved_name(config))).ok()?;
        let saved = file.get(SAVED_VARIABLE).map(String::from);
        saved.filter(|_| Self::in_variable(USUAL_VARIABLE, None).is_err())
    }

    fn in_variable(variable: &str, out: Option<&Path>) -> Result<Self> {
        let path = Path::new(APPLICATION_ENV_FILE);
        // A Python environment is often a folder of this name.
        let file = path.is_file().then(|| read_env_file(path)).transpose();
        let file = file.with_context(|| format!("cannot read {APPLICATION_ENV_FILE}"))?;
        let stored = file.as_ref().and_then(|file| file.get(variable));
        let given = std::env::var(variable).ok().filter(|url| !url.is_empty());
        let Some(url) = given.or(stored.map(String::from)) else {
            bail!(
                Diagnostic::error(format!(
                    "{variable} is set neither in the environment nor in {APPLICATION_ENV_FILE}"
                ))
                .help("name a SQLite file or a postgres:// URL")
            );
        };
        // With another URL in the file, a client would reach another database than the shell does.
        let env_file = (stored == Some(&url)).then(|| seen_from(out, path));
        Ok(Self {
            database: Database::Postgres {
                url,
                variable: variable.into(),
                env_file: env_file.transpose()?,
            },
            save_in: None,
        })
    }

    fn typed(url: &str, out: Option<&Path>) -> Self {
        Self {
            database: Database::Postgres {
                url: url.into(),
                variable: out.map_or(USUAL_VARIABLE, |_| SAVED_VARIABLE).into(),
                env_file: out.map(saved_name),
            },
            save_in: out.map(|out| out.with_file_name(saved_name(out))),
        }
    }

    /// Saves a URL that was typed, and says where the server will get its URL from.
    pub fn settle(&self) -> Result<Option<String>> {
        let Database::Postgres {
            url,
            variable,
            env_file,
        } = &self.database
        else {
            return Ok(None);
        };
        let Some(path) = &self.save_in else {
            return Ok(Some(match env_file {
                Some(file) => format!("The file takes the URL from {variable}, in {file}."),
                None => format!(
                    "The file takes the URL from {variable}: set it where the server starts."
                ),
            }));
        };
        output::write_file(path.with_file_name(".gitignore"), "*\n")?;
        let url = url.trim().replace('\\', "%5C").replace('\'', "%27");
        let shown = path.display();
        Staged::new(
            path,
            format!("{variable}='{url}'\n").as_bytes(),
            Readers::Owner,
        )
        .and_then(Staged::replace)
        .with_context(|| format!("cannot write {shown}"))?;
        Ok(Some(format!(
            "Saved the URL in {shown}, which Git ignores."
        )))
    }
}

/// Where a config file's URL is saved, from that file's own folder.
fn saved_name(config: &Path) -> String {
    let stem = config.file_stem().unwrap_or_default().to_string_lossy();
    format!("{PRIVATE_FOLDER}/{stem}.env")
}

/// How a config file names an existing file: from its own folder if it is below that.
fn seen_from(config: Option<&Path>, path: &Path) -> Result<String> {
    let real = path
        .canonicalize()
        .with_context(|| format!("cannot open {}", path.display()))?;
    let config = std::path::absolute(config.unwrap_or(Path::new("-")))?;
    let folder = config
        .parent()
        .and_then(|folder| folder.canonicalize().ok());
    let written = match folder.and_then(|folder| real.strip_prefix(folder).ok()) {
        Some(relative) => relative.to_owned(),
        None => std::path::absolute(path)?,
    };
    let written = written.to_str().context("its path is not valid Unicode")?;
    Ok(written.replace(std::path::MAIN_SEPARATOR, "/"))
}
