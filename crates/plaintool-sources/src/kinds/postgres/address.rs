//! Reads a PostgreSQL connection URL, in libpq's format.
//!
//! No error here quotes the URL, since any part of a malformed one may be the password.

use std::net::IpAddr;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use plaintool::Secret;

use crate::sql::quote_identifier;

const DEFAULT_PORT: u16 = 5432;

/// libpq's `sslmode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SslMode {
    Disable,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Host {
    /// A host's name or address, or the folder of a Unix socket.
    pub name: String,
    pub port: u16,
}

impl Host {
    pub fn is_socket(&self) -> bool {
        self.name.starts_with('/')
    }

    fn is_local(&self) -> bool {
        let address = self.name.parse::<IpAddr>();
        self.name == "localhost" || address.is_ok_and(|address| address.is_loopback())
    }
}

#[derive(Default)]
pub(super) struct Address {
    /// Tried in order.
    pub hosts: Vec<Host>,
    pub user: String,
    pub password: Option<String>,
    pub database: String,
    pub options: Option<String>,
    pub application_name: Option<String>,
    pub connect_timeout: Option<Duration>,
    pub root_certificate: Option<String>,
    pub client_certificate: Option<String>,
    pub client_key: Option<String>,
    /// `Some(true)` insists on channel binding, and `Some(false)` declines it.
    pub channel_binding: Option<bool>,
    ssl_mode: Option<SslMode>,
}

impl Address {
    pub fn parse(url: &str) -> Result<Self, String> {
        let (_, rest) = url
            .trim()
            .split_once("://")
            .filter(|(scheme, _)| is_postgres(scheme))
            .ok_or("it does not start with postgres:// or postgresql://")?;
        let (credentials, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
        if credentials.contains(['/', '?']) {
            return Err(
                "a `/`, `?` or `@` in a password or a setting must be percent-encoded".into(),
            );
        }
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (hosts, database) = rest.split_once('/').unwrap_or((rest, ""));
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));

        let mut address = Self {
            hosts: hosts.split(',').map(parse_host).collect::<Result<_, _>>()?,
            user: decode(user)?,
            database: decode(database)?,
            ..Self::default()
        };
        address.set("password", decode(password)?)?;
        for setting in query.split('&').filter(|setting| !setting.is_empty()) {
            let (key, value) = setting.split_once('=').ok_or("a setting has no value")?;
            address.set(key, decode(value)?)?;
        }
        if address.user.is_empty() {
            let login = std::env::var("USER").or_else(|_| std::env::var("USERNAME"));
            address.user = login.map_err(|_| "it names no user")?;
        }
        Ok(address)
    }

    fn set(&mut self, key: &str, value: String) -> Result<(), String> {
        match key {
            "host" => self
                .hosts
                .iter_mut()
                .for_each(|host| host.name.clone_from(&value)),
            "port" => {
                let port = parse_port(&value)?;
                self.hosts.iter_mut().for_each(|host| host.port = port);
            }
            "user" => self.user = value,
            "password" => self.password = Some(value).filter(|value| !value.is_empty()),
            "dbname" => self.database = value,
            "options" => self.add_option(&value),
            // Prisma's, which are in many applications' DATABASE_URL.
            "schema" => {
                let quoted = quote_identifier(&value).replace('\\', "\\\\");
                self.add_option(&format!("-c search_path={}", quoted.replace(' ', "\\ ")));
            }
            "connection_limit" | "pool_timeout" => {}
            "pgbouncer" => {
                return Err(
                    "`pgbouncer` marks a pooler in transaction mode; use the database's direct URL"
                        .into(),
                );
            }
            "application_name" => self.application_name = Some(value),
            "connect_timeout" => {
                let seconds = value
                    .parse()
                    .map_err(|_| "`connect_timeout` is not a number")?;
                self.connect_timeout = (seconds > 0).then(|| Duration::from_secs(seconds));
            }
            "sslrootcert" => self.root_certificate = Some(value),
            "sslcert" => self.client_certificate = Some(value),
            "sslkey" => self.client_key = Some(value),
            "sslmode" => {
                self.ssl_mode =
                    Some(match value.as_str() {
                        "disable" => SslMode::Disable,
                        "allow" | "prefer" => SslMode::Prefer,
                        "require" => SslMode::Require,
                        "verify-ca" => SslMode::VerifyCa,
                        "verify-full" => SslMode::VerifyFull,
                        _ => return Err(
                            "`sslmode` must be disable, prefer, require, verify-ca or verify-full"
                                .into(),
                        ),
                    });
            }
            "channel_binding" => {
                self.channel_binding = match value.as_str() {
                    "disable" => Some(false),
                    "prefer" => None,
                    "require" => Some(true),
                    _ => return Err("`channel_binding` must be disable, prefer or require".into()),
                };
            }
            _ => return Err(format!("the setting `{key}` is not supported")),
        }
        Ok(())
    }

    fn add_option(&mut self, option: &str) {
        *self.options.get_or_insert_default() += &format!(" {option}");
    }

    /// Has the password scrubbed from results and logs. One that only repeats the user's or the
    /// database's name is no secret, and scrubbing such a word would corrupt ordinary rows.
    pub fn guard_password(&self) {
        let public = [&self.user, &self.database];
        if let Some(password) = self
            .password
            .as_ref()
            .filter(|password| !public.contains(password))
        {
            Secret::password(password);
        }
    }

    /// Unlike libpq, a host on another machine is verified unless the URL says otherwise.
    pub fn ssl_mode(&self, host: &Host) -> SslMode {
        let root = self.root_certificate.as_deref();
        match self.ssl_mode {
            _ if host.is_socket() => SslMode::Disable,
            Some(SslMode::Disable) => SslMode::Disable,
            // Anyone can get a certificate from a public authority, so the name has to match.
            _ if root == Some("system") => SslMode::VerifyFull,
            Some(SslMode::Require) if root.is_some() => SslMode::VerifyCa,
            Some(mode) => mode,
            None if host.is_local() && root.is_none() => SslMode::Prefer,
            None => SslMode::VerifyFull,
        }
    }
}

