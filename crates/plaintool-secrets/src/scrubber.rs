//! Hides known secrets in a text.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::spellings::spellings;

/// Anything shorter occurs by chance in most text, so removing it would hide nothing.
const SHORTEST: usize = 4;

/// Finds known secrets, whether raw, percent-encoded, escaped for JSON or in Base64.
#[derive(Clone, Default)]
pub struct Scrubber {
    spellings: BTreeSet<String>,
    finder: Option<AhoCorasick>,
}

impl Scrubber {
    /// One that knows no secret yet.
    pub const fn new() -> Self {
        Self {
            spellings: BTreeSet::new(),
            finder: None,
        }
    }

    /// The bytes of each secret in a text, in order.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let found = self.finder.iter().flat_map(|finder| finder.find_iter(text));
        found.map(|found| found.range()).collect()
    }

    /// The text, with `mark` in the place of each secret.
    pub fn replace<'a>(&self, text: &'a str, mark: &str) -> Cow<'a, str> {
        let mut replaced = Cow::Borrowed(text);
        for bytes in self.find(text).into_iter().rev() {
            replaced.to_mut().replace_range(bytes, mark);
        }
        replaced
    }
}

impl<S: AsRef<str>> Extend<S> for Scrubber {
    fn extend<I: IntoIterator<Item = S>>(&mut self, secrets: I) {
        for secret in secrets {
            let secret = secret.as_ref().trim();
            if secret.len() >= SHORTEST {
                self.spellings.extend(spellings(secret));
            }
        }
        let finder = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(&self.spellings);
        self.finder = Some(finder.expect("secrets are far below the automaton's size limit"));
    }
}
