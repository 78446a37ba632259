//! Arrays to and from PostgreSQL's text format, as in `{1,NULL,"a b"}`.

use serde_json::Value;

use crate::placeholders::plain_text;

pub(super) fn to_text(items: &[Value]) -> String {
    let element = |item: &Value| match item {
        Value::Null => "NULL".into(),
        Value::Array(inner) => to_text(inner),
        other => format!(
            "\"{}\"",
            plain_text(other).replace('\\', "\\\\").replace('"', "\\\"")
        ),
    };
    let elements: Vec<_> = items.iter().map(element).collect();
    format!("{{{}}}", elements.join(","))
}

/// An array that the server wrote, as a JSON list. Bounds such as `[0:1]=` are dropped, as by
/// `to_json`.
pub(super) fn to_json(text: &str, write: impl Fn(Option<&str>, &mut Vec<u8>)) -> Option<Vec<u8>> {
    let mut rest = &text[text.find('{')?..];
    let mut out = Vec::with_capacity(text.len());
    while let Some(first) = rest.bytes().next() {
        let mut length = 1;
        match first {
            b'{' => out.push(b'['),
            b'}' => out.push(b']'),
            b',' => out.push(b','),
            b'"' => {
                let unquoted;
                (unquoted, length) = unquote(rest)?;
                write(Some(&unquoted), &mut out);
            }
            _ => {
                length = rest.find([',', '}'])?;
                write(
                    Some(&rest[..length]).filter(|word| *word != "NULL"),
                    &mut out,
                );
            }
        }
        rest = &rest[length..];
    }
    Some(out)
}

/// The quoted element that `text` starts with, and how many bytes it takes up.
fn unquote(text: &str) -> Option<(String, usize)> {
    let mut unquoted = String::new();
    let mut characters = text.char_indices().skip(1);
    loop {
        match characters.next()? {
            (at, '"') => return Some((unquoted, at + 1)),
            (_, '\\') => unquoted.push(characters.next()?.1),
            (_, character) => unquoted.push(character),
        }
    }
}
