//! The report as a SARIF 2.1.0 log.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use plaintool_report::escape;
use serde_json::{Value, json};

use super::lines::Lines;
use super::{Source, owner, place};
use crate::{Finding, Report, Rule};

/// Stands for a server that has no file, since GitHub refuses a log with a result that names none.
const NO_FILE: &str = "mcp-server";
const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

impl Report<'_> {
    /// Every finding, with its line in `source` when there is one.
    pub fn sarif(&self, source: Option<Source<'_>>) -> Value {
        let mut lines = Lines::new(source);
        let path = source.map_or(NO_FILE.to_owned(), |source| source.portable_path());
        let uri = utf8_percent_encode(&path, ESCAPED_IN_PATHS).to_string();
        let has_lines = source.is_some_and(|source| source.tool_list.is_some());
        let result = |finding: &Finding| {
            let location = json!({
                "logicalLocations": [{"name": owner(finding), "fullyQualifiedName": place(finding)}],
                "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": lines.of(finding)}},
            });
            let mut result = json!({
                "ruleId": finding.rule,
                "level": finding.severity,
                "message": {"text": plain(&format!("{}: {}. Help: {}", owner(finding), finding.message, finding.help))},
                "locations": [location],
            });
            // GitHub tells findings apart by their lines, and these are all on the first.
            if !has_lines && finding.line.is_none() {
                let identity = [finding.rule, &place(finding), finding.cause_or_message()];
                let hash = sha1_smol::Sha1::from(identity.join("\n"))
                    .digest()
                    .to_string();
                result["partialFingerprints"] =
                    json!({"primaryLocationLineHash": format!("{}:1", &hash[..16])});
            }
            result
        };
        let results: Vec<Value> = self.findings.iter().map(result).collect();
        let used = Rule::all().filter(|rule| {
            self.findings
                .iter()
                .any(|finding| finding.rule == rule.id())
        });
        let mut log = json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{"tool": {"driver": {
                "name": "plaintool",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": used.map(descriptor).collect::<Vec<_>>(),
            }}}],
        });
        // `json!` would copy them.
        log["runs"][0]["results"] = results.into();
        log
    }
}

fn descriptor(rule: Rule) -> Value {
    json!({
        "id": rule.id(),
        "shortDescription": {"text": plain(rule.summary().unwrap_or(rule.reason()))},
        "fullDescription": {"text": plain(rule.reason())},
        "help": {"text": plain(rule.reason()), "markdown": rule.explanation()},
    })
}

/// Even in SARIF's plain text, `[…](…)` is a link and `{0}` a placeholder.
fn plain(text: &str) -> String {
    let text = escape::terminal(text)
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]");
    text.replace('{', "{{").replace('}', "}}")
}
