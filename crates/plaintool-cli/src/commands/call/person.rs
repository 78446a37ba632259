//! The person behind a call: at a terminal they are asked, and otherwise their flags answer.

use std::io::{IsTerminal, stderr, stdin};
use std::time::{Duration, Instant};

use plaintool_catalog::Tool;
use plaintool_client::{Answer, Progress, Question, User};
use plaintool_report::escape;
use plaintool_schema::{Resolver, Schema};
use plaintool_standard::Effect;
use serde_json::{Map, Value};

use super::arguments::{self, Assignment, Typing};
use crate::describe;
use crate::output::{eprint, remark};

const PROGRESS_COLUMNS: usize = 78;
/// How often progress is written where lines cannot be redrawn, as in a CI log.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

pub struct Person<'a> {
    says_yes: bool,
    answers: Vec<Assignment<'a>>,
    is_present: bool,
    last_progress: Option<Instant>,
}

impl<'a> Person<'a> {
    pub fn new(says_yes: bool, answers: Vec<Assignment<'a>>) -> Self {
        let is_present = stdin().is_terminal() && stderr().is_terminal();
        Self {
            says_yes,
            answers,
            is_present,
            last_progress: None,
        }
    }

    /// Whether to call a tool, asking first where its server cannot be counted on to.
    pub fn permits(&self, tool: &Tool, arguments: &Map<String, Value>) -> bool {
        let server_asks = tool.input_schema()["properties"]["confirmation"].is_object();
        if super::is_built_with_plaintool(tool) && (server_asks || !self.is_present) {
            return true;
        }
        let concern = match describe::effect(tool) {
            _ if self.says_yes => return true,
            Some(Effect::Reads) => return true,
            // Many servers mark no tool at all, and a script must be able to read from them.
            None if !self.is_present => return true,
            None => "does not say whether it changes anything",
            Some(_) => "is marked as a tool that changes something",
        };
        remark(&format!("`{}` {concern}.", tool.name()));
        if self.is_present {
            remark(&format!("Arguments: {}", Value::Object(arguments.clone())));
        }
        self.confirms() == Some(true)
    }

    /// Removes the line of progress from a terminal.
    pub fn clear_progress(&mut self) {
        if stderr().is_terminal() && self.last_progress.take().is_some() {
            eprint(&format!("\r{:PROGRESS_COLUMNS$}\r", ""));
        }
    }

    /// Yes or no; `None` when nobody is there to say.
    fn confirms(&self) -> Option<bool> {
        if self.says_yes {
            return Some(true);
        }
        if !self.is_present {
            remark("Nobody can be asked here. To confirm, run it again with --yes.");
            return None;
        }
        let reply = prompt("Go ahead? [y/N] ")?;
        Some(matches!(
            reply.trim().to_ascii_lowercase().as_str(),
            "y" | "yes"
        ))
    }

    /// The form's values, from `--answer`, the person and the defaults, in that order.
    fn fill_in(&self, form: Schema) -> Option<Map<String, Value>> {
        let is_asked_for =
            |answer: &Assignment| form.properties().any(|(name, _)| name == answer.key);
        let answers: Vec<Assignment> = self.answers.iter().copied().filter(is_asked_for).collect();
        let mut content = typed(&answers, form)?;
        for (name, field) in form.properties() {
            if content.contains_key(name) {
                continue;
            }
            let is_needed =
                form.required().contains(name.as_str()) && field.get("default").is_null();
            if self.is_present && (is_needed || !self.says_yes) {
                content.extend(ask_for(name, field, form, is_needed)?);
            } else if is_needed {
                remark(&format!(
                    "The server needs `{name}`. Give it with --answer {name}=VALUE."
                ));
                return None;
            }
            if !field.get("default").is_null() {
                content
                    .entry(name)
                    .or_insert_with(|| field.get("default").clone());
            }
        }
        Some(content)
    }
}

impl User for Person<'_> {
    fn ask(&mut self, question: &Question) -> Answer {
        self.clear_progress();
        if !self.says_yes {
            eprint(&format!(
                "{}\n",
                escape::terminal_block(question.message.trim_end())
            ));
        }
        let resolver = Resolver::new(&question.schema);
        let form = Schema::new(&resolver);
        let fields: Vec<_> = form.properties().collect();
        let is_answered = fields
            .iter()
            .any(|(name, _)| self.answers.iter().any(|answer| answer.key == *name));
        let is_yes_or_no = match fields[..] {
            [] => true,
            [(_, only)] => only.types() == ["boolean"] && !is_answered,
            _ => false,
        };
        if is_yes_or_no {
            return match self.confirms() {
                Some(true) => Answer::Accept(
                    fields
                        .iter()
                        .map(|(name, _)| ((*name).clone(), true.into()))
                        .collect(),
                ),
                Some(false) => Answer::Decline,
                None => Answer::Cancel,
            };
        }
        // Accepting a form untouched is a yes too, so it needs the person or one of their flags.
        if !(self.is_present || is_answered) && self.confirms().is_none() {
            return Answer::Cancel;
        }
        self.fill_in(form).map_or(Answer::Cancel, Answer::Accept)
    }

    fn progress(&mut self, progress: &Progress) {
        let amount = match progress.total {
            Some(total) if total > 0.0 => format!("{:.0}%", 100.0 * progress.done / total),
            _ => progress.done.to_string(),
        };
        let line = format!("[{amount}] {}", escape::terminal(&progress.message));
        if stderr().is_terminal() {
            eprint(&format!("\r{line:PROGRESS_COLUMNS$.PROGRESS_COLUMNS$}"));
        } else if self
            .last_progress
            .is_none_or(|last| last.elapsed() >= PROGRESS_INTERVAL)
        {
            remark(line.trim_end());
        } else {
            return;
        }
        self.last_progress = Some(Instant::now());
    }
}

/// Asks for one field until its value fits. Empty when it is skipped, and `None` at end of input.
fn ask_for(name: &str, field: Schema, form: Schema, is_needed: bool) -> Option<Map<String, Value>> {
    if let Some(about) = field
        .get("description")
        .as_str()
        .or(field.get("title").as_str())
    {
        remark(about);
    }
    let fallback = match field.get("default") {
        Value::Null if is_needed => String::new(),
        Value::Null => ", optional".to_owned(),
        default => format!(", default {default}"),
    };
    loop {
        let reply = prompt(&format!("{name} ({}{fallback}): ", field.type_name()))?;
        if reply.is_empty() && !is_needed {
            return Some(Map::new());
        }
        if !reply.is_empty()
            && let Some(content) = typed(&[Assignment::new(name, &reply)], form)
        {
            return Some(content);
        }
    }
}

fn typed(answers: &[Assignment], form: Schema) -> Option<Map<String, Value>> {
    let content = arguments::build(Map::new(), answers, form, Typing::Strict);
    content
        .inspect_err(|error| remark(&format!("{error:#}")))
        .ok()
}

fn prompt(text: &str) -> Option<String> {
    eprint(&escape::terminal(text));
    stdin().lines().next()?.ok()
}
