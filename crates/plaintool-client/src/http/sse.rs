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
    is_after_cr: bool,
    /// The id of the last whole event, after which the stream can be resumed.
    pub(super) last_id: Option<Vec<u8>>,
    /// How long the server wants a client to wait before it resumes.
    pub(super) retry: Option<Duration>,
}

impl<R: Read> EventStream<R> {
    pub(super) fn new(body: R) -> Self {
        Self {
            body: BufReader::new(body),
            is_after_cr: false,
            last_id: None,
            retry: None,
        }
    }

    /// Goes on with the body of another response.
    pub(super) fn resume(&mut self, body: R) {
        self.body = BufReader::new(body);
    }

    /// Reads a line of less than `room` bytes, which ends in LF, CRLF or CR. False at the end.
    fn read_line(&mut self, line: &mut Vec<u8>, room: usize) -> io::Result<bool> {
        line.clear();
        if std::mem::take(&mut self.is_after_cr) && self.body.fill_buf()?.starts_with(b"\n") {
            self.body.consume(1);
        }
        loop {
            let chunk = self.body.fill_buf()?;
            let end = chunk.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
            let length = end.map_or(chunk.len(), |end| end + 1);
            line.extend(&chunk[..length]);
            self.body.consume(length);
            if line.len() >= room {
                return Err(io::Error::other(too_large()));
            }
            if end.is_some() || length == 0 {
                self.is_after_cr = line.ends_with(b"\r");
                return Ok(end.is_some());
            }
        }
    }

    /// The next event that has data, or `None` at the end of the stream.
    pub(super) fn next_event(&mut self) -> io::Result<Option<ServerEvent>> {
        let mut event = ServerEvent::default();
        let mut id = None;
        let mut line = Vec::new();
        loop {
            if !self.read_line(&mut line, MAX_MESSAGE_BYTES - event.data.len())? {
                return Ok(None);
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

    #[test]
    fn a_line_may_end_in_a_carriage_return() {
        let mut stream = EventStream::new(&b"event: message\rdata: 1\r\r"[..]);
        assert_eq!(stream.next_event().unwrap().unwrap().data, b"1");
    }
}
