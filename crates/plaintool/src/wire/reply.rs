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
    /// For each byte: what to write, and how much of that counts.
    static SPELLINGS: [([u8; 2], u8); 256] = {
        let mut spellings = [([0; 2], 1); 256];
        let mut byte = 0;
        while byte < 256 {
            spellings[byte].0[0] = byte as u8;
            byte += 1;
        }
        spellings[b'"' as usize] = (*br#"\""#, 2);
        spellings[b'\\' as usize] = (*br"\\", 2);
        spellings
    };

    // Indexed by a `u8`, so without bounds checks.
    let mut escaped = [0; 257];
    for chunk in json.chunks(124) {
        let mut length = 0_u8;
        for &byte in chunk {
            let (spelling, count) = &SPELLINGS[usize::from(byte)];
            escaped[usize::from(length)..][..2].copy_from_slice(spelling);
            length += count;
        }
        out.extend_from_slice(&escaped[..usize::from(length)]);
    }
}
