//! The result of `tools/call` as bytes. Both lanes use these.

use super::escape::write_escaped;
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
