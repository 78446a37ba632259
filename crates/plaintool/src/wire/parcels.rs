//! Carries a finished reply past rmcp, whose types would need it parsed and serialised again.
//!
//! rmcp sends a stand-in with the parcel's number, and the transport puts the reply in its place.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use memchr::{memchr, memmem, memrchr};
use parking_lot::Mutex;
use serde_json::{Value, json};

const KEY: &str = "plaintool/parcel";

/// Longer than the minute for which rmcp can send a message again, on a stream that is resumed.
const KEEP: Duration = Duration::from_secs(90);

/// The replies of one connection, session or request, by their numbers.
#[derive(Clone, Default)]
pub(crate) struct Parcels(Arc<Mutex<BTreeMap<u64, Parcel>>>);

/// When a reply was made, and its bytes.
type Parcel = (Instant, Vec<u8>);

impl Parcels {
    /// Keeps a reply, and gives the result that stands in for it.
    pub fn wrap(&self, reply: Vec<u8>) -> Value {
        static NUMBERS: AtomicU64 = AtomicU64::new(0);
        let number = NUMBERS.fetch_add(1, Ordering::Relaxed);
        let mut parcels = self.0.lock();
        while let Some(oldest) = parcels.first_entry()
            && oldest.get().0.elapsed() > KEEP
        {
            oldest.remove();
        }
        parcels.insert(number, (Instant::now(), reply));
        let text = "The call has ended, and its result is no longer kept.";
        json!({"content": [{"type": "text", "text": text}], "isError": true, "tools": [], "_meta": {KEY: number}})
    }

    /// If `sent` is a stand-in, bare or as an event: the same with its reply. That is kept if it
    /// `may_resume`.
    pub fn unwrap(&self, sent: &[u8], may_resume: bool) -> Option<Vec<u8>> {
        let mark = format!(r#""{KEY}":"#);
        let rest = &sent[memmem::find(sent, mark.as_bytes())? + mark.len()..];
        let number = str::from_utf8(&rest[..memchr(b'}', rest)?])
            .ok()?
            .parse()
            .ok()?;
        let mut parcels = self.0.lock();
        let reply = &parcels.get(&number)?.1;
        let whole = [
            &sent[..memchr(b'{', sent)?],
            reply,
            &sent[memrchr(b'}', sent)? + 1..],
        ]
        .concat();
        if !may_resume {
            parcels.remove(&number);
        }
        Some(whole)
    }
}
