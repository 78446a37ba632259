//! Keeps the credentials that were found out of every part of a report.

use aho_corasick::AhoCorasick;

use crate::Finding;

/// Stars out known secrets, byte for byte, so that underlines stay where they were.
#[derive(Debug, Default)]
pub struct Mask(Option<AhoCorasick>);

impl Mask {
    pub fn new(secrets: &[&str]) -> Self {
        // A schema is quoted as JSON, in which a secret may have escapes.
        let escaped = secrets.iter().map(|secret| {
            let json = serde_json::Value::from(*secret).to_string();
            json[1..json.len() - 1].to_owned()
        });
        let spellings = escaped.chain(secrets.iter().map(|secret| (*secret).to_owned()));
        Mask(
            (!secrets.is_empty())
                .then(|| AhoCorasick::new(spellings).expect("the secrets fit in memory")),
        )
    }

    pub fn apply(&self, text: &mut String) {
        let Some(secrets) = &self.0 else {
            return;
        };
        let found: Vec<_> = secrets.find_overlapping_iter(text.as_str()).collect();
        for secret in found {
            text.replace_range(secret.range(), &"*".repeat(secret.len()));
        }
    }

    pub fn apply_to(&self, finding: &mut Finding) {
        for text in [&mut finding.message, &mut finding.help, &mut finding.cause] {
            self.apply(text);
        }
    }
}
