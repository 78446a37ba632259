//! A run as text, JSON, JUnit or HTML, and the wording that those share.

mod comparison;
mod html;
mod json;
mod junit;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use plaintool_report::{Tone, count, thousands};

use crate::stats::Rate;
use crate::{Choice, Comparison, Outcome, Run, Summary, Usage, Verdict};

/// With more rows or columns than this, a confusion matrix is shown as a list of its misses.
const LARGEST_MATRIX: usize = 24;

/// Everything that there is to say about one use of `eval`.
pub struct Report<'a> {
    /// The model, as `PROVIDER/NAME`.
    pub model: String,
    /// The name of the file of cases.
    pub source: String,
    /// The client whose view of the tools the model was given.
    pub client: Option<String>,
    /// The share of cases that must pass.
    pub min_accuracy: Option<f64>,
    /// How an older version did.
    pub comparison: Option<Comparison<'a>>,
    /// The run.
    pub run: Run<'a>,
    /// Its totals.
    pub summary: Summary,
}

/// The cases that went wrong in the same way.
struct Misses<'r> {
    expected: Choice,
    called: Choice,
    outcomes: Vec<&'r Outcome<'r>>,
}

impl<'a> Report<'a> {
    /// A report with no threshold and no comparison.
    pub fn new(model: String, source: String, run: Run<'a>) -> Self {
        Self {
            model,
            source,
            client: None,
            min_accuracy: None,
            comparison: None,
            summary: Summary::of(&run),
            run,
        }
    }

    /// Whether fewer cases passed than `min_accuracy` asks for.
    pub fn misses_threshold(&self) -> bool {
        let accuracy = self.summary.passed.fraction();
        // The margin forgives only the rounding of a percentage into a fraction.
        let reaches = |least: f64| accuracy.is_some_and(|accuracy| accuracy + 1e-12 >= least);
        self.min_accuracy.is_some_and(|least| !reaches(least))
    }

    /// Whether the tools do worse than the older version by more than noise.
    pub fn is_regression(&self) -> bool {
        (self.comparison.as_ref()).is_some_and(|comparison| comparison.passed.is_regression())
    }

    /// How many requests, for either version, gave no answer.
    pub fn errors(&self) -> usize {
        self.summaries().map(|summary| summary.errors).sum()
    }

    fn summaries(&self) -> impl Iterator<Item = &Summary> {
        let old = self.comparison.iter().map(|comparison| &comparison.old);
        [&self.summary].into_iter().chain(old)
    }

    fn subject(&self) -> String {
        let cases = count(self.run.outcomes.len(), "case");
        let client = self.client.as_ref().map(|client| format!(", as {client}"));
        let client = client.unwrap_or_default();
        format!("{cases} from {} on {}{client}", self.source, self.model)
    }

    fn rates(&self) -> [(&'static str, Rate); 3] {
        [
            ("passed", self.summary.passed),
            ("right tool", self.summary.tool),
            ("right arguments", self.summary.arguments),
        ]
    }

    /// The commonest first.
    fn misses(&self) -> Vec<Misses<'_>> {
        let mut groups: BTreeMap<_, Vec<&Outcome>> = BTreeMap::new();
        for outcome in (self.run.outcomes.iter()).filter(|own| own.passed() == Some(false)) {
            let key = (outcome.expected(), outcome.called.clone());
            groups.entry(key).or_default().push(outcome);
        }
        let mut misses: Vec<Misses> = (groups.into_iter())
            .map(|((expected, called), outcomes)| Misses {
                expected,
                called,
                outcomes,
            })
            .collect();
        misses.sort_by_key(|misses| std::cmp::Reverse(misses.outcomes.len()));
        misses
    }

    /// The lines of the cases that have no score, by cause.
    fn errors_by_cause(&self) -> BTreeMap<String, Vec<usize>> {
        let new = self.run.outcomes.iter().map(|outcome| ("", outcome));
        let old = (self.comparison.iter())
            .flat_map(|comparison| &comparison.old_errors)
            .map(|outcome| ("with the old tools: ", outcome));
        let mut causes: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (version, outcome) in new.chain(old) {
            if let Some(cause) = outcome.error() {
                let lines = causes.entry(format!("{version}{cause}")).or_default();
                lines.push(outcome.case.line);
            }
        }
        causes
    }

