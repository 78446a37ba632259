//! The replies to `tools/call` and `tools/list`, as bytes. Both lanes send these.

use serde_json::value::RawValue;

use super::escape::write_escaped;
use crate::{Caller, Result, define::Output, engine::Engine, error::Signal};

/// What a reply must know of its request.
#[derive(Clone)]
pub(crate) struct Envelope {
    /// As JSON.
    pub id: String,
    pub modern: bool,
}

impl Envelope {
    /// Appends the reply to a `tools/call`.
    pub fn write_call(&self, outcome: &Result<Output>, out: &mut Vec<u8>) {
        self.open(out);
        write_outcome(outcome, self.modern, out);
        out.extend_from_slice(b"}}");
    }

    /// Appends the reply to a `tools/list`.
    pub fn write_list(
        &self,
        engine: &Engine,
        caller: &Caller,
        with_output_schemas: bool,
        out: &mut Vec<u8>,
    ) {
        self.open(out);
        if self.modern {
            out.extend_from_slice(br#""ttlMs":0,"cacheScope":"private","#);
        }
        out.extend_from_slice(br#""tools":["#);
        for tool in engine.tools().listed(caller) {
            let with_schema = with_output_schemas && (self.modern || tool.spec.returns_an_object());
            out.extend_from_slice(tool.entry(with_schema).as_bytes());
            out.push(b',');
        }
        out.pop_if(|last| *last == b',');
        out.push(b']');
        if !engine.server.meta.is_empty() {
            let meta = serde_json::json!(engine.server.meta);
            out.extend_from_slice(format!(r#","_meta":{meta}"#).as_bytes());
        }
        out.extend_from_slice(b"}}");
    }

    /// Appends a reply whose result has the members of this JSON object, which is not empty.
    pub fn write_object(&self, object: &[u8], out: &mut Vec<u8>) {
        self.open(out);
        out.extend_from_slice(&object[1..]);
        out.push(b'}');
    }

    fn open(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(br#"{"jsonrpc":"2.0","id":"#);
        out.extend_from_slice(self.id.as_bytes());
        out.extend_from_slice(if self.modern {
            br#","result":{"resultType":"complete","#
        } else {
            br#","result":{"#
        });
    }
}

/// The result of a `tools/call` on its own, as a task keeps it.
pub(crate) fn call_result(outcome: &Result<Output>) -> Box<RawValue> {
    let mut out = br#"{"resultType":"complete","#.to_vec();
    write_outcome(outcome, true, &mut out);
    out.push(b'}');
    serde_json::from_slice(&out).expect("it is JSON")
}

/// Appends the members of the result of a `tools/call`.
fn write_outcome(outcome: &Result<Output>, modern: bool, out: &mut Vec<u8>) {
    const TEXT: &[u8] = br#""content":[{"type":"text","text":""#;
    match outcome {
        Ok(Output::Whole(whole)) => whole.write_members(modern, out),
        Err(error) if let Some(Signal::Failed(whole)) = error.signal() => {
            whole.write_members(modern, out)
        }
        Ok(Output::Value(json, content)) => {
            out.reserve(json.len() * 5 / 2 + 64);
            out.extend_from_slice(TEXT);
            write_escaped(json.as_bytes(), out);
            out.extend_from_slice(br#""}"#);
            for block in content {
                out.extend_from_slice(format!(",{}", block.to_wire()).as_bytes());
            }
            out.extend_from_slice(br#"],"structuredContent":"#);
            out.extend_from_slice(json.as_bytes());
            out.extend_from_slice(br#","isError":false"#);
        }
        // No `structuredContent`: clients would hold it to the schema of a success.
        Err(error) => {
            out.extend_from_slice(TEXT);
            write_escaped(error.to_json().as_bytes(), out);
            out.extend_from_slice(br#""}],"isError":true"#);
        }
    }
}
