//! Tokens that a client carries and cannot forge, and the ledger that lets each be spent once.

use std::{
    collections::HashMap,
    time::{Duration, Instant, SystemTime, UNIX_EPOCH},
};

use base64::prelude::*;
use futures_util::future::BoxFuture;
use hmac::{Hmac, KeyInit, Mac};
use parking_lot::Mutex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{Error, Result, arguments::abridged, error::Signal, stake::Stakes};

/// How long a user has to answer.
pub(crate) const LIFETIME: Duration = Duration::from_secs(600);

/// How long a ledger knows a token: twice its lifetime, for replicas whose clocks disagree.
const KEEP: Duration = LIFETIME.saturating_mul(2);

const NONCE_BYTES: usize = 12;
const TAG_BYTES: usize = 16;

/// Knows which tokens can still be spent. If it loses what it knows, none can.
pub(crate) trait Ledger: Send + Sync {
    /// Makes `id` good for one claim, within `keep`, even if it has been claimed before.
    fn issue<'a>(&'a self, id: &'a str, keep: Duration) -> BoxFuture<'a, Result<()>>;

    /// True for exactly one of the calls with an id that was issued.
    fn claim<'a>(&'a self, id: &'a str, keep: Duration) -> BoxFuture<'a, Result<bool>>;
}

/// Makes and checks tokens: `base64url(key id, expiry, nonce, payload, HMAC-SHA-256 tag)`.
pub(crate) struct Seals {
    key: Hmac<Sha256>,
    key_id: KeyId,
    ledger: Box<dyn Ledger>,
    /// What became of the calls for which this process spent a token.
    endings: Mutex<Lapsing<String>>,
}

/// What a token is for. One kind never passes as another.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    /// A `confirmation` argument.
    Token,
    /// The `requestState` of a tool call.
    ToolState,
    /// The `requestState` of a prompt.
    PromptState,
}

/// The one request that a token is good for.
pub(crate) struct Binding(String);

/// A token that is genuine, and has not expired.
pub(crate) struct Opened {
    id: String,
    pub payload: Vec<u8>,
}

impl Binding {
    pub fn new(purpose: Purpose, definition: &str, arguments: &Value, principal: &Value) -> Self {
        let mut request = json!([purpose as u8, definition, principal, arguments]);
        request.sort_all_objects();
        Self(request.to_string())
    }
}

impl Seals {
    /// Seals with this key. Every server that has the key must also share the ledger.
    pub fn new(key: &[u8], ledger: Box<dyn Ledger>) -> Self {
        Self {
            key: Hmac::new_from_slice(key).expect("HMAC takes a key of any length"),
            key_id: key_id(&Sha256::digest(key)),
            ledger,
            endings: Mutex::default(),
        }
    }

    /// Seals whose key and ledger end with this process.
    pub fn for_this_process() -> Result<Self> {
        Ok(Self::in_memory(&random::<32>()?))
    }

    pub(super) fn in_memory(key: &[u8]) -> Self {
        Self::new(key, Box::new(MemoryLedger::default()))
    }

    /// A token that can be opened any number of times, and never spent.
    pub fn seal(&self, binding: &Binding, payload: &[u8]) -> Result<String> {
        Ok(self.sign(expiry(), random()?, binding, payload))
    }

    /// A token that can be spent once.
    pub async fn issue(&self, binding: &Binding, payload: &[u8]) -> Result<String> {
        let nonce = random()?;
        self.ledger
            .issue(&BASE64_URL_SAFE_NO_PAD.encode(nonce), KEEP)
            .await?;
        Ok(self.sign(expiry(), nonce, binding, payload))
    }

    fn sign(
        &self,
        expiry: u64,
        nonce: [u8; NONCE_BYTES],
        binding: &Binding,
        payload: &[u8],
    ) -> String {
        let mut token = [&self.key_id[..], &expiry.to_le_bytes(), &nonce, payload].concat();
        let tag = self.mac(binding, &token).finalize().into_bytes();
        token.extend_from_slice(&tag[..TAG_BYTES]);
        BASE64_URL_SAFE_NO_PAD.encode(token)
    }

