//! The report for a terminal. The totals come last, where the eye lands.

use plaintool_report::{Cell, Style, Table, Tone, escape};

use super::{Report, action, interval, percent, some_of, tone_of};
use crate::Comparison;

/// Beyond this many tools, the table keeps only those with something wrong.
const MOST_TOOL_ROWS: usize = 40;

struct Page {
    style: Style,
    text: String,
}

impl Page {
    fn line(&mut self, parts: &[(Tone, &str)]) {
        for (tone, part) in parts {
            self.text += &self.style.paint(*tone, part);
        }
        self.text.push('\n');
    }

    fn gap(&mut self) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
    }

    fn heading(&mut self, heading: &str) {
        self.gap();
        self.line(&[(Tone::Strong, heading)]);
    }

    fn table(&mut self, table: Table, numbers: std::ops::Range<usize>) {
        self.text += &numbers.fold(table, Table::align_right).render(self.style);
    }
}

impl Report<'_> {
    /// The report as text.
    pub fn text(&self, style: Style) -> String {
        let text = String::new();
        let mut page = Page { style, text };
        self.write_misses(&mut page);
        for (cause, lines) in self.errors_by_cause() {
            page.gap();
            page.line(&[(Tone::Warning, "no answer: "), (Tone::Strong, &cause)]);
            page.line(&[(Tone::Faint, &format!("  line {}", some_of(&lines)))]);
        }
        if self.summary.passed.total > 0 {
            self.write_tools(&mut page);
            self.write_matrix(&mut page);
        }
        if !self.summary.uncovered.is_empty() {
            page.heading("Tools that no case covers");
            page.line(&[(Tone::Plain, &some_of(&self.summary.uncovered))]);
        }
        if let Some(comparison) = &self.comparison {
            write_comparison(comparison, &mut page);
        }
        self.write_totals(&mut page);
        page.text
    }

    fn write_misses(&self, page: &mut Page) {
        for misses in self.misses() {
            page.gap();
            page.line(&[(Tone::Bad, "miss: "), (Tone::Strong, &misses.title())]);
            for (role, name, description) in self.descriptions(&misses) {
                let label = format!("  {role} {name}: ");
                let description = escape::one_line(description);
                page.line(&[(Tone::Plain, &label), (Tone::Faint, &description)]);
            }
            for outcome in misses.outcomes {
                let place = format!("  --> {}:{}: ", self.source, outcome.case.line);
                let prompt = escape::one_line(&outcome.case.prompt);
                page.line(&[(Tone::Faint, &place), (Tone::Plain, &prompt)]);
                page.line(&[(Tone::Faint, "      got "), (Tone::Plain, &action(outcome))]);
                for fault in outcome.faults() {
                    page.line(&[(Tone::Plain, "      "), (Tone::Warning, fault)]);
                }
            }
        }
    }

    fn write_tools(&self, page: &mut Page) {
        let is_long = self.summary.by_tool.len() > MOST_TOOL_ROWS;
        let mut table = Table::new(["tool", "chosen", "passed", "wrongly chosen"]);
        let mut flawless = 0;
        for (tool, result) in &self.summary.by_tool {
            if is_long && result.passed.right == result.passed.total && result.wrongly_chosen == 0 {
                flawless += 1;
                continue;
            }
            table.row([
                Cell::from(tool.to_string()),
                Cell::new(tone_of(result.chosen), result.chosen.to_string()),
                Cell::new(tone_of(result.passed), result.passed.to_string()),
                Cell::from(result.wrongly_chosen.to_string()),
            ]);
        }
        page.heading("By tool");
        page.table(table, 1..4);
        if flawless > 0 {
            page.line(&[(Tone::Faint, &format!("{flawless} more had no miss."))]);
        }
    }

    /// Where the matrix is too large to draw, the misses above already list its cells.
    fn write_matrix(&self, page: &mut Page) {
        let Some(labels) = self.matrix_labels() else {
            return;
        };
        let numbers = (1..=labels.len()).map(|number| number.to_string());
        let corner = "expected \\ called".to_owned();
        let mut table = Table::new([corner].into_iter().chain(numbers));
        for (at, label) in labels.iter().enumerate() {
            let cells = self.matrix_row(label, &labels).unwrap_or_default();
            let cells = cells.into_iter().map(|(tone, cases)| match cases {
                0 => Cell::new(tone, "."),
                _ => Cell::new(tone, cases.to_string()),
            });
            let heading = Cell::from(format!("{:>2} {label}", at + 1));
            table.row([heading].into_iter().chain(cells));
        }
        page.heading("Confusion matrix");
        page.table(table, 1..labels.len() + 1);
    }

    fn write_totals(&self, page: &mut Page) {
        page.heading(&self.subject());
        let mut table = Table::new(["", "cases", "rate", "95% interval"]);
        for (name, rate) in self.rates() {
            table.row([
                Cell::from(name),
                Cell::from(rate.to_string()),
                Cell::new(tone_of(rate), percent(rate.fraction())),
                Cell::from(interval(rate)),
            ]);
        }
        page.table(table, 1..3);
        for (tone, remark) in self.remarks() {
            page.line(&[(tone, &remark)]);
        }
    }
}

fn write_comparison(comparison: &Comparison, page: &mut Page) {
    page.heading("Against the old tools");
    for (tone, change, [old, new]) in comparison.changes() {
        let case = format!(
            " line {}: {}",
            new.case.line,
            escape::one_line(&new.case.prompt)
        );
        page.line(&[(tone, change), (Tone::Plain, &case)]);
        page.line(&[(Tone::Faint, "  old "), (Tone::Plain, &action(old))]);
        page.line(&[(Tone::Faint, "  new "), (Tone::Plain, &action(new))]);
    }
    let mut table = Table::new(Comparison::HEADINGS);
    for (tone, [cells @ .., conclusion]) in comparison.rows() {
        let cells = cells.into_iter().map(Cell::from);
        table.row(cells.chain([Cell::new(tone, conclusion)]));
    }
    page.table(table, 1..6);
    for remark in comparison.remarks() {
        page.line(&[(Tone::Faint, &remark)]);
    }
}
