//! Judges the first call of a reply.

use std::fmt;

use jsonschema::ValidationError;
use serde_json::Value;

use crate::client::Answer;
use crate::expectation::Expectation;
use crate::reply::{Call, Ending, Reply};
use crate::toolset::Entry;
use crate::{Case, Toolset, Usage};

/// What the model did with one case.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Outcome<'a> {
    /// The case.
    pub case: &'a Case,
    /// Whether the model was right.
    pub verdict: Verdict,
    /// What it called first.
    pub called: Choice,
    /// That call's arguments: an object, or a string of what was sent in place of one.
    pub arguments: Option<Value>,
    /// How many calls the reply holds.
    pub calls: usize,
    /// What it said in words.
    pub text: String,
    /// Whether the reply ran into the limit on tokens.
    pub cut_off: bool,
    /// What the reply cost when it was first made.
    pub usage: Usage,
    /// Whether this run had it for nothing.
    pub cached: bool,
}

/// A row or a column of the confusion matrix.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Choice {
    /// One of the tools offered, by its server's name for it.
    Tool(String),
    /// A name that was not offered.
    Unknown(String),
    /// An attempt at a call that the provider could not read.
    Unreadable,
    /// No call.
    Nothing,
}

/// How a case ended.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The right tool with the right arguments, or no call where none was wanted.
    Pass,
    /// Another tool, a call where none was wanted, or none where one was.
    WrongTool,
    /// The right tool, with arguments that are malformed or that its schema refuses.
    InvalidArguments(Vec<String>),
    /// The right tool, with valid arguments that are not the expected ones.
    WrongValues(Vec<String>),
    /// No answer could be had. It counts neither for the model nor against it.
    Error(String),
}

impl Choice {
    /// The name that was called, offered or not.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Tool(name) | Self::Unknown(name) => Some(name),
            Self::Unreadable | Self::Nothing => None,
        }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tool(name) => formatter.write_str(name),
            Self::Unknown(name) => write!(formatter, "{name} (not offered)"),
            Self::Unreadable => formatter.write_str("(unreadable call)"),
            Self::Nothing => formatter.write_str("(no call)"),
        }
    }
}

impl Outcome<'_> {
    /// What the model should have called.
    pub fn expected(&self) -> Choice {
        self.case.tool.clone().map_or(Choice::Nothing, Choice::Tool)
    }

    /// Why the case has no score, if it has none.
    pub fn error(&self) -> Option<&str> {
        match &self.verdict {
            Verdict::Error(cause) => Some(cause),
            _ => None,
        }
    }

    /// Whether the model was wholly right; `None` after an error.
    pub fn passed(&self) -> Option<bool> {
        (self.error().is_none()).then(|| self.verdict == Verdict::Pass)
    }

    /// Whether it chose the right tool, or rightly none; `None` after an error.
    pub fn tool_correct(&self) -> Option<bool> {
        (self.error().is_none()).then(|| self.verdict != Verdict::WrongTool)
    }

    /// Whether the arguments were right; `None` unless the expected tool was called.
    pub fn arguments_correct(&self) -> Option<bool> {
        let was_called = self.case.tool.is_some() && self.tool_correct()?;
        was_called.then(|| self.verdict == Verdict::Pass)
    }

    /// What is wrong with the arguments.
    pub fn faults(&self) -> &[String] {
        match &self.verdict {
            Verdict::InvalidArguments(faults) | Verdict::WrongValues(faults) => faults,
            _ => &[],
        }
    }
}

pub(crate) fn outcome<'a>(
    case: &'a Case,
    tools: &Toolset,
    offered: &[usize],
    answer: Answer,
) -> Outcome<'a> {
    let (reply, failure) = match answer.reply {
        Ok(reply) => (reply, None),
        Err(cause) => (Reply::default(), Some(cause)),
    };
    let cut_off = reply.ending == Ending::CutOff;
    let call = reply.calls.first();
    let entry = call.and_then(|call| tools.called(&call.name, offered));
    let called = match (entry, call) {
        (Some(entry), _) => Choice::Tool(entry.name().to_owned()),
        (None, Some(call)) if !call.name.is_empty() => Choice::Unknown(call.name.clone()),
        (None, None) if reply.ending != Ending::UnreadableCall => Choice::Nothing,
        (None, _) => Choice::Unreadable,
    };
    let verdict = match (failure.or_else(|| undecided(&reply)), call.zip(entry)) {
        (Some(cause), _) => Verdict::Error(cause),
        (None, Some((call, entry))) if case.tool.as_deref() == Some(entry.name()) => {
            judge_arguments(case, entry, call, cut_off)
        }
        _ if case.tool.is_none() && called == Choice::Nothing => Verdict::Pass,
        _ => Verdict::WrongTool,
    };
    Outcome {
        case,
        verdict,
        called,
        arguments: call.map(|call| call.arguments.clone().map_or_else(Value::from, Value::from)),
        calls: reply.calls.len(),
        text: reply.text,
        cut_off,
        usage: reply.usage,
        cached: answer.cached,
    }
}

/// A reply that was ended before any call does not show that the model chose to make none.
pub(crate) fn undecided(reply: &Reply) -> Option<String> {
    match &reply.ending {
        _ if !reply.calls.is_empty() => None,
        Ending::CutOff => {
            Some("the reply was cut off before any call; raise `--max-tokens`".into())
        }
        _ => None,
    }
}

fn judge_arguments(case: &Case, entry: &Entry, call: &Call, cut_off: bool) -> Verdict {
    let Ok(arguments) = &call.arguments else {
        let fault = if cut_off {
            "the arguments were cut off by the limit on tokens"
        } else {
            "the arguments are not a JSON object"
        };
        return Verdict::InvalidArguments(vec![fault.to_owned()]);
    };
    if let Ok(validator) = entry.validator() {
        let arguments = Value::from(arguments.clone());
        let faults = validator.iter_errors(&arguments);
        let faults: Vec<String> = faults.map(|error| describe(&error)).collect();
        if !faults.is_empty() {
            return Verdict::InvalidArguments(faults);
        }
    }
    match Expectation::of(case).map(|own| own.misses(arguments, entry.tool.input_schema())) {
        Ok(misses) if misses.is_empty() => Verdict::Pass,
        Ok(misses) => Verdict::WrongValues(misses),
        Err(name) => Verdict::Error(format!("`accept` has no list of values for `{name}`")),
    }
}

/// A validation error, led by the argument that it is about.
pub(crate) fn describe(error: &ValidationError) -> String {
    let pointer = error.instance_path().as_str();
    let path: Vec<_> = plaintool_schema::pointer::segments(pointer).collect();
    if path.is_empty() {
        error.to_string()
    } else {
        format!("`{}`: {error}", path.join("."))
    }
}
