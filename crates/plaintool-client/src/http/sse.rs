//! Reads a stream of server-sent events.

use std::io::{self, BufRead, BufReader, Read};
use std::time::Duration;

use crate::message::{MAX_MESSAGE_BYTES, too_large};

#[derive(Debug, Default, PartialEq)]
pub(super) struct ServerEvent {
    pub(super) name: Vec<u8>,
    pub(super) data: Vec<u8>,
}

pub(super) struct EventStream<R> {
    body: BufReader<R>,
    /// The id of the last whole event, after which the stream can be resumed.
    pub(super) last_id: Option<Vec<u8>>,
    /// How long the server wants a client to wait before it resumes.
    pub(super) retry: Option<Duration>,
}

impl<R: Read> EventStream<R> {
    pub(super) fn new(body: R) -> Self {
        Self {
            body: BufReader::new(body),
            last_id: None,
            retry: None,
        }
    }

    /// Goes on with the body of another response.
    pub(super) fn resume(&mut self, body: R) {
        self.body = BufReader::new(body);
    }

    /// The next event that has data, or `None` at the end of the stream.
    pub(super) fn next_event(&mut self) -> io::Result<Option<ServerEvent>> {
        let mut event = ServerEvent::default();
        let mut id = None;
        let mut line = Vec::new();
        loop {
            line.clear();
            let room = MAX_MESSAGE_BYTES - event.data.len();
            match self
                .body
                .by_ref()
                .take(room as u64)
                .read_until(b'\n', &mut line)?
            {
                length if length == room => return Err(io::Error::other(too_large())),
                0 => return Ok(None),
                _ => {}
            }
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
            if let Some(name) = line.strip_prefix(b"event:") {
                event.name = name.trim_ascii().to_vec();
            } else if let Some(data) = line.strip_prefix(b"data:") {
                event.data.extend(data.trim_ascii());
                event.data.push(b'\n');
            } else if let Some(value) = line.strip_prefix(b"id:") {
                id = Some(value.trim_ascii().to_vec());
            } else if let Some(value) = line.strip_prefix(b"retry:") {
                let milliseconds = String::from_utf8_lossy(value).trim().parse().ok();
                self.retry = milliseconds.map(Duration::from_millis).or(self.retry);
            } else if line.trim_ascii().is_empty() {
                if let Some(id) = id.take() {
                    self.last_id = (!id.is_empty()).then_some(id);
                }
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
        let text = ": keep alive\r\n\r\nevent: ping\n\nid: 1\ndata: {\r\ndata:}\r\n\r\nretry: 5\nid: 2\ndata: cut";
        let mut stream = EventStream::new(text.as_bytes());
        let expected = ServerEvent {
            name: Vec::new(),
            data: b"{\n}".to_vec(),
        };
        assert_eq!(stream.next_event().unwrap(), Some(expected));
        assert_eq!(stream.next_event().unwrap(), None);
        assert_eq!(stream.last_id.as_deref(), Some(&b"1"[..]));
        assert_eq!(stream.retry, Some(Duration::from_millis(5)));
    }
}
