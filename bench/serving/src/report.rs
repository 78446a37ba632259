//! The figures, as a Markdown table and an SVG chart.

use std::fs;

use anyhow::{Context, Result};

use crate::contender::Contender;

const PAGE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../docs/benchmarks/serving.md"
);
const CHART: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../docs/benchmarks/serving.svg"
);

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    CpuMicros,
    CallsPerSecond,
    Millis,
    Megabytes,
    CpuSeconds,
}

impl Unit {
    fn name(self) -> &'static str {
        match self {
            Self::CpuMicros => "CPU µs",
            Self::CallsPerSecond => "calls/s",
            Self::Millis => "ms",
            Self::Megabytes => "MB",
            Self::CpuSeconds => "CPU s",
        }
    }

    /// The figure turned so that more is better.
    fn merit(self, figure: f64) -> f64 {
        if self == Self::CallsPerSecond {
            figure
        } else {
            figure.recip()
        }
    }
}

pub struct Row {
    label: &'static str,
    unit: Unit,
    figures: Vec<(Contender, f64)>,
}

impl Row {
    pub fn new(label: &'static str, unit: Unit) -> Self {
        Self {
            label,
            unit,
            figures: Vec::new(),
        }
    }

    pub fn record(&mut self, contender: Contender, figure: f64) {
        self.figures.push((contender, figure));
    }

    fn median(&self, contender: Contender) -> Option<f64> {
        let own = self.figures.iter().filter(|(owner, _)| *owner == contender);
        let mut figures: Vec<f64> = own.map(|(_, figure)| *figure).collect();
        figures.sort_by(f64::total_cmp);
        figures.get(figures.len() / 2).copied()
    }

    fn merit(&self, contender: Contender) -> Option<f64> {
        self.median(contender).map(|figure| self.unit.merit(figure))
    }

    /// The figure, and for another build how many times better plaintool is than that.
    fn cell(&self, contender: Contender) -> Option<String> {
        let figure = number(self.median(contender)?);
        Some(match (contender, self.merit(Contender::Plaintool)) {
            (Contender::Beside(_), Some(merit)) => {
                format!("{figure} ({:.2}x)", merit / self.merit(contender)?)
            }
            _ => figure,
        })
    }

    /// How many times better plaintool is than the best peer.
    fn lead(&self) -> Option<f64> {
        let peers = Contender::ALL.into_iter().filter(|one| one.is_peer());
        let best = peers.filter_map(|peer| self.merit(peer)).reduce(f64::max)?;
        Some(self.merit(Contender::Plaintool)? / best)
    }
}

fn number(figure: f64) -> String {
    match figure {
        ..100.0 => format!("{figure:.1}"),
        ..10_000.0 => format!("{figure:.0}"),
        _ => format!("{:.0}k", figure / 1000.0),
    }
}

pub fn table(contenders: &[Contender], rows: &[Row]) -> String {
    let names: Vec<_> = contenders.iter().map(|one| one.name()).collect();
    let mut table = format!(
        "| | Unit | {} | Against the best peer |\n",
        names.join(" | ")
    );
    table += &format!("|---|---|{}\n", "--:|".repeat(names.len() + 1));
    for row in rows {
        let cells: Vec<_> = contenders
            .iter()
            .map(|&one| row.cell(one).unwrap_or_default())
            .collect();
        let lead = row
            .lead()
            .map(|lead| format!("**{lead:.1}x**"))
            .unwrap_or_default();
        table += &format!(
            "| {} | {} | {} | {lead} |\n",
            row.label,
            row.unit.name(),
            cells.join(" | ")
        );
    }
    table
}

/// Replaces what stands between the page's `<!-- name -->` and `<!-- /name -->`.
pub fn write_section(name: &str, text: &str) -> Result<()> {
    let page = fs::read_to_string(PAGE)?;
    let (opening, closing) = (format!("<!-- {name} -->\n"), format!("<!-- /{name} -->"));
    let (before, rest) = page
        .split_once(&opening)
        .context("the page has no such section")?;
    let (_, after) = rest
        .split_once(&closing)
        .context("the section does not end")?;
    Ok(fs::write(
        PAGE,
        format!("{before}{opening}\n{text}\n{closing}{after}"),
    )?)
}

/// One panel for each timed row, with bars of calls per second or per CPU second.
pub fn write_chart(contenders: &[Contender], rows: &[Row]) -> Result<()> {
    const COLUMNS: usize = 3;
    const PANEL_WIDTH: usize = 310;
    const LONGEST_BAR: f64 = 160.0;
    const LINE: usize = 19;

    let timed = |row: &&Row| matches!(row.unit, Unit::CpuMicros | Unit::CallsPerSecond);
    let rows: Vec<_> = rows.iter().filter(timed).collect();
    let contenders: Vec<_> = contenders
        .iter()
        .copied()
        .filter(|&one| one != Contender::Floor)
        .collect();
    let panel_height = 56 + LINE * contenders.len();
    let (width, height) = (
        COLUMNS * PANEL_WIDTH + 16,
        rows.len().div_ceil(COLUMNS) * panel_height + 8,
    );
    let mut svg = vec![
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="#1f2328">"##
        ),
        "<title>Calls served by each SDK. Longer is better.</title>".into(),
        r##"<rect width="100%" height="100%" rx="8" fill="#fff"/>"##.into(),
    ];
    for (index, row) in rows.iter().enumerate() {
        let (x, y) = (
            16 + index % COLUMNS * PANEL_WIDTH,
            24 + index / COLUMNS * panel_height,
        );
        let (scale, unit) = match row.unit {
            Unit::CallsPerSecond => (1.0, "calls per second"),
            _ => (1e6, "calls per second of CPU"),
        };
        svg.push(format!(r#"<g transform="translate({x} {y})">"#));
        svg.push(format!(
            r#"<text font-weight="bold" font-size="13">{}</text>"#,
            row.label
        ));
        svg.push(format!(r##"<text y="15" fill="#59636e">{unit}</text>"##));
        let rates: Vec<_> = contenders
            .iter()
            .filter_map(|&one| Some((one, row.merit(one)? * scale)))
            .collect();
        let highest = rates.iter().map(|(_, rate)| *rate).fold(0.0, f64::max);
        for (line, (contender, rate)) in rates.into_iter().enumerate() {
            let (y, bar) = (35 + line * LINE, (rate / highest * LONGEST_BAR).max(1.0));
            let colour = if contender.is_peer() {
                "#afb8c1"
            } else {
                "#0969da"
            };
            svg.push(format!(r#"<text y="{y}">{}</text>"#, contender.name()));
            svg.push(format!(
                r#"<rect x="76" y="{}" width="{bar:.1}" height="14" fill="{colour}"/>"#,
                y - 11
            ));
            svg.push(format!(
                r#"<text x="{:.1}" y="{y}">{}</text>"#,
                81.0 + bar,
                number(rate)
            ));
        }
        svg.push("</g>".into());
    }
    svg.push("</svg>\n".into());
    Ok(fs::write(CHART, svg.join("\n"))?)
}
