//! Text as people save it.

use std::borrow::Cow;
use std::io::{self, Read as _};
use std::path::Path;

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

/// Reads UTF-8, or UTF-16 with a byte-order mark, from a file of at most `max_mebibytes`.
pub(crate) fn read(path: &Path, max_mebibytes: u64) -> io::Result<String> {
    let file = std::fs::File::open(path)?;
    let max_bytes = max_mebibytes << 20;
    if file.metadata()?.len() > max_bytes {
        let cause = format!("it may have at most {max_mebibytes} MiB");
        return Err(io::Error::other(cause));
    }
    let mut text = String::new();
    encoding_rs_io::DecodeReaderBytes::new(file.take(max_bytes)).read_to_string(&mut text)?;
    Ok(text)
}

/// With each accented letter as one character, as it is typed.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    ComposingNormalizerBorrowed::new_nfc().normalize(text)
}

/// With each accent as a character of its own, as macOS and some PDF tools save it.
pub(crate) fn decomposed(text: &str) -> Cow<'_, str> {
    DecomposingNormalizerBorrowed::new_nfd().normalize(text)
}
