use super::{Check, Definition};
use crate::model::{Server, Subject};
use crate::prose::names::{stem, words};
use crate::prose::verbs::Action;
use crate::prose::{opening, pattern};
use crate::{Finding, Severity};

pub const RULE: Definition = Definition {
    id: "unbounded-list",
    summary: "A tool lists things with no limit, no paging and no stated cap. It is only a note unless they are of a kind that piles up.",
    reason: "Once there are many, the result fills the context, or passes the client's cap, and the agent cannot ask for less.",
    bad: r#"{"name": "list_orders", "description": "Every order in the shop, newest first."}"#,
    good: r#"
{"name": "list_orders", "description": "The shop's orders, newest first.",
 "inputSchema": {"type": "object", "properties": {
   "limit": {"type": "integer", "default": 20, "description": "How many to return."}}}}"#,
    check: Check::Tool(check),
};

fn check(_: &Server<'_>, tool: &Subject<'_>, findings: &mut Vec<Finding>) {
    let Some((position, action)) = Action::in_name(&tool.words) else {
        return;
    };
    let after_verb = tool.words[position + 1..]
        .iter()
        .take_while(|word| !["by", "for", "in", "of", "from"].contains(&word.as_str()));
    let Some(noun) = after_verb.last().or(tool.words[..position].last()) else {
        return;
    };
    if !action.reads() {
        return;
    }
    let is_plural = stem(noun) != noun || noun == "history";
    let says_all = tool.words.iter().any(|word| word == "all")
        || pattern!(r"(?i)\b(?:all|every)\b|所有|全部|すべて|\btod[oa]s\b")
            .is_match(&tool.description[opening(tool.description)]);
    // Entries pile up when what they are entries of does, as a log's do.
    let piles_up =
        piles_up(stem(noun)) || (noun == "entries" && tool.words.iter().any(|word| piles_up(word)));
    let lists = action == Action::List
        || (is_plural && (piles_up || (says_all && may_be_many(stem(noun)))));
    if !lists || has_limit(tool) {
        return;
    }
    // A search mostly gives its best few, and what belongs to one parent is seldom much.
    let is_narrowed = if action == Action::Search {
        !says_all
    } else {
        tool.parameters.iter().any(|each| each.required)
            || pattern!(r"\b(?:for|of|to|on|in) (?:an?|one) ")
                .is_match(&tool.description[opening(tool.description)])
    };
    let severity = if piles_up && !is_narrowed {
        Severity::Warning
    } else {
        Severity::Note
    };
    let finding = Finding::new(
        severity,
        "/inputSchema",
        format!("`{}` has no way to limit how much it returns", tool.name),
    );
    let help = "add `limit` and `cursor` parameters, or state the cap in the description";
    findings.push(
        finding
            .help(help)
            .cause("unbounded")
            .quote(tool.passage(), opening(tool.description)),
    );
}

fn piles_up(noun: &str) -> bool {
    let all = "log event message email issue ticket commit record row order customer transaction \
               invoice payment product post comment history alert incident article activitie pod";
    all.split(' ').any(|each| each == noun)
}

/// These are often the few that are open, or the user's own.
fn may_be_many(noun: &str) -> bool {
    let all = "item user contact document file key task note job run build object recipe entrie";
    all.split(' ').any(|each| each == noun)
}

fn has_limit(tool: &Subject<'_>) -> bool {
    let limits = |word: &str| {
        matches!(
            stem(word),
            "limit"
                | "max"
                | "maximum"
                | "count"
                | "page"
                | "cursor"
                | "offset"
                | "top"
                | "first"
                | "last"
                | "size"
                | "take"
                | "skip"
                | "num"
                | "n"
                | "k"
                | "tail"
                | "head"
                | "line"
                | "token"
                | "after"
                | "since"
                | "start"
                | "range"
                | "pagination"
                | "perpage"
                | "pagesize"
        )
    };
    tool.parameters.iter().any(|each| words(each.name).any(|word| limits(&word)) || (each.is("object") && each.get("properties").is_none()))
        || pattern!(r"(?i)\b(?:up to|at most|first|last|top|latest|newest|max(?:imum)?(?: of)?|limit(?:ed)? to|capped at) \d|\d+ (?:most|newest|latest)|\b(?:ten|twenty|fifty)\b|paginat|truncat|最多").is_match(tool.description)
}
