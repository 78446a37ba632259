//! The report as GitHub Actions workflow commands, which show as annotations.

use plaintool_report::escape;

use super::lines::Lines;
use super::{Source, place};
use crate::{Report, Severity};

impl Report<'_> {
    /// One annotation per cause, worst first, since GitHub shows only the first few of a step.
    pub fn github(&self, source: Option<Source<'_>>) -> String {
        let mut lines = Lines::new(source);
        let mut out = String::new();
        for group in self.groups() {
            let finding = group[0];
            let command = match finding.severity {
                Severity::Note => "notice",
                severity => severity.name(),
            };
            let file = source.map(|source| {
                format!(
                    "file={},line={},",
                    property(&source.portable_path()),
                    lines.of(finding)
                )
            });
            let more = if group.len() > 1 {
                format!("%0A{} more like it", group.len() - 1)
            } else {
                String::new()
            };
            out += &format!(
                "::{command} {}title={}::{}: {}%0Ahelp: {}{more}\n",
                file.unwrap_or_default(),
                finding.rule,
                data(&place(finding)),
                data(&finding.message),
                data(&finding.help),
            );
        }
        out + &self.tally() + "\n"
    }
}

/// Text that can neither end its line nor, with `%0A`, be decoded into a second one.
/// The runner also takes `##[` anywhere in a line as a command.
fn data(text: &str) -> String {
    escape::terminal(text)
        .replace('%', "%25")
        .replace("##[", "## [")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
