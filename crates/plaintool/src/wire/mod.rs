//! The protocol. rmcp implements it, through [`handler`]; [`lane`] answers the commonest
//! requests without it.

pub(crate) mod handler;
pub(crate) mod lane;
mod reply;
pub(crate) mod stdio;
