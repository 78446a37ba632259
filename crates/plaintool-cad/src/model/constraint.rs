//! Relations and driving dimensions in a sketch.

use plaintool::prelude::*;

use super::drawing::DimensionType;
use super::sketch::Sketch;

/// What can be made to hold between the entities of a sketch.
#[data]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// A line, or two points, along the sketch's x.
    #[schemars(description = "")]
    Horizontal,
    /// A line, or two points, along the sketch's y.
    #[schemars(description = "")]
    Vertical,
    /// A point on another, or on a curve.
    #[schemars(description = "")]
    Coincident,
    /// Two lines on one.
    #[schemars(description = "")]
    Collinear,
    /// Two circles or arcs about one centre.
    #[schemars(description = "")]
    Concentric,
    /// Two lines in one direction.
    #[schemars(description = "")]
    Parallel,
    /// Two lines at a right angle.
    #[schemars(description = "")]
    Perpendicular,
    /// Two curves that touch without a corner.
    #[schemars(description = "")]
    Tangent,
    /// Two lengths, or two radii, that are the same.
    #[schemars(description = "")]
    Equal,
    /// A point at the middle of a line.
    #[schemars(description = "")]
    Midpoint,
    /// Two entities that mirror each other in a centerline.
    #[schemars(description = "")]
    Symmetric,
    /// One entity that stays where it is.
    #[schemars(description = "")]
    Fixed,
}

/// A relation to add.
#[data]
#[derive(Debug, Clone)]
pub struct Constraint {
    /// An entity's id, such as "Line1"; a point of one, as "Line1.start", "Line1.end" or
    /// "Arc1.center"; or "Origin".
    pub entity1: String,
    /// The second entity or point, written in the same way.
    pub entity2: Option<String>,
    /// For a symmetric relation, the id of the centerline.
    pub entity3: Option<String>,
    /// What must hold between them.
    pub relation_type: Relation,
}

impl Constraint {
    /// The entities that are given, in order.
    pub fn entities(&self) -> impl Iterator<Item = &String> {
        [&self.entity1]
            .into_iter()
            .chain(&self.entity2)
            .chain(&self.entity3)
    }

    /// Refuses too few or too many entities for the relation.
    pub fn check(&self) -> Result<()> {
        let (counts, needs) = match self.relation_type {
            Relation::Fixed => (1..=1, "only `entity1`"),
            Relation::Horizontal | Relation::Vertical => (1..=2, "one line or two points"),
            Relation::Symmetric => (3..=3, "`entity1`, `entity2` and a centerline as `entity3`"),
            _ => (2..=2, "`entity1` and `entity2`"),
        };
        if counts.contains(&self.entities().count()) {
            return Ok(());
        }
        Err(Error::invalid_input(format!(
            "That relation takes {needs}."
        )))
    }
}

/// A driving dimension to add.
#[data]
#[derive(Debug, Clone)]
pub struct SketchDimension {
    /// An entity's id, such as "Line1"; a point of one, such as "Line1.end"; or "Origin".
    pub entity1: String,
    /// The second entity or point, for a distance or an angle between two.
    pub entity2: Option<String>,
    /// What it sets.
    #[arg(default = DimensionType::Linear)]
    pub dimension_type: DimensionType,
    /// Its value in mm, or in degrees for an angle.
    #[arg(range = 0.001..=1e6)]
    pub value: f64,
}

/// How much of a sketch its relations and dimensions fix.
#[data]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Definedness {
    /// Something is free to move.
    UnderDefined,
    /// Nothing is free, and nothing conflicts.
    FullyDefined,
    /// Relations or dimensions repeat or contradict each other.
    OverDefined,
    /// The solver is turned off, or cannot tell.
    Unknown,
}

/// A sketch as its solver has left it.
#[derive(Debug, Clone)]
pub struct SketchState {
    /// How much of it is fixed.
    pub definedness: Definedness,
    /// What is drawn in it.
    pub sketch: Sketch,
}
