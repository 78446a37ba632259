use super::{Check, Definition};
use crate::Finding;
use crate::model::Server;

pub const RULE: Definition = Definition {
    id: "no-tools",
    summary: "The server lists no tools, so nothing was checked.",
    reason: "Some servers list none when a key or a setting is missing, and a check of nothing would pass for ever.",
    bad: "[]",
    good: r#"[{"name": "ping", "description": "Check that the service is up."}]"#,
    check: Check::Server(check),
};

fn check(server: &Server<'_>, findings: &mut Vec<Finding>) {
    if server.tools.is_empty() {
        findings.push(
            Finding::warning("/tools", "the server lists no tools")
                .help("start it with the variables and arguments that it needs; if it serves only resources or prompts, add --allow no-tools"),
        );
    }
}
