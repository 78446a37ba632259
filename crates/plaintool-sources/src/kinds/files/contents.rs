//! A file's text, from any line or offset on.
//!
//! A file is read through once before any of it is given out. That survey finds its encoding and
//! any credential in it, and marks places from which a later page can start.

use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::sync::Arc;

use cap_std::fs::Dir;
use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use plaintool::Context;
use plaintool_secrets::FileKind;

use super::recent::{Recent, version};
use crate::text;

const BLOCK_BYTES: u64 = 64 << 10;
/// A file up to this size is held in memory, and surveyed again for each page.
const SMALL_BYTES: u64 = 128 << 10;
/// How much of the start of a file shows whether it is text.
const HEAD_BYTES: u64 = 8 << 10;
/// How much of one block is screened again with the next, for a credential that lies across them.
const OVERLAP_BYTES: usize = 2 << 10;

pub(super) enum Contents {
    Text(Text),
    Binary,
    Credentials,
}

pub(super) struct Text {
    bytes: Box<dyn Bytes>,
    survey: Arc<Survey>,
    /// Changes when the file does.
    pub version: String,
}

trait Bytes: BufRead + Seek {}
impl<T: BufRead + Seek> Bytes for T {}

pub(super) struct Survey {
    encoding: &'static Encoding,
    /// LF, unless the file has only CRs, as Excel's "CSV (Macintosh)" does.
    line_end: u8,
    holds_credentials: bool,
    /// Each with its place in the file's own bytes.
    marks: Vec<(Place, u64)>,
}

/// A place in the text, once that is UTF-8.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub offset: u64,
    pub line: u64,
}

impl Contents {
    /// With a `kind`, the text is screened for the credentials that such a file may hold.
    pub fn open(
        folder: &Dir,
        path: &str,
        kind: Option<FileKind>,
        surveys: &Recent<Survey>,
        context: &Context,
    ) -> io::Result<Self> {
        let mut file = folder.open(path)?;
        let metadata = file.metadata()?;
        let version = version(path, &metadata);
        let is_small = metadata.len() <= SMALL_BYTES;
        let mut bytes: Box<dyn Bytes> = if is_small {
            let mut whole = Vec::with_capacity(metadata.len() as usize + 1);
            file.read_to_end(&mut whole)?;
            Box::new(Cursor::new(whole))
        } else {
            let file = Watched(file, context.clone());
            Box::new(BufReader::with_capacity(BLOCK_BYTES as usize, file))
        };
        let survey = match surveys.get(&version) {
            Some(survey) => survey,
            None if is_binary(&mut bytes)? => return Ok(Self::Binary),
            None => Arc::new(Survey::take(&mut bytes, kind)?),
        };
        if !is_small {
            surveys.keep(path, version.clone(), &survey);
        }
        Ok(match survey.holds_credentials {
            true => Self::Credentials,
            false => Self::Text(Text {
                bytes,
                survey,
                version,
            }),
        })
    }
}

impl Text {
    pub fn encoding(&self) -> &'static Encoding {
        self.survey.encoding
    }

    pub fn line_end(&self) -> u8 {
        self.survey.line_end
    }

    /// Reads on from an offset or the start of a line, whichever comes first, and says where that is.
    pub fn start_at(mut self, offset: u64, line: u64) -> io::Result<(Place, impl BufRead)> {
        let marks = &self.survey.marks;
        let usable = marks.partition_point(|(mark, _)| mark.offset <= offset && mark.line < line);
        let (mut place, position) = marks[usable.saturating_sub(1)];
        self.bytes.seek(SeekFrom::Start(position))?;
        let mut reader = BufReader::new(text::decode(self.bytes, self.survey.encoding));
        while place.offset < offset && place.line < line {
            let room = usize::try_from(offset - place.offset).unwrap_or(usize::MAX);
            let chunk = reader.fill_buf()?;
            let chunk = &chunk[..chunk.len().min(room)];
            if chunk.is_empty() {
                break;
            }
            let line_end = chunk.iter().position(|byte| *byte == self.survey.line_end);
            let length = line_end.map_or(chunk.len(), |end| end + 1);
            reader.consume(length);
            place.offset += length as u64;
            place.line += u64::from(line_end.is_some());
        }
        Ok((place, reader))
    }
}

