//! Opening and closing sketches.

use plaintool::Tool;
use plaintool::prelude::*;

use crate::Cad;
use crate::adapter::OpenSketch;
use crate::model::report::{MeasuredChange, PlaneInfo};
use crate::model::sketch::Sketch;
use crate::profile;

#[data]
struct NewSketch {
    /// Where to draw: "Front" (XY), "Top" (XZ), "Right" (YZ), a reference plane's name or a
    /// planar face's id.
    plane: String,
    /// What to call the sketch. Leave it out for "Sketch1", "Sketch2" and so on.
    sketch_name: Option<String>,
}

#[data]
struct Opened {
    /// The sketch's name.
    name: String,
    #[serde(flatten)]
    plane: PlaneInfo,
    /// How many entities it holds.
    entity_count: usize,
}

impl From<OpenSketch> for Opened {
    fn from(open: OpenSketch) -> Self {
        Self {
            name: open.name,
            plane: open.plane,
            entity_count: open.sketch.entities.len(),
        }
    }
}

/// Begin a new 2D sketch on a plane or a flat face, and open it for drawing.
///
/// Use it before [`add_rectangle`], [`add_circle`] or any other drawing tool. On a face, sketch
/// (0, 0) is the point nearest the part's origin, not the face's centre. To go back into a sketch,
/// use [`edit_sketch`]. Needs: an open part. Changes: adds a sketch, and closes any that was open.
/// Returns: its `name`, and the `origin`, `x_axis`, `y_axis` and `normal` that place it in the part.
#[tool(adds, stable)]
fn create_sketch(
    cad: &mut Cad,
    context: &Context,
    /// Where to sketch. `plane` is required.
    input_data: NewSketch,
) -> Result<Opened> {
    cad.adapter
        .create_sketch(
            context,
            &input_data.plane,
            input_data.sketch_name.as_deref(),
        )
        .map(Into::into)
}

#[data]
struct ExistingSketch {
    /// Name of the sketch to reopen, such as "Sketch1".
    sketch_name: String,
}

/// Reopen an earlier sketch, to draw more in it or delete from it.
///
/// Use it to close a gap in a profile or to change its shape; features made from it follow at
/// [`exit_sketch`]. To change only a size or a position, use [`set_dimension`]. Changes: which
/// sketch is open. Returns: its `name`, `origin`, axes and `entity_count`.
#[tool(sets, stable)]
fn edit_sketch(
    cad: &mut Cad,
    context: &Context,
    /// The sketch to reopen. `sketch_name` is required.
    input_data: ExistingSketch,
) -> Result<Opened> {
    cad.adapter
        .edit_sketch(context, &input_data.sketch_name)
        .map(Into::into)
}

#[data]
struct Entities {
    /// Ids of the entities to remove, such as "Line3".
    #[arg(length = 1..=1000)]
    ids: Vec<String>,
}

#[data]
struct Contents {
    /// How many entities the sketch holds.
    entity_count: usize,
    /// How many separate areas it encloses, for a boss or a cut.
    closed_profiles: usize,
    /// Why it encloses none. A sweep's path need not.
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<String>,
}

impl From<&Sketch> for Contents {
    fn from(sketch: &Sketch) -> Self {
        let regions = profile::regions(sketch);
        Self {
            entity_count: sketch.entities.len(),
            closed_profiles: regions.as_ref().map_or(0, Vec::len),
            problem: regions
                .err()
                .map(|problem| format!("The profile {problem}.")),
        }
    }
}

/// Entities are put back by `undo`, so there is nothing to ask about.
fn nothing(_: &Cad, _: &Context, _: &Entities) -> Result<Option<String>> {
    Ok(None)
}

/// Erase lines, circles or other figures from the open sketch.
///
/// Use it to take out a stray or misdrawn curve; [`list_model_dimensions`] shows each id with its
/// coordinates. For a whole sketch, use [`delete_feature`]. Needs: an open sketch. Changes:
/// removes those entities, which [`undo`] puts back. Returns: the `entity_count` left,
/// `closed_profiles` and any `problem`.
#[tool(discards, stable, loses = nothing)]
fn delete_sketch_entities(
    cad: &mut Cad,
    context: &Context,
    /// What to erase. `ids` is required.
    input_data: Entities,
) -> Result<Contents> {
    Ok((&cad.adapter.erase(context, &input_data.ids)?).into())
}

#[data]
struct Finished {
    /// The sketch's name.
    name: String,
    #[serde(flatten)]
    contents: Contents,
    /// What the edit did to the features made from the sketch.
    measured_change: MeasuredChange,
}

/// Finish drawing, close the open sketch and check its profile.
///
/// Use it before turning the sketch into a feature. Curves may be drawn in any order, and a loop
/// inside another is a hole. Needs: an open sketch. Changes: closes it, and rebuilds any features
/// made from it. Returns: its `name`, `closed_profiles`, a `problem` that says where it is open or
/// crosses itself, and `measured_change`.
#[tool(sets, stable)]
fn exit_sketch(cad: &mut Cad, context: &Context) -> Result<Finished> {
    let (closed, measured_change) = cad.adapter.exit_sketch(context)?;
    Ok(Finished {
        contents: (&closed.sketch).into(),
        name: closed.name,
        measured_change,
    })
}

pub(super) fn all() -> Vec<Tool> {
    tools![
        create_sketch,
        exit_sketch,
        edit_sketch,
        delete_sketch_entities
    ]
}
