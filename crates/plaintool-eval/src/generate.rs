//! Has the model draft cases for the author to edit.

use std::collections::{BTreeSet, HashSet};

use plaintool_catalog::Tool;
use plaintool_report::Severity;
use serde_json::{Map, Value, json};

use crate::parallel::{self, Progress};
use crate::provider::Conversation;
use crate::reply::Reply;
use crate::toolset::Entry;
use crate::{Case, Client, Toolset, Turn, Usage, case_file, score};

/// The tool through which the model hands its drafts over, since every provider can do that.
const RECORDER: &str = "record_messages";
/// How many tools are described when asking for prompts that need none of them.
const MOST_TOOLS_LISTED: usize = 100;

/// What [`generate`] came back with.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Drafts {
    /// The new cases, each marked as model-labelled.
    pub cases: Vec<Case>,
    /// For each request that gave nothing, what it was for and why.
    pub failures: Vec<String>,
    /// The tokens of the replies that were not cached.
    pub tokens_spent: Usage,
}

/// One request for drafts.
struct Task<'a> {
    tool: Option<&'a Entry>,
    count: usize,
    note: Option<String>,
    instructions: String,
}

/// Drafts `per_tool` cases for each tool that `existing` does not cover, a third of them near
/// misses with its likeliest rival, and as many that need no tool if `existing` has none such.
pub fn generate(
    client: &Client,
    tools: &Toolset,
    existing: &[Case],
    per_tool: usize,
    progress: Progress,
) -> Drafts {
    let model = client.model();
    let tasks = plan(tools, existing, per_tool);
    let recorder = model.declare(&recorder());
    let answers = parallel::map(&tasks, client.concurrency(), progress, |task| {
        let user = task.instructions.clone();
        let conversation = Conversation {
            system: None,
            turns: &[Turn::User { user }],
        };
        client.ask(model.request(&conversation, &[&recorder]))
    });

    let mut drafts = Drafts::default();
    let mut prompts: HashSet<String> = existing.iter().map(fingerprint).collect();
    for (task, answer) in tasks.iter().zip(answers) {
        let before = drafts.cases.len();
        if let Ok(reply) = &answer.reply {
            if !answer.cached {
                drafts.tokens_spent += reply.usage;
            }
            let cases = messages(reply).filter_map(|message| task.case(message, tools));
            for mut case in
                (cases.filter(|case| prompts.insert(fingerprint(case)))).take(task.count)
            {
                case.model_labelled = Some(model.id().to_string());
                drafts.cases.push(case);
            }
        }
        if drafts.cases.len() == before {
            let cause = answer
                .reply
                .map_or_else(Some, |reply| score::undecided(&reply));
            let cause = cause.unwrap_or_else(|| "the model wrote nothing usable".to_owned());
            let subject = task.tool.map_or("no call", Entry::name);
            drafts.failures.push(format!("{subject}: {cause}"));
        }
    }
    drafts
}

fn plan<'a>(tools: &'a Toolset, existing: &[Case], per_tool: usize) -> Vec<Task<'a>> {
    let covered: HashSet<Option<&str>> = existing.iter().map(|case| case.tool.as_deref()).collect();
    let entries = tools.entries();
    let vocabularies: Vec<_> = entries
        .iter()
        .map(|entry| vocabulary(&entry.tool))
        .collect();
    let mut tasks = Vec::new();
    for (at, entry) in entries.iter().enumerate() {
        if covered.contains(&Some(entry.name())) {
            continue;
        }
        let rival = likeliest_rival(at, &vocabularies).map(|rival| &entries[rival].tool);
        let near_misses = rival.map_or(0, |_| per_tool / 3);
        let name = entry.name();
        let subject = format!(
            "An assistant has this tool:\n{}\nIts parameters: {}\n",
            introduce(&entry.tool),
            entry.tool.input_schema()
        );
        let detail = "Put every value that the tool requires in the message, and repeat those \
                      values in `arguments`.";
        let count = per_tool - near_misses;
        let ask = format!("that this tool should answer. {detail}");
        tasks.push(Task::new(Some(entry), count, None, &subject, &ask));
        if let Some(rival) = rival.filter(|_| near_misses > 0) {
            let other = rival.name();
            let subject = format!("{subject}It also has this one:\n{}\n", introduce(rival));
            let ask = format!("that sound like a job for {other}, but need {name}. {detail}");
            let note = Some(format!("near miss with {other}"));
            tasks.push(Task::new(Some(entry), near_misses, note, &subject, &ask));
        }
    }
    if !covered.contains(&None) {
        let listed = entries.iter().take(MOST_TOOLS_LISTED);
        let listed: Vec<String> = listed.map(|entry| introduce(&entry.tool)).collect();
        let subject = format!("An assistant has these tools:\n{}\n", listed.join("\n"));
        let ask = "on nearby subjects that need none of these tools: general questions, small \
                   talk, and requests that no tool here can serve.";
        tasks.push(Task::new(None, per_tool, None, &subject, ask));
    }
    tasks
}

