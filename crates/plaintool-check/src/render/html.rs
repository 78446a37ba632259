//! The report as one self-contained page.

use plaintool_report::escape::html as escape;
use plaintool_report::html::{badge, bar, card, class, code, page, prose, stat, table};
use plaintool_report::{Tone, count, thousands};

use super::{counted, place, reason, verdict_tone};
use crate::{ClientVerdict, Finding, Report, ServerSummary, Severity, ToolCost};

/// The chart shows this many tools, and folds the rest away.
const CHARTED_TOOLS: usize = 12;
/// How many bytes of a long text are shown on each side of the marked part.
const CONTEXT: usize = 160;

impl Report<'_> {
    /// The report as a page that needs no scripts and no other file.
    pub fn html(&self) -> String {
        let groups = self.groups();
        let mut body = self.stats();
        for server in &self.servers {
            let of = if self.servers.len() > 1 {
                format!(": {}", escape(server.name))
            } else {
                String::new()
            };
            body += &format!(
                "<h2>Clients{of}</h2>\n{}<h2>Tokens by tool{of}</h2>\n{}",
                verdicts(server),
                chart(server)
            );
        }
        body += "<h2>Findings</h2>\n";
        body.extend(groups.iter().map(|group| self.card(group)));
        if groups.is_empty() {
            body += "<p class=\"good\">No findings.</p>\n";
        }
        let name = |server: &ServerSummary<'_>| {
            format!("{} {}", server.name, server.version.unwrap_or_default())
        };
        let names: Vec<String> = self
            .servers
            .iter()
            .map(|server| name(server).trim_end().to_owned())
            .collect();
        let title = if names.is_empty() {
            "Tool check".to_owned()
        } else {
            format!("Tool check: {}", names.join(", "))
        };
        page(&title, &(self.tally() + &self.remarks(groups.len())), &body)
    }

    fn stats(&self) -> String {
        let tiles = [
            (Severity::Error, "errors"),
            (Severity::Warning, "warnings"),
            (Severity::Note, "notes"),
        ];
        let mut tiles = tiles
            .map(|(severity, label)| {
                let number = self.count(severity);
                stat(
                    if number == 0 {
                        Tone::Good
                    } else {
                        severity.tone()
                    },
                    &thousands(number),
                    label,
                )
            })
            .concat();
        let tools = self.servers.iter().map(|server| server.tools.len()).sum();
        let tokens = self.servers.iter().map(|server| server.tokens).sum();
        tiles += &stat(Tone::Plain, &thousands(tools), "tools");
        tiles += &stat(Tone::Plain, &thousands(tokens), "tokens, estimated");
        format!("<div class=\"stats\">{tiles}</div>\n")
    }

    fn card(&self, group: &[&Finding]) -> String {
        let (first, others) = (group[0], &group[1..]);
        let tone = first.severity.tone();
        let mut lines = vec![
            format!(
                "<h3>{} {}</h3>",
                badge(tone, first.severity.name()),
                prose(&first.message)
            ),
            format!(
                "<p class=\"faint\"><code>{}</code> in {}</p>",
                first.rule,
                pointer(first)
            ),
            self.quotation(first).unwrap_or_default(),
            format!("<p class=\"faint\">{}</p>", prose(reason(first))),
            format!("<p><b>Fix:</b> {}</p>", prose(&first.help)),
        ];
        if !others.is_empty() {
            lines.push(format!(
                "<details><summary>{} more like it</summary><ul>",
                others.len()
            ));
            lines.extend(
                others
                    .iter()
                    .map(|each| format!("<li>{}<br>{}</li>", prose(&each.message), pointer(each))),
            );
            lines.push("</ul></details>".to_owned());
        }
        card(tone, &lines.join("\n"))
    }

    fn quotation(&self, finding: &Finding) -> Option<String> {
        let (text, marked) = self.excerpt(finding)?;
        let marked = marked.start
            ..marked
                .end
                .min(text.floor_char_boundary(marked.start + 2 * CONTEXT));
        let from = text.floor_char_boundary(marked.start.saturating_sub(CONTEXT));
        let to = text.floor_char_boundary(marked.end + CONTEXT);
        let ellipsis = |is_cut| if is_cut { "…" } else { "" };
        Some(format!(
            "<pre>{}{}<mark>{}</mark>{}{}</pre>",
            ellipsis(from > 0),
            escape(text[from..marked.start].trim_start()),
            escape(&text[marked.clone()]),
            escape(text[marked.end..to].trim_end()),
            ellipsis(to < text.len()),
        ))
    }
}

fn verdicts(server: &ServerSummary<'_>) -> String {
    let row = |client: &ClientVerdict| {
        let reasons = client.reasons.iter().map(|reason| {
            let source = format!("{}, {}: {}", reason.evidence, reason.date, reason.source);
            let tone = if reason.limit.is_confirmed() {
                Tone::Plain
            } else {
                Tone::Faint
            };
            format!(
                "<div class=\"{}\" title=\"{}\">{}</div>",
                class(tone),
                escape(&source),
                prose(&counted(reason, &reason.message))
            )
        });
        vec![
            client.client.title().replace(' ', "&nbsp;"),
            badge(verdict_tone(client.verdict), &client.verdict.to_string()),
            reasons.collect(),
        ]
    };
    table(
        &["Client", "Verdict", "Why"],
        0..0,
        server.clients.iter().map(row),
    )
}

fn chart(server: &ServerSummary<'_>) -> String {
    let mut tools: Vec<&ToolCost<'_>> = server.tools.iter().collect();
    tools.sort_by_key(|tool| std::cmp::Reverse(tool.tokens));
    let most = tools.first().map_or(0, |tool| tool.tokens) as f64;
    let row = |tool: &&ToolCost<'_>| {
        let share = tool.tokens as f64 / server.tokens.max(1) as f64;
        vec![
            code(tool.name),
            bar(Tone::Plain, tool.tokens as f64 / most),
            thousands(tool.tokens),
            format!("{:.0}%", share * 100.0),
        ]
    };
    let headings = &["Tool", "", "Tokens", "Share"];
    let (costliest, rest) = tools.split_at(tools.len().min(CHARTED_TOOLS));
    let mut chart =
        "<p class=\"faint\">Name, description and input schema, at four bytes a token.</p>\n"
            .to_owned();
    chart += &table(headings, 2..4, costliest.iter().map(row));
    if !rest.is_empty() {
        chart += &format!(
            "<details><summary>{}</summary>{}</details>\n",
            count(rest.len(), "smaller tool"),
            table(headings, 2..4, rest.iter().map(row))
        );
    }
    chart
}

/// A finding's place, which may wrap at its slashes.
fn pointer(finding: &Finding) -> String {
    format!(
        "<code class=\"faint\">{}</code>",
        escape(&place(finding)).replace('/', "<wbr>/")
    )
}
