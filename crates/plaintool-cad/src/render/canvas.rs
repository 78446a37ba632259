//! The pixels of a picture.

use font8x8::legacy::BASIC_LEGACY;
use glam::{Vec2, vec2};

pub(super) type Color = [u8; 3];

pub(super) const PAPER: Color = [255, 255, 255];
/// The width and height of a character.
pub(super) const GLYPH: f32 = 8.0;

pub(super) struct Canvas {
    width: usize,
    height: usize,
    pixels: Vec<Color>,
}

impl Canvas {
    /// Averages each square of `per_side` by `per_side` samples into a pixel.
    pub(super) fn from_samples(
        width: usize,
        height: usize,
        per_side: usize,
        samples: &[Color],
    ) -> Self {
        let mut sums = vec![[0; 3]; width * height];
        for (y, row) in samples.chunks(width * per_side).enumerate() {
            for (x, sample) in row.iter().enumerate() {
                let sum = &mut sums[y / per_side * width + x / per_side];
                *sum = [
                    sum[0] + sample[0] as usize,
                    sum[1] + sample[1] as usize,
                    sum[2] + sample[2] as usize,
                ];
            }
        }
        let pixels = sums
            .iter()
            .map(|sum| sum.map(|channel| (channel / per_side.pow(2)) as u8))
            .collect();
        Self {
            width,
            height,
            pixels,
        }
    }

    pub(super) fn size(&self) -> Vec2 {
        vec2(self.width as f32, self.height as f32)
    }

    fn dot(&mut self, at: Vec2, color: Color) {
        if at.cmpge(Vec2::ZERO).all() && at.cmplt(self.size()).all() {
            self.pixels[at.y as usize * self.width + at.x as usize] = color;
        }
    }

    pub(super) fn line(&mut self, from: Vec2, to: Vec2, color: Color) {
        let steps = (to - from).abs().max_element().ceil().max(1.0);
        for step in 0..=steps as u32 {
            self.dot(from.lerp(to, step as f32 / steps), color);
        }
    }

    pub(super) fn rectangle(&mut self, corner: Vec2, size: Vec2, color: Color) {
        for row in 0..size.y as u32 {
            for column in 0..size.x as u32 {
                self.dot(corner + vec2(column as f32, row as f32), color);
            }
        }
    }

    /// Writes ASCII text from its upper left corner.
    pub(super) fn text(&mut self, corner: Vec2, text: &str, color: Color) {
        for (place, glyph) in text
            .bytes()
            .filter_map(|byte| BASIC_LEGACY.get(usize::from(byte)))
            .enumerate()
        {
            for (row, bits) in glyph.iter().enumerate() {
                for column in (0..8).filter(|column| bits >> column & 1 == 1) {
                    self.dot(
                        corner + vec2(place as f32 * GLYPH + column as f32, row as f32),
                        color,
                    );
                }
            }
        }
    }

    pub(super) fn to_png(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let written = encoder
            .write_header()
            .and_then(|mut image| image.write_image_data(self.pixels.as_flattened()));
        written.expect("the pixels fill the picture, and memory takes any write");
        bytes
    }
}
