//! `progress.md`: how far each family of tools has come, and what is planned.

use std::collections::BTreeMap;

use plaintool_catalog::{Catalog, Tool};
use plaintool_report::count;
use plaintool_report::escape::{
    markdown, markdown_cell_code, markdown_code, markdown_prose as prose,
};
use plaintool_standard::Level;

use super::markdown::table;
use crate::describe;

/// A support level as the page and the chart show it.
pub struct Stage {
    pub name: &'static str,
    pub colour: &'static str,
    meaning: &'static str,
}

/// From the most finished to the least. The last is for tools with no level.
pub const STAGES: [Stage; 6] = [
    Stage {
        name: "stable",
        colour: "#2da44e",
        meaning: "A live test calls it, and it has no known fault.",
    },
    Stage {
        name: "beta",
        colour: "#3b82d9",
        meaning: "It works, with a known fault or gap.",
    },
    Stage {
        name: "experimental",
        colour: "#e0a526",
        meaning: "No live test has checked it.",
    },
    Stage {
        name: "deprecated",
        colour: "#cf5c6a",
        meaning: "It works, and another tool replaces it.",
    },
    Stage {
        name: "planned",
        colour: "#aab4bf",
        meaning: "Nothing implements it yet.",
    },
    Stage {
        name: "unrated",
        colour: "#6e7781",
        meaning: "The server gives it no level.",
    },
];

/// How many tools are at each of the [`STAGES`].
pub type Counts = [usize; STAGES.len()];

/// A server's tools by family.
pub struct Tally<'a> {
    pub families: BTreeMap<&'a str, Vec<&'a Tool>>,
    pub total: Counts,
}

impl<'a> Tally<'a> {
    pub fn of(catalog: &'a Catalog) -> Self {
        let mut families: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for tool in &catalog.tools {
            families
                .entry(tool.family().unwrap_or("general"))
                .or_default()
                .push(tool);
        }
        Self {
            families,
            total: counts(&catalog.tools),
        }
    }

    /// The positions in [`STAGES`] of the levels that some tool has.
    pub fn stages_in_use(&self) -> Vec<usize> {
        (0..STAGES.len())
            .filter(|stage| self.total[*stage] > 0)
            .collect()
    }

    pub fn headline(&self) -> String {
        let all = self.total.iter().sum();
        match self.total {
            [.., unrated] if unrated == all => count(all, "tool"),
            [stable, ..] => format!("{stable} of {} stable", count(all, "tool")),
        }
    }
}

pub fn counts<'a>(tools: impl IntoIterator<Item = &'a Tool>) -> Counts {
    let mut counts = Counts::default();
    tools.into_iter().for_each(|tool| counts[stage(tool)] += 1);
    counts
}

fn stage(tool: &Tool) -> usize {
    STAGES
        .iter()
        .position(|stage| Some(stage.name) == tool.level())
        .unwrap_or(STAGES.len() - 1)
}

pub fn page(name: &str, tally: &Tally) -> String {
    let stages = tally.stages_in_use();
    let mut text = format!(
        "# Progress: {}\n\n![{}](progress.svg)\n\n",
        markdown(name),
        tally.headline()
    );
    let meanings = stages.iter().map(|&at| {
        vec![
            STAGES[at].name.to_owned(),
            tally.total[at].to_string(),
            STAGES[at].meaning.to_owned(),
        ]
    });
    text += &table(&["Level", "Tools", "Meaning"], meanings);

    let headings: Vec<&str> = stages.iter().map(|&at| STAGES[at].name).collect();
    let families = tally.families.iter().map(|(family, tools)| {
        let counts = counts(tools.iter().copied());
        let numbers = stages.iter().map(|&at| counts[at]).chain([tools.len()]);
        [markdown(family)]
            .into_iter()
            .chain(numbers.map(|number| number.to_string()))
            .collect()
    });
    text += "\n## By family\n\n";
    text += &table(&[&["Family"], &headings[..], &["Total"]].concat(), families);

    for (family, tools) in &tally.families {
        text += &format!("\n### {}\n\n", markdown(family));
        text += &table(
            &["Tool", "Level", "What it does", "Why it is not stable"],
            tools.iter().map(|tool| row(tool)),
        );
    }
    text + "\n## Planned\n\n" + &queue(tally)
}

fn row(tool: &Tool) -> Vec<String> {
    let level = describe::level_and_text(tool).0;
    vec![
        markdown_cell_code(tool.name()),
        STAGES[stage(tool)].name.to_owned(),
        prose(&describe::summary(tool)),
        prose(level.as_ref().and_then(Level::reason).unwrap_or_default()),
    ]
}

fn queue(tally: &Tally) -> String {
    let mut queue = String::new();
    for (family, tools) in &tally.families {
        for tool in tools.iter().filter(|tool| tool.level() == Some("planned")) {
            let name = markdown_code(tool.name());
            let summary = prose(&describe::summary(tool));
            queue += &format!("- {name} ({}): {summary}\n", markdown(family));
        }
    }
    if queue.is_empty() {
        "No tool is waiting to be built.\n".to_owned()
    } else {
        queue
    }
}
