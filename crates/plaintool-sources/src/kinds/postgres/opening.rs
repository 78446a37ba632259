//! Opens a session on the first host that suits, and works out the settings that it needs.

use super::address::{Address, Host, Target};
use super::errors::Failure;
use super::login;
use super::session::Session;
use crate::sql::{Watch, quote_identifier};

/// What a role's or a database's own defaults must not change.
const SETTINGS: [(&str, &str); 5] = [
    // Values are read from their text.
    ("DateStyle", "ISO"),
    ("bytea_output", "hex"),
    ("extra_float_digits", "3"),
    // We read backslashes this way before the server sees a statement.
    ("standard_conforming_strings", "on"),
    // Otherwise a scan of a large table starts where the last one stopped, and pages overlap.
    ("synchronize_seqscans", "off"),
];
/// Stops a statement whose client was killed. Not every system has it.
const CONNECTION_CHECK: &str =
    "pg_catalog.set_config('client_connection_check_interval', '1000', false) IS NULL";

const FACTS: &str = "
    SELECT pg_catalog.pg_backend_pid(), pg_catalog.current_setting('server_version_num'),
           pg_catalog.current_setting('server_encoding'), pg_catalog.pg_is_in_recovery(),
           pg_catalog.current_setting('transaction_read_only')";

pub(super) fn open(address: &Address, watch: &Watch) -> Result<Session, Failure> {
    let mut failure = None;
    let targets = match address.target {
        Target::PreferStandby => vec![Target::Standby, Target::Any],
        target => vec![target],
    };
    for target in targets {
        for host in &address.hosts {
            match open_at(address, host, target, watch) {
                Ok(session) => return Ok(session),
                // A server that answered says more than one that is not there.
                Err(_) if matches!(failure, Some(Failure::Login(_) | Failure::NoRoom(_))) => {}
                Err(latest) => failure = Some(latest),
            }
        }
    }
    Err(failure.unwrap_or_else(|| Failure::connection("it has no usable URL")))
}

fn open_at(
    address: &Address,
    host: &Host,
    target: Target,
    watch: &Watch,
) -> Result<Session, Failure> {
    let timeout = address.connect_timeout.unwrap_or(login::CONNECT_TIMEOUT);
    let (wire, backend) = login::login(address, host, timeout.min(watch.remaining()))?;
    let mut session = Session::new(wire, backend);
    session.command(FACTS)?;
    let facts = session.run(None, watch)?.aside;
    let [process, version, encoding, is_standby, is_read_only] = &facts[..] else {
        return Err(Failure::connection(
            "the reply is not one that PostgreSQL would send",
        ));
    };
    let version: u32 = version.parse().map_err(Failure::connection)?;
    let unsuitable = match target {
        Target::ReadWrite if is_read_only == "on" => Some("is read-only"),
        Target::ReadOnly if is_read_only != "on" => Some("is not read-only"),
        Target::Primary if is_standby == "t" => Some("is a standby"),
        Target::Standby if is_standby != "t" => Some("is not a standby"),
        _ => None,
    };
    if let Some(how) = unsuitable {
        return Err(Failure::connection(format!(
            "the server {how}, which `target_session_attrs` rules out"
        )));
    }

    // A pooler makes up a process id, since its client has no process of its own.
    session.is_pooled = address.is_pooled || *process != session.backend.process.to_string();
    session.has_raw_text = encoding == "SQL_ASCII";
    session.settings = settings(address, version, encoding, session.is_pooled);
    if !session.is_pooled {
        session.apply_settings()?;
        session.run(None, watch)?;
        if version >= 140_000 {
            session.command(&format!("SELECT {CONNECTION_CHECK}"))?;
            if let (_, None) = session.exchange(None, watch)? {
                session.settings += &format!(" OR {CONNECTION_CHECK}");
            }
        }
    }
    Ok(session)
}

/// One statement, without rows, that sets everything for the session or for the transaction.
fn settings(address: &Address, version: u32, encoding: &str, is_local: bool) -> String {
    let search_path = address.schema.as_deref().map(quote_identifier);
    let mut settings = SETTINGS.to_vec();
    // Such a database converts nothing. It would only refuse to send bytes that are not UTF-8.
    settings.push((
        "client_encoding",
        if encoding == "SQL_ASCII" {
            encoding
        } else {
            "UTF8"
        },
    ));
    if version >= 110_000 {
        // Compiling pays off over a whole table, never over one page of it.
        settings.push(("jit", "off"));
    }
    if let Some(search_path) = &search_path {
        settings.push(("search_path", search_path));
    }
    let call = |(name, value): (&str, &str)| {
        let value = value.replace('\\', "\\\\").replace('\'', "''");
        format!("pg_catalog.set_config('{name}', E'{value}', {is_local}) IS NULL")
    };
    let calls: Vec<_> = settings.into_iter().map(call).collect();
    format!("SELECT 1 WHERE {}", calls.join(" OR "))
}
