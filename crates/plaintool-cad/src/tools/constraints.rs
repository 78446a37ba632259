//! Sketch constraints, for an adapter that has a solver.

use plaintool::Tool;
use plaintool::prelude::*;

use crate::Cad;
use crate::model::constraint::{Constraint, Definedness, SketchDimension};
use crate::model::dimension::DimensionInfo;
use crate::model::sketch::Entity;
use crate::tools::fitting;

#[data]
struct Constrained {
    /// How much of the sketch is now fixed.
    status: Definedness,
}

/// Tie sketch entities together with a geometric relation, such as tangent or parallel.
///
/// Use it to keep a relation through edits. For a size, use [`add_sketch_dimension`]. Needs: an
/// open sketch. Changes: adds the relation, and moves entities to satisfy it.
/// Returns: the sketch's `status`.
#[tool(
    adds,
    experimental = "It has never been run on SolidWorks.",
    family = "sketching"
)]
fn add_sketch_constraint(
    cad: &mut Cad,
    context: &Context,
    /// The relation to add. `entity1` and `relation_type` are required.
    input_data: Constraint,
) -> Result<Constrained> {
    input_data.check()?;
    let status = cad.adapter.add_constraint(context, input_data)?;
    Ok(Constrained { status })
}

/// Drive a length, radius or angle in the open sketch with a named dimension.
///
/// Use it to make a size that [`set_dimension`] can change later. Needs: an open sketch. Changes:
/// adds the dimension, and moves entities to its value. Returns: its `name`, `value` and `unit`.
#[tool(
    adds,
    experimental = "It has never been run on SolidWorks.",
    family = "sketching"
)]
fn add_sketch_dimension(
    cad: &mut Cad,
    context: &Context,
    /// The dimension to add. `entity1` and `value` are required.
    input_data: SketchDimension,
) -> Result<DimensionInfo> {
    cad.adapter.add_sketch_dimension(context, input_data)
}

#[data]
struct Subject {
    /// Name of the sketch to examine. Leave it out for the open one.
    sketch_name: Option<String>,
    /// The next_offset of an earlier result; by default 0.
    #[arg(default = 0)]
    offset: usize,
}

#[data]
struct Freedom {
    /// Whether relations and dimensions fix every entity.
    fully_defined: bool,
    /// The same, telling too little from too much.
    status: Definedness,
    /// Each entity's id and present measures, in mm and degrees.
    entities: Vec<String>,
    /// The offset of the entities that did not fit; absent if all did.
    next_offset: Option<usize>,
}

fn summary(entity: &Entity) -> String {
    let own = format!(" of {}", entity.id);
    let measures = entity.dimensions().into_iter().map(|dimension| {
        let measure = dimension.describe("");
        format!(
            "{} {}",
            measure.meaning.trim_end_matches(&own),
            measure.value
        )
    });
    format!("{}: {}", entity.id, measures.collect::<Vec<_>>().join(", "))
}

/// Tell whether relations and dimensions leave anything in a sketch free to move.
///
/// Use it to see where the solver has put each entity. To learn whether a profile is closed, use
/// [`exit_sketch`]. Read-only. Returns: `fully_defined`, `status` and the `entities`.
#[tool(
    reads,
    experimental = "It has never been run on SolidWorks.",
    family = "sketching"
)]
fn check_sketch_fully_defined(
    cad: &Cad,
    context: &Context,
    /// Which sketch to examine. Nothing is required.
    input_data: Subject,
) -> Result<Freedom> {
    let state = cad
        .adapter
        .sketch_state(context, input_data.sketch_name.as_deref())?;
    let all = state
        .sketch
        .entities
        .iter()
        .map(|entity| summary(entity))
        .collect();
    let (entities, next_offset) = fitting(context.page_budget(), all, input_data.offset)?;
    Ok(Freedom {
        fully_defined: state.definedness == Definedness::FullyDefined,
        status: state.definedness,
        entities,
        next_offset,
    })
}

pub(super) fn all() -> Vec<Tool> {
    tools![
        add_sketch_constraint,
        add_sketch_dimension,
        check_sketch_fully_defined
    ]
}
