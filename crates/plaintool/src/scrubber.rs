//! Removes secrets from results and logs.

use std::borrow::Cow;

use parking_lot::RwLock;
use plaintool_secrets::Scrubber;

pub(crate) const REDACTED: &str = "[redacted]";

/// Every secret in this process.
pub(crate) static KNOWN: RwLock<Scrubber> = RwLock::new(Scrubber::new());

/// The text with every [`Secret`](crate::Secret) replaced. Results and logs pass through this by themselves.
pub fn scrub(text: &str) -> Cow<'_, str> {
    KNOWN.read().replace(text, REDACTED)
}

/// Scrubs a JSON document and keeps it valid.
pub(crate) fn scrub_json(json: String) -> String {
    match KNOWN.read().replace_in_json(&json, REDACTED) {
        Cow::Owned(scrubbed) => scrubbed,
        Cow::Borrowed(_) => json,
    }
}