    /// Checks a token. The error completes the sentence "The token …".
    pub fn open(&self, binding: &Binding, token: &str) -> Result<Opened, &'static str> {
        const FOREIGN: &str = "was not issued for these arguments and this caller, by this server, for the tool as it is now";
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(token).map_err(|_| FOREIGN)?;
        let (signed, tag) = bytes.split_last_chunk::<TAG_BYTES>().ok_or(FOREIGN)?;
        let (id, rest) = signed.split_first_chunk().ok_or(FOREIGN)?;
        if *id != self.key_id && *id == key_id(id) {
            let [theirs, ours] = [id, &self.key_id].map(|id| BASE64_URL_SAFE_NO_PAD.encode(id));
            tracing::warn!(
                "a token is signed with the key {theirs}, and this server's is {ours}: it has restarted, or its replicas do not have the same PLAINTOOL_SHARED_KEY"
            );
            return Err(
                "was not issued with this server's key: the server has restarted, or its replicas do not have the same PLAINTOOL_SHARED_KEY",
            );
        }
        self.mac(binding, signed)
            .verify_truncated_left(tag)
            .map_err(|_| FOREIGN)?;
        let (expiry, rest) = rest.split_first_chunk().ok_or(FOREIGN)?;
        let (nonce, payload) = rest.split_first_chunk::<NONCE_BYTES>().ok_or(FOREIGN)?;
        if u64::from_le_bytes(*expiry) < now() {
            return Err("has expired");
        }
        Ok(Opened {
            id: BASE64_URL_SAFE_NO_PAD.encode(nonce),
            payload: payload.to_vec(),
        })
    }

    /// Spends a token. False if it was spent before.
    pub async fn spend(&self, token: &Opened) -> Result<bool> {
        self.ledger.claim(&token.id, KEEP).await
    }

    /// Notes how the call that spent a token ended. If it certainly changed nothing, the token is
    /// good again.
    pub async fn settle(&self, token: &Opened, failure: Option<&Error>) {
        if failure.is_some_and(Error::is_unchanged)
            && self.ledger.issue(&token.id, KEEP).await.is_ok()
        {
            return;
        }
        let ending = match failure.map(|error| (error, error.signal())) {
            None => "that succeeded, so the change has been made".into(),
            Some((_, Some(Signal::Private | Signal::Logged(_)))) => return,
            Some((_, Some(Signal::AtStake(_) | Signal::Ask(_)))) => {
                "that stopped to ask the user again".into()
            }
            Some((error, _)) => format!("that failed with {:?}", abridged(error.message(), 300)),
        };
        self.endings.lock().insert(&token.id, ending, KEEP);
    }

    /// Why a token cannot be spent. It completes the sentence "The token …".
    pub fn history(&self, token: &Opened) -> String {
        match self.endings.lock().0.get(&token.id) {
            Some((ending, _)) => format!("was already used, by a call {ending}"),
            None => {
                "was already used or has lapsed, so the change may have been made before".into()
            }
        }
    }

    /// Gives a text that stands for some stakes. It is keyed, so that a client who carries it
    /// cannot test a guess at what they hold.
    pub fn fingerprinter(&self) -> impl Fn(&Stakes) -> String + Send + Sync + use<> {
        let key = self.signer("stakes");
        move |stakes| {
            let parts = [&stakes.subject, &stakes.loss]
                .map(|stake| stake.as_ref().map(|stake| [&stake.words, &stake.identity]));
            let tag = key
                .clone()
                .chain_update(json!(parts).to_string())
                .finalize();
            BASE64_URL_SAFE_NO_PAD.encode(&tag.into_bytes()[..TAG_BYTES])
        }
    }

    /// A key for signing something other than tokens.
    pub fn signer(&self, purpose: &str) -> Hmac<Sha256> {
        self.mac(&Binding(purpose.into()), b"")
    }

    fn mac(&self, binding: &Binding, signed: &[u8]) -> Hmac<Sha256> {
        self.key
            .clone()
            .chain_update((binding.0.len() as u64).to_le_bytes())
            .chain_update(&binding.0)
            .chain_update(signed)
    }
}

/// Three bytes that name a key, and their checksum, which tells another key from a garbled token.
type KeyId = [u8; 6];

fn key_id(name: &[u8]) -> KeyId {
    let check = Sha256::digest(&name[..3]);
    [name[0], name[1], name[2], check[0], check[1], check[2]]
}

fn expiry() -> u64 {
    now() + LIFETIME.as_secs()
}

fn now() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs()
}

fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::internal(format!("the system gave no random bytes: {error}")))?;
    Ok(bytes)
}

/// A map that may forget each entry once its time is up.
#[derive(Default)]
struct Lapsing<T>(HashMap<String, (T, Instant)>);

impl<T> Lapsing<T> {
    /// True if the id is new.
    fn insert(&mut self, id: &str, value: T, keep: Duration) -> bool {
        let now = Instant::now();
        if self.0.len() == self.0.capacity() {
            // Sweeping only before the map grows keeps the average cost constant.
            self.0.retain(|_, (_, until)| *until > now);
            self.0.reserve(self.0.len());
        }
        self.0.insert(id.into(), (value, now + keep)).is_none()
    }
}

/// Records only the spent tokens, so that previews cost no memory. It ends together with the key.
#[derive(Default)]
struct MemoryLedger(Mutex<Lapsing<()>>);

impl Ledger for MemoryLedger {
    fn issue<'a>(&'a self, id: &'a str, _: Duration) -> BoxFuture<'a, Result<()>> {
        self.0.lock().0.remove(id);
        Box::pin(std::future::ready(Ok(())))
    }

    fn claim<'a>(&'a self, id: &'a str, keep: Duration) -> BoxFuture<'a, Result<bool>> {
        Box::pin(std::future::ready(Ok(self.0.lock().insert(id, (), keep))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn binding(purpose: Purpose, caller: &str) -> Binding {
        Binding::new(purpose, "delete", &json!({"id": 1}), &caller.into())
    }

    #[test]
    fn an_expired_token_is_refused() {
        let (seals, binding) = (
            Seals::for_this_process().unwrap(),
            binding(Purpose::Token, "ann"),
        );
        let token = seals.sign(now() - 1, [0; NONCE_BYTES], &binding, b"");
        assert_eq!(seals.open(&binding, &token).err(), Some("has expired"));
    }

    #[test]
    fn a_token_serves_one_purpose_one_caller_and_one_server() {
        let (seals, issued) = (
            Seals::for_this_process().unwrap(),
            binding(Purpose::Token, "ann"),
        );
        let token = seals.seal(&issued, b"payload").unwrap();
        assert_eq!(seals.open(&issued, &token).unwrap().payload, b"payload");
        assert!(
            seals
                .open(&binding(Purpose::ToolState, "ann"), &token)
                .is_err()
        );
        assert!(seals.open(&binding(Purpose::Token, "bob"), &token).is_err());
        assert!(
            Seals::for_this_process()
                .unwrap()
                .open(&issued, &token)
                .is_err()
        );
    }
}
