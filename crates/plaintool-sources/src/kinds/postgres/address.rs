//! Where a PostgreSQL server is and how to log in to it, from libpq's settings.

use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use plaintool::Secret;

use super::conninfo;
use super::defaults::{self, Environment};

const DEFAULT_PORT: u16 = 5432;
/// Where Linux distributions, and PostgreSQL's own build, put the socket.
const SOCKET_FOLDERS: [&str; 2] = ["/var/run/postgresql", "/tmp"];

/// Settings of libpq, Prisma and Supabase that change nothing here.
const PASSED_OVER: [&str; 16] = [
    "client_encoding",
    "connection_limit",
    "gssdelegation",
    "gsslib",
    "krbsrvname",
    "load_balance_hosts",
    "max_protocol_version",
    "pool_timeout",
    "socket_timeout",
    "ssl_max_protocol_version",
    "sslcompression",
    "sslnegotiation",
    "sslpassword",
    "sslsni",
    "statement_cache_size",
    "supa",
];

/// libpq's `sslmode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SslMode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

/// libpq's `target_session_attrs`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Target {
    #[default]
    Any,
    ReadWrite,
    ReadOnly,
    Primary,
    Standby,
    PreferStandby,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Host {
    /// A host's name or address, or the folder of a Unix socket.
    pub name: String,
    /// Where to connect to, in place of looking up the name.
    pub address: Option<IpAddr>,
    pub port: u16,
}

impl Host {
    pub fn is_socket(&self) -> bool {
        self.name.starts_with('/') && self.address.is_none()
    }

    pub fn socket(&self) -> String {
        format!("{}/.s.PGSQL.{}", self.name, self.port)
    }

    fn is_local(&self) -> bool {
        let address = self.address.or_else(|| self.name.parse().ok());
        address.map_or(self.name == "localhost", |address| address.is_loopback())
    }
}

/// How a dead connection is noticed. What is `None` is left to the system.
#[derive(Default)]
pub(super) struct Keepalive {
    pub is_off: bool,
    pub idle: Option<Duration>,
    pub interval: Option<Duration>,
    pub count: Option<u32>,
    pub user_timeout: Option<Duration>,
}

#[derive(Default)]
pub(super) struct Address {
    /// Tried in order.
    pub hosts: Vec<Host>,
    pub target: Target,
    pub user: String,
    pub password: Option<String>,
    pub password_file: Option<String>,
    pub database: String,
    pub schema: Option<String>,
    pub options: Option<String>,
    pub time_zone: Option<String>,
    pub application_name: Option<String>,
    pub connect_timeout: Option<Duration>,
    pub keepalive: Keepalive,
    /// Whether it is known to be a pooler's.
    pub is_pooled: bool,
    pub root_certificate: Option<String>,
    pub client_certificate: Option<String>,
    pub client_key: Option<String>,
    pub needs_tls_1_3: bool,
    /// `Some(true)` insists on channel binding, and `Some(false)` declines it.
    pub channel_binding: Option<bool>,
    /// libpq's `require_auth`.
    login_methods: Option<String>,
    /// Whether the connection string itself has `sslrootcert`.
    names_root: bool,
    ssl_mode: Option<SslMode>,
}

impl Address {
    pub fn parse(text: &str, environment: Environment<'_>) -> Result<Self, String> {
        let mut settings = conninfo::parse(text)?;
        let names_root = settings.contains_key("sslrootcert");
        defaults::complete(&mut settings, environment)?;
        settings.retain(|_, value| !value.is_empty());
        if settings
            .get("sslcertmode")
            .is_some_and(|mode| mode == "disable")
        {
            settings.remove("sslcert");
        }
        let [names, addresses, ports] =
            ["host", "hostaddr", "port"].map(|key| settings.remove(key).unwrap_or_default());
        let mut address = Self {
            hosts: hosts(&names, &addresses, &ports)?,
            user: settings.remove("user").ok_or("it names no user")?,
            names_root,
            ..Self::default()
        };
        address.database = settings
            .remove("dbname")
            .unwrap_or_else(|| address.user.clone());
        for (key, value) in settings {
            address.set(&key, value)?;
        }
        Ok(address)
    }

