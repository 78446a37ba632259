//! Keeps what was costly to learn about a few large files or folders, for the pages that follow.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use cap_std::fs::Metadata;

const CAPACITY: usize = 16;

/// Tells a file or folder from others, and from itself after a change, on every replica.
pub(super) fn version(path: &str, metadata: &Metadata) -> String {
    let modified = metadata
        .modified()
        .ok()
        .map(|time| time.into_std().duration_since(std::time::UNIX_EPOCH));
    format!("{path} {} {modified:?}", metadata.len())
}

/// The values that were used last, one for each path.
pub(super) struct Recent<T>(Mutex<VecDeque<Kept<T>>>);

struct Kept<T> {
    path: String,
    version: String,
    value: Arc<T>,
}

impl<T> Recent<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn get(&self, version: &str) -> Option<Arc<T>> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let at = all.iter().position(|kept| kept.version == version)?;
        let kept = all.remove(at)?;
        let value = Arc::clone(&kept.value);
        all.push_front(kept);
        Some(value)
    }

    pub fn keep(&self, path: &str, version: String, value: &Arc<T>) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|kept| kept.path != path);
        all.truncate(CAPACITY - 1);
        all.push_front(Kept {
            path: path.into(),
            version,
            value: Arc::clone(value),
        });
    }
}
