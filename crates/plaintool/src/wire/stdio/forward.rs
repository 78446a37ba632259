//! The slow lane: hands a message to rmcp, and its messages to the outbox.

use std::{convert::Infallible, future::ready, sync::Arc};

use rmcp::{
    ErrorData, RoleServer, ServiceExt,
    model::{
        ClientJsonRpcMessage, ClientNotification, ClientRequest, GetExtensions,
        InitializeRequestParams, JsonRpcMessage, ServerJsonRpcMessage,
    },
    service::serve_directly,
    transport::Transport,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::{Connection, salvage::Salvage};
use crate::{
    Caller, Error,
    wire::{self, Handshake, handler::Handler, running::Entry},
};

/// rmcp's side of the connection. It starts with the first message after the handshake.
#[derive(Default)]
pub(super) struct Forwarder {
    service: Option<mpsc::Sender<ClientJsonRpcMessage>>,
    /// The legacy handshake as rmcp settled it, once there has been one.
    client: Option<InitializeRequestParams>,
}

impl Forwarder {
    pub fn session(&self) -> Option<Handshake> {
        self.client.as_ref().map(Handshake::of)
    }

    pub fn forward(&mut self, connection: &Arc<Connection>, line: &[u8]) {
        let mut record = None;
        let open = |message: &Value| {
            record = wire::open_record(&connection.engine, message, &Caller::default(), None)
        };
        let mut message = match parse(line, open) {
            Ok(message) => message,
            Err(error) => return refuse(connection, line, &error),
        };
        match &mut message {
            JsonRpcMessage::Request(request) => {
                request
                    .request
                    .extensions_mut()
                    .insert(connection.parcels.clone());
                let (id, pending) = (json!(request.id).to_string(), &connection.pending);
                if let Some(record) = &record {
                    request.request.extensions_mut().insert(record.clone());
                }
                if let Err(reason) = connection.admit() {
                    if let Some(record) = record {
                        record.close(Some(&Error::unavailable(reason)));
                    }
                    return connection.send_error(&id, &ErrorData::internal_error(reason, None));
                }
                // Of two requests with one id, rmcp would answer only the first.
                if !pending.wait_for_forwarded(&id) {
                    return connection.send_error(
                        &id,
                        &ErrorData::invalid_request(
                            "Another request with this id is under way.",
                            None,
                        ),
                    );
                }
                pending.insert(pending.ticket(), Entry::Forwarded(id), line.len());
                match request.request {
                    ClientRequest::InitializeRequest(_) => self.shake_hands(connection, message),
                    ClientRequest::DiscoverRequest(_)
                        if self.service.is_none() && self.client.is_none() =>
                    {
                        self.shake_hands(connection, message)
                    }
                    _ => self.send(connection, message),
                }
            }
            // rmcp reads a request with an id such as 1.5 as a notification.
            JsonRpcMessage::Notification(_) if Salvage::of(line).request_id().is_some() => {
                refuse(
                    connection,
                    line,
                    &ErrorData::invalid_request("The id must be a string or an integer.", None),
                );
            }
            JsonRpcMessage::Notification(notification) => {
                if let ClientNotification::CancelledNotification(cancelled) =
                    &notification.notification
                {
                    let id = json!(cancelled.params.request_id);
                    let _entered = connection.runtime.enter();
                    match connection.pending.remove_by_id(&id, |_| true) {
                        Some(Entry::Forwarded(_)) => self.send(connection, message),
                        Some(call) => call.cancel(),
                        None => {}
                    }
                } else if self.service.is_some() || self.client.is_some() {
                    self.send(connection, message);
                }
            }
            // Only a legacy client is ever asked anything.
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) if self.client.is_some() => {
                self.send(connection, message)
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {}
        }
    }

    /// Answers a client's opening request before any later one is read.
    fn shake_hands(&mut self, connection: &Arc<Connection>, handshake: ClientJsonRpcMessage) {
        let (_, channel) = Channel::new(connection, handshake);
        let handler = Handler::new(connection.engine.clone(), true);
        let service = connection.runtime.block_on(handler.serve(channel));
        let client = service.ok().and_then(|service| service.peer().peer_info());
        // rmcp settles on one era, so what follows a handshake gets a service of its own.
        *self = Self {
            service: None,
            client: client.map(Arc::unwrap_or_clone),
        };
    }

    fn send(&mut self, connection: &Arc<Connection>, message: ClientJsonRpcMessage) {
        self.service.take_if(|service| service.is_closed());
        if let Some(service) = &self.service {
            let _ = service.blocking_send(message);
            return;
        }
        let (sender, channel) = Channel::new(connection, message);
        self.service = Some(sender);
        let (handler, client) = (
            Handler::new(connection.engine.clone(), true),
            self.client.clone(),
        );
        connection.runtime.spawn(async move {
            let service = match client {
                Some(_) => Ok(serve_directly(handler, channel, client)),
                None => handler.serve(channel).await,
            };
            if let Ok(service) = service {
                let _ = service.waiting().await;
            }
        });
    }
}

/// `look` sees the message, even if rmcp cannot take it.
fn parse(line: &[u8], look: impl FnOnce(&Value)) -> Result<ClientJsonRpcMessage, ErrorData> {
    let mut message: Value = serde_json::from_slice(&plaintool_schema::surrogates::mend_bytes(
        line,
    ))
    .map_err(|error| {
        ErrorData::parse_error(format!("The message is not valid JSON: {error}."), None)
    })?;
    if message.is_array() {
        return Err(ErrorData::invalid_request(
            "Batches are not supported; send one message on each line.",
            None,
        ));
    }
    wire::drop_null_params(&mut message);
    look(&message);
    ClientJsonRpcMessage::deserialize(&message).map_err(|_| {
        ErrorData::invalid_request("The message is not a valid JSON-RPC 2.0 request.", None)
    })
}

/// Answers each request in a line that rmcp cannot take.
fn refuse(connection: &Connection, line: &[u8], error: &ErrorData) {
    match serde_json::from_slice::<Vec<&serde_json::value::RawValue>>(line) {
        Ok(batch) => batch
            .iter()
            .for_each(|message| connection.refuse(Salvage::of(message.get().as_bytes()), error)),
        Err(_) => connection.refuse(Salvage::of(line), error),
    }
}

struct Channel {
    incoming: mpsc::Receiver<ClientJsonRpcMessage>,
    connection: Arc<Connection>,
}

impl Channel {
    /// A channel that brings rmcp this message, and then those that are given to the sender.
    fn new(
        connection: &Arc<Connection>,
        first: ClientJsonRpcMessage,
    ) -> (mpsc::Sender<ClientJsonRpcMessage>, Self) {
        let (sender, incoming) = mpsc::channel(64);
        let _ = sender.try_send(first);
        let connection = connection.clone();
        (
            sender,
            Self {
                incoming,
                connection,
            },
        )
    }
}

impl Transport<RoleServer> for Channel {
    type Error = Infallible;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Infallible>> + Send + 'static {
        let answered = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_) => None,
        };
        let Connection {
            outbox, pending, ..
        } = &*self.connection;
        let json = serde_json::to_vec(&message).expect("rmcp's messages are JSON");
        let json = self.connection.parcels.unwrap(&json, false).unwrap_or(json);
        let write = |out: &mut Vec<u8>| out.extend_from_slice(&json);
        match answered {
            Some(id) => outbox.send_if(
                || pending.remove_by_id(&json!(id), |entry| matches!(entry, Entry::Forwarded(_))),
                |_, out| write(out),
            ),
            None => outbox.send(write),
        }
        ready(Ok(()))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
