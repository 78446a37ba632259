//! A one-page PDF at true size. The glyphs that it uses are embedded, so its text looks the same
//! everywhere and can be searched.

use std::collections::BTreeSet;
use std::f64::consts::FRAC_PI_4;

use glam::DVec2;
use pdf_writer::types::{LineCapStyle, LineJoinStyle, SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Finish, Name, Pdf, Rect, Ref, Str, TextStr};

use crate::sheet::font::{self, Step};
use crate::sheet::{Curve, Mark, Sheet, Text};

const POINTS_PER_MM: f64 = 72.0 / 25.4;
/// The units of a glyph's outline in one em.
const GLYPH_UNITS: f64 = 1000.0;
/// A font of drawn glyphs has one-byte codes, so a sheet with more characters has several fonts.
const FONT_CAPACITY: usize = 256;

pub(super) fn pdf(sheet: &Sheet) -> Vec<u8> {
    let characters: BTreeSet<_> = sheet.texts().flat_map(|text| text.text.chars()).collect();
    let characters = Vec::from_iter(characters);
    let mut pdf = Pdf::new();
    let mut next = Ref::new(1);
    let [catalog, pages, page, contents, info] = [(); 5].map(|()| next.bump());
    let fonts: Vec<_> = characters
        .chunks(FONT_CAPACITY)
        .map(|chunk| embed(&mut pdf, &mut next, chunk))
        .collect();

    pdf.catalog(catalog).pages(pages);
    pdf.pages(pages).kids([page]).count(1);
    pdf.document_info(info)
        .title(TextStr(&sheet.title))
        .producer(TextStr("plaintool-cad"));
    let size = (sheet.size * POINTS_PER_MM).as_vec2();
    let mut page = pdf.page(page);
    page.parent(pages)
        .media_box(Rect::new(0.0, 0.0, size.x, size.y))
        .contents(contents);
    let names: Vec<_> = (0..fonts.len()).map(font_name).collect();
    page.resources()
        .fonts()
        .pairs(names.iter().map(|name| Name(name.as_bytes())).zip(fonts));
    page.finish();
    pdf.stream(contents, &draw(sheet, &characters).finish());
    pdf.finish()
}

fn font_name(index: usize) -> String {
    format!("F{index}")
}

fn draw(sheet: &Sheet, characters: &[char]) -> Content {
    let mut content = Content::new();
    let scale = POINTS_PER_MM as f32;
    content.transform([scale, 0.0, 0.0, scale, 0.0, 0.0]);
    content
        .set_line_cap(LineCapStyle::RoundCap)
        .set_line_join(LineJoinStyle::RoundJoin);
    for (layer, marks) in sheet.layers() {
        content.set_line_width(layer.weight() as f32);
        content.set_dash_pattern(layer.dashes().iter().map(|length| *length as f32), 0.0);
        for mark in marks {
            match mark {
                Mark::Stroke(curve) => trace(&mut content, steps(curve), 1.0).stroke(),
                Mark::Arrowhead(corners) => {
                    trace(&mut content, joined(corners), 1.0).fill_nonzero()
                }
                Mark::Text(text) => show(&mut content, text, characters),
            };
        }
    }
    content
}

fn joined(points: &[DVec2]) -> Vec<Step> {
    [Step::Move(points[0])]
        .into_iter()
        .chain(points[1..].iter().copied().map(Step::Line))
        .collect()
}

fn steps(curve: &Curve) -> Vec<Step> {
    let Curve::Arc {
        center,
        radius,
        start,
        sweep,
    } = *curve
    else {
        return joined(&curve.points());
    };
    let pieces = (sweep / FRAC_PI_4).ceil().max(1.0);
    let handle = (sweep / pieces / 4.0).tan() * 4.0 / 3.0;
    let spoke = |piece: u32| DVec2::from_angle(start + sweep * f64::from(piece) / pieces) * radius;
    let bends = (0..pieces as u32).map(|piece| {
        let (from, to) = (spoke(piece), spoke(piece + 1));
        Step::Bend([from + from.perp() * handle, to - to.perp() * handle, to].map(|at| center + at))
    });
    [Step::Move(center + spoke(0))]
        .into_iter()
        .chain(bends)
        .collect()
}

fn trace(content: &mut Content, steps: Vec<Step>, scale: f64) -> &mut Content {
    let scaled = |at: DVec2| (at * scale).as_vec2();
    for step in steps {
        match step {
            Step::Move(to) => content.move_to(scaled(to).x, scaled(to).y),
            Step::Line(to) => content.line_to(scaled(to).x, scaled(to).y),
            Step::Bend(points) => {
                let [a, b, to] = points.map(scaled);
                content.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y)
            }
        };
    }
    content
}

fn show<'a>(content: &'a mut Content, text: &Text, characters: &[char]) -> &'a mut Content {
    let along = text.along.as_vec2();
    let at = text.at.as_vec2();
    content
        .begin_text()
        .set_text_matrix([along.x, along.y, -along.y, along.x, at.x, at.y]);
    let places: Vec<_> = text
        .text
        .chars()
        .filter_map(|character| characters.binary_search(&character).ok())
        .collect();
    for run in places.chunk_by(|a, b| a / FONT_CAPACITY == b / FONT_CAPACITY) {
        let codes: Vec<_> = run
            .iter()
            .map(|place| (place % FONT_CAPACITY) as u8)
            .collect();
        content
            .set_font(
                Name(font_name(run[0] / FONT_CAPACITY).as_bytes()),
                text.em() as f32,
            )
            .show(Str(&codes));
    }
    content.end_text()
}

/// Writes a Type 3 font in which each character's code is its place in the list.
fn embed(pdf: &mut Pdf, next: &mut Ref, characters: &[char]) -> Ref {
    let system = SystemInfo {
        registry: Str(b"Adobe"),
        ordering: Str(b"Identity"),
        supplement: 0,
    };
    let mut meanings = UnicodeCmap::<u8>::new(Name(b"Custom"), system);
    let mut glyphs = Vec::new();
    let mut widths = Vec::new();
    for (character, code) in characters.iter().zip(0..=u8::MAX) {
        let mut content = Content::new();
        let width = (font::advance(*character) * GLYPH_UNITS) as f32;
        content.start_color_glyph(width);
        let outline = font::outline(*character);
        if !outline.is_empty() {
            trace(&mut content, outline, GLYPH_UNITS).fill_nonzero();
        }
        let glyph = next.bump();
        pdf.stream(glyph, &content.finish());
        glyphs.push((format!("g{code}"), glyph));
        widths.push(width);
        meanings.pair(code, *character);
    }
    let id = next.bump();
    let to_unicode = next.bump();
    let unit = (1.0 / GLYPH_UNITS) as f32;
    pdf.cmap(to_unicode, &meanings.finish());
    let named = glyphs
        .iter()
        .map(|(name, glyph)| (Name(name.as_bytes()), *glyph));
    let mut font = pdf.type3_font(id);
    font.bbox(Rect::new(-1000.0, -500.0, 2000.0, 1300.0))
        .matrix([unit, 0.0, 0.0, unit, 0.0, 0.0]);
    font.first_char(0)
        .last_char((characters.len() - 1) as u8)
        .widths(widths)
        .to_unicode(to_unicode);
    font.char_procs().pairs(named.clone());
    font.encoding_custom()
        .differences()
        .consecutive(0, named.map(|(name, _)| name));
    id
}
