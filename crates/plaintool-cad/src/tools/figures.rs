//! Drawing in the open sketch.

use glam::{DVec2, dvec2};
use plaintool::Tool;
use plaintool::prelude::*;

use crate::Cad;
use crate::model::sketch::Figure;

#[data]
struct Drawn {
    /// The new entity's id in its sketch, such as "Line1".
    id: String,
}

#[data]
pub(super) struct DrawnTogether {
    /// The new entities' ids in their sketch, in order.
    pub ids: Vec<String>,
}

fn draw(cad: &mut Cad, context: &Context, figure: Figure, construction: bool) -> Result<Drawn> {
    let ids = cad.adapter.draw(context, vec![figure], construction)?;
    Ok(Drawn { id: ids.concat() })
}

#[data]
struct Ends {
    /// Sketch x of the start, in mm.
    x1: f64,
    /// Sketch y of the start, in mm.
    y1: f64,
    /// Sketch x of the end, in mm.
    x2: f64,
    /// Sketch y of the end, in mm.
    y2: f64,
}

impl Ends {
    fn line(&self) -> Figure {
        Figure::Line {
            start: dvec2(self.x1, self.y1),
            end: dvec2(self.x2, self.y2),
        }
    }
}

/// Draw one straight segment of a profile or a path.
///
/// Use it between arcs or splines. For several lines in a row, use [`add_polyline`]; for an axis,
/// use [`add_centerline`]. Needs: an open sketch. Changes: adds a line to it. Returns: the line's
/// `id`.
#[tool(adds, stable, family = "sketching")]
fn add_line(
    cad: &mut Cad,
    context: &Context,
    /// The segment's ends. `x1`, `y1`, `x2` and `y2` are required.
    input_data: Ends,
) -> Result<Drawn> {
    draw(cad, context, input_data.line(), false)
}

/// Draw a construction line, which guides but is no part of any profile.
///
/// Use it to give [`create_revolve`] its axis. For an edge of the shape itself, use [`add_line`].
/// Needs: an open sketch. Changes: adds a centerline to it. Returns: the centerline's `id`.
#[tool(adds, stable, family = "sketching")]
fn add_centerline(
    cad: &mut Cad,
    context: &Context,
    /// Two points on the guide. `x1`, `y1`, `x2` and `y2` are required.
    input_data: Ends,
) -> Result<Drawn> {
    draw(cad, context, input_data.line(), true)
}

#[data]
struct Corners {
    /// Sketch x of the first corner, in mm.
    x1: f64,
    /// Sketch y of the first corner, in mm.
    y1: f64,
    /// Sketch x of the opposite corner, in mm.
    x2: f64,
    /// Sketch y of the opposite corner, in mm.
    y2: f64,
}

/// Draw a closed rectangle between two opposite corners, square to the sketch's axes.
///
/// Use it for plates, blocks and pockets. For a tilted one, use [`add_polyline`]. Needs: an open
/// sketch. Changes: adds a rectangle to it. Returns: the rectangle's `id`.
#[tool(adds, stable, family = "sketching")]
fn add_rectangle(
    cad: &mut Cad,
    context: &Context,
    /// Two opposite corners. `x1`, `y1`, `x2` and `y2` are required.
    input_data: Corners,
) -> Result<Drawn> {
    let corner = dvec2(input_data.x1, input_data.y1);
    let size = dvec2(input_data.x2, input_data.y2) - corner;
    draw(cad, context, Figure::Rectangle { corner, size }, false)
}

#[data]
struct Circle {
    /// Sketch x of the centre, in mm.
    center_x: f64,
    /// Sketch y of the centre, in mm.
    center_y: f64,
    /// Radius in mm, which is half the diameter.
    radius: f64,
}

/// Draw a full circle from its centre and radius.
///
/// Use it for discs and round bosses, or inside another loop for a hole through it. For part of a
/// circle, use [`add_arc`]. Needs: an open sketch. Changes: adds a circle to it.
/// Returns: the circle's `id`.
#[tool(adds, stable, family = "sketching")]
fn add_circle(
    cad: &mut Cad,
    context: &Context,
    /// The circle to draw. `center_x`, `center_y` and `radius` are required.
    input_data: Circle,
) -> Result<Drawn> {
    let Circle {
        center_x,
        center_y,
        radius,
    } = input_data;
    draw(
        cad,
        context,
        Figure::Circle {
            center: dvec2(center_x, center_y),
            radius,
        },
        false,
    )
}

#[data]
struct Arc {
    /// Sketch x of the centre, in mm.
    center_x: f64,
    /// Sketch y of the centre, in mm.
    center_y: f64,
    /// Sketch x of the start, in mm.
    start_x: f64,
    /// Sketch y of the start, in mm.
    start_y: f64,
    /// Sketch x of the end, in mm. Both ends must be equally far from the centre.
    end_x: f64,
    /// Sketch y of the end, in mm.
    end_y: f64,
}

