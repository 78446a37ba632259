//! Logs in to a PostgreSQL server, and cancels what a login is running.

use std::time::Duration;

use fallible_iterator::FallibleIterator;
use postgres_protocol::authentication::md5_hash;
use postgres_protocol::authentication::sasl::{self, ChannelBinding, ScramSha256};
use postgres_protocol::message::backend::{AuthenticationSaslBody, Message};
use postgres_protocol::message::frontend;

use super::address::{Address, Host};
use super::errors::Failure;
use super::wire::{Incoming, Wire};
use crate::sql::Watch;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// Names one server process, for cancelling its statement.
pub(super) struct Backend {
    host: Host,
    process: i32,
    key: i32,
}

impl Backend {
    /// Asks the server to stop the running statement, which takes a connection of its own.
    pub fn cancel(&self, address: &Address) -> Result<(), Failure> {
        let watch = Watch::lasting(CONNECT_TIMEOUT);
        let mut wire = Wire::open(address, &self.host, CONNECT_TIMEOUT, &watch)?;
        frontend::cancel_request(self.process, self.key, &mut wire.output);
        wire.send()?;
        // The server answers by hanging up, once it has passed the request on.
        let _ = wire.receive(&watch);
        Ok(())
    }
}

/// Logs in to the first of the URL's hosts that allows it.
pub(super) fn login(address: &Address, watch: &Watch) -> Result<(Wire, Backend), Failure> {
    let timeout = address.connect_timeout.unwrap_or(CONNECT_TIMEOUT);
    let mut outcome = Err(Failure::connection("it has no usable URL"));
    for host in &address.hosts {
        outcome = outcome.or_else(|_| {
            let timeout = timeout.min(watch.remaining());
            login_at(address, host, timeout).map_err(|failure| match failure {
                Failure::Stopped => Failure::connection("the server did not answer in time"),
                other => other,
            })
        });
    }
    outcome
}

fn login_at(address: &Address, host: &Host, timeout: Duration) -> Result<(Wire, Backend), Failure> {
    let watch = &Watch::lasting(timeout);
    let mut wire = Wire::open(address, host, timeout, watch)?;
    let parameters = [
        ("user", address.user.as_str()),
        ("database", &address.database),
        ("options", address.options.as_deref().unwrap_or_default()),
        (
            "application_name",
            address.application_name.as_deref().unwrap_or("plaintool"),
        ),
        ("client_encoding", "UTF8"),
    ];
    let parameters = parameters
        .into_iter()
        .filter(|(_, value)| !value.is_empty());
    frontend::startup_message(parameters, &mut wire.output)?;
    authenticate(&mut wire, address, watch)?;

    let host = host.clone();
    let mut backend = Backend {
        host,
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
        Incoming::HugeRow(_) => Err(out_of_turn()),
    }
}

fn out_of_turn() -> Failure {
    Failure::connection("the server asks for a kind of login that is not supported")
}

fn authenticate(wire: &mut Wire, address: &Address, watch: &Watch) -> Result<(), Failure> {
    match exchange(wire, watch)? {
        Message::AuthenticationSasl(offer) => scram(wire, address, &offer, watch)?,
        _ if address.channel_binding == Some(true) => return Err(no_channel_binding()),
        Message::AuthenticationOk => return Ok(()),
        Message::AuthenticationCleartextPassword => {
            frontend::password_message(password(address)?, &mut wire.output)?;
        }
        Message::AuthenticationMd5Password(request) => {
            let hash = md5_hash(address.user.as_bytes(), password(address)?, request.salt());
            frontend::password_message(hash.as_bytes(), &mut wire.output)?;
        }
        _ => return Err(out_of_turn()),
    }
    match exchange(wire, watch)? {
        Message::AuthenticationOk => Ok(()),
        _ => Err(out_of_turn()),
    }
}

fn password(address: &Address) -> Result<&[u8], Failure> {
    let password = address.password.as_deref().map(str::as_bytes);
    password.ok_or_else(|| Failure::Login("it asks for a password, and the URL has none".into()))
}

fn no_channel_binding() -> Failure {
    Failure::connection("the URL requires channel binding, which this connection cannot do")
}

fn scram(
    wire: &mut Wire,
    address: &Address,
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
    let mut scram = ScramSha256::new(password(address)?, binding);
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
