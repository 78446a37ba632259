//! Drawing an outline of straight sides in one call.

use plaintool::prelude::*;

use super::figures::{DrawnTogether, Point};
use crate::Cad;
use crate::model::sketch::{Figure, JOIN_TOLERANCE};

#[data]
struct Polyline {
    /// The corners, in order.
    #[arg(length = 2..=1000)]
    points: Vec<Point>,
    /// Join the last corner to the first.
    #[arg(default = true)]
    closed: bool,
}

/// Draw an outline of straight sides through a list of corners.
///
/// Use it for L sections, ribs and the half section of a revolve; leave it open for a path, or to
/// finish with [`add_arc`]. Needs: an open sketch. Changes: adds a line for each side.
/// Returns: their `ids`.
#[tool(adds, stable, family = "sketching")]
fn add_polyline(
    cad: &mut Cad,
    context: &Context,
    /// The outline to draw. `points` is required.
    input_data: Polyline,
) -> Result<DrawnTogether> {
    let mut corners: Vec<_> = input_data.points.iter().map(Point::at).collect();
    let (first, last) = (corners[0], corners[corners.len() - 1]);
    if input_data.closed && first.distance(last) > JOIN_TOLERANCE {
        corners.push(first);
    }
    if input_data.closed && corners.len() < 4 {
        return Err(Error::invalid_input(
            "A closed outline needs three different `points`. For an open one, set `closed` to false.",
        ));
    }
    let side = |&[start, end]: &[_; 2]| Figure::Line { start, end };
    let sides = corners.array_windows().map(side).collect();
    let ids = cad.adapter.draw(context, sides, false)?;
    Ok(DrawnTogether { ids })
}

pub(super) fn all() -> Vec<plaintool::Tool> {
    tools![add_polyline]
}
