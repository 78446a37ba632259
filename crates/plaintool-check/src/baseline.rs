//! The findings that a server had when it adopted `check`, so that only new ones fail it.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::Finding;

/// Accepted findings. It serialises to the baseline file.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    accepted: Vec<Entry>,
}

/// What identifies a finding. Lengths and counts are left out, since they change with any edit.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct Entry {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    server: Option<String>,
    tool: Option<String>,
    rule: String,
    pointer: String,
    cause: String,
}

impl From<&Finding> for Entry {
    fn from(finding: &Finding) -> Self {
        Entry {
            server: finding.server.clone(),
            tool: finding.tool.clone(),
            rule: finding.rule.to_owned(),
            pointer: finding.pointer.clone(),
            cause: finding.cause_or_message().to_owned(),
        }
    }
}

impl Baseline {
    /// A baseline that accepts these findings, in an order that keeps its diffs small.
    pub fn of(findings: &[Finding]) -> Self {
        let mut accepted: Vec<Entry> = findings.iter().map(Entry::from).collect();
        accepted.sort();
        Baseline { accepted }
    }

    /// Reads a baseline file.
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
    }

    /// Removes the accepted findings. Returns how many there were, and how many no longer occur.
    pub(crate) fn subtract(&self, findings: &mut Vec<Finding>) -> (usize, usize) {
        let mut unspent: HashMap<&Entry, usize> = HashMap::default();
        for entry in &self.accepted {
            *unspent.entry(entry).or_default() += 1;
        }
        let before = findings.len();
        findings.retain(|finding| match unspent.get_mut(&Entry::from(finding)) {
            Some(left) if *left > 0 => {
                *left -= 1;
                false
            }
            _ => true,
        });
        let accepted = before - findings.len();
        (accepted, self.accepted.len() - accepted)
    }
}
