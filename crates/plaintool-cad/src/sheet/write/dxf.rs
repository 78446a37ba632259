//! DXF release 12, which every CAD and cutting program reads. Circles and arcs stay exact.
//!
//! Those programs take a length in the file for a length of the part, so the sheet's scale is undone.

use std::fmt::{Display, Write};

use glam::DVec2;

use crate::model::geometry::rounded;
use crate::sheet::{Curve, Layer, Mark, Sheet};

const SOLID_LINE: &str = "CONTINUOUS";
const MILLIMETRES: u8 = 4;

/// Whether a character fits the four digits of the format's escape.
pub(super) fn can_hold(character: char) -> bool {
    character.len_utf16() == 1
}

/// Pairs of a group code and a value.
struct Groups {
    text: String,
    /// What lengths on the sheet are divided by.
    scale: f64,
}

pub(super) fn dxf(sheet: &Sheet) -> String {
    let mut out = Groups {
        text: String::new(),
        scale: sheet.scale,
    };
    out.section("HEADER", |out| {
        out.put(9, "$ACADVER").put(1, "AC1009");
        out.put(9, "$DWGCODEPAGE").put(3, "ANSI_1252");
        out.put(9, "$INSUNITS").put(70, MILLIMETRES);
        for (name, at) in [
            ("$EXTMIN", DVec2::ZERO),
            ("$EXTMAX", sheet.size),
            ("$LIMMAX", sheet.size),
        ] {
            out.put(9, name).point(0, at);
        }
    });
    out.section("TABLES", |out| {
        tables(
            out,
            &sheet.layers().map(|(layer, _)| layer).collect::<Vec<_>>(),
        )
    });
    out.section("ENTITIES", |out| {
        sheet
            .marks
            .iter()
            .for_each(|(layer, mark)| entity(out, *layer, mark))
    });
    out.put(0, "EOF");
    out.text
}

fn tables(out: &mut Groups, layers: &[Layer]) {
    let dashed = layers.iter().filter(|layer| !layer.dashes().is_empty());
    let types: Vec<_> = [(SOLID_LINE, &[][..])]
        .into_iter()
        .chain(dashed.map(|layer| (layer.name(), layer.dashes())))
        .collect();
    out.put(0, "TABLE").put(2, "LTYPE").put(70, types.len());
    for (name, dashes) in types {
        out.put(0, "LTYPE")
            .put(2, name)
            .put(70, 0)
            .put(3, name)
            .put(72, b'A');
        out.put(73, dashes.len()).length(40, dashes.iter().sum());
        // A gap is a negative length.
        for (length, sign) in dashes.iter().zip([1.0, -1.0].iter().cycle()) {
            out.length(49, length * sign);
        }
    }
    out.put(0, "ENDTAB")
        .put(0, "TABLE")
        .put(2, "LAYER")
        .put(70, layers.len());
    for layer in layers {
        let line = if layer.dashes().is_empty() {
            SOLID_LINE
        } else {
            layer.name()
        };
        out.put(0, "LAYER")
            .put(2, layer.name())
            .put(70, 0)
            .put(62, 7)
            .put(6, line);
    }
    out.put(0, "ENDTAB")
        .put(0, "TABLE")
        .put(2, "STYLE")
        .put(70, 1);
    out.put(0, "STYLE")
        .put(2, "STANDARD")
        .put(70, 0)
        .number(40, 0.0)
        .number(41, 1.0)
        .number(50, 0.0);
    out.put(71, 0)
        .number(42, 2.5)
        .put(3, "arial.ttf")
        .put(4, "")
        .put(0, "ENDTAB");
}

fn entity(out: &mut Groups, layer: Layer, mark: &Mark) {
    let degrees = |radians: f64| radians.to_degrees().rem_euclid(360.0);
    match mark {
        Mark::Stroke(Curve::Line(from, to)) => {
            out.start("LINE", layer).point(0, *from).point(1, *to)
        }
        Mark::Stroke(curve @ Curve::Arc { center, radius, .. }) if curve.is_circle() => out
            .start("CIRCLE", layer)
            .point(0, *center)
            .length(40, *radius),
        Mark::Stroke(Curve::Arc {
            center,
            radius,
            start,
            sweep,
        }) => {
            out.start("ARC", layer)
                .point(0, *center)
                .length(40, *radius);
            out.number(50, degrees(*start))
                .number(51, degrees(start + sweep))
        }
        Mark::Stroke(Curve::Path(points)) => {
            // The flag 128 runs a dash pattern on across the corners.
            out.start("POLYLINE", layer)
                .put(66, 1)
                .point(0, DVec2::ZERO)
                .put(70, 128);
            for at in points {
                out.start("VERTEX", layer).point(0, *at);
            }
            out.start("SEQEND", layer)
        }
        Mark::Arrowhead([a, b, c]) => out
            .start("SOLID", layer)
            .point(0, *a)
            .point(1, *b)
            .point(2, *c)
            .point(3, *c),
        Mark::Text(text) => {
            out.start("TEXT", layer)
                .point(0, text.at)
                .length(40, text.height);
            out.put(1, escaped(&text.text))
                .number(50, degrees(text.along.to_angle()))
        }
    };
}

/// Text in ASCII, in which nothing is read as one of the format's codes.
fn escaped(text: &str) -> String {
    let has_codes = text.contains("%%");
    let escape = |character: char| match character {
        '%' if has_codes => "%%%".to_owned(),
        '^' => "^ ".to_owned(),
        ' '..='~' if character != '\\' => character.to_string(),
        _ => format!("\\U+{:04X}", u32::from(character)),
    };
    text.chars().map(escape).collect()
}

impl Groups {
    fn put(&mut self, code: u16, value: impl Display) -> &mut Self {
        write!(self.text, "{code:>3}\r\n{value}\r\n").expect("a string takes any write");
        self
    }

    fn number(&mut self, code: u16, value: f64) -> &mut Self {
        self.put(code, rounded(value, 8))
    }

    fn length(&mut self, code: u16, on_sheet: f64) -> &mut Self {
        self.number(code, on_sheet / self.scale)
    }

    /// An entity's first, second or later point.
    fn point(&mut self, index: u16, at: DVec2) -> &mut Self {
        self.length(10 + index, at.x).length(20 + index, at.y)
    }

    fn start(&mut self, kind: &str, layer: Layer) -> &mut Self {
        self.put(0, kind).put(8, layer.name())
    }

    fn section(&mut self, name: &str, fill: impl FnOnce(&mut Self)) {
        fill(self.put(0, "SECTION").put(2, name));
        self.put(0, "ENDSEC");
    }
}
