//! Adding features to the active part.

use plaintool::Tool;
use plaintool::prelude::*;
use serde::Serialize;
use serde_json::Map;

use crate::Cad;
use crate::model::definition::{
    Chamfer, CircularPattern, CutExtrusion, Definition, Extrusion, Fillet, Hole, LinearPattern,
    Loft, Mirror, ReferenceAxis, ReferencePlane, Revolve, Shell, Sweep,
};
use crate::model::report::{AxisInfo, MeasuredChange, PlaneInfo};

#[data]
struct Created {
    /// The new feature's name, such as "Boss-Extrude1".
    name: String,
    /// What it was made with, defaults included.
    parameters: Map<String, Value>,
    /// Volume and bounding box before and after.
    measured_change: MeasuredChange,
}

fn add<T: Serialize>(
    cad: &mut Cad,
    context: &Context,
    input: T,
    define: fn(T) -> Definition,
) -> Result<Created> {
    let parameters = serde_json::from_value(serde_json::to_value(&input)?)?;
    let added = cad.adapter.add_feature(context, define(input))?;
    Ok(Created {
        name: added.name,
        parameters,
        measured_change: added.change,
    })
}

/// Extrude a closed sketch profile into a solid boss.
///
/// Use it after [`exit_sketch`] to turn a profile into material, along the sketch's normal. To
/// remove material, use [`create_cut_extrude`]. Needs: an open part with the named, closed sketch.
/// Changes: adds a Boss-Extrude feature to the active part. Returns: the feature's `name` and
/// `parameters`, and `measured_change` (volume and bounding box before and after).
#[tool(adds, stable)]
fn create_extrusion(
    cad: &mut Cad,
    context: &Context,
    /// The extrusion to make. `sketch_name` and `depth` (mm) are required; the rest default to a
    /// blind boss merged with the body.
    input_data: Extrusion,
) -> Result<Created> {
    add(cad, context, input_data, Definition::Extrusion)
}

/// Remove material by pushing a closed sketch profile into the part.
///
/// Use it for pockets, slots and cut-outs. It goes against the sketch's normal, so from a face it
/// goes inwards; from the plane that a boss grew out of, set `reverse_direction`. To add material,
/// use [`create_extrusion`]; for one round hole, use [`create_hole`]. Needs: a part with a body and
/// the named, closed sketch. Changes: adds a Cut-Extrude feature. Returns: its `name` and
/// `measured_change`.
#[tool(adds, stable)]
fn create_cut_extrude(
    cad: &mut Cad,
    context: &Context,
    /// The cut to make. `sketch_name` is required, with either `depth` (mm) or `end_condition`
    /// "through_all".
    input_data: CutExtrusion,
) -> Result<Created> {
    add(cad, context, input_data, Definition::CutExtrusion)
}

/// Turn a closed sketch profile about an axis, as on a lathe.
///
/// Use it for shafts, pulleys and knobs, or with `cut` for grooves. Draw half of the section, and
/// the axis with [`add_centerline`]. Needs: an open part with the named, closed sketch. Changes:
/// adds a Revolve feature. Returns: its `name` and `measured_change`.
#[tool(adds, stable)]
fn create_revolve(
    cad: &mut Cad,
    context: &Context,
    /// The revolve to make. `sketch_name` is required.
    input_data: Revolve,
) -> Result<Created> {
    add(cad, context, input_data, Definition::Revolve)
}

/// Carry a closed profile along a path drawn in another sketch.
///
/// Use it for handles, pipes and rails of constant section. For a section that changes, use
/// [`create_loft`]. Needs: a closed sketch, and a path sketch that starts on its plane. Changes:
/// adds a Sweep feature. Returns: its `name` and `measured_change`.
#[tool(adds, stable)]
fn create_sweep(
    cad: &mut Cad,
    context: &Context,
    /// The sweep to make. `sketch_name` (the profile) and `path` are required.
    input_data: Sweep,
) -> Result<Created> {
    add(cad, context, input_data, Definition::Sweep)
}

/// Blend two or more closed profiles on different planes into one solid.
///
/// Use it for funnels, ducts and other shapes whose section changes. For a constant section, use
/// [`create_sweep`]. Needs: one closed sketch for each section, on planes from
/// [`create_reference_plane`]. Changes: adds a Loft feature. Returns: its `name` and
/// `measured_change`.
#[tool(adds, stable)]
fn create_loft(
    cad: &mut Cad,
    context: &Context,
    /// The loft to make. `profiles` is required.
    input_data: Loft,
) -> Result<Created> {
    add(cad, context, input_data, Definition::Loft)
}

/// Drill one round hole, plain, counterbored or countersunk, with no sketch.
///
/// Use it for bores and bolt holes, then repeat it with [`pattern_circular`] or [`pattern_linear`].
/// The centre's x and y are the part's X and Y on a front face, -X and Y on a back, X and -Z on a
/// top, X and Z on a bottom, -Z and Y on a right, and Z and Y on a left. For other outlines, use
/// [`create_cut_extrude`]. Changes: adds a Hole feature. Returns: its `name` and `measured_change`.
#[tool(adds, stable)]
fn create_hole(
    cad: &mut Cad,
    context: &Context,
    /// The hole to drill. `plane`, `center_x`, `center_y` and `diameter` (mm) are required.
    input_data: Hole,
) -> Result<Created> {
    add(cad, context, input_data, Definition::Hole)
}

/// Round edges of the part to a constant radius.
///
/// Use it on outside or inside corners, with ids from [`list_edges`]. For a flat bevel, use
/// [`add_chamfer`]. Changes: adds a Fillet feature, which stays on those edges through later edits.
/// Returns: its `name` and `measured_change`.
#[tool(adds, stable)]
fn add_fillet(
    cad: &mut Cad,
    context: &Context,
    /// The rounding to make. `radius` (mm) and `edges` are required.
    input_data: Fillet,
) -> Result<Created> {
    add(cad, context, input_data, Definition::Fillet)
}

