//! A [`Report`] as text, HTML, SARIF or GitHub annotations.

mod github;
mod html;
mod lines;
mod sarif;
mod text;

use std::ops::Range;

use foldhash::HashMap;
use plaintool_catalog::Verdict;
use plaintool_report::{Tone, count};
use plaintool_schema::ValueExt;
use plaintool_schema::pointer::segments;

pub use self::lines::Source;
use crate::{Finding, Reason, Report, Rule, Severity};

/// A value longer than this is pointed at, not shown.
const LONGEST_SHOWN_VALUE: usize = 200;

impl Report<'_> {
    /// The findings by cause, in the order of each cause's first finding.
    fn groups(&self) -> Vec<Vec<&Finding>> {
        let mut groups: Vec<Vec<&Finding>> = Vec::new();
        let mut positions = HashMap::default();
        for finding in &self.findings {
            let key = (
                finding.origin,
                finding.rule,
                finding.severity,
                finding.cause_or_message(),
            );
            let position = *positions.entry(key).or_insert(groups.len());
            if position == groups.len() {
                groups.push(Vec::new());
            }
            groups[position].push(finding);
        }
        groups
    }

    /// The text to show for a finding, with secrets masked, and the bytes to underline.
    fn excerpt(&self, finding: &Finding) -> Option<(String, Range<usize>)> {
        let (mut text, bytes) = match self.quoted(finding) {
            Some((text, bytes)) => (text.to_owned(), bytes),
            None => {
                let value = self.value_at(finding, &finding.pointer)?;
                if value.compact_len() > LONGEST_SHOWN_VALUE {
                    return None;
                }
                let key = format!("\"{}\": ", segments(&finding.pointer).last()?);
                let text = format!("{key}{value}");
                let bytes = key.len()..text.len();
                (text, bytes)
            }
        };
        self.mask.apply(&mut text);
        let start = text.floor_char_boundary(bytes.start);
        let end = text.ceil_char_boundary(bytes.end).max(start);
        Some((text, start..end))
    }

    /// Such as "2 errors, 1 warning".
    fn tally(&self) -> String {
        let counts = [Severity::Error, Severity::Warning, Severity::Note]
            .map(|severity| (self.count(severity), severity.name()));
        let counts: Vec<String> = counts
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, noun)| count(*number, noun))
            .collect();
        if counts.is_empty() {
            "no findings".to_owned()
        } else {
            counts.join(", ")
        }
    }

    /// What follows the tally: how few causes there are, and what the baseline did.
    fn remarks(&self, causes: usize) -> String {
        let mut remarks = String::new();
        if causes < self.findings.len() {
            remarks += &format!(", from {}", count(causes, "cause"));
        }
        if self.accepted > 0 {
            remarks += &format!("; {} accepted by the baseline", self.accepted);
        }
        if self.fixed > 0 {
            remarks += &format!("; {} in the baseline no longer found", self.fixed);
        }
        remarks
    }
}

/// The server and the tool that a finding is in.
fn owner(finding: &Finding) -> String {
    let names: Vec<&str> = finding
        .server
        .iter()
        .chain(&finding.tool)
        .map(String::as_str)
        .collect();
    if names.is_empty() {
        "server".to_owned()
    } else {
        names.join("/")
    }
}

/// The owner and the pointer.
fn place(finding: &Finding) -> String {
    format!("{} {}", owner(finding), finding.pointer)
        .trim_end()
        .to_owned()
}

/// Why the finding's defect hurts.
fn reason(finding: &Finding) -> &'static str {
    Rule::named(finding.rule).map_or("", Rule::reason)
}

/// A reason, with the number of tools that it holds for.
fn counted(reason: &Reason, text: &str) -> String {
    if reason.tools == 0 {
        text.to_owned()
    } else {
        format!("{text} ({})", count(reason.tools, "tool"))
    }
}

fn verdict_tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Works => Tone::Good,
        Verdict::Degraded => Tone::Warning,
        Verdict::ToolDropped | Verdict::ServerDropped => Tone::Bad,
    }
}
