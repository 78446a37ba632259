use super::{Check, Definition};
use crate::Finding;
use crate::model::{Server, Subject};

pub const RULE: Definition = Definition {
    id: "unproven-stable",
    summary: "With `--evidence`: a tool is tagged stable, and no live test called it successfully.",
    reason: "Stable tells an agent to rely on the tool without checking, which only a real call can justify.",
    bad: r#"
{"name": "refund", "description": "Give the last payment back.",
 "_meta": {"plaintool/tags": ["level:stable"]}}"#,
    good: r#"
{"name": "refund", "description": "Experimental: no live test has run it. Give the last payment back.",
 "_meta": {"plaintool/tags": ["level:experimental"]}}"#,
    check: Check::Tool(check),
};

fn check(server: &Server<'_>, tool: &Subject<'_>, findings: &mut Vec<Finding>) {
    let Some(evidence) = server.evidence else {
        return;
    };
    if tool.tool.level() == Some("stable")
        && !evidence.proves(server.catalog.name.as_deref(), tool.name)
    {
        let finding = Finding::error(
            "/_meta",
            format!(
                "`{}` is stable, yet no live test called it successfully",
                tool.name
            ),
        );
        findings.push(
            finding
                .help("call it from a test with no mocks, or lower it to experimental")
                .cause("unproven"),
        );
    }
}
