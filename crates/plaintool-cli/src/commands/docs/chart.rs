//! `progress.svg`: a bar for the server and one for each family, divided by level.

use plaintool_report::escape::html;
use plaintool_report::shorten;

use super::progress::{Counts, STAGES, Tally, counts};

const WIDTH: usize = 720;
const MARGIN: usize = 24;
const LABEL_WIDTH: usize = 170;
const COUNT_WIDTH: usize = 40;
const ROW_HEIGHT: usize = 26;
const FIRST_ROW: usize = 128;
/// Further families share the last row, so that the chart fits a README.
const MAX_ROWS: usize = 24;
/// No font is known in advance, so text is given room by this estimate.
const CHARACTER_WIDTH: usize = 7;

const STYLE: &str = "<style>
text { font-family: system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif; font-size: 13px; fill: #1f2328 }
.title { font-size: 18px; font-weight: 600 }
.faint { fill: #59636e }
.card { fill: #ffffff; stroke: #d1d9e0 }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .faint { fill: #9198a1 }
  .card { fill: #0d1117; stroke: #3d444d }
}
</style>";

pub fn svg(name: &str, tally: &Tally) -> String {
    let rows = rows(tally);
    let height = FIRST_ROW + rows.len() * ROW_HEIGHT - if rows.is_empty() { 8 } else { 0 } + 4;
    let right = WIDTH - MARGIN;
    let headline = tally.headline();
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" role="img">"#
        ),
        format!("<title>{}: {headline}</title>", html(name)),
        STYLE.to_owned(),
        format!(
            r#"<rect class="card" x="0.5" y="0.5" width="{}" height="{}" rx="8"/>"#,
            WIDTH - 1,
            height - 1
        ),
        format!(
            r#"<text class="title" x="{MARGIN}" y="38">{}</text>"#,
            label(name, 40)
        ),
        format!(r#"<text class="faint" x="{right}" y="38" text-anchor="end">{headline}</text>"#),
    ];
    let all: usize = tally.total.iter().sum();
    parts.extend(bar(
        &tally.total,
        MARGIN,
        54,
        18,
        (right - MARGIN) as f64 / all as f64,
    ));
    parts.extend(legend(tally));

    let largest = rows
        .iter()
        .map(|(_, counts)| counts.iter().sum::<usize>())
        .max()
        .unwrap_or(1);
    let unit = (right - MARGIN - LABEL_WIDTH - COUNT_WIDTH) as f64 / largest as f64;
    for (index, (family, counts)) in rows.iter().enumerate() {
        let (x, y) = (MARGIN + LABEL_WIDTH, FIRST_ROW + index * ROW_HEIGHT);
        let number = counts.iter().sum::<usize>();
        let baseline = y + 3;
        parts.push(format!(
            r#"<text x="{MARGIN}" y="{baseline}">{}</text>"#,
            label(family, LABEL_WIDTH / CHARACTER_WIDTH - 4)
        ));
        parts.extend(bar(counts, x, y - 8, 13, unit));
        let end = x as f64 + number as f64 * unit + 7.0;
        parts.push(format!(
            r#"<text class="faint" x="{end:.1}" y="{baseline}">{number}</text>"#
        ));
    }
    parts.join("\n") + "\n</svg>\n"
}

/// The families, largest first. A lone family would only repeat the server's bar.
fn rows(tally: &Tally) -> Vec<(String, Counts)> {
    let mut families: Vec<_> = tally
        .families
        .iter()
        .filter(|_| tally.families.len() > 1)
        .collect();
    families.sort_by_key(|(_, tools)| std::cmp::Reverse(tools.len()));
    let rest = if families.len() > MAX_ROWS {
        families.split_off(MAX_ROWS - 1)
    } else {
        Vec::new()
    };
    let mut rows: Vec<_> = families
        .iter()
        .map(|(family, tools)| (family.to_string(), counts(tools.iter().copied())))
        .collect();
    if !rest.is_empty() {
        let tools = rest.iter().flat_map(|(_, tools)| tools.iter().copied());
        rows.push((format!("{} more families", rest.len()), counts(tools)));
    }
    rows
}

/// One segment for each level, `unit` pixels a tool.
fn bar(counts: &Counts, x: usize, y: usize, height: usize, unit: f64) -> Vec<String> {
    let mut left = x as f64;
    let segments = STAGES.iter().zip(counts).filter(|(_, number)| **number > 0).map(|(stage, number)| {
let x = left;
let length = *number as f64 * unit;
        left += length;
let width = (length - 1.5).max(1.0);
let colour = stage.colour;
let name = stage.name;
        format!(r#"<rect x="{x:.1}" y="{y}" width="{width:.1}" height="{height}" rx="3" fill="{colour}"><title>{number} {name}</title></rect>"#)
    });
    segments.collect()
}

fn legend(tally: &Tally) -> Vec<String> {
    let mut left = MARGIN;
    let entries = tally.stages_in_use().into_iter().map(|at| {
        let text = format!("{} {}", tally.total[at], STAGES[at].name);
let dot = left + 5;
let start = left + 15;
let colour = STAGES[at].colour;
        left += 30 + text.len() * CHARACTER_WIDTH;
        format!(r#"<circle cx="{dot}" cy="92" r="5" fill="{colour}"/><text x="{start}" y="96.5">{text}</text>"#)
    });
    entries.collect()
}

fn label(text: &str, most_characters: usize) -> String {
    html(&shorten(text, most_characters)).into_owned()
}
