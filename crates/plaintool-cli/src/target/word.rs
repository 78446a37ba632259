//! Tells what kind of target one word of the command line names.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use plaintool_catalog::Catalog;
use plaintool_client::Remote;
use plaintool_report::Diagnostic;

use super::{KINDS, Kind, TargetOptions};

const SQLITE_HEADER: &[u8] = b"SQLite format 3\0";

pub fn classify(word: &str, options: &TargetOptions) -> Result<Kind> {
    let path = Path::new(word);
    if word == "demo" || path.is_dir() || word.ends_with(".toml") {
        return Ok(Kind::Served(word.to_owned()));
    }
    if word.starts_with("http://") || word.starts_with("https://") {
        let headers = options
            .headers
            .iter()
            .filter_map(|header| header.split_once(':'));
        let headers = headers
            .map(|(name, value)| (name.to_owned(), value.trim().to_owned()))
            .collect();
        return Ok(Kind::Url(Remote {
            url: word.to_owned(),
            headers,
        }));
    }
    let mut file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!(Diagnostic::error(format!("there is no file or folder `{word}`")).help(KINDS))
        }
        file => file.with_context(|| format!("cannot read {word}"))?,
    };
    let mut bytes = Vec::new();
    file.by_ref()
        .take(SQLITE_HEADER.len() as u64)
        .read_to_end(&mut bytes)?;
    if bytes == SQLITE_HEADER {
        return Ok(Kind::Served(word.to_owned()));
    }
    file.read_to_end(&mut bytes)?;
    let catalog = Catalog::parse(&String::from_utf8(bytes)?)
        .with_context(|| format!("cannot read {word}"))?;
    Ok(Kind::Saved {
        path: path.to_owned(),
        catalog,
    })
}