    fn set(&mut self, key: &str, value: String) -> Result<(), String> {
        // Zero and below mean the default.
        let number = || match value.trim().parse::<i32>() {
            Ok(number) => Ok(u32::try_from(number).ok().filter(|number| *number > 0)),
            Err(_) => Err(format!("`{key}` is not a number")),
        };
        let seconds = || number().map(|number| Some(Duration::from_secs(number?.into())));
        match key {
            "password" => self.password = Some(value),
            "passfile" => self.password_file = Some(value),
            "options" => self.options = Some(value),
            "timezone" => self.time_zone = Some(value),
            // Prisma's, which are in many applications' DATABASE_URL.
            "schema" => self.schema = Some(value),
            "pgbouncer" => self.is_pooled = value != "false",
            "application_name" => self.application_name = Some(value),
            "fallback_application_name" => drop(self.application_name.get_or_insert(value)),
            "connect_timeout" => self.connect_timeout = seconds()?,
            "keepalives" => self.keepalive.is_off = number()?.is_none(),
            "keepalives_idle" => self.keepalive.idle = seconds()?,
            "keepalives_interval" => self.keepalive.interval = seconds()?,
            "keepalives_count" => self.keepalive.count = number()?,
            "tcp_user_timeout" => self.keepalive.user_timeout = seconds()?.map(|time| time / 1000),
            "require_auth" => self.login_methods = Some(value),
            "sslrootcert" => self.root_certificate = Some(value),
            "sslcert" => self.client_certificate = Some(value),
            "sslkey" => self.client_key = Some(value),
            "ssl_min_protocol_version" => {
                self.needs_tls_1_3 = value.eq_ignore_ascii_case("TLSv1.3")
            }
            "sslmode" => {
                let modes = [
                    ("disable", SslMode::Disable),
                    ("allow", SslMode::Allow),
                    ("prefer", SslMode::Prefer),
                    ("require", SslMode::Require),
                    ("verify-ca", SslMode::VerifyCa),
                    ("verify-full", SslMode::VerifyFull),
                ];
                self.ssl_mode = Some(choose(key, &value, &modes)?);
            }
            "channel_binding" => {
                let modes = [
                    ("disable", Some(false)),
                    ("prefer", None),
                    ("require", Some(true)),
                ];
                self.channel_binding = choose(key, &value, &modes)?;
            }
            "target_session_attrs" => {
                let targets = [
                    ("any", Target::Any),
                    ("read-write", Target::ReadWrite),
                    ("read-only", Target::ReadOnly),
                    ("primary", Target::Primary),
                    ("standby", Target::Standby),
                    ("prefer-standby", Target::PreferStandby),
                ];
                self.target = choose(key, &value, &targets)?;
            }
            "gssencmode" => choose(key, &value, &[("disable", ()), ("prefer", ())])?,
            "sslcertmode" => choose(key, &value, &[("disable", ()), ("allow", ())])?,
            _ if PASSED_OVER.contains(&key) => {}
            _ => return Err(format!("the setting `{key}` is not supported")),
        }
        Ok(())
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

    /// The password for this host, or why there is none. The file is read at each login.
    pub fn password_for(&self, host: &Host) -> Result<String, String> {
        if let Some(password) = &self.password {
            return Ok(password.clone());
        }
        let path = self.password_file.as_deref();
        let path = path.ok_or("the URL, PGPASSWORD and ~/.pgpass have none")?;
        let name = match SOCKET_FOLDERS.contains(&host.name.as_str()) {
            true => "localhost",
            false => &host.name,
        };
        defaults::password_in(
            path,
            [name, &host.port.to_string(), &self.database, &self.user],
        )
    }

    /// Whether `require_auth` lets the server ask for this kind of login.
    pub fn allows_login_by(&self, method: &str) -> bool {
        let Some(methods) = &self.login_methods else {
            return true;
        };
        let is_listed = methods
            .split(',')
            .any(|listed| listed.trim_start_matches('!') == method);
        is_listed != methods.starts_with('!')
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
            None if host.is_local() && self.names_root => SslMode::VerifyCa,
            None if host.is_local() => SslMode::Prefer,
            None => SslMode::VerifyFull,
        }
    }
}

