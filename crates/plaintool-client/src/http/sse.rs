//! Reads a stream of server-sent events.

use std::io::{self, BufRead, BufReader, Read};

use crate::message::{MAX_MESSAGE_BYTES, too_large};

#[derive(Debug, Default, PartialEq)]
pub(super) struct ServerEvent {
    pub(super) name: Vec<u8>,
    pub(super) data: Vec<u8>,
}

pub(super) struct EventStream<R>(BufReader<R>);

impl<R: Read> EventStream<R> {
    pub(super) fn new(body: R) -> Self {
        Self(BufReader::new(body))
    }

    /// The next event that has data, or `None` at the end of the stream.
    pub(super) fn next_event(&mut self) -> io::Result<Option<ServerEvent>> {
        let mut event = ServerEvent::default();
        let mut line = Vec::new();
        loop {
            line.clear();
            let room = MAX_MESSAGE_BYTES - event.data.len();
            match self
                .0
                .by_ref()
                .take(room as u64)
                .read_until(b'\n', &mut line)?
            {
                length if length == room => return Err(io::Error::other(too_large())),
                0 => return Ok(None),
                _ => {}
            }
            if let Some(name) = line.strip_prefix(b"event:") {
                event.name = name.trim_ascii().to_vec();
            } else if let Some(data) = line.strip_prefix(b"data:") {
                event.data.extend(data.trim_ascii());
                event.data.push(b'\n');
            } else if line.trim_ascii().is_empty() {
                if event.data.pop().is_some() {
                    return Ok(Some(event));
                }
                event.name.clear();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_empty_events_are_skipped_and_data_lines_are_joined() {
        let text = ": keep alive\r\n\r\nevent: ping\n\nid: 1\ndata: {\r\ndata:}\r\n\r\ndata: cut";
        let mut stream = EventStream::new(text.as_bytes());
        let expected = ServerEvent {
            name: Vec::new(),
            data: b"{\n}".to_vec(),
        };
        assert_eq!(stream.next_event().unwrap(), Some(expected));
        assert_eq!(stream.next_event().unwrap(), None);
    }
}
