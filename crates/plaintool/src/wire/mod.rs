//! The protocol. rmcp implements it, through [`handler`]; [`lane`] answers the commonest
//! requests without it.

mod escape;
pub(crate) mod handler;
mod handshake;
pub(crate) mod lane;
pub(crate) mod parcels;
pub(crate) mod relay;
pub(crate) mod reply;
pub(crate) mod running;
pub(crate) mod stdio;

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::{
    Caller,
    arguments::abridged,
    engine::Engine,
    record::{
        Arguments, Record,
        span::{Lookup, Origin},
    },
};
pub(crate) use handshake::{Handshake, MODERN};

/// Some clients write a member that they have no value for as null, which rmcp refuses.
pub(crate) fn drop_null_params(message: &mut Value) {
    if let Some(Value::Object(params)) = message.get_mut("params") {
        params.retain(|_, value| !value.is_null());
    }
}

/// Opens the record of a message on its way to rmcp, if it is a call.
pub(crate) fn open_record(
    engine: &Engine,
    message: &Value,
    caller: &Caller,
    headers: Option<Lookup>,
) -> Option<Arc<Record>> {
    let id = message
        .get("id")
        .filter(|_| message["method"] == "tools/call")?
        .to_string();
    let params = &message["params"];
    let name = params["name"].as_str().unwrap_or_default();
    let tools = engine.tools();
    let tool = tools.by_name.get(name).map(Arc::as_ref);
    let none = Map::new();
    let arguments = match &params["arguments"] {
        Value::Null => Arguments::Object(&none, None),
        Value::Object(fields) => Arguments::Object(fields, None),
        other => Arguments::Any(other),
    };
    let origin = Origin {
        id: Some(&id),
        version: params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str(),
        meta: Some(&|key| params["_meta"][key].as_str().map(str::to_owned)),
        headers,
    };
    engine.open_record(&abridged(name, 200), tool, arguments, caller, &origin)
}
