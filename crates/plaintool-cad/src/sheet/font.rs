//! The one typeface, DejaVu Sans Condensed. Lengths are fractions of its size.

use std::sync::LazyLock;

use glam::{DVec2, dvec2};
use ttf_parser::{Face, OutlineBuilder};

/// The height of a capital letter.
pub(super) const CAPITAL: f64 = 0.729;

static FACE: LazyLock<Face> = LazyLock::new(|| {
    Face::parse(dejavu::sans_condensed::regular(), 0).expect("the embedded font is valid")
});

/// A step of a glyph's outline.
pub(super) enum Step {
    Move(DVec2),
    Line(DVec2),
    /// Two control points, and the end.
    Bend([DVec2; 3]),
}

fn unit() -> f64 {
    1.0 / f64::from(FACE.units_per_em())
}

/// Whether a character comes out right when it is set on its own, from left to right.
pub(super) fn can_set(character: char) -> bool {
    let runs_leftwards = matches!(character, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{feff}');
    !runs_leftwards && FACE.glyph_index(character).is_some()
}

/// A character's width. One that the font lacks is taken to be square, as ideographs are.
pub(super) fn advance(character: char) -> f64 {
    let width = FACE
        .glyph_index(character)
        .and_then(|glyph| FACE.glyph_hor_advance(glyph));
    width.map_or(1.0, |width| f64::from(width) * unit())
}

/// A character's closed contours, or those of a box if the font lacks it.
pub(super) fn outline(character: char) -> Vec<Step> {
    let mut pen = Pen {
        steps: Vec::new(),
        at: DVec2::ZERO,
    };
    FACE.outline_glyph(FACE.glyph_index(character).unwrap_or_default(), &mut pen);
    pen.steps
}

struct Pen {
    steps: Vec<Step>,
    at: DVec2,
}

fn point(x: f32, y: f32) -> DVec2 {
    dvec2(x.into(), y.into()) * unit()
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.at = point(x, y);
        self.steps.push(Step::Move(self.at));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.at = point(x, y);
        self.steps.push(Step::Line(self.at));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let from = std::mem::replace(&mut self.at, point(x, y));
        let control = point(x1, y1);
        let toward = |end: DVec2| end.lerp(control, 2.0 / 3.0);
        self.steps
            .push(Step::Bend([toward(from), toward(self.at), self.at]));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.at = point(x, y);
        self.steps
            .push(Step::Bend([point(x1, y1), point(x2, y2), self.at]));
    }

    // A TrueType contour has already been led back to its start.
    fn close(&mut self) {}
}
