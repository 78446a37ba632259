//! The report for CI systems: one test for each case.

use plaintool_report::escape::{html as escape, one_line};

use super::{Report, action, verdict_name};
use crate::{Outcome, Verdict};

impl Report<'_> {
    /// The report as JUnit XML. A miss is a failure, and a case without an answer is an error.
    pub fn junit(&self) -> String {
        let passed = self.summary.passed;
        let totals = format!(
            r#"name="plaintool eval" tests="{}" failures="{}" errors="{}""#,
            self.run.outcomes.len(),
            passed.total - passed.right,
            self.summary.errors,
        );
        let model = escape(&self.model);
        let outcomes = self.run.outcomes.iter();
        let cases: String = outcomes.map(|outcome| self.test_case(outcome)).collect();
        format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites {totals}>
  <testsuite {totals}>
    <properties><property name="model" value="{model}"/></properties>
{cases}  </testsuite>
</testsuites>
"#
        )
    }

    fn test_case(&self, outcome: &Outcome) -> String {
        let case = outcome.case;
        let expected = outcome.expected().to_string();
        let name = case.id.clone().unwrap_or_else(|| one_line(&case.prompt));
        let result = match &outcome.verdict {
            Verdict::Pass => String::new(),
            Verdict::Error(cause) => format!(r#"<error message="{}"/>"#, escape(cause)),
            verdict => {
                let message = match outcome.faults() {
                    [] => format!("expected {expected}, got {}", outcome.called),
                    faults => faults.join("; "),
                };
                format!(
                    "<failure type=\"{}\" message=\"{}\">{}\n{}</failure>",
                    verdict_name(verdict),
                    escape(&message),
                    escape(&case.prompt),
                    escape(&action(outcome)),
                )
            }
        };
        format!(
            "    <testcase classname=\"{}\" name=\"{}\" file=\"{}\" line=\"{}\">{result}</testcase>\n",
            escape(&expected),
            escape(&name),
            escape(&self.source),
            case.line,
        )
    }
}
