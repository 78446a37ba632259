//! Tells what kind of target one word of the command line names.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use encoding_rs_io::DecodeReaderBytes;
use plaintool_catalog::{Catalog, ParseError};
use plaintool_client::hosts::{ConfigFile, Connection, Host, Server, Template};
use plaintool_report::Diagnostic;

use super::{Form, KINDS, Kind, Served, TargetOptions};
use crate::failure::suggest;

const MAX_FILE_BYTES: u64 = 1 << 30;
/// Less, since the length of a pipe is known only once it has been read.
const MAX_PIPE_BYTES: u64 = 128 << 20;

pub fn classify(word: &str, options: &TargetOptions) -> Result<Kind> {
    match Served::of(word)? {
        Some(served) if served.form == Form::Config => match codex_config(word)? {
            Some(config) => with_server(config, word, options),
            None => Ok(Kind::Served(served)),
        },
        Some(served) => Ok(Kind::Served(served)),
        None => match word.split_once("://") {
            Some((scheme, _)) => remote(scheme, word, &options.headers),
            None => json_file(word, options),
        },
    }
}

/// The error for a word that names nothing. An address is not quoted, since it may hold a password.
pub fn missing(word: &str) -> Diagnostic {
    Diagnostic::error(match word.split_once("://") {
        Some((scheme, _)) => format!("a `{scheme}://` address is not a target"),
        None => format!("there is no file or folder `{word}`"),
    })
}

/// Tells Codex's TOML from plaintool's own. `serve` would quote a faulty line of it, which may
/// hold a secret.
fn codex_config(word: &str) -> Result<Option<ConfigFile>> {
    let path = Path::new(word);
    let text = read(word)?;
    if !text.contains("mcp_servers") && Host::of_path(&std::path::absolute(path)?).is_none() {
        return Ok(None);
    }
    ConfigFile::parse(path, &text).with_context(|| format!("cannot read {word}"))
}

/// A saved tool list, or a client's config file.
fn json_file(word: &str, options: &TargetOptions) -> Result<Kind> {
    let path = Path::new(word);
    let text = read(word)?;
    let fault = match Catalog::parse(&text) {
        Ok(catalog) => {
            let path = path.to_owned();
            return Ok(Kind::Saved { path, catalog });
        }
        Err(fault) => fault,
    };
    match (ConfigFile::parse(path, &text), fault) {
        (Ok(Some(config)), _) => with_server(config, word, options),
        _ if text.trim().is_empty() => bail!("cannot read {word}: it is empty"),
        (Err(error), _) if text.contains("ervers\"") => bail!("cannot read {word}: {error}"),
        (_, fault @ (ParseError::Json(_) | ParseError::NoTools)) => {
            bail!(Diagnostic::error(format!("cannot read {word}: {fault}")).help(KINDS))
        }
        (_, fault) => bail!("cannot read {word}: {fault}"),
    }
}

fn with_server(config: ConfigFile, word: &str, options: &TargetOptions) -> Result<Kind> {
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
            missing(url)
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
    Ok(Kind::Url(Box::new(server)))
}

/// Reads UTF-8, or UTF-16 with a byte-order mark, which PowerShell's `>` writes.
fn read(word: &str) -> Result<String> {
    let input: Box<dyn Read> = match File::open(word) {
        _ if word == "-" => Box::new(std::io::stdin()),
        Err(error) if error.kind() == ErrorKind::NotFound => bail!(missing(word).help(KINDS)),
        file => Box::new(file.with_context(|| format!("cannot read {word}"))?),
    };
    let length = std::fs::metadata(word)
        .ok()
        .filter(|own| own.is_file())
        .map(|own| own.len());
    let most = length.map_or(MAX_PIPE_BYTES, |_| MAX_FILE_BYTES);
    let too_large = || format!("{word} is larger than {} MiB", most >> 20);
    if length > Some(most) {
        bail!(too_large());
    }
    let mut input = DecodeReaderBytes::new(input).take(most + 1);
    let mut text = String::new();
    match input.read_to_string(&mut text) {
        _ if input.limit() == 0 => bail!(too_large()),
        Err(error) if error.kind() == ErrorKind::InvalidData => bail!(
            Diagnostic::error(format!(
                "{word} is neither UTF-8 text nor a SQLite database"
            ))
            .help(KINDS)
        ),
        read => read
            .map(|_| text)
            .with_context(|| format!("cannot read {word}")),
    }
}
