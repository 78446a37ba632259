//! Where libpq looks for what a connection string leaves out: a service file, `PG…` variables,
//! files in the home folder, and the password file.

use std::path::{Path, PathBuf};

use super::conninfo::Settings;

pub(super) type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The settings whose variable is `PG` and their name, in capitals and without underscores.
const FROM_VARIABLES: [&str; 22] = [
    "channel_binding",
    "gssencmode",
    "host",
    "hostaddr",
    "load_balance_hosts",
    "options",
    "passfile",
    "password",
    "port",
    "require_auth",
    "requirepeer",
    "ssl_max_protocol_version",
    "ssl_min_protocol_version",
    "sslcert",
    "sslcertmode",
    "sslcrl",
    "sslcrldir",
    "sslkey",
    "sslmode",
    "sslrootcert",
    "target_session_attrs",
    "user",
];
const FROM_OTHER_VARIABLES: [(&str, &str); 4] = [
    ("application_name", "PGAPPNAME"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("dbname", "PGDATABASE"),
    ("timezone", "PGTZ"),
];

/// Each file's path in the home folder, and in Windows' `%APPDATA%\postgresql`.
const FILES: [(&str, &str, &str); 4] = [
    ("passfile", ".pgpass", "pgpass.conf"),
    ("sslcert", ".postgresql/postgresql.crt", "postgresql.crt"),
    ("sslkey", ".postgresql/postgresql.key", "postgresql.key"),
    ("sslrootcert", ".postgresql/root.crt", "root.crt"),
];

/// Adds each setting that is missing, from the first place that has it.
pub(super) fn complete(
    settings: &mut Settings,
    environment: Environment<'_>,
) -> Result<(), String> {
    let environment = &|name: &str| environment(name).filter(|value| !value.is_empty());
    let service = settings
        .remove("service")
        .or_else(|| environment("PGSERVICE"));
    let mut fill = |key: &str, value: Option<String>| {
        if let Some(value) = value {
            settings.entry(key.into()).or_insert(value);
        }
    };
    if let Some(service) = service {
        for (key, value) in read_service(&service, environment)? {
            fill(&key, Some(value));
        }
    }
    for key in FROM_VARIABLES {
        fill(
            key,
            environment(&format!("PG{}", key.replace('_', "").to_uppercase())),
        );
    }
    for (key, variable) in FROM_OTHER_VARIABLES {
        fill(key, environment(variable));
    }
    for (key, unix, windows) in FILES {
        let path = in_home(unix, windows, environment).filter(|path| path.exists());
        fill(key, path.map(|path| path.to_string_lossy().into()));
    }
    for variable in ["USER", "LOGNAME", "USERNAME"] {
        fill("user", std::env::var(variable).ok());
    }
    Ok(())
}

fn in_home(unix: &str, windows: &str, environment: Environment<'_>) -> Option<PathBuf> {
    Some(match cfg!(windows) {
        true => Path::new(&environment("APPDATA")?)
            .join("postgresql")
            .join(windows),
        false => Path::new(&environment("HOME")?).join(unix),
    })
}

fn read_service(
    service: &str,
    environment: Environment<'_>,
) -> Result<Vec<(String, String)>, String> {
    let own = environment("PGSERVICEFILE").map(PathBuf::from);
    let own = own.or_else(|| in_home(".pg_service.conf", ".pg_service.conf", environment));
    let folder = environment("PGSYSCONFDIR").unwrap_or_else(|| "/etc/postgresql-common".into());
    let heading = format!("[{service}]");
    for path in [own, Some(Path::new(&folder).join("pg_service.conf"))]
        .iter()
        .flatten()
    {
        let text = std::fs::read_to_string(path).unwrap_or_default();
        let mut lines = text.lines().map(str::trim);
        if !lines.any(|line| line == heading) {
            continue;
        }
        let section = lines.take_while(|line| !line.starts_with('['));
        let section = section.filter(|line| !line.is_empty() && !line.starts_with('#'));
        let pairs = section.map(|line| {
            line.split_once('=')
                .map(|(key, value)| (key.into(), value.into()))
        });
        let malformed = || {
            format!(
                "a line of {heading} in {} is not `name=value`",
                path.display()
            )
        };
        return pairs.collect::<Option<_>>().ok_or_else(malformed);
    }
    Err(format!("no service file defines {heading}"))
}

/// The password for a host, port, database and user, or why the file gives none.
pub(super) fn password_in(path: &str, wanted: [&str; 4]) -> Result<String, String> {
    let text = std::fs::read(path).map_err(|error| format!("{path} cannot be read: {error}"))?;
    #[cfg(unix)]
    if std::fs::metadata(path)
        .is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o077 != 0)
    {
        return Err(format!(
            "{path} is passed over, because others can open it; run chmod 600 on it"
        ));
    }
    let text = String::from_utf8_lossy(&text);
    let mut entries = text
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(fields);
    let matches = |fields: &Vec<String>| {
        fields.len() > 4
            && fields
                .iter()
                .zip(wanted)
                .all(|(field, wanted)| field == "*" || field == wanted)
    };
    let entry = entries
        .find(matches)
        .map(|mut fields| fields.swap_remove(4));
    entry.ok_or_else(|| format!("no line of {path} is for {}", wanted.join(":")))
}

fn fields(line: &str) -> Vec<String> {
    let mut fields = Vec::new();
    let mut field = String::new();
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(characters.next().unwrap_or('\\')),
            other => field.push(other),
        }
    }
    fields.push(field);
    fields
}
