//! A grey picture of a sheet, by which a model can check its own layout.

use ab_glyph_rasterizer::{Point, Rasterizer, point};
use glam::{DVec2, dvec2};

use crate::sheet::font::{self, Step};
use crate::sheet::{Mark, Sheet, Text};

/// The thinnest line, in pixels.
const HAIRLINE: f64 = 0.7;

struct Plotter {
    coverage: Rasterizer,
    /// The sheet's size in mm.
    paper: DVec2,
    pixels_per_mm: f64,
}

/// The largest PNG of the whole sheet that fits in a width and a height.
pub(crate) fn png(sheet: &Sheet, width: u32, height: u32) -> Vec<u8> {
    let pixels_per_mm = (dvec2(width.into(), height.into()) / sheet.size).min_element();
    let size = (sheet.size * pixels_per_mm).round();
    let coverage = Rasterizer::new(size.x as usize, size.y as usize);
    let mut plotter = Plotter {
        coverage,
        paper: sheet.size,
        pixels_per_mm,
    };
    for (layer, mark) in &sheet.marks {
        match mark {
            Mark::Stroke(curve) => plotter.stroke(&curve.points(), layer.weight(), layer.dashes()),
            Mark::Arrowhead(corners) => plotter.fill(corners.iter().rev().copied().collect()),
            Mark::Text(text) => plotter.write(text),
        }
    }
    let mut greys = Vec::new();
    plotter
        .coverage
        .for_each_pixel(|_, ink| greys.push((255.0 * (1.0 - ink.min(1.0))).round() as u8));
    let mut bytes = Vec::new();
    let encoder = png::Encoder::new(&mut bytes, size.x as u32, size.y as u32);
    let written = encoder
        .write_header()
        .and_then(|mut image| image.write_image_data(&greys));
    written.expect("the pixels fill the picture, and memory takes any write");
    bytes
}

impl Plotter {
    /// A place on the sheet as a pixel. What is off the sheet is flattened against its edge.
    fn pixel(&self, at: DVec2) -> Point {
        let inset = DVec2::splat(2.0 / self.pixels_per_mm);
        let at = at.min(self.paper - inset).max(inset);
        point(
            (at.x * self.pixels_per_mm) as f32,
            ((self.paper.y - at.y) * self.pixels_per_mm) as f32,
        )
    }

    /// Fills a polygon. All run clockwise, as glyphs do, so that overlaps add up and never cancel.
    fn fill(&mut self, corners: Vec<DVec2>) {
        for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            self.coverage.draw_line(self.pixel(*from), self.pixel(*to));
        }
    }

    fn stroke(&mut self, points: &[DVec2], weight: f64, dashes: &[f64]) {
        let half = weight.max(HAIRLINE / self.pixels_per_mm) / 2.0;
        let mut pattern = dashes.iter().copied().cycle();
        let mut left = pattern.next().unwrap_or(f64::INFINITY);
        let mut is_down = true;
        for ends in points.windows(2) {
            let mut at = ends[0];
            let mut to_go = ends[0].distance(ends[1]).min(self.paper.length());
            let along = (ends[1] - at).normalize_or_zero();
            while to_go > 0.0 {
                let step = to_go.min(left);
                let next = at + along * step;
                let side = along.perp() * half;
                if is_down {
                    self.fill(vec![at + side, next + side, next - side, at - side]);
                }
                (at, to_go, left) = (next, to_go - step, left - step);
                if left <= 0.0 {
                    (left, is_down) = (pattern.next().unwrap_or(f64::INFINITY), !is_down);
                }
            }
        }
    }

    fn write(&mut self, text: &Text) {
        let mut origin = text.at;
        let em = text.along * text.em();
        for character in text.text.chars() {
            let mut pen = self.pixel(origin);
            for step in font::outline(character) {
                let pixel = |at: DVec2| self.pixel(origin + em.rotate(at));
                match step {
                    Step::Move(to) => pen = pixel(to),
                    Step::Line(to) => {
                        let to = pixel(to);
                        self.coverage.draw_line(std::mem::replace(&mut pen, to), to);
                    }
                    Step::Bend(points) => {
                        let [a, b, to] = points.map(pixel);
                        self.coverage
                            .draw_cubic(std::mem::replace(&mut pen, to), a, b, to);
                    }
                }
            }
            origin += em * font::advance(character);
        }
    }
}
