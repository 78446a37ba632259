//! A drawing sheet as lines and text, in millimetres from its lower left corner.
//!
//! Everything on a sheet is laid out once, here. The writers only translate it.

pub(crate) mod annotate;
mod curve;
mod font;
pub(crate) mod frame;
pub(crate) mod hatch;
pub(crate) mod measure;
pub(crate) mod overlap;
pub(crate) mod room;
pub(crate) mod write;

pub(crate) use curve::{Area, Curve};
use glam::{DVec2, dvec2};

/// The kinds of line, each with its own weight and pattern, in the order that they are drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Layer {
    Border,
    TitleBlock,
    Hatch,
    Hidden,
    Center,
    Tangent,
    Visible,
    Cutting,
    Dimensions,
    Notes,
}

impl Layer {
    fn name(self) -> &'static str {
        match self {
            Self::Border => "BORDER",
            Self::TitleBlock => "TITLE_BLOCK",
            Self::Hatch => "HATCH",
            Self::Hidden => "HIDDEN",
            Self::Center => "CENTER",
            Self::Tangent => "TANGENT",
            Self::Visible => "VISIBLE",
            Self::Cutting => "CUTTING",
            Self::Dimensions => "DIMENSIONS",
            Self::Notes => "NOTES",
        }
    }

    /// The width of its lines.
    fn weight(self) -> f64 {
        match self {
            Self::Border => 0.7,
            Self::Visible => 0.5,
            Self::Cutting => 0.35,
            Self::Hatch | Self::Center | Self::Tangent | Self::Dimensions => 0.18,
            Self::TitleBlock | Self::Hidden | Self::Notes => 0.25,
        }
    }

    /// The lengths of its dashes and gaps in turn; none for a solid line.
    fn dashes(self) -> &'static [f64] {
        match self {
            Self::Hidden => &[2.0, 1.0],
            Self::Center | Self::Cutting => &[8.0, 1.2, 1.2, 1.2],
            _ => &[],
        }
    }
}

/// One line of text.
#[derive(Debug, Clone)]
pub(crate) struct Text {
    pub text: String,
    /// The start of its baseline.
    pub at: DVec2,
    /// The unit direction that it runs in.
    pub along: DVec2,
    /// The height of its capitals.
    pub height: f64,
}

impl Text {
    pub(crate) fn new(text: impl Into<String>, at: DVec2, height: f64) -> Self {
        Self {
            text: text.into(),
            at,
            along: DVec2::X,
            height,
        }
    }

    /// The height of the capitals of type of this size in points.
    pub(crate) fn height_of(points: f64) -> f64 {
        points * 25.4 / 72.0 * font::CAPITAL
    }

    pub(crate) fn width(&self) -> f64 {
        self.text.chars().map(font::advance).sum::<f64>() * self.em()
    }

    /// This text with its middle where its start was.
    pub(crate) fn centered(self) -> Self {
        Self {
            at: self.at - self.along * self.width() / 2.0,
            ..self
        }
    }

    /// The font's size.
    fn em(&self) -> f64 {
        self.height / font::CAPITAL
    }

    fn area(&self) -> Area {
        let width = self.width();
        let up = self.along.perp() * self.height;
        let ends = [self.at, self.at + self.along * width];
        Area::around(ends.into_iter().flat_map(|end| [end - up * 0.3, end + up]))
    }
}

#[derive(Debug, Clone)]
pub(crate) enum Mark {
    Stroke(Curve),
    /// A filled triangle.
    Arrowhead([DVec2; 3]),
    Text(Text),
}

/// Marks, each on its layer.
#[derive(Debug, Clone, Default)]
pub(crate) struct Ink(pub Vec<(Layer, Mark)>);

impl Ink {
    pub(crate) fn stroke(&mut self, layer: Layer, curve: Curve) {
        self.0.push((layer, Mark::Stroke(curve)));
    }

    pub(crate) fn line(&mut self, layer: Layer, from: DVec2, to: DVec2) {
        self.stroke(layer, Curve::Line(from, to));
    }

    pub(crate) fn text(&mut self, layer: Layer, text: Text) {
        self.0.push((layer, Mark::Text(text)));
    }

    /// An arrowhead that points along a unit direction.
    fn arrowhead(&mut self, layer: Layer, tip: DVec2, pointing: DVec2, length: f64) {
        let corner = |side: f64| tip + pointing.rotate(dvec2(-length, side * length / 6.0));
        self.0
            .push((layer, Mark::Arrowhead([tip, corner(1.0), corner(-1.0)])));
    }

    /// The rectangle around every mark.
    pub(crate) fn area(&self) -> Area {
        let areas = self.0.iter().map(|(_, mark)| match mark {
            Mark::Stroke(curve) => Area::around(curve.points()),
            Mark::Arrowhead(corners) => Area::around(*corners),
            Mark::Text(text) => text.area(),
        });
        Area::around(areas.flat_map(|area| [area.min, area.max]))
    }
}

/// A finished sheet.
pub(crate) struct Sheet {
    title: String,
    size: DVec2,
    /// Drawn size over true size, in its first view.
    scale: f64,
    /// In the order of their layers.
    marks: Vec<(Layer, Mark)>,
}

impl Sheet {
    pub(crate) fn new(title: &str, size: DVec2, scale: f64, Ink(mut marks): Ink) -> Self {
        marks.sort_by_key(|(layer, _)| *layer);
        Self {
            title: title.to_owned(),
            size,
            scale,
            marks,
        }
    }

    fn layers(&self) -> impl Iterator<Item = (Layer, impl Iterator<Item = &Mark>)> {
        let runs = self.marks.chunk_by(|a, b| a.0 == b.0);
        runs.map(|run| (run[0].0, run.iter().map(|(_, mark)| mark)))
    }

    fn texts(&self) -> impl Iterator<Item = &Text> {
        self.marks.iter().filter_map(|(_, mark)| match mark {
            Mark::Text(text) => Some(text),
            _ => None,
        })
    }
}
