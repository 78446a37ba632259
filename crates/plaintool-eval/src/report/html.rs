//! The report as one self-contained page.

use plaintool_report::Tone;
use plaintool_report::escape::html as escape;
use plaintool_report::html::{badge, bar, card, class, code, page, paragraph, stat, table};

use super::{Misses, Report, action, interval, percent, some_of, tone_of};
use crate::{Comparison, Outcome};

const STYLE: &str = "<style>
.stat { white-space: pre-line; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(16rem, 1fr)); gap: 0 1rem; }
.pair > div, .case { min-width: 0; overflow-wrap: anywhere; }
.case { margin-top: 0.6rem; padding-top: 0.4rem; border-top: 1px solid var(--line); }
.matrix { width: auto; }
.matrix td { min-width: 2.6rem; text-align: center; font-variant-numeric: tabular-nums; }
.matrix td:not(.faint) { background: color-mix(in srgb, currentColor 15%, transparent); font-weight: 600; }
.matrix thead th { vertical-align: bottom; }
.matrix thead span { writing-mode: sideways-lr; }
@media (max-width: 44rem) {
  .matrix th, .matrix td { min-width: 1.5rem; padding: 0.3rem 0.15rem; }
  .matrix th:first-child { position: sticky; left: 0; min-width: 9rem; background: var(--page); overflow-wrap: anywhere; }
}
</style>";

impl Report<'_> {
    /// The report as HTML.
    pub fn html(&self) -> String {
        let errors = self.errors_by_cause().into_iter().map(|(cause, lines)| {
            let lines = paragraph(Tone::Faint, &format!("line {}", some_of(&lines)));
            card(Tone::Warning, &(paragraph(Tone::Plain, &cause) + &lines))
        });
        let misses = self.misses();
        let misses = misses.iter().map(|misses| self.miss_card(misses));
        let uncovered = self.summary.uncovered.join(", ");
        let sections = [
            (
                "Against the old tools",
                self.comparison.iter().map(comparison).collect(),
            ),
            ("No answer", errors.collect()),
            ("By tool", self.tool_table()),
            ("Confusion matrix", self.matrix()),
            ("Misses", misses.collect()),
            ("Tools that no case covers", escape(&uncovered).into_owned()),
        ];
        let mut body = STYLE.to_owned() + &self.totals();
        for (heading, content) in sections.iter().filter(|(_, content)| !content.is_empty()) {
            body += &format!("\n<h2>{heading}</h2>\n{content}");
        }
        page("Does the right tool get called?", &self.subject(), &body)
    }

    fn totals(&self) -> String {
        let tiles = self.rates().map(|(name, rate)| {
            let label = format!("{name}: {rate}\n95% interval: {}", interval(rate));
            stat(tone_of(rate), &percent(rate.fraction()), &label)
        });
        let remarks = self.remarks().into_iter();
        let remarks: String = remarks.map(|(tone, text)| paragraph(tone, &text)).collect();
        format!(r#"<div class="stats">{}</div>{remarks}"#, tiles.concat())
    }

    fn tool_table(&self) -> String {
        let mut tools: Vec<_> = self.summary.by_tool.iter().collect();
        tools.sort_by_key(|(_, result)| {
            let misses = result.passed.total - result.passed.right;
            std::cmp::Reverse((misses, result.wrongly_chosen))
        });
        let rows = tools.into_iter().map(|(tool, result)| {
            let share = result.passed.fraction();
            let share = share.map(|share| bar(tone_of(result.passed), share));
            vec![
                code(&tool.to_string()),
                result.chosen.to_string(),
                result.passed.to_string(),
                result.wrongly_chosen.to_string(),
                share.unwrap_or_default(),
            ]
        });
        let headings = ["Tool", "Chosen", "Passed", "Wrongly chosen", "Pass rate"];
        table(&headings, 1..4, rows)
    }

    fn matrix(&self) -> String {
        let Some(labels) = self.matrix_labels() else {
            let mut cells: Vec<_> = self.summary.confusion.iter().collect();
            cells.retain(|((expected, called), _)| expected != called);
            cells.sort_by_key(|(_, cases)| std::cmp::Reverse(**cases));
            let rows = cells.into_iter().map(|((expected, called), cases)| {
                let [expected, called] = [expected, called].map(|own| code(&own.to_string()));
                vec![expected, called, cases.to_string()]
            });
            return table(&["Expected", "Called", "Cases"], 2..3, rows);
        };
        let mut head = String::new();
        let mut rows = String::new();
        for label in &labels {
            let name = code(&label.to_string());
            head += &format!("<th><span>{name}</span></th>");
            if let Some(cells) = self.matrix_row(label, &labels) {
                rows += &format!("<tr><th>{name}</th>");
                for (tone, cases) in cells {
                    let cases = if cases == 0 {
                        "·".into()
                    } else {
                        cases.to_string()
                    };
                    rows += &format!(r#"<td class="{}">{cases}</td>"#, class(tone));
                }
                rows += "</tr>";
            }
        }
        if rows.is_empty() {
            return rows;
        }
        format!(
            r#"<div class="scroll"><table class="matrix"><thead><tr><th>Expected ↓ Called →</th>{head}</tr></thead>{rows}</table></div>"#
        )
    }

    fn miss_card(&self, misses: &Misses) -> String {
        let mut html = format!(r#"<h3>{}</h3><div class="pair">"#, escape(&misses.title()));
        for (role, name, description) in self.descriptions(misses) {
            let tone = if role == "called" {
                Tone::Bad
            } else {
                Tone::Good
            };
            let role = badge(tone, role);
            let name = code(name);
            let description = escape(description);
            html += &format!("<div>{role} {name}<pre>{description}</pre></div>");
        }
        html += "</div>";
        for outcome in &misses.outcomes {
            let faults = outcome.faults().iter();
            let faults: String = faults
                .map(|fault| paragraph(Tone::Warning, fault))
                .collect();
            let prompt = prompt(outcome);
            let got = reply("got", outcome);
            html += &format!(r#"<div class="case"><p>{prompt}</p>{got}{faults}</div>"#);
        }
        card(Tone::Bad, &html)
    }
}

fn comparison(comparison: &Comparison) -> String {
    let rows = comparison.rows().map(|(tone, [cells @ .., conclusion])| {
        let cells = cells.iter().map(|cell| escape(cell).into_owned());
        cells.chain([badge(tone, &conclusion)]).collect()
    });
    let mut html = table(&Comparison::HEADINGS, 1..6, rows);
    html.extend(
        comparison
            .remarks()
            .map(|remark| paragraph(Tone::Faint, &remark)),
    );
    for (tone, change, [old, new]) in comparison.changes() {
        let change = badge(tone, change);
        let prompt = prompt(new);
        let (old, new) = (reply("old", old), reply("new", new));
        html += &card(tone, &format!("<p>{change} {prompt}</p>{old}{new}"));
    }
    html
}

fn prompt(outcome: &Outcome) -> String {
    let line = outcome.case.line;
    let prompt = escape(&outcome.case.prompt);
    format!(r#"<span class="faint">line {line}</span> <bdi>{prompt}</bdi>"#)
}

fn reply(label: &str, outcome: &Outcome) -> String {
    let action = code(&action(outcome));
    format!(r#"<p><span class="faint">{label}</span> {action}</p>"#)
}