/// Bevel edges of the part with a flat, equally far back on both faces.
///
/// Use it to break sharp edges or to lead a shaft into a hole, with ids from [`list_edges`]. For a
/// rounded edge, use [`add_fillet`]. Changes: adds a Chamfer feature. Returns: its `name` and
/// `measured_change`.
#[tool(adds, stable)]
fn add_chamfer(
    cad: &mut Cad,
    context: &Context,
    /// The bevel to make. `distance` (mm) and `edges` are required.
    input_data: Chamfer,
) -> Result<Created> {
    add(cad, context, input_data, Definition::Chamfer)
}

/// Hollow the part out, leaving walls of one thickness and chosen faces open.
///
/// Use it for enclosures, cups and housings, with ids from [`list_faces`]. The outside keeps its
/// size. For a pocket with walls of different thickness, use [`create_cut_extrude`]. Changes: adds
/// a Shell feature. Returns: its `name` and `measured_change`.
#[tool(adds, stable)]
fn create_shell(
    cad: &mut Cad,
    context: &Context,
    /// The hollowing to do. `thickness` (mm) and `remove_faces` are required.
    input_data: Shell,
) -> Result<Created> {
    add(cad, context, input_data, Definition::Shell)
}

/// Repeat bosses, cuts or holes at equal steps in a row or a grid.
///
/// Use it for vents, fins and rows of holes. For copies around an axis, use [`pattern_circular`].
/// Changes: adds an LPattern feature, whose copies follow edits to the originals. Returns: its
/// `name` and `measured_change`.
#[tool(adds, stable)]
fn pattern_linear(
    cad: &mut Cad,
    context: &Context,
    /// The row to make of `features`. `direction`, `count` and `spacing` (mm) are required.
    input_data: LinearPattern,
) -> Result<Created> {
    add(cad, context, input_data, Definition::LinearPattern)
}

/// Repeat bosses, cuts or holes around an axis.
///
/// Use it for bolt circles, spokes and teeth. For a straight row, use [`pattern_linear`]. Changes:
/// adds a CirPattern feature, whose copies follow edits to the originals. Returns: its `name` and
/// `measured_change`.
#[tool(adds, stable)]
fn pattern_circular(
    cad: &mut Cad,
    context: &Context,
    /// The ring to make of `features`. `axis` and `count` are required.
    input_data: CircularPattern,
) -> Result<Created> {
    add(cad, context, input_data, Definition::CircularPattern)
}

/// Reflect bosses, cuts, holes or the whole part in a plane, keeping the original.
///
/// Use it to model half of a symmetric part and get the other half. For copies that are not
/// reflected, use [`pattern_linear`]. Changes: adds a Mirror feature. Returns: its `name` and
/// `measured_change`.
#[tool(adds, stable)]
fn mirror_feature(
    cad: &mut Cad,
    context: &Context,
    /// The reflection to make of `features`. `mirror_plane` is required.
    input_data: Mirror,
) -> Result<Created> {
    add(cad, context, input_data, Definition::Mirror)
}

#[data]
struct CreatedPlane {
    /// The new plane's name, such as "Plane1".
    name: String,
    #[serde(flatten)]
    plane: PlaneInfo,
}

/// Make a construction plane, offset from or tilted against another plane or a flat face.
///
/// Use it to sketch where there is no face, as for the sections of a loft, or as a mirror. To
/// sketch on a face itself, use [`create_sketch`]. Needs: an open part. Changes: adds a Plane
/// feature, and no material. Returns: its `name`, `origin`, `x_axis`, `y_axis` and `normal`.
#[tool(adds, stable)]
fn create_reference_plane(
    cad: &mut Cad,
    context: &Context,
    /// The plane to make. `reference` is required; give an `offset` (mm), an `angle` or both.
    input_data: ReferencePlane,
) -> Result<CreatedPlane> {
    let added = cad
        .adapter
        .add_feature(context, Definition::Plane(input_data))?;
    let plane = added
        .plane
        .ok_or_else(|| Error::internal("the adapter did not place the plane"))?;
    Ok(CreatedPlane {
        name: added.name,
        plane,
    })
}

#[data]
struct CreatedAxis {
    /// The new axis's name, such as "Axis1".
    name: String,
    #[serde(flatten)]
    axis: AxisInfo,
}

/// Make a named construction axis from an edge, a round face, or the line where two planes meet.
///
/// Use it to give [`pattern_circular`] or [`create_revolve`] an axis away from the origin. For a
/// line inside one sketch, use [`add_centerline`]. Needs: an open part. Changes: adds an Axis
/// feature, and no material. Returns: its `name`, a `point` on it and its `direction`.
#[tool(adds, stable)]
fn create_axis(
    cad: &mut Cad,
    context: &Context,
    /// The axis to make. `reference` is required.
    input_data: ReferenceAxis,
) -> Result<CreatedAxis> {
    let added = cad
        .adapter
        .add_feature(context, Definition::Axis(input_data))?;
    let axis = added
        .axis
        .ok_or_else(|| Error::internal("the adapter did not place the axis"))?;
    Ok(CreatedAxis {
        name: added.name,
        axis,
    })
}

pub(super) fn all() -> Vec<Tool> {
    tools![
        create_extrusion,
        create_cut_extrude,
        create_revolve,
        create_sweep,
        create_loft,
        create_hole,
        add_fillet,
        add_chamfer,
        create_shell,
        pattern_linear,
        pattern_circular,
        mirror_feature,
        create_reference_plane,
        create_axis,
    ]
}