impl<'a> Task<'a> {
    fn new(
        tool: Option<&'a Entry>,
        count: usize,
        note: Option<String>,
        subject: &str,
        ask: &str,
    ) -> Self {
        let instructions = format!(
            "{subject}\nWrite {count} different messages from a user {ask} Write as real people \
             do: some terse, some chatty, some indirect. Never name a tool or copy its \
             description. Call {RECORDER} with the messages."
        );
        Self {
            tool,
            count,
            note,
            instructions,
        }
    }

    fn case(&self, message: &Value, tools: &Toolset) -> Option<Case> {
        let prompt = message["prompt"].as_str().or(message.as_str())?.trim();
        let tool = self.tool.map(Entry::name);
        // A prompt that spells out an identifier tests nothing. A one-word name is just a word.
        if tool.is_some_and(|name| name.contains(['_', '-']) && prompt.contains(name)) {
            return None;
        }
        let mut case = Case {
            prompt: prompt.to_owned(),
            tool: tool.map(str::to_owned),
            note: self.note.clone(),
            ..Case::default()
        };
        let is_sound = |case: &Case| {
            (case_file::faults(case, tools).iter()).all(|fault| fault.severity != Severity::Error)
        };
        for (name, value) in message["arguments"].as_object().into_iter().flatten() {
            let mut pinned = case.clone();
            pinned.accept.insert(name.clone(), json!([value]));
            if is_stated(value, prompt) && is_sound(&pinned) {
                case = pinned;
            }
        }
        is_sound(&case).then_some(case)
    }
}

/// Only a value that the prompt spells out is sure enough to hold another model to.
fn is_stated(value: &Value, prompt: &str) -> bool {
    let text = match value {
        Value::String(text) if !text.is_empty() => text.to_lowercase(),
        Value::Number(number) => number.to_string(),
        _ => return false,
    };
    let prompt = prompt.to_lowercase();
    prompt.match_indices(&text).any(|(at, _)| {
        !prompt[..at].ends_with(char::is_alphanumeric)
            && !prompt[at + text.len()..].starts_with(char::is_alphanumeric)
    })
}

fn recorder() -> Tool {
    let message = json!({
        "type": "object",
        "properties": {
            "prompt": { "type": "string", "description": "What the user writes." },
            "arguments": { "type": "object", "description": "The values that it gives, by parameter." },
        },
        "required": ["prompt"],
    });
    Tool::from(json!({
        "name": RECORDER,
        "description": "Record the user messages that you wrote.",
        "inputSchema": {
            "type": "object",
            "properties": { "messages": { "type": "array", "items": message } },
            "required": ["messages"],
        },
    }))
}

fn messages(reply: &Reply) -> impl Iterator<Item = &Value> {
    let calls = reply.calls.iter().filter(|call| call.name == RECORDER);
    calls
        .filter_map(|call| Map::get(call.arguments.as_ref().ok()?, "messages")?.as_array())
        .flatten()
}

fn introduce(tool: &Tool) -> String {
    format!("{}: {}", tool.name(), tool.description())
}

fn fingerprint(case: &Case) -> String {
    words(&case.prompt).collect::<Vec<_>>().join(" ")
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|character: char| !character.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

fn vocabulary(tool: &Tool) -> BTreeSet<String> {
    let words = words(tool.name()).chain(words(tool.description()));
    words.filter(|word| word.len() > 3).collect()
}

/// The other tool that shares the largest part of its words with this one.
fn likeliest_rival(at: usize, vocabularies: &[BTreeSet<String>]) -> Option<usize> {
    let own = &vocabularies[at];
    let likeness = |other: &BTreeSet<String>| {
        let shared = own.intersection(other).count();
        shared as f64 / (own.len() + other.len() - shared).max(1) as f64
    };
    (vocabularies.iter().map(likeness).enumerate())
        .filter(|&(other, likeness)| other != at && likeness > 0.0)
        .max_by(|left, right| left.1.total_cmp(&right.1))
        .map(|(other, _)| other)
}
