//! Fuses and cuts bodies, and checks what the kernel made of that.

use std::collections::HashMap;
use std::rc::Rc;

use glam::DVec3;

use super::body::{Body, descend, volume};
use super::occt::{Boolean, Key, Level, Occt};
use crate::kernel::naming::FeatureId;
use crate::kernel::protocol::{Cause, Outcome};
use crate::model::geometry::rounded;

/// Fuses or cuts, and refuses a result whose volume the operation could not have given.
pub(super) fn boolean(
    occt: &Occt,
    feature: FeatureId,
    operation: Boolean,
    targets: &[&Rc<Body>],
    tools: &[&Rc<Body>],
) -> Outcome<Vec<Rc<Body>>> {
    let inputs = [targets, tools].concat();
    let keys: Vec<_> = inputs
        .iter()
        .flat_map(|body| body.keys.iter().copied())
        .collect();
    let shapes: Vec<_> = inputs.iter().map(|body| &body.shape).collect();
    let history = occt.boolean(
        operation,
        &shapes[..targets.len()],
        &shapes[targets.len()..],
        &keys,
    )?;
    let result = descend(occt, feature, &inputs, &history, [])?;

    let target = volume(targets.iter().copied());
    let tool = volume(tools.iter().copied());
    let (least, most) = match operation {
        Boolean::Fuse => (
            inputs.iter().map(|body| body.volume).fold(0.0, f64::max),
            target + tool,
        ),
        Boolean::Cut => (target - tool, target),
    };
    // Free-form faces integrate with some error; a lost piece is a far larger one.
    let slack = 1e-4 * most;
    if !(least - slack..=most + slack).contains(&volume(&result)) {
        return Err(Cause::Kernel.because("the result has the wrong volume"));
    }
    // An imported body may have had such a line all along.
    if let Some(at) = line_contact(occt, &result)?
        && line_contact(occt, targets.iter().copied())?.is_none()
    {
        return Err(Cause::Geometry.because(format!(
            "Two faces would touch along a line, at {:?}, which leaves a slit or a wall that thins \
             to nothing. Make the feature overlap there or keep clear: a rib on a round wall, for \
             instance, must start inside the wall.",
            at.to_array().map(|value| rounded(value, 3))
        )));
    }
    Ok(result)
}

/// A point on an edge that has more than two sides of faces at it. The kernel finds such a body
/// valid, but it cannot be made.
fn line_contact<'a>(
    occt: &Occt,
    bodies: impl IntoIterator<Item = &'a Rc<Body>>,
) -> Outcome<Option<DVec3>> {
    for body in bodies {
        let mut sides: HashMap<Key, u32> = HashMap::new();
        for face in occt.parts(&body.shape, Level::Face)? {
            let edges = occt.parts(&face, Level::Edge)?;
            for (edge, key) in edges.iter().zip(occt.keys(&face, Level::Edge)?) {
                let sides = sides.entry(key).or_default();
                *sides += if occt.is_inside_face(edge)? { 2 } else { 1 };
                if *sides > 2 {
                    return occt.edge_points(edge, [0.5]).map(|[middle]| Some(middle));
                }
            }
        }
    }
    Ok(None)
}
