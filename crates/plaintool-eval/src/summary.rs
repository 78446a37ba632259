//! The totals of a run.

use std::collections::BTreeMap;

use crate::stats::Rate;
use crate::{Choice, Run, Usage};

/// Everything that a report says about a run as a whole. Errors are in no rate.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// Cases with the right tool and the right arguments.
    pub passed: Rate,
    /// Cases with the right tool, or rightly none.
    pub tool: Rate,
    /// Of the calls to the expected tool, those with the right arguments.
    pub arguments: Rate,
    /// Cases without an answer.
    pub errors: usize,
    /// Cases that a model drafted and that are still marked so.
    pub model_labelled: usize,
    /// The results of each tool that was expected or called, and of calling nothing.
    pub by_tool: BTreeMap<Choice, ToolResult>,
    /// How often each expected choice met each actual one.
    pub confusion: BTreeMap<(Choice, Choice), usize>,
    /// The tools that no case expects, in the server's order.
    pub uncovered: Vec<String>,
    /// The tokens of all the replies.
    pub tokens: Usage,
    /// The tokens of those replies that were not cached.
    pub tokens_spent: Usage,
    /// Cases whose reply was cached.
    pub cached: usize,
}

/// How one tool fared.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolResult {
    /// Of the cases that expect it, those that chose it.
    pub chosen: Rate,
    /// Of the cases that expect it, those that passed.
    pub passed: Rate,
    /// Other cases that chose it.
    pub wrongly_chosen: usize,
}

impl Summary {
    /// Adds up a run.
    pub fn of(run: &Run) -> Self {
        let mut summary = Self::default();
        for outcome in &run.outcomes {
            summary.passed.add(outcome.passed());
            summary.tool.add(outcome.tool_correct());
            summary.arguments.add(outcome.arguments_correct());
            summary.model_labelled += usize::from(outcome.case.model_labelled.is_some());
            summary.tokens += outcome.usage;
            if outcome.cached {
                summary.cached += 1;
            } else {
                summary.tokens_spent += outcome.usage;
            }
            let Some(tool_correct) = outcome.tool_correct() else {
                summary.errors += 1;
                continue;
            };
            let expected = summary.by_tool.entry(outcome.expected()).or_default();
            expected.chosen.add(Some(tool_correct));
            expected.passed.add(outcome.passed());
            if !tool_correct {
                let called = summary.by_tool.entry(outcome.called.clone());
                called.or_default().wrongly_chosen += 1;
            }
            let cell = (outcome.expected(), outcome.called.clone());
            *summary.confusion.entry(cell).or_default() += 1;
        }
        let cases = run.outcomes.iter().map(|outcome| outcome.case);
        summary.uncovered = run.tools.uncovered_by(cases);
        summary
    }
}
