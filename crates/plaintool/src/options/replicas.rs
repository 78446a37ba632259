//! What replicas share: the key that signs confirmations, and the ledger of the used ones.

use std::env;

use crate::{Error, Result, Secret};

pub(crate) const KEY_VARIABLE: &str = "PLAINTOOL_SHARED_KEY";
pub(crate) const REDIS_VARIABLE: &str = "PLAINTOOL_REDIS_URL";

/// What lets a write that was previewed on one replica be confirmed on another, exactly once.
/// It needs the cargo feature `redis`.
#[derive(Clone, Debug)]
pub struct Replicas {
    /// Signs confirmations: 32 characters or more.
    pub key: Secret,
    /// Where used confirmations are recorded: a `redis://` or `rediss://` URL.
    pub redis_url: Secret,
}

impl Replicas {
    /// Reads `PLAINTOOL_SHARED_KEY` and `PLAINTOOL_REDIS_URL`; `None` if neither is set.
    ///
    /// # Errors
    /// If only one is set. With a key alone, a confirmation would work once on every replica.
    pub fn from_env() -> Result<Option<Self>> {
        if env::var_os(KEY_VARIABLE).is_none() && env::var_os(REDIS_VARIABLE).is_none() {
            return Ok(None);
        }
        let read = |name| {
            Secret::from_env(name).map_err(|error| {
                let cause = error.message();
                Error::precondition(format!(
                    "{cause} Replicas need both {KEY_VARIABLE} and {REDIS_VARIABLE}."
                ))
            })
        };
        Ok(Some(Self {
            key: read(KEY_VARIABLE)?,
            redis_url: read(REDIS_VARIABLE)?,
        }))
    }
}
