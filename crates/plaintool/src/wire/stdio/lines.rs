//! Splits the input into lines, in bounded memory.

use std::io::{ErrorKind, Read};

use super::salvage::Salvage;

const READ_BYTES: usize = 64 << 10;

pub(super) struct Lines<R> {
    input: R,
    /// Input is in `start..end`, and has no line end before `searched`.
    buffer: Vec<u8>,
    start: usize,
    searched: usize,
    end: usize,
    limit: usize,
    /// Set while the rest of a line that is over the limit goes by.
    skipping: Option<Salvage>,
    ended: bool,
}

pub(super) enum Next<'a> {
    /// A line, without the white space and byte-order mark around it.
    Line(&'a [u8]),
    /// A line over the limit has gone by.
    TooLong(Salvage),
    /// Call [`Lines::fill`], which may wait.
    NeedsInput,
    End,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R, limit: usize) -> Self {
        Self {
            input,
            buffer: vec![0; READ_BYTES],
            start: 0,
            searched: 0,
            end: 0,
            limit,
            skipping: None,
            ended: false,
        }
    }

    pub fn next(&mut self) -> Next<'_> {
        let line_end = memchr::memchr(b'\n', &self.buffer[self.searched..self.end])
            .map(|at| self.searched + at);
        let stop = line_end.unwrap_or(self.end);
        let piece = self.start..stop;
        self.searched = self.end.min(stop + 1);
        if piece.len() > self.limit {
            self.skipping.get_or_insert_default();
        }
        if let Some(salvage) = &mut self.skipping {
            salvage.read(&self.buffer[piece.clone()]);
            self.start = self.searched;
        }
        if line_end.is_none() && !self.ended {
            return Next::NeedsInput;
        }
        self.start = self.searched;
        match self.skipping.take() {
            Some(salvage) => Next::TooLong(salvage),
            None if line_end.is_none() && piece.is_empty() => Next::End,
            None => {
                let line = self.buffer[piece].trim_ascii();
                Next::Line(
                    line.strip_prefix("\u{feff}".as_bytes())
                        .unwrap_or(line)
                        .trim_ascii_start(),
                )
            }
        }
    }

    /// Waits for more input.
    pub fn fill(&mut self) {
        let was_full = self.end == self.buffer.len();
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.searched, self.end, self.start) =
                (self.searched - self.start, self.end - self.start, 0);
        }
        if self.end == 0 && self.buffer.len() > READ_BYTES {
            self.buffer = vec![0; READ_BYTES];
        } else if was_full {
            let wanted = (self.end + 1).next_multiple_of(READ_BYTES);
            self.buffer.resize(wanted.max(self.buffer.len()), 0);
        }
        match self.input.read(&mut self.buffer[self.end..]) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => self.ended = true,
            Ok(count) => self.end += count,
        }
    }
}