fn choose<T: Copy>(key: &str, value: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let chosen = choices.iter().find(|(name, _)| *name == value);
    chosen.map(|(_, choice)| *choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        format!("`{key}` must be one of {}", names.join(", "))
    })
}

/// Pairs the three lists. An empty host is the local socket or, failing that, localhost.
fn hosts(names: &str, addresses: &str, ports: &str) -> Result<Vec<Host>, String> {
    let [names, addresses, ports] =
        [names, addresses, ports].map(|list| list.split(',').collect::<Vec<_>>());
    let count = names.len().max(addresses.len());
    if ports.len() > 1 && ports.len() != count {
        return Err("it has neither one port, nor one for each host".into());
    }
    let mut hosts = Vec::new();
    for index in 0..count {
        let port = match ports[index % ports.len()] {
            "" => DEFAULT_PORT,
            port => port
                .parse()
                .map_err(|_| "its port is not a number from 0 to 65535")?,
        };
        let [name, written] = [&names, &addresses]
            .map(|list| list.get(index).copied().filter(|item| !item.is_empty()));
        let address = written.map(str::parse).transpose();
        let address = address.map_err(|_| "`hostaddr` is not an IP address")?;
        let host = |name: &str| Host {
            name: name.into(),
            address,
            port,
        };
        if name.or(written).is_none() {
            let mut sockets = SOCKET_FOLDERS.map(host).into_iter();
            hosts.extend(sockets.find(|host| Path::new(&host.socket()).exists()));
        }
        hosts.push(host(name.or(written).unwrap_or("localhost")));
    }
    Ok(hosts)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn host(name: &str, port: u16) -> Host {
        Host {
            name: name.into(),
            address: None,
            port,
        }
    }

    fn parse(text: &str) -> Result<Address, String> {
        Address::parse(text, &|_| None)
    }

    #[test]
    fn a_value_may_be_quoted_or_escaped() {
        let address =
            parse(r"host = a,b port=1,2 user=ann\ lee password='it\'s = ://'dbname=db").unwrap();
        assert_eq!(address.hosts, [host("a", 1), host("b", 2)]);
        assert_eq!(address.user, "ann lee");
        assert_eq!(address.password.as_deref(), Some("it's = ://"));
        assert_eq!(address.database, "db");
        assert_eq!(
            parse("postgres://h/db?user=ann@corp").unwrap().user,
            "ann@corp"
        );
    }

    #[test]
    fn every_part_is_read() {
        let address =
            parse("postgresql://ann:se@cr#et%2F@[::1]:6000,b/my%20db?sslmode=require").unwrap();
        assert_eq!(address.user, "ann");
        assert_eq!(address.password.as_deref(), Some("se@cr#et/"));
        assert_eq!(address.hosts, [host("::1", 6000), host("b", 5432)]);
        assert_eq!(address.database, "my db");
        assert_eq!(address.ssl_mode(&address.hosts[1]), SslMode::Require);

        let socket = parse("postgres://ann@/db?host=/run/postgresql&port=1").unwrap();
        assert_eq!(socket.hosts, [host("/run/postgresql", 1)]);
    }

    #[test]
    fn only_a_local_host_goes_unverified_by_default() {
        let address = parse("postgres://ann@localhost,127.0.0.1,db.example/db").unwrap();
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