/// SQLAlchemy adds its driver, as in `postgresql+psycopg`.
fn is_postgres(scheme: &str) -> bool {
    let scheme = scheme.to_lowercase();
    matches!(scheme.split('+').next(), Some("postgres" | "postgresql"))
}

fn decode(part: &str) -> Result<String, String> {
    let decoded = percent_decode_str(part).decode_utf8();
    Ok(decoded
        .map_err(|_| "a percent-encoded part is not UTF-8")?
        .into())
}

fn parse_port(port: &str) -> Result<u16, String> {
    port.parse()
        .map_err(|_| "its port is not a number from 0 to 65535".into())
}

fn parse_host(host: &str) -> Result<Host, String> {
    let (name, port) = match host.rsplit_once(':') {
        Some((name, port)) if !port.ends_with(']') => (name, parse_port(port)?),
        _ => (host, DEFAULT_PORT),
    };
    let name = match name.trim_matches(['[', ']']) {
        "" => "localhost".into(),
        name => decode(name)?,
    };
    Ok(Host { name, port })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn host(name: &str, port: u16) -> Host {
        let name = name.into();
        Host { name, port }
    }

    #[test]
    fn every_part_is_read() {
        let address =
            Address::parse("postgresql://ann:se@cr#et%2F@[::1]:6000,b/my%20db?sslmode=require")
                .unwrap();
        assert_eq!(address.user, "ann");
        assert_eq!(address.password.as_deref(), Some("se@cr#et/"));
        assert_eq!(address.hosts, [host("::1", 6000), host("b", 5432)]);
        assert_eq!(address.database, "my db");
        assert_eq!(address.ssl_mode(&address.hosts[1]), SslMode::Require);

        let socket = Address::parse("postgres://ann@/db?host=/run/postgresql&port=1").unwrap();
        assert_eq!(socket.hosts, [host("/run/postgresql", 1)]);
    }

    #[test]
    fn only_a_local_host_goes_unverified_by_default() {
        let address = Address::parse("postgres://ann@localhost,127.0.0.1,db.example/db").unwrap();
        let modes: Vec<_> = address
            .hosts
            .iter()
            .map(|host| address.ssl_mode(host))
            .collect();
        assert_eq!(
            modes,
            [SslMode::Prefer, SslMode::Prefer, SslMode::VerifyFull]
        );
    }
}
