//! Half a surrogate pair, such as `"\ud83d"`, which JavaScript writes when it cuts an emoji in two.
//!
//! JSON allows it and a Rust string cannot hold it. Neither `serde_json` nor `jsonc-parser` has a
//! way to read it as text, so the escape is replaced before they see it.

use std::borrow::Cow;

const ESCAPE_BYTES: usize = br"\ud83d".len();
const REPLACEMENT: &str = r"\ufffd";

/// JSON text with U+FFFD for each half of a pair. Every byte keeps its offset.
pub fn mend(json: &str) -> Cow<'_, str> {
    replace(json, |_| REPLACEMENT.to_owned())
}

/// The same, for bytes that may not be UTF-8.
pub fn mend_bytes(json: &[u8]) -> Cow<'_, [u8]> {
    let mut mended = Cow::Borrowed(json);
    for at in halves(json) {
        mended.to_mut()[at..at + ESCAPE_BYTES].copy_from_slice(REPLACEMENT.as_bytes());
    }
    mended
}

/// JSON text in which each half of a pair is what `with` makes of its four digits.
pub fn replace(json: &str, with: impl Fn(&str) -> String) -> Cow<'_, str> {
    let mut replaced = String::new();
    let mut copied = 0;
    for at in halves(json.as_bytes()) {
        replaced += &json[copied..at];
        copied = at + ESCAPE_BYTES;
        replaced += &with(&json[at + 2..copied]);
    }
    match copied {
        0 => json.into(),
        _ => (replaced + &json[copied..]).into(),
    }
}

/// Where each half that stands alone starts.
fn halves(json: &[u8]) -> impl Iterator<Item = usize> {
    let unit = move |at: usize| {
        let digits = json.get(at..at + ESCAPE_BYTES)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut next = 0;
    memchr::memchr_iter(b'\\', json).filter(move |&at| {
        if at < next {
            return false;
        }
        next = at + 2;
        match (unit(at), unit(at + ESCAPE_BYTES)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => {
                next = at + 2 * ESCAPE_BYTES;
                false
            }
            (first, _) => matches!(first, Some(0xD800..=0xDFFF)),
        }
    })
}