    /// The tools that a miss is about, each with the description that the model read.
    fn descriptions<'r>(&'r self, misses: &'r Misses) -> Vec<(&'static str, &'r str, &'r str)> {
        let called = (misses.called != misses.expected).then_some(("called", &misses.called));
        let involved = [("expected", &misses.expected)].into_iter().chain(called);
        let describe = |(role, choice): (&'static str, &'r Choice)| {
            let Choice::Tool(name) = choice else {
                return None;
            };
            let description = match &self.run.tools.get(name)?.sent {
                None => "(the client drops this tool, so the model never saw it)",
                Some(tool) if tool.description().is_empty() => "(no description)",
                Some(tool) => tool.description(),
            };
            Some((role, name.as_str(), description))
        };
        involved.filter_map(describe).collect()
    }

    /// The labels of the confusion matrix, unless there are too many to draw it.
    fn matrix_labels(&self) -> Option<Vec<&Choice>> {
        let cells = self.summary.confusion.keys();
        let labels: BTreeSet<&Choice> = cells.flat_map(|(row, column)| [row, column]).collect();
        (labels.len() <= LARGEST_MATRIX).then(|| labels.into_iter().collect())
    }

    /// One row of the confusion matrix, or `None` for a choice that no case expects.
    fn matrix_row(&self, expected: &Choice, labels: &[&Choice]) -> Option<Vec<(Tone, usize)>> {
        let cell = |called: &&Choice| {
            let cases = (self.summary.confusion).get(&(expected.clone(), (*called).clone()));
            match cases {
                None => (Tone::Faint, 0),
                Some(&cases) if *called == expected => (Tone::Good, cases),
                Some(&cases) => (Tone::Bad, cases),
            }
        };
        let row: Vec<_> = labels.iter().map(cell).collect();
        row.iter().any(|&(_, cases)| cases > 0).then_some(row)
    }

    /// What a reader should know beside the rates.
    fn remarks(&self) -> Vec<(Tone, String)> {
        let mut tokens = Usage::default();
        let mut spent = Usage::default();
        for summary in self.summaries() {
            tokens += summary.tokens;
            spent += summary.tokens_spent;
        }
        let mut cost = format!("Tokens: {}.", in_and_out(tokens));
        let cached: usize = self.summaries().map(|summary| summary.cached).sum();
        if cached > 0 {
            let cached = count(cached, "request");
            let spent = in_and_out(spent);
            cost += &format!(" The cache answered {cached}; this run spent {spent}.");
        }
        let mut remarks = vec![(Tone::Faint, cost)];
        if self.summary.model_labelled > 0 {
            let cases = count(self.summary.model_labelled, "case");
            remarks.push((Tone::Faint, format!("Model-labelled: {cases}.")));
        }
        if self.errors() > 0 {
            let errors = count(self.errors(), "request");
            let remark = format!("No answer to {errors}; the rates leave those cases out.");
            remarks.push((Tone::Warning, remark));
        }
        if let Some(least) = self.min_accuracy {
            let (tone, verb) = match self.misses_threshold() {
                true => (Tone::Bad, "misses"),
                false => (Tone::Good, "meets"),
            };
            let least = percent(Some(least));
            remarks.push((
                tone,
                format!("The pass rate {verb} the minimum of {least}."),
            ));
        }
        remarks
    }
}

impl Misses<'_> {
    fn title(&self) -> String {
        let what = match (&self.expected, &self.called) {
            (expected, called) if expected == called => format!("wrong arguments for {called}"),
            (expected, Choice::Nothing) => format!("called nothing instead of {expected}"),
            (Choice::Nothing, called) => format!("called {called} when no tool was needed"),
            (expected, called) => format!("called {called} instead of {expected}"),
        };
        format!("{what} ({})", count(self.outcomes.len(), "case"))
    }
}

/// What the model did, on one line.
fn action(outcome: &Outcome) -> String {
    const LONGEST: usize = 300;
    let text = plaintool_report::escape::one_line(&outcome.text);
    let action = match &outcome.arguments {
        Some(arguments) => format!("{} {arguments}", outcome.called),
        None if text.is_empty() => outcome.called.to_string(),
        None => format!("{} \"{text}\"", outcome.called),
    };
    plaintool_report::shorten(&action, LONGEST).into_owned()
}

fn verdict_name(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "pass",
        Verdict::WrongTool => "wrong_tool",
        Verdict::InvalidArguments(_) => "invalid_arguments",
        Verdict::WrongValues(_) => "wrong_values",
        Verdict::Error(_) => "error",
    }
}

fn in_and_out(Usage { input, output }: Usage) -> String {
    let [input, output] = [input, output].map(|tokens| thousands(tokens as usize));
    format!("{input} in, {output} out")
}

fn percent(fraction: Option<f64>) -> String {
    fraction.map_or("-".to_owned(), |share| format!("{:.1}%", share * 100.0))
}

fn interval(rate: Rate) -> String {
    let range =
        |[low, high]: [f64; 2]| format!("{} to {}", percent(Some(low)), percent(Some(high)));
    rate.interval().map_or("-".to_owned(), range)
}

fn tone_of(rate: Rate) -> Tone {
    match rate.fraction() {
        None => Tone::Faint,
        Some(0.9..) => Tone::Good,
        Some(0.6..) => Tone::Warning,
        Some(_) => Tone::Bad,
    }
}

/// The first few of a long list.
fn some_of(items: &[impl Display]) -> String {
    plaintool_report::some_of(items, 20)
}
