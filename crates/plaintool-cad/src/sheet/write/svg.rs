//! SVG at true size, with a group for each layer and text that stays text.

use std::f64::consts::PI;
use std::fmt::{self, Write};

use glam::DVec2;

use crate::model::geometry::rounded;
use crate::sheet::{Curve, Mark, Sheet};

pub(super) fn svg(sheet: &Sheet) -> Result<String, fmt::Error> {
    let (
        mut out,
        DVec2 {
            x: width,
            y: height,
        },
    ) = (String::new(), sheet.size);
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}mm" height="{height}mm" viewBox="0 0 {width} {height}" font-family="'DejaVu Sans Condensed', Arial, sans-serif" stroke-linecap="round" stroke-linejoin="round" xml:space="preserve">"#
    )?;
    writeln!(out, "<title>{}</title>", escaped(&sheet.title))?;
    writeln!(out, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    for (layer, marks) in sheet.layers() {
        let name = layer.name();
        let weight = layer.weight();
        write!(
            out,
            r#"<g id="{name}" fill="none" stroke="black" stroke-width="{weight}""#
        )?;
        if !layer.dashes().is_empty() {
            let dashes: Vec<_> = layer.dashes().iter().map(f64::to_string).collect();
            write!(out, r#" stroke-dasharray="{}""#, dashes.join(" "))?;
        }
        writeln!(out, ">")?;
        for mark in marks {
            writeln!(out, "{}", element(mark, height))?;
        }
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")?;
    Ok(out)
}

/// One mark, on a sheet of this height. SVG's y runs downwards.
fn element(mark: &Mark, height: f64) -> String {
    const FILLED: &str = r#"fill="black" stroke="none""#;
    let flipped = |at: DVec2| [at.x, height - at.y].map(|value| rounded(value, 4));
    let pair = |at: &DVec2| flipped(*at).map(|value| value.to_string()).join(",");
    let list = |points: &[DVec2]| points.iter().map(pair).collect::<Vec<_>>().join(" ");
    match mark {
        Mark::Stroke(curve @ Curve::Arc { center, radius, .. }) if curve.is_circle() => {
            let [x, y] = flipped(*center);
            format!(r#"<circle cx="{x}" cy="{y}" r="{}"/>"#, rounded(*radius, 4))
        }
        Mark::Stroke(Curve::Arc {
            center,
            radius,
            start,
            sweep,
        }) => {
            let [from, to] = [*start, start + sweep]
                .map(|angle| pair(&(*center + DVec2::from_angle(angle) * *radius)));
            let radius = rounded(*radius, 4);
            let is_long = u8::from(*sweep > PI);
            format!(r#"<path d="M{from} A{radius},{radius} 0 {is_long} 0 {to}"/>"#)
        }
        Mark::Stroke(curve) => format!(r#"<polyline points="{}"/>"#, list(&curve.points())),
        Mark::Arrowhead(corners) => format!(r#"<polygon points="{}" {FILLED}/>"#, list(corners)),
        Mark::Text(text) => format!(
            r#"<text transform="translate({}) rotate({})" font-size="{}" {FILLED}>{}</text>"#,
            pair(&text.at),
            rounded(-text.along.to_angle().to_degrees(), 4),
            rounded(text.em(), 4),
            escaped(&text.text)
        ),
    }
}

/// Text as XML content. XML has no way to write a control character.
fn escaped(text: &str) -> String {
    let is_forbidden =
        |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}');
    text.replace(is_forbidden, " ")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
