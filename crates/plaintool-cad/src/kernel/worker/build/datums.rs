//! Reference planes and axes.

use super::site::Site;
use crate::kernel::protocol::{Cause, Outcome};
use crate::model::definition::{ReferenceAxis, ReferencePlane};
use crate::model::geometry::{Axis, Frame, parallel};

pub(super) fn plane(site: &Site, plane: &ReferencePlane) -> Outcome<Frame> {
    let base = site.plane(&plane.reference)?;
    let hinge = match &plane.axis {
        Some(word) => site.axis(word)?,
        None => Axis {
            point: base.origin,
            direction: base.x,
        },
    };
    if parallel(hinge.direction, base.normal) {
        return Err(Cause::NoEffect.because(
            "The axis is square to the plane, so a turn about it gives the same plane. Choose an `axis` that lies along it.",
        ));
    }
    let sense = if plane.flip { -1.0 } else { 1.0 };
    Ok(base
        .moved(hinge.rotation(plane.angle * sense))
        .offset(plane.offset * sense))
}

pub(super) fn axis(site: &Site, axis: &ReferenceAxis) -> Outcome<Axis> {
    let Some(second) = &axis.second_plane else {
        return site.axis(&axis.reference);
    };
    Axis::between(&site.plane(&axis.reference)?, &site.plane(second)?).ok_or_else(|| {
        Cause::Geometry
            .because("The planes are parallel, so they never meet. Choose another `second_plane`.")
    })
}
