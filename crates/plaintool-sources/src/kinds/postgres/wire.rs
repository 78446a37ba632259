//! A socket to a PostgreSQL server, carrying whole messages.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, BytesMut};
use postgres_protocol::message::backend::{Header, Message};
use postgres_protocol::message::frontend;
use rustls::{ClientConnection, StreamOwned};
use socket2::{SockRef, TcpKeepalive};

use super::address::{Address, Host, Keepalive, SslMode};
use super::errors::Failure;
use super::tls;
use crate::sql::Watch;

/// How often a wait for the server looks at the watch.
const POLL: Duration = Duration::from_millis(20);
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);
pub(super) const TLS_FAILED: &str = "TLS failed";
/// A longer row, error or notice is passed over without being held in memory.
const MAX_MESSAGE_BYTES: usize = 16 << 20;

trait Stream: Read + Write + Send {}
impl<T: Read + Write + Send> Stream for T {}

pub(super) enum Incoming {
    Message(Message),
    /// A message that was too long to keep.
    Huge {
        tag: u8,
        bytes: usize,
    },
}

pub(super) struct Wire {
    stream: Box<dyn Stream>,
    /// Messages that `send` has yet to write.
    pub output: BytesMut,
    input: BytesMut,
    chunk: Box<[u8]>,
    /// What a login can be tied to, over TLS.
    pub end_point_hash: Option<Vec<u8>>,
}

impl Wire {
    pub fn open(
        address: &Address,
        host: &Host,
        mode: SslMode,
        watch: &Watch,
    ) -> Result<Self, Failure> {
        if host.is_socket() {
            return Ok(Self::over(open_socket(host)?, None));
        }
        let mut tcp = open_tcp(host, watch.remaining())?;
        keep_alive(&tcp, &address.keepalive)?;
        if mode == SslMode::Disable || !offers_tls(&mut tcp, watch)? {
            if mode > SslMode::Prefer {
                return Err(Failure::connection(
                    "the server does not offer TLS; add sslmode=disable to the URL if the network is trusted",
                ));
            }
            return Ok(Self::over(Box::new(tcp), None));
        }

        let config = tls::config(address, mode).map_err(Failure::connection)?;
        let name = host.name.clone().try_into().map_err(Failure::connection)?;
        let mut session =
            ClientConnection::new(Arc::new(config), name).map_err(Failure::connection)?;
        while session.is_handshaking() {
            patiently(watch, || session.complete_io(&mut tcp)).map_err(|failure| match failure {
                Failure::Connection(cause) => Failure::Connection(format!(
                    "{TLS_FAILED}: {cause}; for a private authority add sslrootcert=FILE to the URL, \
                     or sslmode=require to encrypt without verifying"
                )),
                other => other,
            })?;
        }
        let certificate = session.peer_certificates().and_then(<[_]>::first);
        let hash = certificate.and_then(|certificate| tls::end_point_hash(certificate));
        Ok(Self::over(Box::new(StreamOwned::new(session, tcp)), hash))
    }

    fn over(stream: Box<dyn Stream>, end_point_hash: Option<Vec<u8>>) -> Self {
        Self {
            stream,
            output: BytesMut::new(),
            input: BytesMut::new(),
            chunk: vec![0; 32 << 10].into(),
            end_point_hash,
        }
    }

    pub fn send(&mut self) -> Result<(), Failure> {
        let sent = self.stream.write_all(&self.output);
        self.output.clear();
        Ok(sent.and_then(|()| self.stream.flush())?)
    }

    pub fn receive(&mut self, watch: &Watch) -> Result<Incoming, Failure> {
        loop {
            if let Some(header) = Header::parse(&self.input)? {
                let length = usize::try_from(header.len()).map_err(Failure::connection)? + 1;
                if length > MAX_MESSAGE_BYTES {
                    if !b"DEN".contains(&header.tag()) {
                        return Err(Failure::connection(
                            "the reply is not one that PostgreSQL would send",
                        ));
                    }
                    self.pass_over(length, watch)?;
                    return Ok(Incoming::Huge {
                        tag: header.tag(),
                        bytes: length,
                    });
                }
                if let Some(message) = Message::parse(&mut self.input)? {
                    return Ok(Incoming::Message(message));
                }
            }
            self.fill(watch)?;
        }
    }

    fn pass_over(&mut self, mut length: usize, watch: &Watch) -> Result<(), Failure> {
        while self.input.len() < length {
            length -= self.input.len();
            self.input.clear();
            self.fill(watch)?;
        }
        self.input.advance(length);
        Ok(())
    }

    fn fill(&mut self, watch: &Watch) -> Result<(), Failure> {
        let count = patiently(watch, || self.stream.read(&mut self.chunk))?;
        if count == 0 {
            return Err(Failure::connection("the server closed the connection"));
        }
        self.input.extend_from_slice(&self.chunk[..count]);
        Ok(())
    }
}

/// Repeats a read that times out, until the watch is over.
fn patiently<T>(watch: &Watch, mut read: impl FnMut() -> io::Result<T>) -> Result<T, Failure> {
    while !watch.is_over() {
        match read() {
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
                ) => {}
            result => return Ok(result?),
        }
    }
    Err(Failure::Stopped)
}

fn open_tcp(host: &Host, timeout: Duration) -> io::Result<TcpStream> {
    let mut opened = Err(io::Error::other("the host's name has no address"));
    let name = host
        .address
        .map_or(host.name.clone(), |address| address.to_string());
    for socket in (name, host.port).to_socket_addrs()? {
        opened = opened.or_else(|_| TcpStream::connect_timeout(&socket, timeout));
    }
    let tcp = opened?;
    tcp.set_nodelay(true)?;
    tcp.set_read_timeout(Some(POLL))?;
    tcp.set_write_timeout(Some(WRITE_TIMEOUT))?;
    Ok(tcp)
}

fn keep_alive(tcp: &TcpStream, settings: &Keepalive) -> io::Result<()> {
    if settings.is_off {
        return Ok(());
    }
    let mut keepalive = TcpKeepalive::new();
    if let Some(idle) = settings.idle {
        keepalive = keepalive.with_time(idle);
    }
    if let Some(interval) = settings.interval {
        keepalive = keepalive.with_interval(interval);
    }
    if let Some(count) = settings.count {
        keepalive = keepalive.with_retries(count);
    }
    let socket = SockRef::from(tcp);
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(settings.user_timeout)?;
    socket.set_tcp_keepalive(&keepalive)
}

#[cfg(unix)]
fn open_socket(host: &Host) -> io::Result<Box<dyn Stream>> {
    let socket = std::os::unix::net::UnixStream::connect(host.socket())?;
    socket.set_read_timeout(Some(POLL))?;
    socket.set_write_timeout(Some(WRITE_TIMEOUT))?;
    Ok(Box::new(socket))
}

#[cfg(not(unix))]
fn open_socket(_: &Host) -> io::Result<Box<dyn Stream>> {
    Err(io::Error::other("this system has no Unix sockets"))
}

fn offers_tls(tcp: &mut TcpStream, watch: &Watch) -> Result<bool, Failure> {
    let mut request = BytesMut::new();
    frontend::ssl_request(&mut request);
    tcp.write_all(&request)?;
    // Exactly one byte, so that nothing sent in the clear can pass as part of the session.
    let mut answer = [0];
    patiently(watch, || tcp.read_exact(&mut answer))?;
    Ok(answer == *b"S")
}
