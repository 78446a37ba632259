//! Tells what kind of target one word of the command line names.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use plaintool_catalog::{Catalog, ParseError};
use plaintool_client::hosts::{ConfigFile, Connection, Server, Template};
use plaintool_report::Diagnostic;

use super::{KINDS, Kind, TargetOptions};
use crate::failure::suggest;

const SQLITE_HEADER: &[u8] = b"SQLite format 3\0";
const MAX_FILE_BYTES: u64 = 1 << 30;

pub fn classify(word: &str, options: &TargetOptions) -> Result<Kind> {
    let path = Path::new(word);
    if word == "demo" || path.is_dir() {
        return Ok(Kind::Served(word.to_owned()));
    }
    if let Some((scheme, _)) = word.split_once("://") {
        return remote(scheme, word, &options.headers);
    }
    let Some(text) = read_unless_database(word)? else {
        return Ok(Kind::Served(word.to_owned()));
    };

    let config = if word.to_ascii_lowercase().ends_with(".toml") {
        match ConfigFile::parse(path, &text) {
            Ok(Some(config)) => config,
            // `serve` would quote the faulty line, and a line of Codex's file may hold a secret.
            Err(error) if text.contains("mcp_servers") => bail!("cannot read {word}: {error}"),
            _ => return Ok(Kind::Served(word.to_owned())),
        }
    } else {
        let fault = match Catalog::parse(&text) {
            Ok(catalog) => {
                return Ok(Kind::Saved {
                    path: path.to_owned(),
                    catalog,
                });
            }
            Err(fault) => fault,
        };
        match (ConfigFile::parse(path, &text), fault) {
            (Ok(Some(config)), _) => config,
            (Err(error), _) if text.contains("ervers\"") => bail!("cannot read {word}: {error}"),
            (_, fault @ (ParseError::Json(_) | ParseError::NoTools)) => {
                bail!(Diagnostic::error(format!("cannot read {word}: {fault}")).help(KINDS))
            }
            (_, fault) => bail!("cannot read {word}: {fault}"),
        }
    };

    if let Some(name) = options
        .server
        .as_deref()
        .filter(|name| config.server(name).is_none())
    {
        let names = config.servers.iter().map(|server| server.name.as_str());
        bail!(suggest(
            Diagnostic::error(format!("{word} has no server `{name}`")),
            name,
            names
        ));
    }
    Ok(Kind::Config {
        file: config,
        chosen: options.server.clone(),
    })
}

fn remote(scheme: &str, url: &str, headers: &[String]) -> Result<Kind> {
    if !["http", "https"].contains(&scheme.to_ascii_lowercase().as_str()) {
        bail!(
            Diagnostic::error(format!("a `{scheme}://` address is not a target"))
                .help("a server's URL starts with http:// or https://; for a database, draft a config file with `plaintool init`")
        );
    }
    let mut server = Server::new(Connection::Http {
        url: Template::parse(url),
        is_sse: false,
    });
    for header in headers {
        let (name, value) = header
            .split_once(':')
            .context("--header takes 'Name: value', with a colon")?;
        server
            .values
            .push((name.trim().to_owned(), Template::parse(value.trim())));
    }
    Ok(Kind::Url(server))
}

/// Reads in one pass, so that a pipe works too, and no further than the header of a database.
fn read_unless_database(word: &str) -> Result<Option<String>> {
    let mut input: Box<dyn Read> = match File::open(word) {
        _ if word == "-" => Box::new(std::io::stdin()),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!(Diagnostic::error(format!("there is no file or folder `{word}`")).help(KINDS))
        }
        file => Box::new(file.with_context(|| format!("cannot read {word}"))?),
    };
    let unreadable = || format!("cannot read {word}");
    let mut bytes = Vec::new();
    input
        .by_ref()
        .take(SQLITE_HEADER.len() as u64)
        .read_to_end(&mut bytes)
        .with_context(unreadable)?;
    if bytes == SQLITE_HEADER {
        return Ok(None);
    }
    input
        .take(MAX_FILE_BYTES)
        .read_to_end(&mut bytes)
        .with_context(unreadable)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        bail!("{word} is larger than {} GiB", MAX_FILE_BYTES >> 30);
    }
    match String::from_utf8(bytes) {
        Ok(text) => Ok(Some(text)),
        Err(_) => bail!(
            Diagnostic::error(format!(
                "{word} is neither UTF-8 text nor a SQLite database"
            ))
            .help(KINDS)
        ),
    }
}
