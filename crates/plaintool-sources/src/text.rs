//! Text as people save it.

use std::borrow::Cow;
use std::io::{self, BufRead, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

/// How much text, from the first line that is not ASCII, an encoding is judged by.
const SAMPLE_BYTES: u64 = 8 << 10;

/// Reads a file of at most `max_mebibytes`.
pub(crate) fn read(path: &Path, max_mebibytes: u64) -> io::Result<String> {
    let file = std::fs::File::open(path)?;
    let max_bytes = max_mebibytes << 20;
    if file.metadata()?.len() > max_bytes {
        let cause = format!("it may have at most {max_mebibytes} MiB");
        return Err(io::Error::other(cause));
    }
    read_from(file.take(max_bytes))
}

/// Reads all of a text, in whatever encoding it has.
pub(crate) fn read_from(mut reader: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    let encoding = encoding_of(&mut Cursor::new(&bytes))?;
    Ok(encoding.decode(&bytes).0.into())
}

/// The encoding of a text, as a browser would judge it. Leaves the reader after any byte-order mark.
pub(crate) fn encoding_of(text: &mut (impl BufRead + Seek)) -> io::Result<&'static Encoding> {
    if let Some((encoding, length)) = Encoding::for_bom(text.fill_buf()?) {
        text.consume(length);
        return Ok(encoding);
    }
    let mut ascii = 0;
    while let length @ 1.. = Encoding::ascii_valid_up_to(text.fill_buf()?) {
        text.consume(length);
        ascii += length as u64;
    }
    // The detector weighs a letter by those before it.
    text.seek(SeekFrom::Start(ascii.saturating_sub(2)))?;
    let mut sample = Vec::new();
    text.by_ref().take(SAMPLE_BYTES).read_to_end(&mut sample)?;
    text.rewind()?;
    // The detector is slow, and one broken byte in a log would turn it against all the others.
    let line = sample
        .get(2..)
        .and_then(|rest| rest.iter().position(|byte| *byte == b'\n'));
    let line = &sample[..line.map_or(sample.len(), |end| end + 2)];
    let is_cut = |error: std::str::Utf8Error| {
        error.error_len().is_none() && line.len() as u64 == SAMPLE_BYTES
    };
    if str::from_utf8(line).err().is_none_or(is_cut) {
        return Ok(UTF_8);
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, (sample.len() as u64) < SAMPLE_BYTES);
    Ok(detector.guess(None, Utf8Detection::Allow))
}

/// Turns text in an encoding into UTF-8. What is UTF-8 already passes byte for byte.
pub(crate) fn decode(reader: impl Read, encoding: &'static Encoding) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding((encoding != UTF_8).then_some(encoding))
        .bom_sniffing(false)
        .build(reader)
}

/// With each accented letter as one character, as it is typed.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    ComposingNormalizerBorrowed::new_nfc().normalize(text)
}

/// With each accent as a character of its own, as macOS and some PDF tools save it.
pub(crate) fn decomposed(text: &str) -> Cow<'_, str> {
    DecomposingNormalizerBorrowed::new_nfd().normalize(text)
}
