//! Keeps the credentials that were found out of every part of a report.

use std::fmt;

use plaintool_secrets::Scrubber;

use crate::Finding;

/// Stars out known secrets, byte for byte, so that underlines stay where they were.
#[derive(Default)]
pub struct Mask(Scrubber);

impl fmt::Debug for Mask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Mask")
    }
}

impl Mask {
    pub fn new(secrets: &[&str]) -> Self {
        let mut scrubber = Scrubber::new();
        scrubber.add(secrets.iter().copied());
        Mask(scrubber)
    }

    pub fn apply(&self, text: &mut String) {
        for bytes in self.0.find(text) {
            text.replace_range(bytes.clone(), &"*".repeat(bytes.len()));
        }
    }

    pub fn apply_to(&self, finding: &mut Finding) {
        for text in [&mut finding.message, &mut finding.help, &mut finding.cause] {
            self.apply(text);
        }
    }
}
