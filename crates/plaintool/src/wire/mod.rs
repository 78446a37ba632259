//! The protocol. rmcp implements it, through [`handler`]; [`lane`] answers the commonest
//! requests without it.

mod escape;
pub(crate) mod handler;
mod handshake;
pub(crate) mod lane;
pub(crate) mod parcels;
pub(crate) mod reply;
pub(crate) mod running;
pub(crate) mod stdio;

pub(crate) use handshake::{Handshake, MODERN};

/// Some clients write a member that they have no value for as null, which rmcp refuses.
pub(crate) fn drop_null_params(message: &mut serde_json::Value) {
    if let Some(serde_json::Value::Object(params)) = message.get_mut("params") {
        params.retain(|_, value| !value.is_null());
    }
}
