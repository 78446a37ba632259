//! Sheets, views and annotations. Places on a sheet are millimetres from its lower left corner.

use glam::{DVec2, dvec2};
use plaintool::prelude::*;

use super::output::View;

/// A size of paper, which is used in landscape.
#[data]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum SheetSize {
    /// 297 by 210 mm.
    A4,
    /// 420 by 297 mm.
    #[default]
    A3,
    /// 594 by 420 mm.
    A2,
    /// 841 by 594 mm.
    A1,
    /// 1189 by 841 mm.
    A0,
    /// 11 by 8.5 inches.
    Letter,
    /// 17 by 11 inches.
    Tabloid,
}

impl SheetSize {
    /// Its width and height in mm.
    pub fn extent(self) -> DVec2 {
        match self {
            Self::A4 => dvec2(297.0, 210.0),
            Self::A3 => dvec2(420.0, 297.0),
            Self::A2 => dvec2(594.0, 420.0),
            Self::A1 => dvec2(841.0, 594.0),
            Self::A0 => dvec2(1189.0, 841.0),
            Self::Letter => dvec2(279.4, 215.9),
            Self::Tabloid => dvec2(431.8, 279.4),
        }
    }
}

/// The convention for arranging views.
#[data]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[serde(rename_all = "snake_case")]
pub enum Projection {
    /// The top view goes above the front view.
    #[default]
    ThirdAngle,
    /// The top view goes below the front view.
    FirstAngle,
}

/// A drawing to start.
#[data]
#[derive(Debug, Clone)]
pub struct NewDrawing {
    /// What to call it until it is saved, and its first title.
    #[arg(length = 1..=80)]
    pub name: String,
    /// The saved part or assembly that its views show, unless they name another.
    pub model_path: Option<String>,
    /// The paper, in landscape.
    #[arg(default)]
    pub sheet_format: SheetSize,
    /// How views are arranged.
    #[arg(default)]
    pub projection: Projection,
    /// Lays out front, top, side and isometric views of `model_path`, at a scale that fits.
    #[arg(default = false)]
    pub standard_views: bool,
}

/// A view to add.
#[data]
#[derive(Debug, Clone)]
pub struct NewView {
    /// The saved part or assembly to show. If omitted, the drawing's own.
    pub model_path: Option<String>,
    /// Where the model is seen from.
    #[arg(default = View::Front)]
    pub orientation: View,
    /// The view's centre, in mm from the left.
    pub position_x: f64,
    /// The view's centre, in mm from the bottom.
    pub position_y: f64,
    /// Drawn size over true size, such as 0.5 for 1:2. If omitted, the first view's, or one that
    /// fits.
    #[arg(range = 0.0001..=1000.0)]
    pub scale: Option<f64>,
    /// Whether hidden edges are drawn dashed. If omitted, they are, except in an isometric view.
    pub hidden_lines: Option<bool>,
}

/// A section view to add.
#[data]
#[derive(Debug, Clone)]
pub struct NewSection {
    /// Name of the view that the cutting line is drawn on.
    pub parent_view: String,
    /// A point of the cutting line, as [x, y] in sheet mm. The cut goes through the whole model.
    pub section_line_start: [f64; 2],
    /// A second point of it. The section looks to the left of the way from the first to this.
    pub section_line_end: [f64; 2],
    /// The new view's centre, in mm from the left.
    pub view_position_x: f64,
    /// The new view's centre, in mm from the bottom.
    pub view_position_y: f64,
    /// Drawn size over true size. If omitted, the parent view's.
    #[arg(range = 0.0001..=1000.0)]
    pub scale: Option<f64>,
    /// One or two capital letters for the cut. If omitted, the next free one.
    #[arg(pattern = "^[A-Z]{1,2}$")]
    pub label: Option<String>,
}

/// A change to a view. What is left out stays as it is.
#[data]
#[derive(Debug, Clone)]
pub struct ViewChange {
    /// Its name, such as "Drawing View1".
    pub view: String,
    /// Its new centre, in mm from the left.
    pub position_x: Option<f64>,
    /// Its new centre, in mm from the bottom.
    pub position_y: Option<f64>,
    /// New drawn size over true size.
    #[arg(range = 0.0001..=1000.0)]
    pub scale: Option<f64>,
    /// Whether hidden edges are drawn dashed.
    pub hidden_lines: Option<bool>,
}

/// What a dimension measures.
#[data]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum DimensionType {
    /// A straight edge's length, or the distance between two entities.
    Linear,
    /// A distance across.
    #[schemars(description = "")]
    Horizontal,
    /// A distance upwards.
    #[schemars(description = "")]
    Vertical,
    /// A circular edge's or a cylinder's diameter.
    #[schemars(description = "")]
    Diameter,
    /// A circular edge's or a cylinder's radius.
    #[schemars(description = "")]
    Radius,
    /// The angle between two straight edges or flat faces.
    Angular,
}

