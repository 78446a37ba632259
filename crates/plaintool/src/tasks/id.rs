//! Task ids. An id is signed for its caller, so nobody else's request reaches the task or Redis.

use base64::prelude::*;
use hmac::{Hmac, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use crate::{Caller, Error, Result};

const NONCE_BYTES: usize = 16;
const TAG_BYTES: usize = 16;

/// `base64url(whether the task writes, nonce, HMAC-SHA-256 tag)`.
#[derive(Clone)]
pub(super) struct Id {
    pub text: String,
    /// What a failure must say can be told from this, even when all else is lost.
    pub writes: bool,
}

/// Makes and checks ids.
pub(super) struct Ids(pub Hmac<Sha256>);

impl Id {
    /// What to say of a task whose end is not known.
    pub fn consequence(&self) -> &'static str {
        if self.writes {
            "The change may have been made: check before repeating it."
        } else {
            "Nothing was changed."
        }
    }
}

impl Ids {
    pub fn issue(&self, caller: &Caller, writes: bool) -> Result<Id> {
        let mut signed = [u8::from(writes); 1 + NONCE_BYTES];
        getrandom::fill(&mut signed[1..]).map_err(Error::internal)?;
        let tag = self.mac(caller, &signed).finalize().into_bytes();
        let text = BASE64_URL_SAFE_NO_PAD.encode([&signed, &tag[..TAG_BYTES]].concat());
        Ok(Id { text, writes })
    }

    /// The id, if it was issued to this caller.
    pub fn check(&self, caller: &Caller, text: &str) -> Option<Id> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(text).ok()?;
        let (signed, tag) = bytes.split_last_chunk::<TAG_BYTES>()?;
        self.mac(caller, signed).verify_truncated_left(tag).ok()?;
        Some(Id {
            text: text.into(),
            writes: *signed.first()? == 1,
        })
    }

    /// Stands for some claims, and lets nobody who reads Redis test a guess at them.
    pub fn digest(&self, id: &Id, claims: &Value) -> String {
        let mac = self
            .0
            .clone()
            .chain_update(json!([id.text, claims]).to_string());
        BASE64_URL_SAFE_NO_PAD.encode(&mac.finalize().into_bytes()[..TAG_BYTES])
    }

    fn mac(&self, caller: &Caller, signed: &[u8]) -> Hmac<Sha256> {
        let owner = json!(caller.id()).to_string();
        self.0.clone().chain_update(owner).chain_update(signed)
    }
}
