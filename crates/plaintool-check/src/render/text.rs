//! The report for a terminal: one diagnostic per cause, then each client's verdict.

use foldhash::HashSet;
use plaintool_catalog::Verdict;
use plaintool_report::{Cell, Diagnostic, Excerpt, Style, Table, Tone, count, escape, thousands};
use plaintool_schema::pointer::segments;

use super::{counted, owner, place, reason, verdict_tone};
use crate::{ClientVerdict, Finding, Report, ServerSummary, Severity};

/// How many further places of one cause are named.
const NAMED_PLACES: usize = 3;

impl Report<'_> {
    /// The report as text. With `expand`, every occurrence is shown in full, not one per cause.
    pub fn text(&self, style: Style, expand: bool) -> String {
        let groups = if expand {
            self.findings.iter().map(|finding| vec![finding]).collect()
        } else {
            self.groups()
        };
        let mut explained = HashSet::default();
        let mut sections: Vec<String> = groups
            .iter()
            .map(|group| {
                self.diagnostic(group, explained.insert(group[0].rule))
                    .render(style)
            })
            .collect();
        sections.extend(self.servers.iter().map(|server| verdicts(server, style)));

        let tone = match self.findings.first().map(|finding| finding.severity) {
            Some(Severity::Error) => Tone::Bad,
            Some(Severity::Warning) => Tone::Warning,
            _ => Tone::Good,
        };
        let mut closing = format!(
            "{}{}\n",
            style.paint(tone, &self.tally()),
            self.remarks(groups.len())
        );
        if let Some(first) = self.findings.first() {
            let pointer = format!(
                "For more about a rule, run `plaintool check --explain {}`.",
                first.rule
            );
            closing += &(style.paint(Tone::Faint, &pointer) + "\n");
        }
        sections.push(closing);
        sections.join("\n")
    }

    fn diagnostic(&self, group: &[&Finding], with_reason: bool) -> Diagnostic {
        let first = group[0];
        let origin = first.line.map_or_else(
            || place(first),
            |line| format!("{} (line {line})", place(first)),
        );
        let excerpt = match self.excerpt(first) {
            Some((text, bytes)) => {
                // The mark's first line says enough, without the source code's indentation.
                let before = text[..bytes.start]
                    .rsplit('\n')
                    .next()
                    .unwrap_or_default()
                    .trim_start();
                let line = text[bytes.start - before.len()..]
                    .lines()
                    .next()
                    .unwrap_or_default();
                Excerpt::quote(origin, line).mark(before.len()..before.len() + bytes.len(), "")
            }
            None => Excerpt::place(origin),
        };
        let mut diagnostic = Diagnostic::new(first.severity, &first.message)
            .code(first.rule)
            .excerpt(excerpt);
        if with_reason {
            diagnostic = diagnostic.note(reason(first));
        }
        if group.len() > 1 {
            diagnostic = diagnostic.note(elsewhere(&group[1..]));
        }
        diagnostic.help(escape::terminal(&first.help))
    }
}

/// "3 more like it, in a, b.limit".
fn elsewhere(others: &[&Finding]) -> String {
    let mut seen = HashSet::default();
    let mut places = others
        .iter()
        .map(|finding| short_place(finding))
        .filter(|place| seen.insert(place.clone()));
    let named: Vec<String> = places.by_ref().take(NAMED_PLACES).collect();
    let more = if places.next().is_some() { ", …" } else { "" };
    format!(
        "{} more like it, in {}{more}",
        others.len(),
        escape::terminal(&named.join(", "))
    )
}

/// The tool, and the innermost parameter that the pointer passes through.
fn short_place(finding: &Finding) -> String {
    let keys: Vec<_> = segments(&finding.pointer).collect();
    match keys.windows(2).rfind(|pair| pair[0] == "properties") {
        Some(pair) => format!("{}.{}", owner(finding), pair[1]),
        None => owner(finding),
    }
}

fn verdicts(server: &ServerSummary<'_>, style: Style) -> String {
    let name = escape::terminal(server.name);
    let size = format!(
        "{}, about {} tokens on every turn",
        count(server.tools.len(), "tool"),
        thousands(server.tokens)
    );
    let mut table = Table::new(["Client", "Verdict", "Because of"]);
    // Programs are what people run. A bare API gets a line only when it refuses the server.
    for client in server
        .clients
        .iter()
        .filter(|each| !each.client.is_api() || each.verdict > Verdict::Degraded)
    {
        table.row([
            Cell::new(Tone::Plain, client.client.title()),
            Cell::new(verdict_tone(client.verdict), client.verdict.to_string()),
            Cell::new(Tone::Faint, worst_reason(client).unwrap_or_default()),
        ]);
    }
    format!(
        "{}: {size}\n{}",
        style.paint(Tone::Strong, &name),
        table.render(style)
    )
}

fn worst_reason(client: &ClientVerdict) -> Option<String> {
    let reason = client.reasons.first()?;
    let doubt = if reason.limit.is_confirmed() {
        ""
    } else {
        "unconfirmed: "
    };
    Some(counted(reason, &format!("{doubt}{}", reason.limit.test)))
}
