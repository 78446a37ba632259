//! The result of `tools/call` as bytes. Both lanes use these.

use crate::{Result, define::Output};

/// Appends the members of the result object, without its braces.
pub(super) fn write_members(outcome: &Result<Output>, out: &mut Vec<u8>) {
    out.extend_from_slice(br#""content":[{"type":"text","text":""#);
    match outcome {
        Ok(Output { json, content }) => {
            out.reserve(json.len() * 5 / 2 + 64);
            write_escaped(json.as_bytes(), out);
            out.extend_from_slice(br#""}"#);
            for block in content {
                out.push(b',');
                out.extend_from_slice(block.to_wire().to_string().as_bytes());
            }
            out.extend_from_slice(br#"],"structuredContent":"#);
            out.extend_from_slice(json.as_bytes());
            out.extend_from_slice(br#","isError":false"#);
        }
        // No `structuredContent`: clients would hold it to the schema of a success.
        Err(error) => {
            write_escaped(error.to_json().as_bytes(), out);
            out.extend_from_slice(br#""}],"isError":true"#);
        }
    }
}

/// Appends one-line JSON as the inside of a JSON string.
///
/// Such text has no control characters, so only quotes and backslashes need escaping. Every few
/// bytes is a quote, at which a general escaper branches; this loop does not.
fn write_escaped(json: &[u8], out: &mut Vec<u8>) {
    const CHUNK: usize = 127;
    // Indexed by a `u8`, so without bounds checks.
    let mut escaped = [0; 256];
    for chunk in json.chunks(CHUNK) {
        let mut length = 0u8;
        for &byte in chunk {
            escaped[usize::from(length)] = b'\\';
            length += u8::from(byte == b'"' || byte == b'\\');
            escaped[usize::from(length)] = byte;
            length += 1;
        }
        out.extend_from_slice(&escaped[..usize::from(length)]);
    }
}
