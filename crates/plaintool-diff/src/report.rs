//! The changes as text for a terminal, or as Markdown for a pull request.

use foldhash::HashMap;
use plaintool_report::{Diagnostic, Excerpt, Severity, Style, Tone, count, escape, some_of};

use crate::{Change, Class};

/// How many tools are named for one cause.
const MOST_TOOLS: usize = 12;
/// How many unchanged words are kept on each side of a change of wording.
const CONTEXT_WORDS: usize = 4;
const LONGEST_CALL: usize = 400;

/// One cause, and the tools in which it occurs.
struct Group<'c> {
    first: &'c Change,
    tools: Vec<&'c str>,
}

/// The changes as text, grouped by cause, with a count of each class at the end.
pub fn text(changes: &[Change], style: Style) -> String {
    let (serious, mild): (Vec<Group>, _) =
        (groups(changes).into_iter()).partition(|group| group.first.class <= Class::Unclassified);
    let mut out = String::new();
    for group in serious {
        let severity = match group.first.class {
            Class::Breaking => Severity::Error,
            _ => Severity::Warning,
        };
        let place = format!("{} {}", group.named(str::to_owned), group.first.pointer);
        let mut diagnostic = Diagnostic::new(severity, &group.first.message)
            .label(group.first.class.to_string())
            .excerpt(Excerpt::place(place.trim_end()));
        if let Some(call) = group.call() {
            diagnostic =
                diagnostic.note(format!("this call was valid: {}", escape::terminal(&call)));
        }
        out += &(diagnostic.render(style) + "\n");
    }
    for group in &mild {
        let tone = match group.first.class {
            Class::Routing => Tone::Warning,
            Class::Additive => Tone::Good,
            _ => Tone::Faint,
        };
        out += &format!(
            "{}: {}: {}\n",
            style.paint(tone, &group.first.class.to_string()),
            style.paint(Tone::Strong, &group.named(str::to_owned)),
            style.paint(Tone::Plain, &group.first.message),
        );
        for (tone, line) in group.wording() {
            out += &format!("    {}\n", style.paint(tone, &line));
        }
    }
    if !mild.is_empty() {
        out.push('\n');
    }
    out + &summary(changes) + "\n"
}

/// The changes as Markdown, one section for each class.
pub fn markdown(changes: &[Change]) -> String {
    let mut out = format!("## Changes to the tools\n\n{}\n", summary(changes));
    let mut section = None;
    for group in groups(changes) {
        if section.replace(group.first.class) != Some(group.first.class) {
            out += &format!("\n### {}\n\n", group.first.class);
        }
        let message = escape::markdown_prose(&group.first.message);
        out += &format!("- {}: {message}\n", group.named(escape::markdown_code));
        if let Some(call) = group.call() {
            out += &format!(
                "  - this call was valid: {}\n",
                escape::markdown_code(&call)
            );
        }
        for (_, line) in group.wording() {
            out += &format!("  - {}\n", escape::markdown_code(&line));
        }
    }
    out
}

fn summary(changes: &[Change]) -> String {
    let of_class = |class: Class| {
        let number = changes
            .iter()
            .filter(|change| change.class == class)
            .count();
        (number > 0).then(|| format!("{number} {class}"))
    };
    let classes: Vec<String> = Class::ALL.into_iter().filter_map(of_class).collect();
    if classes.is_empty() {
        return "No changes.".to_owned();
    }
    format!(
        "{}: {}.",
        count(changes.len(), "change"),
        classes.join(", ")
    )
}

fn groups(changes: &[Change]) -> Vec<Group<'_>> {
    let mut places = HashMap::default();
    let mut groups: Vec<Group> = Vec::new();
    for change in changes {
        let cause = (
            change.class,
            &change.message,
            &change.pointer,
            &change.wording,
        );
        let at = *places.entry(cause).or_insert(groups.len());
        if at == groups.len() {
            let tools = Vec::new();
            groups.push(Group {
                first: change,
                tools,
            });
        }
        groups[at].tools.extend(change.tool.as_deref());
    }
    groups
}

impl Group<'_> {
    fn named(&self, write: impl Fn(&str) -> String) -> String {
        if self.tools.is_empty() {
            return "the server".to_owned();
        }
        some_of(self.tools.iter().map(|name| write(name)), MOST_TOOLS)
    }

    fn call(&self) -> Option<String> {
        let call = format!(
            "{} {}",
            self.first.tool.as_ref()?,
            self.first.witness.as_ref()?
        );
        Some(plaintool_report::shorten(&call, LONGEST_CALL).into_owned())
    }

    /// The old and the new wording, from just before the first difference to just after the last.
    fn wording(&self) -> Vec<(Tone, String)> {
        let Some(texts) = &self.first.wording else {
            return Vec::new();
        };
        let [old, new] = texts
            .each_ref()
            .map(|text| Vec::from_iter(text.split_whitespace()));
        let same = |(old, new): &(&&str, &&str)| old == new;
        let head = old.iter().zip(&new).take_while(same).count();
        let ends = old[head..].iter().rev().zip(new[head..].iter().rev());
        let [head, tail] =
            [head, ends.take_while(same).count()].map(|own| own.saturating_sub(CONTEXT_WORDS));
        let line = |tone, sign: &str, words: &[&str]| {
            let [before, after] = [head, tail].map(|cut| if cut > 0 { "…" } else { "" });
            let kept = words[head..words.len() - tail].join(" ");
            (old != new && !words.is_empty())
                .then(|| (tone, format!("{sign} {before}{kept}{after}")))
        };
        line(Tone::Bad, "-", &old)
            .into_iter()
            .chain(line(Tone::Good, "+", &new))
            .collect()
    }
}
