use foldhash::HashMap;

use super::{Check, Definition};
use crate::Finding;
use crate::model::{Server, Subject};
use crate::prose::names::{Word, words};
use crate::prose::opening;
use crate::prose::verbs::Action;

pub const RULE: Definition = Definition {
    id: "similar-tools",
    summary: "Two tools have nearly the same name or first sentence, and neither names the other.",
    reason: "An agent has nothing to choose by, so which one it calls is chance.",
    bad: r#"
[{"name": "get_invoice", "description": "The newest invoice of the account."},
 {"name": "fetch_invoice", "description": "Download the latest bill."}]"#,
    good: r#"
[{"name": "get_invoice", "description": "The newest invoice's totals. For the PDF, use fetch_invoice."},
 {"name": "fetch_invoice", "description": "Download the latest bill as a PDF."}]"#,
    check: Check::Server(check),
};

/// Tools that mean the same get the same key, so that no pairs need comparing.
fn check(server: &Server<'_>, findings: &mut Vec<Finding>) {
    let mut first_with: HashMap<(bool, String), &Subject<'_>> = HashMap::default();
    for tool in &server.tools {
        let first_sentence = &tool.description[opening(tool.description)];
        let keys = [
            (true, meaning(tool.words.iter().cloned(), true)),
            (false, meaning(words(first_sentence), false)),
        ];
        let twins = keys.map(|key| {
            let is_telling = key.1.contains(' ') || !key.1.is_ascii();
            is_telling.then(|| (key.0, *first_with.entry(key).or_insert(tool)))
        });
        let mut twins = twins.into_iter().flatten();
        if let Some((_, twin)) = twins.find(|(by_name, twin)| is_confusable(tool, twin, *by_name)) {
            let message = format!(
                "`{}` and `{}` look alike, and neither says when to use the other",
                tool.name, twin.name
            );
            let finding = Finding::warning("/description", message)
                .help(format!("add \"For …, use {}.\"", twin.name));
            findings.push(
                finding
                    .cause(twin.name)
                    .quote(tool.passage(), opening(tool.description))
                    .on(tool),
            );
        }
    }
}

fn is_confusable(tool: &Subject<'_>, twin: &Subject<'_>, by_name: bool) -> bool {
    // The same name is `duplicate-tool`, and the same text `copied-text`.
    let is_distinct = tool.name != twin.name && tool.description.trim() != twin.description.trim();
    // A shared first sentence may be a preamble, with the difference told after it.
    let is_brief =
        |each: &Subject<'_>| each.description.trim().len() < opening(each.description).len() * 2;
    is_distinct
        && (by_name || is_brief(tool) || is_brief(twin))
        && !names(tool, twin)
        && !names(twin, tool)
        && !tool.is_superseded()
        && !twin.is_superseded()
}

/// Whether a tool's text has the other's whole name or title.
fn names(tool: &Subject<'_>, other: &Subject<'_>) -> bool {
    let text = tool.description;
    let is_whole = |(at, name): (usize, &str)| {
        !text[at + name.len()..]
            .starts_with(|next: char| next.is_ascii_alphanumeric() || next == '_')
    };
    text.match_indices(other.name).any(is_whole)
        || other
            .tool
            .title()
            .is_some_and(|title| !title.is_empty() && text.contains(title))
}

/// The words in order, with synonymous verbs made one and words that tell nothing apart removed.
fn meaning(words: impl Iterator<Item = Word>, is_name: bool) -> String {
    let words: Vec<Word> = words.collect();
    // In `git_show` and `git_fetch`, each verb is a program's own term.
    let is_subcommand = matches!(&words[..], [program, _] if Action::of_plain(program).is_none());
    let mut kept = String::new();
    for word in words {
        let is_vague = match word.as_str() {
            "a" | "an" | "the" | "given" | "specified" | "specific" | "provided" => true,
            "for" | "by" | "of" | "with" | "using" => !is_name,
            "advanced" | "simple" | "basic" | "enhanced" | "improved" | "smart" | "info" | "v1"
            | "v2" | "v3" | "ex" | "new" | "old" | "alt" | "2" => is_name,
            _ => false,
        };
        if is_vague {
            continue;
        }
        // In a name, "gets" and "updates" are not the verbs' other forms.
        let verb = match is_name {
            true if is_subcommand => None,
            true => Action::of_plain(&word),
            false => Action::of(&word).filter(|_| kept.is_empty()),
        };
        if !kept.is_empty() {
            kept.push(' ');
        }
        kept.push_str(match verb {
            Some(Action::Get) => "get",
            Some(Action::Search) => "search",
            Some(Action::Update) => "update",
            _ => &word,
        });
    }
    kept
}
