//! Logs in to a PostgreSQL server, and cancels what a login is running.

use std::time::Duration;

use fallible_iterator::FallibleIterator;
use postgres_protocol::authentication::md5_hash;
use postgres_protocol::authentication::sasl::{self, ChannelBinding, ScramSha256};
use postgres_protocol::message::backend::{AuthenticationSaslBody, Message};
use postgres_protocol::message::frontend;

use super::address::{Address, Host, SslMode};
use super::errors::Failure;
use super::wire::{Incoming, TLS_FAILED, Wire};
use crate::sql::Watch;

pub(super) const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// Names one server process, for cancelling its statement.
pub(super) struct Backend {
    host: Host,
    mode: SslMode,
    pub process: i32,
    key: i32,
}

impl Backend {
    /// Asks the server to stop the running statement, which takes a connection of its own.
    pub fn cancel(&self, address: &Address) -> Result<(), Failure> {
        let watch = Watch::lasting(CONNECT_TIMEOUT);
        let mut wire = Wire::open(address, &self.host, self.mode, &watch)?;
        frontend::cancel_request(self.process, self.key, &mut wire.output);
        wire.send()?;
        // The server answers by hanging up, once it has passed the request on.
        let _ = wire.receive(&watch);
        Ok(())
    }
}

/// Where TLS is optional and the first way is refused, it tries the other, as libpq does.
pub(super) fn login(
    address: &Address,
    host: &Host,
    timeout: Duration,
) -> Result<(Wire, Backend), Failure> {
    let watch = &Watch::lasting(timeout);
    let (first, second) = match address.ssl_mode(host) {
        SslMode::Allow => (SslMode::Disable, Some(SslMode::Prefer)),
        SslMode::Prefer => (SslMode::Prefer, Some(SslMode::Disable)),
        mode => (mode, None),
    };
    let outcome =
        login_by(address, host, first, watch).or_else(|failure| match (&failure, second) {
            (Failure::Login(cause) | Failure::Connection(cause), Some(second))
                if cause.contains("pg_hba.conf") || cause.starts_with(TLS_FAILED) =>
            {
                login_by(address, host, second, watch).map_err(|_| failure)
            }
            _ => Err(failure),
        });
    outcome.map_err(|failure| match failure {
        Failure::Stopped => Failure::connection("the server did not answer in time"),
        other => other,
    })
}

fn login_by(
    address: &Address,
    host: &Host,
    mode: SslMode,
    watch: &Watch,
) -> Result<(Wire, Backend), Failure> {
    let mut wire = Wire::open(address, host, mode, watch)?;
    let parameters = [
        ("user", address.user.as_str()),
        ("database", &address.database),
        ("options", address.options.as_deref().unwrap_or_default()),
        (
            "application_name",
            address.application_name.as_deref().unwrap_or("plaintool"),
        ),
        ("client_encoding", "UTF8"),
        ("TimeZone", address.time_zone.as_deref().unwrap_or_default()),
    ];
    let parameters = parameters
        .into_iter()
        .filter(|(_, value)| !value.is_empty());
    frontend::startup_message(parameters, &mut wire.output)?;
    authenticate(&mut wire, address, host, watch)?;

    let host = host.clone();
    let mut backend = Backend {
        host,
        mode,
        process: 0,
        key: 0,
    };
    loop {
        match exchange(&mut wire, watch)? {
            Message::BackendKeyData(data) => {
                (backend.process, backend.key) = (data.process_id(), data.secret_key())
            }
            Message::ReadyForQuery(_) => return Ok((wire, backend)),
            _ => {}
        }
    }
}

/// Sends what is waiting, and takes the next message.
fn exchange(wire: &mut Wire, watch: &Watch) -> Result<Message, Failure> {
    wire.send()?;
    match wire.receive(watch)? {
        Incoming::Message(Message::ErrorResponse(body)) => Err(Failure::from_server(&body)),
        Incoming::Message(message) => Ok(message),
        Incoming::Huge { .. } => Err(out_of_turn()),
    }
}

fn out_of_turn() -> Failure {
    Failure::connection("the server asks for a kind of login that is not supported")
}

fn authenticate(
    wire: &mut Wire,
    address: &Address,
    host: &Host,
    watch: &Watch,
) -> Result<(), Failure> {
    let request = exchange(wire, watch)?;
    let method = match request {
        Message::AuthenticationOk => "none",
        Message::AuthenticationCleartextPassword => "password",
        Message::AuthenticationMd5Password(_) => "md5",
        Message::AuthenticationSasl(_) => "scram-sha-256",
        _ => return Err(out_of_turn()),
    };
    if !address.allows_login_by(method) {
        return Err(Failure::Login(format!(
            "its method is {method}, which `require_auth` rules out"
        )));
    }
    let password = || {
        let password = address.password_for(host).map(String::into_bytes);
        password.map_err(|cause| Failure::Login(format!("it asks for a password, and {cause}")))
    };
    match request {
        Message::AuthenticationSasl(offer) => scram(wire, address, &password()?, &offer, watch)?,
        _ if address.channel_binding == Some(true) => return Err(no_channel_binding()),
        Message::AuthenticationOk => return Ok(()),
        Message::AuthenticationCleartextPassword => {
            frontend::password_message(&password()?, &mut wire.output)?;
        }
        Message::AuthenticationMd5Password(request) => {
            let hash = md5_hash(address.user.as_bytes(), &password()?, request.salt());
            frontend::password_message(hash.as_bytes(), &mut wire.output)?;
        }
        _ => return Err(out_of_turn()),
    }
    match exchange(wire, watch)? {
        Message::AuthenticationOk => Ok(()),
        _ => Err(out_of_turn()),
    }
}

fn no_channel_binding() -> Failure {
    Failure::connection("the URL requires channel binding, which this connection cannot do")
}

fn scram(
    wire: &mut Wire,
    address: &Address,
    password: &[u8],
    offer: &AuthenticationSaslBody,
    watch: &Watch,
) -> Result<(), Failure> {
    let offers_binding = offer
        .mechanisms()
        .any(|name| Ok(name == sasl::SCRAM_SHA_256_PLUS))?;
    let hash = wire
        .end_point_hash
        .clone()
        .filter(|_| address.channel_binding != Some(false));
    let (mechanism, binding) = match hash {
        Some(hash) if offers_binding => (
            sasl::SCRAM_SHA_256_PLUS,
            ChannelBinding::tls_server_end_point(hash),
        ),
        _ if address.channel_binding == Some(true) => return Err(no_channel_binding()),
        Some(_) => (sasl::SCRAM_SHA_256, ChannelBinding::unrequested()),
        None => (sasl::SCRAM_SHA_256, ChannelBinding::unsupported()),
    };
    let mut scram = ScramSha256::new(password, binding);
    frontend::sasl_initial_response(mechanism, scram.message(), &mut wire.output)?;
    let Message::AuthenticationSaslContinue(challenge) = exchange(wire, watch)? else {
        return Err(out_of_turn());
    };
    scram.update(challenge.data())?;
    frontend::sasl_response(scram.message(), &mut wire.output)?;
    let Message::AuthenticationSaslFinal(proof) = exchange(wire, watch)? else {
        return Err(out_of_turn());
    };
    Ok(scram.finish(proof.data())?)
}
