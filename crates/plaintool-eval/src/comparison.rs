//! The same cases on two versions of the tools.

use std::collections::HashMap;

use plaintool_report::Severity;

use crate::stats::{Rate, SIGNIFICANCE, mcnemar};
use crate::{Case, Client, Outcome, Progress, Run, Summary, Toolset, case_file, evaluate};

/// A run set against the same cases on an older version of the tools.
pub struct Comparison<'a> {
    /// The totals of the old version.
    pub old: Summary,
    /// By whether each case passed.
    pub passed: Paired,
    /// By whether the right tool was chosen.
    pub tool: Paired,
    /// The old and the new outcome of each case that only the new version passes.
    pub won: Vec<[Outcome<'a>; 2]>,
    /// The old and the new outcome of each case that only the old version passes.
    pub lost: Vec<[Outcome<'a>; 2]>,
    /// Cases about a tool or parameter that the old version lacks. To count them as wins would
    /// make any renaming look like progress.
    pub only_new: Vec<&'a Case>,
    /// The old version's outcomes that have no score.
    pub old_errors: Vec<Outcome<'a>>,
}

/// The cases that both versions answered.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Paired {
    /// How the old version did.
    pub old: Rate,
    /// How the new version did.
    pub new: Rate,
    /// Cases that only the new version got right.
    pub won: usize,
    /// Cases that only the old version got right.
    pub lost: usize,
}

impl Paired {
    fn add(&mut self, old: Option<bool>, new: Option<bool>) {
        if let (Some(was_right), Some(is_right)) = (old, new) {
            self.old.add(old);
            self.new.add(new);
            self.won += usize::from(is_right && !was_right);
            self.lost += usize::from(was_right && !is_right);
        }
    }

    /// The chance of so large a difference between versions that are equally good.
    pub fn p_value(&self) -> f64 {
        mcnemar(self.won, self.lost)
    }

    /// Whether the difference can be told from noise.
    pub fn is_significant(&self) -> bool {
        self.p_value() < SIGNIFICANCE
    }

    /// Whether the new version is worse by more than noise.
    pub fn is_regression(&self) -> bool {
        self.is_significant() && self.lost > self.won
    }
}

impl<'a> Comparison<'a> {
    /// Puts the cases of `new` to the model again, with the `old` tools.
    pub fn run(client: &Client, old: &'a Toolset, new: &Run<'a>, progress: Progress) -> Self {
        let (shared, only_new): (Vec<&Case>, _) = (new.outcomes.iter())
            .map(|outcome| outcome.case)
            .partition(|case| fits(case, old));
        let old = evaluate(client, old, shared, progress);
        let mut comparison = Self {
            old: Summary::of(&old),
            passed: Paired::default(),
            tool: Paired::default(),
            won: Vec::new(),
            lost: Vec::new(),
            only_new,
            old_errors: Vec::new(),
        };
        let by_case: HashMap<*const Case, &Outcome> = (new.outcomes.iter())
            .map(|outcome| (&raw const *outcome.case, outcome))
            .collect();
        for before in old.outcomes {
            let after = by_case[&(&raw const *before.case)];
            (comparison.tool).add(before.tool_correct(), after.tool_correct());
            comparison.passed.add(before.passed(), after.passed());
            match (before.passed(), after.passed()) {
                (None, _) => comparison.old_errors.push(before),
                (Some(false), Some(true)) => comparison.won.push([before, after.clone()]),
                (Some(true), Some(false)) => comparison.lost.push([before, after.clone()]),
                _ => {}
            }
        }
        comparison
    }
}

/// A rival in `among` that the old version lacks is simply not offered.
fn fits(case: &Case, tools: &Toolset) -> bool {
    let mut case = case.clone();
    if let Some(among) = &mut case.among {
        among.retain(|name| tools.get(name).is_some());
    }
    (case_file::faults(&case, tools).iter()).all(|problem| problem.severity != Severity::Error)
}
