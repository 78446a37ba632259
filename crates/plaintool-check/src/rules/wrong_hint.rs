use std::ops::Range;

use super::{Check, Definition};
use crate::Finding;
use crate::model::{Server, Subject};
use crate::prose::names::words;
use crate::prose::verbs::Action;
use crate::prose::{opening, pattern, sentence};

pub const RULE: Definition = Definition {
    id: "wrong-hint",
    summary: "A behaviour hint contradicts the tool's name or description.",
    reason: "Clients run a read-only tool without asking, and stop for approval before a destructive one.",
    bad: r#"
{"name": "export_report", "description": "Build the monthly report. Saves it to a file.",
 "annotations": {"readOnlyHint": true}}"#,
    good: r#"
{"name": "export_report", "description": "Build the monthly report. Saves it to a file.",
 "annotations": {"readOnlyHint": false}}"#,
    check: Check::Tool(check),
};

const READ_ONLY: &str = "/annotations/readOnlyHint";
const DESTRUCTIVE: &str = "/annotations/destructiveHint";

fn check(_: &Server<'_>, tool: &Subject<'_>, findings: &mut Vec<Finding>) {
    let hints = tool.tool.hints();
    findings.extend(match (hints.read_only, hints.destructive) {
        (Some(true), _) => read_only_that_writes(tool),
        (_, Some(true)) => destructive_that_reads(tool),
        (_, Some(false)) => harmless_that_deletes(tool),
        (_, None) => None,
    });
}

fn named_action(tool: &Subject<'_>) -> Option<Action> {
    Some(Action::in_name(&tool.words)?.1)
}

/// The action of the first sentence, unless that opens with some other word.
fn described_action(tool: &Subject<'_>) -> Option<Action> {
    let first = &tool.description[opening(tool.description)];
    // A label may come first, as in "Notion | Search by title".
    let unlabelled = first.rsplit(['|', ']']).next()?;
    Action::of(&words(unlabelled).next()?)
}

fn read_only_that_writes(tool: &Subject<'_>) -> Option<Finding> {
    let is_write = |action: Option<Action>| action.is_some_and(Action::writes);
    // To "create" a chart or "add" two numbers may be only to work out an answer.
    let by_name = is_write(named_action(tool)) && described_action(tool).is_none_or(Action::writes);
    let is_sure = by_name && named_action(tool) != Some(Action::Create);
    let creates_record = || {
        by_name
            && pattern!(
                r"(?i)^\s*(?:creates? (?:a )?new|creates? an? [\w ]+ in|adds? an? [\w ]+ to) "
            )
            .is_match(tool.description)
    };
    let bytes = stated_write(tool.description)
        .or_else(|| (is_sure || creates_record()).then(|| opening(tool.description)))?;
    let denies_it = pattern!(
        r"(?i)read-only|(?:not|n't|never|without) (?:actually )?(?:modif|chang|writ|sav|creat|delet|send|appl|persist)|dry.run|no side.effect"
    );
    (!denies_it.is_match(tool.description)).then(|| {
        Finding::error(
            READ_ONLY,
            format!("`{}` is marked read-only, yet it writes", tool.name),
        )
        .help("set `readOnlyHint` to false")
        .cause("read-only")
        .quote(tool.passage(), bytes)
    })
}

/// A statement that the tool itself saves a file, or deletes or sends something.
fn stated_write(text: &str) -> Option<Range<usize>> {
    let statement = pattern!(
        r"(?:\b(?:[Ss]aves?|[Ww]rites?) (?:[\w-]+ ){0,5}(?:to|in|into) (?:[\w-]+ ){0,3}(?:file|disk|directory|folder)\b|\b(?:Deletes|Permanently deletes?|Overwrites|Sends an? (?:email|message))\b|^\s*(?:删除|写入|修改|更新|Elimina|Supprime|Löscht|Удаляет)|を(?:削除|更新)します)"
    );
    statement
        .find_iter(text)
        .map(|found| found.range())
        .find(|bytes| {
            let before = text[sentence(text, bytes.clone()).start..bytes.start].trim();
            before.is_empty() || before.ends_with(" and") || before.ends_with(':') || before == "It"
        })
}

fn destructive_that_reads(tool: &Subject<'_>) -> Option<Finding> {
    let only_reads = named_action(tool)?.reads()
        && described_action(tool).is_none_or(Action::reads)
        && !tool.words.iter().any(|word| word == "and" || word == "or")
        && !pattern!(r"(?i)\b(?:sql|delet|remov|overwrit|writes?\b|saves?\b|clears?\b|modif(?:y|ies)|consum|mutat|execut)").is_match(tool.description);
    only_reads.then(|| {
        Finding::warning(
            DESTRUCTIVE,
            format!("`{}` is marked destructive, yet it only reads", tool.name),
        )
        .help("set `readOnlyHint` to true and `destructiveHint` to false")
        .cause("destructive")
        .quote(tool.passage(), opening(tool.description))
    })
}

fn harmless_that_deletes(tool: &Subject<'_>) -> Option<Finding> {
    let deletes = named_action(tool)? == Action::Delete
        && tool
            .words
            .iter()
            .all(|word| word != "remove" && word != "drop")
        && !pattern!(r"(?i)\btrash|\brestor|\bundo|recoverable|soft.delet|archiv")
            .is_match(tool.description);
    deletes.then(|| {
        Finding::warning(
            DESTRUCTIVE,
            format!(
                "`{}` is marked as not destructive, yet it deletes",
                tool.name
            ),
        )
        .help("set `destructiveHint` to true")
        .cause("not destructive")
        .quote(tool.passage(), opening(tool.description))
    })
}