/// Draw part of a circle, counter-clockwise from a start point to an end point.
///
/// Use it for bends and curved sides; swap the two points to get the other side. For a whole
/// circle, use [`add_circle`]. Needs: an open sketch. Changes: adds an arc to it. Returns: the
/// arc's `id`.
#[tool(adds, stable, family = "sketching")]
fn add_arc(
    cad: &mut Cad,
    context: &Context,
    /// The arc to draw. `center_x`, `center_y`, `start_x`, `start_y`, `end_x` and `end_y` are
    /// required.
    input_data: Arc,
) -> Result<Drawn> {
    let Arc {
        center_x,
        center_y,
        start_x,
        start_y,
        end_x,
        end_y,
    } = input_data;
    let center = dvec2(center_x, center_y);
    let start = dvec2(start_x, start_y);
    let end = dvec2(end_x, end_y);
    draw(cad, context, Figure::Arc { center, start, end }, false)
}

#[data]
struct Polygon {
    /// Sketch x of the centre, in mm.
    #[arg(default = 0.0)]
    center_x: f64,
    /// Sketch y of the centre, in mm.
    #[arg(default = 0.0)]
    center_y: f64,
    /// Distance from the centre to each corner, in mm. A hexagon's is its width across flats
    /// divided by 1.7320508.
    radius: f64,
    /// How many equal sides it has.
    #[arg(default = 6, range = 3..=1000)]
    sides: u32,
    /// Degrees counter-clockwise from sketch x to the first corner.
    #[arg(default = 0.0, range = -360.0..=360.0)]
    angle: f64,
}

/// Draw a closed regular polygon, such as a hexagon.
///
/// Use it for nuts, bolt heads and sockets. For unequal sides, use [`add_polyline`]. Needs: an open
/// sketch. Changes: adds a polygon to it. Returns: the polygon's `id`.
#[tool(adds, stable, family = "sketching")]
fn add_polygon(
    cad: &mut Cad,
    context: &Context,
    /// The polygon to draw. `radius` is required.
    input_data: Polygon,
) -> Result<Drawn> {
    let Polygon {
        center_x,
        center_y,
        radius,
        sides,
        angle,
    } = input_data;
    draw(
        cad,
        context,
        Figure::Polygon {
            center: dvec2(center_x, center_y),
            radius,
            sides,
            angle,
        },
        false,
    )
}

#[data]
struct Ellipse {
    /// Sketch x of the centre, in mm.
    #[arg(default = 0.0)]
    center_x: f64,
    /// Sketch y of the centre, in mm.
    #[arg(default = 0.0)]
    center_y: f64,
    /// Whole length from tip to tip, in mm.
    major_axis: f64,
    /// Whole width across, in mm.
    minor_axis: f64,
    /// Degrees counter-clockwise from sketch x to the major axis.
    #[arg(default = 0.0, range = -360.0..=360.0)]
    angle: f64,
}

/// Draw a closed ellipse from its centre, length and width.
///
/// Use it for oval sections. For straight sides and round ends, use [`add_slot`]. Needs: an open
/// sketch. Changes: adds an ellipse to it. Returns: the ellipse's `id`.
#[tool(adds, stable, family = "sketching")]
fn add_ellipse(
    cad: &mut Cad,
    context: &Context,
    /// The ellipse to draw. `major_axis` and `minor_axis` are required.
    input_data: Ellipse,
) -> Result<Drawn> {
    let Ellipse {
        center_x,
        center_y,
        major_axis,
        minor_axis,
        angle,
    } = input_data;
    draw(
        cad,
        context,
        Figure::Ellipse {
            center: dvec2(center_x, center_y),
            major_axis,
            minor_axis,
            angle,
        },
        false,
    )
}

#[data]
pub(super) struct Point {
    /// Sketch x, in mm.
    x: f64,
    /// Sketch y, in mm.
    y: f64,
}

impl Point {
    pub(super) fn at(&self) -> DVec2 {
        dvec2(self.x, self.y)
    }
}

#[data]
struct Spline {
    /// Points to pass through, in order. Repeat the first at the end to close the curve smoothly.
    #[arg(length = 2..=500)]
    points: Vec<Point>,
}

/// Draw a smooth free-form curve through a list of points.
///
/// Use it for cams, grips and curved paths. For a bend of constant radius, use [`add_arc`].
/// Needs: an open sketch. Changes: adds a spline to it. Returns: the spline's `id`.
#[tool(adds, stable, family = "sketching")]
fn add_spline(
    cad: &mut Cad,
    context: &Context,
    /// The curve to draw. `points` is required.
    input_data: Spline,
) -> Result<Drawn> {
    let points = input_data.points.iter().map(Point::at).collect();
    draw(cad, context, Figure::Spline { points }, false)
}

pub(super) fn all() -> Vec<Tool> {
    tools![
        add_line,
        add_centerline,
        add_rectangle,
        add_circle,
        add_arc,
        add_polygon,
        add_ellipse,
        add_spline
    ]
}
