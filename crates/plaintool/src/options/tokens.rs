//! Fixed bearer tokens, one for each caller.

use std::{collections::HashMap, env};

use sha2::{Digest, Sha256};

use crate::{Caller, Error, Result, Secret};

const TOKEN_VARIABLE: &str = "PLAINTOOL_TOKEN";
const SCOPES_VARIABLE: &str = "PLAINTOOL_SCOPES";
const SHORTEST_TOKEN: usize = 16;

/// A fixed bearer token, and the caller who holds it.
#[derive(Clone, Debug)]
pub struct BearerToken {
    /// What the client sends after `Authorization: Bearer`: 16 characters or more.
    pub token: Secret,
    /// Whom tools see as their caller.
    pub caller: Caller,
}

impl BearerToken {
    /// Reads `PLAINTOOL_TOKEN`, for the caller `default`, and each `PLAINTOOL_TOKEN_<NAME>`, for
    /// the caller `<name>`. `PLAINTOOL_SCOPES` and `PLAINTOOL_SCOPES_<NAME>` list their scopes.
    ///
    /// # Errors
    /// Names a variable that is set but holds no token.
    pub fn from_env() -> Result<Vec<Self>> {
        let variables = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let tokens = variables.filter_map(|variable| {
            let suffix = variable.strip_prefix(TOKEN_VARIABLE)?;
            let name = if suffix.is_empty() {
                "default"
            } else {
                suffix.strip_prefix('_')?
            };
            let scopes = env::var(format!("{SCOPES_VARIABLE}{suffix}")).unwrap_or_default();
            let caller = Caller::new(
                name.to_lowercase(),
                scopes.split(',').flat_map(str::split_whitespace),
            );
            Some(Secret::from_env(&variable).map(|token| Self { token, caller }))
        });
        tokens.collect()
    }
}

/// What stands for a token in a table: comparing digests reveals nothing through its timing.
pub(crate) type Fingerprint = [u8; 32];

pub(crate) fn fingerprint(token: &str) -> Fingerprint {
    Sha256::digest(token).into()
}

pub(crate) fn index(tokens: Vec<BearerToken>) -> Result<HashMap<Fingerprint, Caller>> {
    let mut callers = HashMap::new();
    for BearerToken { token, caller } in tokens {
        let (token, name) = (
            token.expose().trim(),
            caller.id().unwrap_or_default().to_owned(),
        );
        if token.len() < SHORTEST_TOKEN || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::invalid_input(format!(
                "The bearer token of the caller {name:?} must be {SHORTEST_TOKEN} or more ASCII \
                 characters, without spaces. `openssl rand -hex 32` makes one."
            )));
        }
        if let Some(other) = callers.insert(fingerprint(token), caller) {
            return Err(Error::invalid_input(format!(
                "The callers {:?} and {name:?} have the same bearer token. Give each its own.",
                other.id().unwrap_or_default()
            )));
        }
    }
    Ok(callers)
}
