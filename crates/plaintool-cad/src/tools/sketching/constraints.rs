//! Sketch constraints, which need a solver that no adapter has yet.

use plaintool::Tool;
use plaintool::prelude::*;

#[data]
#[serde(rename_all = "snake_case")]
enum Relation {
    Horizontal,
    Vertical,
    Coincident,
    Concentric,
    Parallel,
    Perpendicular,
    Tangent,
    Equal,
}

#[data]
struct Constraint {
    /// Id of an entity in the open sketch, such as "Line1".
    entity1: String,
    /// Id of the other entity, for a relation between two.
    entity2: Option<String>,
    /// What must hold between them.
    relation_type: Relation,
}

#[data]
struct Constrained {
    /// The new relation's id in its sketch.
    id: String,
}

/// Tie sketch entities together with a geometric relation, such as tangent or parallel.
/// Not available yet: no adapter implements it, so every call returns an error with
/// error_type: "not_supported". It is planned for a future release.
///
/// Use it to keep a relation through edits. For now, draw at exact coordinates and use
/// [`set_dimension`]. Changes: once available, adds a relation to the open sketch.
/// Returns: once available, the relation's `id`.
#[tool(
    adds,
    planned = "No adapter has a constraint solver.",
    family = "sketching"
)]
fn add_sketch_constraint(
    /// The relation to add. `entity1` and `relation_type` are required.
    input_data: Constraint,
) -> Result<Constrained>;

#[data]
struct Subject {
    /// Name of the sketch to examine. Leave it out for the open one.
    sketch_name: Option<String>,
}

#[data]
struct Freedom {
    /// Whether relations and dimensions fix every entity.
    fully_defined: bool,
}

/// Tell whether relations and dimensions leave anything in a sketch free to move.
/// Not available yet: no adapter implements it, so every call returns an error with
/// error_type: "not_supported". It is planned for a future release.
///
/// Use it to find loose entities. To learn whether a profile is closed, use [`exit_sketch`].
/// Read-only. Returns: once available, `fully_defined`.
#[tool(
    reads,
    planned = "No adapter has a constraint solver.",
    family = "sketching"
)]
fn check_sketch_fully_defined(
    /// Which sketch to examine. Nothing is required.
    input_data: Subject,
) -> Result<Freedom>;

pub(super) fn all() -> Vec<Tool> {
    tools![add_sketch_constraint, check_sketch_fully_defined]
}
