//! Text as people save it.

use std::borrow::Cow;
use std::io::{self, BufRead, Cursor, Read, Seek};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

/// How much text, from the lines that are not ASCII, an encoding is judged by.
const SAMPLE_BYTES: usize = 8 << 10;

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
    let mut sample = Vec::new();
    while sample.len() < SAMPLE_BYTES {
        let chunk = text.fill_buf()?;
        if chunk.is_empty() {
            break;
        }
        let ascii = Encoding::ascii_valid_up_to(chunk);
        let is_all = ascii == chunk.len();
        if !is_all {
            // The detector weighs a letter by those before it.
            sample.extend(&chunk[ascii.saturating_sub(2)..ascii]);
        }
        text.consume(ascii);
        if !is_all {
            let mut rest = text.by_ref().take(SAMPLE_BYTES as u64);
            rest.read_until(b'\n', &mut sample)?;
        }
    }
    text.rewind()?;
    if is_mostly_utf8(&sample) {
        return Ok(UTF_8);
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, sample.len() < SAMPLE_BYTES);
    Ok(detector.guess(None, Utf8Detection::Allow))
}

/// One broken byte in a log would turn the detector against all the others. Older encodings
/// seldom make a valid character by chance, and hardly ever a valid line.
fn is_mostly_utf8(sample: &[u8]) -> bool {
    let lines = || {
        sample
            .split(|byte| *byte == b'\n')
            .filter(|line| !line.is_ascii())
    };
    let valid_lines = lines().filter(|line| str::from_utf8(line).is_ok()).count();
    let chunks = || sample.utf8_chunks();
    let letters = chunks().flat_map(|chunk| chunk.valid().chars());
    let faults = chunks().filter(|chunk| !chunk.invalid().is_empty());
    valid_lines * 4 >= lines().count()
        || letters.filter(|letter| !letter.is_ascii()).count() > faults.count() * 2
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
