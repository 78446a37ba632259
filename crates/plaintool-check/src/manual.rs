//! The manual's generated pages, and `--explain`. Both come from the definitions that run.

use plaintool_catalog::Client;
use plaintool_catalog::clients::{LIMITS, Limit};

use crate::Rule;

const GENERATED: &str =
    "<!-- Generated. To update it: PLAINTOOL_UPDATE=1 cargo test -p plaintool-check manual -->";

impl Rule {
    /// What the rule finds, why that hurts, and a bad and a good example, in Markdown.
    pub fn explanation(self) -> String {
        let [bad, good] = self.examples();
        let language = if self.is_standard() { "text" } else { "json" };
        let summary = self
            .summary()
            .map(|summary| format!("{summary}\n\n"))
            .unwrap_or_default();
        let reason = self.reason();
        format!(
            "{summary}{reason}\n\nBad:\n\n```{language}\n{bad}\n```\n\nGood:\n\n```{language}\n{good}\n```\n"
        )
    }
}

/// `docs/rules.md`: every rule, by profile.
pub fn rules_page() -> String {
    let mut page = format!(
        "# Rules\n\n{GENERATED}\n\nWhat [`plaintool check`](check.md) reports. `plaintool check --explain RULE` prints one entry. The examples\nleave out an input schema that has no parameters.\n\n| Rule | Profile | Finds |\n|---|---|---|\n"
    );
    let (default, strict): (Vec<Rule>, Vec<Rule>) = Rule::all().partition(|rule| rule.is_default());
    for rule in &default {
        let summary = rule.summary().unwrap_or(rule.reason());
        let first_sentence = summary
            .split_inclusive(". ")
            .next()
            .unwrap_or(summary)
            .trim_end();
        page += &format!(
            "| [`{0}`](#{0}) | default | {first_sentence} |\n",
            rule.id()
        );
    }
    let links: Vec<String> = strict
        .iter()
        .map(|rule| format!("[`{0}`](#{0})", rule.id()))
        .collect();
    page += &format!(
        "| {} | strict | A breach of the description standard. |\n",
        links.join(", ")
    );
    for (heading, rules) in [
        ("The default profile", default),
        ("The strict profile", strict),
    ] {
        page += &format!("\n## {heading}\n");
        page.extend(
            rules
                .iter()
                .map(|rule| format!("\n### {}\n\n{}", rule.id(), rule.explanation())),
        );
    }
    page
}

/// `docs/client-limits.md`: the limits behind each client's verdict.
pub fn limits_page() -> String {
    let mut page = format!(
        "# Client limits

{GENERATED}

[`plaintool check`](check.md) gives a verdict for each client below, and `plaintool list --as CLIENT` shows the tools after
that client's renaming, cutting and stripping.

| Verdict | Meaning |
|---|---|
| works | The model is given everything. |
| degraded | The model is given every tool, but not all that was written about it. |
| tool dropped | At least one tool is left out, or cannot be called. |
| server dropped | The list is discarded, or every request is refused. |

A limit marked \"tried\" was seen in that version of the program. Claude Code, Codex and Gemini CLI were given a stdio server
and a mock model, which recorded what they sent. A mock cannot show what a provider's API refuses. The other limits come from
the vendor's specification, source or documentation, or from users' reports.

An unconfirmed one is listed, but decides no verdict, changes no view and is never an error. The date is
the source's or, where it has none, the month in which it was read.

A limit on the server's and the tool's names together uses the server's key in a client's config file, and otherwise the
name that it gives itself. The model APIs' strict modes are not covered, since clients convert schemas before using them.

Some changes are made to every server, and decide no verdict:

| Client | Always |
|---|---|
| Claude Code | Names a tool `mcp__<server>__<tool>`. In texts it removes invisible characters, writes compatibility forms plainly (`…` as `...`, `²` as `2`) and counts an emoji as two characters; `--as` shows none of these three. |
| Codex | Puts the tools in a namespace `mcp__<server>`, turns `-` into `_`, and adds a hash to names that are then alike. It removes `pattern`, `format`, `title`, defaults and every bound but `minItems`. |
| Gemini CLI | Names a tool `mcp_<server>_<tool>`, and writes one type or `null` with `nullable`. It adds a boolean parameter `wait_for_previous`, and passes it on when the model sets it, so a server should not refuse it as unknown. |
"
    );
    for client in Client::ALL {
        page += &format!(
            "\n## {}\n\n`--as {client}`\n\n| Given | It | Verdict | Known from |\n|---|---|---|---|\n",
            client.title()
        );
        page.extend(
            LIMITS
                .iter()
                .filter(|limit| limit.clients.contains(&client))
                .map(limit_row),
        );
    }
    page
}

fn limit_row(limit: &Limit) -> String {
    let Limit {
        test,
        effect,
        verdict,
        evidence,
        date,
        source,
        ..
    } = limit;
    let known = if source.starts_with("https://") {
        format!("[{evidence}]({source}), {date}")
    } else {
        format!("{evidence}, {date}: {source}")
    };
    format!("| {test} | {effect} | {verdict} | {known} |\n")
}
