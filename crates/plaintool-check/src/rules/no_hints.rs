use plaintool_catalog::Hints;

use super::{Check, Definition};
use crate::Finding;
use crate::model::Server;
use crate::prose::verbs::Action;

pub const RULE: Definition = Definition {
    id: "no-hints",
    summary: "A server has tools that read and tools that write, and no behaviour hints to tell them apart.",
    reason: "Clients must take every tool for destructive, so the user approves each read, and learns to approve writes unread.",
    bad: r#"
[{"name": "read_note", "description": "Show today's note."},
 {"name": "delete_note", "description": "Throw today's note away."}]"#,
    good: r#"
[{"name": "read_note", "description": "Show today's note.", "annotations": {"readOnlyHint": true}},
 {"name": "delete_note", "description": "Throw today's note away.", "annotations": {"destructiveHint": true}}]"#,
    check: Check::Server(check),
};

fn check(server: &Server<'_>, findings: &mut Vec<Finding>) {
    if (server.tools.iter()).any(|each| each.tool.hints() != Hints::default()) {
        return;
    }
    let first_that = |does: fn(Action) -> bool| {
        let mut tools = server.tools.iter();
        tools.find(|tool| Action::in_name(&tool.words).is_some_and(|(_, action)| does(action)))
    };
    if let (Some(reader), Some(writer)) = (first_that(Action::reads), first_that(Action::writes)) {
        let message = format!(
            "no tool has hints, so `{}` looks as dangerous as `{}`",
            reader.name, writer.name
        );
        findings.push(
            Finding::note("/tools", message)
                .help("in each tool's `annotations`, set `readOnlyHint`; if it is false, also `destructiveHint`")
                .cause("no hints"),
        );
    }
}