impl Survey {
    fn take(bytes: &mut (impl BufRead + Seek), kind: Option<FileKind>) -> io::Result<Self> {
        let encoding = text::encoding_of(bytes)?;
        let mut position = bytes.stream_position()?;
        let mut place = Place { offset: 0, line: 1 };
        let mut survey = Self {
            encoding,
            line_end: b'\n',
            holds_credentials: false,
            marks: vec![(place, position)],
        };
        let mut decoder = encoding.new_decoder_without_bom_handling();
        let mut block = Vec::new();
        let mut window = String::new();
        loop {
            block.clear();
            let length = bytes.by_ref().take(BLOCK_BYTES).read_to_end(&mut block)?;
            let is_last = (length as u64) < BLOCK_BYTES;
            let carried = window.len();
            window.reserve(decoder.max_utf8_buffer_length(length).unwrap_or(length));
            let _ = decoder.decode_to_string(&block, &mut window, is_last);

            let new = &window[carried..];
            if place.offset == 0 && new.trim_end().contains('\r') && !new.contains('\n') {
                survey.line_end = b'\r';
            }
            let line_end = char::from(survey.line_end);
            let lines_end = new.rfind(line_end).filter(|_| !is_last);
            let screened = lines_end.map_or(window.len(), |end| carried + end);
            survey.holds_credentials = kind
                .is_some_and(|kind| kind.holds_credentials(&window[..screened], place.offset == 0));
            if is_last || survey.holds_credentials {
                return Ok(survey);
            }

            position += length as u64;
            // UTF-8 is given out byte for byte, even where it is broken.
            place.offset += if encoding == UTF_8 { length } else { new.len() } as u64;
            place.line += new.matches(line_end).count() as u64;
            // In no encoding does such a byte leave a character unfinished.
            let is_between_characters =
                block[length - 1 - usize::from(encoding == UTF_16BE)] < b'0';
            if is_between_characters || encoding == UTF_8 || encoding.is_single_byte() {
                survey.marks.push((place, position));
            }
            window.drain(..window.floor_char_boundary(screened.saturating_sub(OVERLAP_BYTES)));
        }
    }
}

/// A crash or a rotation leaves runs of NULs in a log, which is text all the same. A binary file
/// has them in its first line, or among other control characters.
fn is_binary(bytes: &mut (impl BufRead + Seek)) -> io::Result<bool> {
    let start = bytes.fill_buf()?;
    if Encoding::for_bom(start).is_some() {
        return Ok(false);
    }
    let has_hole = start.starts_with(&[0; 2]);
    while let zeros @ 1.. = bytes
        .fill_buf()?
        .iter()
        .take_while(|byte| has_hole && **byte == 0)
        .count()
    {
        bytes.consume(zeros);
    }
    let mut head = Vec::new();
    bytes.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    bytes.rewind()?;
    let is_control = |byte: &u8| matches!(byte, 1..=6 | 14..=26 | 28..=31);
    let is_broken = match head.iter().position(|byte| *byte == 0) {
        Some(nul) => !head[..nul].contains(&b'\n') || head.iter().any(is_control),
        None => has_hole && head.is_empty(),
    };
    Ok(is_broken || head.starts_with(b"%PDF-"))
}

/// Stops the reading of a long file when the call ends.
struct Watched<R>(R, Context);

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.is_cancelled() {
            return Err(io::Error::other("time ran out"));
        }
        self.0.read(buffer)
    }
}

impl<R: Seek> Seek for Watched<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}
