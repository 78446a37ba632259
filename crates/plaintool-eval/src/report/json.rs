//! The report for programs.

use serde_json::{Value, json};

use super::{Report, verdict_name};
use crate::{Choice, Comparison, Outcome, Paired};

impl Report<'_> {
    /// The report as one JSON document.
    pub fn json(&self) -> Value {
        let summary = &self.summary;
        let tools = summary.by_tool.iter().map(|(tool, result)| {
            json!({
                "tool": label(tool),
                "cases": result.chosen.total,
                "chosen": result.chosen.right,
                "passed": result.passed.right,
                "wrongly_chosen": result.wrongly_chosen,
            })
        });
        let confusion = summary.confusion.iter().map(|((expected, called), cases)| {
            json!({ "expected": label(expected), "called": label(called), "cases": cases })
        });
        let mut document = json!({
            "model": self.model,
            "client": self.client,
            "accuracy": summary.passed.fraction(),
            "accuracy_interval": summary.passed.interval(),
            "tool_accuracy": summary.tool.fraction(),
            "tool_accuracy_interval": summary.tool.interval(),
            "argument_accuracy": summary.arguments.fraction(),
            "argument_accuracy_interval": summary.arguments.interval(),
            "min_accuracy": self.min_accuracy,
            "scored": summary.passed.total,
            "errors": summary.errors,
            "cached": summary.cached,
            "tokens": summary.tokens,
            "tokens_spent": summary.tokens_spent,
            "uncovered_tools": summary.uncovered,
        });
        document["tools"] = tools.collect();
        document["confusion"] = confusion.collect();
        document["against"] = self.comparison.as_ref().map(comparison).into();
        document["cases"] = self.run.outcomes.iter().map(case).collect();
        document
    }
}

/// A tool's name, null for no call, and otherwise words in brackets that no name holds.
fn label(choice: &Choice) -> Value {
    match choice {
        Choice::Nothing => Value::Null,
        other => other.to_string().into(),
    }
}

fn case(outcome: &Outcome) -> Value {
    json!({
        "line": outcome.case.line,
        "id": outcome.case.id,
        "prompt": outcome.case.prompt,
        "expected": outcome.case.tool,
        "called": outcome.called.name(),
        "arguments": outcome.arguments,
        "tool_correct": outcome.tool_correct(),
        "arguments_correct": outcome.arguments_correct(),
        "error": outcome.error(),
        "verdict": verdict_name(&outcome.verdict),
        "faults": outcome.faults(),
        "text": outcome.text,
        "calls": outcome.calls,
        "cut_off": outcome.cut_off,
        "cached": outcome.cached,
        "tokens": outcome.usage,
        "model_labelled": outcome.case.model_labelled,
    })
}

fn comparison(comparison: &Comparison) -> Value {
    let pairs = |pairs: &[[Outcome; 2]]| -> Value {
        let pair = |[old, new]: &[Outcome; 2]| json!({ "old": case(old), "new": case(new) });
        pairs.iter().map(pair).collect()
    };
    let only_new: Vec<usize> = comparison.only_new.iter().map(|case| case.line).collect();
    json!({
        "accuracy": paired(&comparison.passed),
        "tool_accuracy": paired(&comparison.tool),
        "won": pairs(&comparison.won),
        "lost": pairs(&comparison.lost),
        "lines_not_compared": only_new,
        "errors": Vec::from_iter(comparison.old_errors.iter().map(case)),
        "tokens": comparison.old.tokens,
        "tokens_spent": comparison.old.tokens_spent,
    })
}

fn paired(paired: &Paired) -> Value {
    json!({
        "cases": paired.new.total,
        "old": paired.old.fraction(),
        "new": paired.new.fraction(),
        "won": paired.won,
        "lost": paired.lost,
        "p_value": paired.p_value(),
        "significant": paired.is_significant(),
    })
}
