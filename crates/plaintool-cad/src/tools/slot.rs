//! Drawing a slot with round ends in one call.

use glam::{DVec2, dvec2};
use plaintool::prelude::*;

use super::figures::DrawnTogether;
use crate::Cad;
use crate::model::dimension::Quantity;
use crate::model::sketch::Figure;

#[data]
struct Slot {
    /// Sketch x of one end's centre, in mm.
    x1: f64,
    /// Its sketch y.
    y1: f64,
    /// Sketch x of the other end's centre.
    x2: f64,
    /// Its sketch y.
    y2: f64,
    /// Width across, in mm. The whole length is this more than from centre to centre.
    width: f64,
}

/// Draw a straight slot with round ends, from the centres of those ends.
///
/// Use it for adjusting holes and keyways, then cut it with [`create_cut_extrude`]. Needs: an open
/// sketch. Changes: adds two lines and two arcs. Returns: their `ids`.
#[tool(adds, stable, family = "sketching")]
fn add_slot(
    cad: &mut Cad,
    context: &Context,
    /// The slot to draw. `x1`, `y1`, `x2`, `y2` and `width` are required.
    input_data: Slot,
) -> Result<DrawnTogether> {
    let Slot {
        x1,
        y1,
        x2,
        y2,
        width,
    } = input_data;
    let (a, b) = (dvec2(x1, y1), dvec2(x2, y2));
    Quantity::Length.check("slot's width", width)?;
    Quantity::Length.check("distance between the slot's centres", a.distance(b))?;
    let half = |from: DVec2, center: DVec2| {
        let left = (center - from).normalize().perp() * width / 2.0;
        let (start, end) = (center - left, center + left);
        [
            Figure::Line {
                start: from - left,
                end: start,
            },
            Figure::Arc { center, start, end },
        ]
    };
    let ids = cad
        .adapter
        .draw(context, [half(a, b), half(b, a)].concat(), false)?;
    Ok(DrawnTogether { ids })
}

pub(super) fn all() -> Vec<plaintool::Tool> {
    tools![add_slot]
}