/// A dimension to add. It has no value of its own: that is measured.
#[data]
#[derive(Debug, Clone)]
pub struct NewDimension {
    /// Name of the view to put it on.
    pub view: String,
    /// What to measure. With no entity, horizontal and vertical give the view's whole size.
    pub dimension_type: DimensionType,
    /// The id of an edge or a face of the view's model. A round one stands for its centre in a distance.
    pub entity1: Option<String>,
    /// A second id, for a distance or an angle between two.
    pub entity2: Option<String>,
    /// Where its text goes, in mm from the left. If omitted, beside the view.
    pub position_x: Option<f64>,
    /// Where its text goes, in mm from the bottom.
    pub position_y: Option<f64>,
    /// The most decimal places to show.
    #[arg(default = 2, range = 0..=6)]
    pub precision: u8,
}

impl NewDimension {
    /// Where its text goes, if the caller has said.
    pub fn position(&self) -> Result<Option<DVec2>> {
        match (self.position_x, self.position_y) {
            (Some(x), Some(y)) => Ok(Some(dvec2(x, y))),
            (None, None) => Ok(None),
            _ => Err(Error::invalid_input(
                "Give both `position_x` and `position_y`, or neither.",
            )),
        }
    }
}

/// A note to add.
#[data]
#[derive(Debug, Clone)]
pub struct NewNote {
    /// What it says. A line break starts a new line.
    #[arg(length = 1..=4000)]
    pub text: String,
    /// The start of its first line, in mm from the left.
    pub position_x: f64,
    /// The foot of its first line, in mm from the bottom.
    pub position_y: f64,
    /// The size of its type, in points.
    #[arg(default = 12.0, range = 4.0..=144.0)]
    pub font_size: f64,
    /// The id of a face or an edge for an arrow to point at, in `view`.
    pub leader_attachment: Option<String>,
    /// Name of the view that the note moves with.
    pub view: Option<String>,
}

/// The fields of a title block. In a change, one that is left out stays, and "" clears it.
#[data]
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TitleBlock {
    /// What the drawing shows.
    #[arg(length = 0..=80)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The number that identifies the drawing.
    #[arg(length = 0..=40)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drawing_number: Option<String>,
    /// Its issue, such as "B".
    #[arg(length = 0..=8)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    /// Who owns it.
    #[arg(length = 0..=60)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub company: Option<String>,
    /// Who made it.
    #[arg(length = 0..=30)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drawn_by: Option<String>,
    /// Who checked it.
    #[arg(length = 0..=30)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked_by: Option<String>,
    /// Who released it.
    #[arg(length = 0..=30)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<String>,
    /// When it was issued, written as it should appear.
    #[arg(length = 0..=20)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
}

impl TitleBlock {
    /// Every field, by its name.
    pub fn fields(&mut self) -> [(&'static str, &mut Option<String>); 8] {
        [
            ("title", &mut self.title),
            ("drawing_number", &mut self.drawing_number),
            ("revision", &mut self.revision),
            ("company", &mut self.company),
            ("drawn_by", &mut self.drawn_by),
            ("checked_by", &mut self.checked_by),
            ("approved_by", &mut self.approved_by),
            ("date", &mut self.date),
        ]
    }
}

/// A view on the sheet.
#[data]
#[derive(Debug, Clone)]
pub struct ViewInfo {
    /// Its exact name.
    pub name: String,
    /// The file that it shows.
    pub model_path: String,
    /// Where it is seen from; absent for a section.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub orientation: Option<View>,
    /// The view that a section is cut from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_view: Option<String>,
    /// Its centre as [x, y] in sheet mm.
    pub position: [f64; 2],
    /// Drawn size over true size.
    pub scale: f64,
    /// What it covers, as [left, bottom, right, top] in sheet mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<[f64; 4]>,
    /// Where the model's origin falls, as [x, y] in sheet mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<[f64; 2]>,
    /// The area that a section cuts through, in mm² of the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section_area: Option<f64>,
    /// Its dimensions, as they measure now.
    pub dimensions: Vec<DrawnDimension>,
    /// Why it cannot be exported as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

/// A dimension on the sheet.
#[data]
#[derive(Debug, Clone)]
pub struct DrawnDimension {
    /// Its exact name.
    pub name: String,
    /// What it measures on the model, in mm or degrees.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// What the sheet says, such as "Ø8".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Why it can no longer be measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

/// A file format for a sheet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SheetFormat {
    /// For the web.
    Svg,
    /// For printing.
    Pdf,
    /// For other CAD programs.
    Dxf,
}

impl SheetFormat {
    /// The endings of such a file's name.
    pub fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Svg => &[".svg"],
            Self::Pdf => &[".pdf"],
            Self::Dxf => &[".dxf"],
        }
    }
}
