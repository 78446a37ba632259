use foldhash::HashMap;
use plaintool_catalog::clients::{LIMITS, Test};

use super::{Check, Definition};
use crate::{ConfigSecret, Finding, Input, Severity};

pub const RULE: Definition = Definition {
    id: "server-clash",
    summary: "With `--all`: two servers in one config file serve a tool of the same name, or together serve more tools than a client takes.",
    reason: "The agent is offered both with little to choose by, and a client that adds no prefix keeps only one.",
    bad: r#"
{"wiki": [{"name": "search", "description": "Find matching pages."}],
 "web": [{"name": "search", "description": "Find matching pages."}]}"#,
    good: r#"
{"wiki": [{"name": "search_wiki", "description": "Find pages in the team's wiki."}],
 "web": [{"name": "search_web", "description": "Find pages on the public web."}]}"#,
    check: Check::Config(check),
};

fn check(servers: &[Input], _: &[ConfigSecret], findings: &mut Vec<Finding>) {
    if servers.len() < 2 {
        return;
    }
    let mut first_with = HashMap::default();
    for (origin, server) in servers.iter().enumerate() {
        for (position, tool) in server.catalog.tools.iter().enumerate() {
            let (first_origin, first) = *first_with.entry(tool.name()).or_insert((origin, tool));
            if first_origin == origin {
                continue;
            }
            let other = servers[first_origin].name();
            let same_text = if first.description() == tool.description() {
                ", with the same description"
            } else {
                ""
            };
            let finding = Finding::warning(
                "/name",
                format!(
                    "`{other}` also serves a tool called `{}`{same_text}",
                    tool.name()
                ),
            )
            .help("switch one of them off, or rename it")
            .cause(other);
            findings.push(Finding {
                origin: Some(origin),
                position: Some(position),
                ..finding
            });
        }
    }
    let counts = servers.iter().map(|server| server.catalog.tools.len());
    let (total, largest) = (counts.clone().sum::<usize>(), counts.max().unwrap_or(0));
    for limit in LIMITS {
        // A server that is too large by itself has its own finding.
        if matches!(limit.test, Test::ToolCount(most) if total > most && largest <= most) {
            let severity = if limit.is_confirmed() {
                Severity::Warning
            } else {
                Severity::Note
            };
            let finding = Finding::new(
                severity,
                "",
                format!(
                    "together the servers have {} ({total}): {}",
                    limit.test,
                    limit.outcome()
                ),
            )
            .help("switch off the servers or tools that this project does not need")
            .cause(limit.test.to_string());
            findings.push(Finding {
                unconfirmed: !limit.is_confirmed(),
                ..finding
            });
        }
    }
}
