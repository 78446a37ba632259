//! What each kind of feature is made from.
//!
//! A definition is both a tool's input and what the kernel adapter saves, so a change to one of
//! these types is a change to the file format. References are the caller's own words (a name or
//! an id); each adapter binds them in its own way.

mod copies;
mod datums;
mod finishes;
mod solids;

use std::sync::Arc;

pub use copies::{CircularPattern, LinearPattern, Mirror};
pub use datums::{ReferenceAxis, ReferencePlane};
pub use finishes::{Chamfer, Fillet, Hole, Shell};
use plaintool::{Error, Result};
use serde::{Deserialize, Serialize};
pub use solids::{CutExtrusion, EndCondition, Extrusion, Loft, Revolve, Sweep};

use super::dimension::{Dimension, Quantity};
use super::geometry::{Axis, Frame};
use super::sketch::Sketch;

/// One step of a part's history.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Definition {
    /// Curves on a plane.
    Sketch(Sketch),
    /// A boss, straight out of a sketch.
    Extrusion(Extrusion),
    /// A cut, straight out of a sketch.
    CutExtrusion(CutExtrusion),
    /// A profile turned about an axis.
    Revolve(Revolve),
    /// A profile moved along a path.
    Sweep(Sweep),
    /// A solid through several profiles.
    Loft(Loft),
    /// A drilled hole.
    Hole(Hole),
    /// Rounded edges.
    Fillet(Fillet),
    /// Bevelled edges.
    Chamfer(Chamfer),
    /// A hollowed body.
    Shell(Shell),
    /// Copies in a row or a grid.
    LinearPattern(LinearPattern),
    /// Copies about an axis.
    CircularPattern(CircularPattern),
    /// A reflected copy.
    Mirror(Mirror),
    /// A plane to build on.
    Plane(ReferencePlane),
    /// An axis to build about.
    Axis(ReferenceAxis),
    /// The solids of a STEP file, whose text is kept so that the part stands alone.
    Imported(Arc<str>),
}

/// What a reference must turn out to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A sketch.
    Sketch,
    /// A standard plane, a reference plane or a planar face.
    Plane,
    /// Anything that gives a line.
    Axis,
    /// An axis, or a line of the feature's own sketch.
    SketchAxis,
    /// A face of a body.
    Face,
    /// An edge of a body.
    Edge,
    /// A feature that adds or removes material.
    Feature,
}

impl Role {
    /// What the caller may write for this role, and where to find it.
    pub fn help(self) -> &'static str {
        match self {
            Self::Sketch => "Give a sketch's name from `list_features`.",
            Self::Plane => {
                "Give Front, Top, Right, a reference plane's name, or a planar face's id from \
                 `list_faces`."
            }
            Self::Axis => {
                "Give X, Y, Z, a reference axis's name, or the id of a straight edge, a circular \
                 edge or a cylindrical face. A negative spacing or angle goes the other way."
            }
            Self::SketchAxis => {
                "Give the id of a line in the sketch, X, Y, Z, a reference axis's name or a \
                 straight edge's id."
            }
            Self::Face => "Give a face's id from `list_faces`.",
            Self::Edge => "Give an edge's id from `list_edges`.",
            Self::Feature => "Give a feature's name from `list_features`.",
        }
    }
}

/// A field that is a dimension.
enum Field<'a> {
    Real(&'a mut f64),
    Whole(&'a mut u32),
}

/// A dimension's number, meaning and quantity, and its field if this feature uses it.
type Slot<'a> = (u32, &'static str, Quantity, Option<Field<'a>>);

fn real(field: &mut f64) -> Option<Field<'_>> {
    Some(Field::Real(field))
}

fn optional(field: &mut Option<f64>) -> Option<Field<'_>> {
    field.as_mut().map(Field::Real)
}

fn each(role: Role, names: &[String]) -> impl Iterator<Item = (Role, &String)> {
    names.iter().map(move |name| (role, name))
}

/// What the tree needs to know of a kind of feature.
trait Kind {
    /// The name of the kind, which numbered becomes a feature's name.
    fn label(&self) -> &'static str;

    /// Everything that the feature is built on.
    fn references(&self) -> Vec<(Role, &String)>;

    /// The fields that are dimensions.
    fn slots(&mut self) -> Vec<Slot<'_>> {
        Vec::new()
    }

    /// Refuses fields that do not go together.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

/// Evaluates `$body` for whichever [`Kind`] the definition holds, or falls to the arms after it.
macro_rules! with_kind {
    ($definition:expr, $kind:ident => $body:expr, $($rest:tt)*) => {
        match $definition {
            Definition::Extrusion($kind) => $body,
            Definition::CutExtrusion($kind) => $body,
            Definition::Revolve($kind) => $body,
            Definition::Sweep($kind) => $body,
            Definition::Loft($kind) => $body,
            Definition::Hole($kind) => $body,
            Definition::Fillet($kind) => $body,
            Definition::Chamfer($kind) => $body,
            Definition::Shell($kind) => $body,
            Definition::LinearPattern($kind) => $body,
            Definition::CircularPattern($kind) => $body,
            Definition::Mirror($kind) => $body,
            Definition::Plane($kind) => $body,
            Definition::Axis($kind) => $body,
            $($rest)*
        }
    };
}

impl Definition {
    /// The feature's type, such as "Boss-Extrude". With a number, it is the default name.
    pub fn label(&self) -> &'static str {
        with_kind!(self, kind => kind.label(),
            Self::Sketch(_) => "Sketch",
            Self::Imported(_) => "Imported",
        )
    }

    /// Everything that the feature is built on, as the caller wrote it.
    pub fn references(&self) -> Vec<(Role, &String)> {
        with_kind!(self, kind => kind.references(),
            Self::Sketch(sketch) => vec![(Role::Plane, &sketch.plane)],
            Self::Imported(_) => Vec::new(),
        )
    }

    fn slots(&mut self) -> Vec<Slot<'_>> {
        with_kind!(self, kind => kind.slots(), Self::Sketch(_) | Self::Imported(_) => Vec::new())
    }

    /// The feature's dimensions, in the order of their numbers.
    pub fn dimensions(&self) -> Vec<Dimension> {
        if let Self::Sketch(sketch) = self {
            return sketch.dimensions();
        }
        let read = |(number, meaning, quantity, field): Slot| {
            let value = match field? {
                Field::Real(value) => *value,
                Field::Whole(value) => f64::from(*value),
            };
            Some(Dimension {
                number,
                meaning: meaning.to_owned(),
                quantity,
                value,
            })
        };
        self.clone().slots().into_iter().filter_map(read).collect()
    }

    /// This definition with one of its [`dimensions`](Self::dimensions) changed.
    pub fn with_dimension(&self, dimension: &Dimension, value: f64) -> Result<Self> {
        dimension.check(value)?;
        let mut changed = self.clone();
        if let Self::Sketch(sketch) = &mut changed {
            sketch.set_dimension(dimension, value)?;
        }
        let slot = changed
            .slots()
            .into_iter()
            .find(|slot| slot.0 == dimension.number);
        match slot.and_then(|slot| slot.3) {
            Some(Field::Real(field)) => *field = value,
            Some(Field::Whole(field)) => *field = value as u32,
            None => {}
        }
        changed.check()?;
        Ok(changed)
    }

    /// Refuses a definition that no part could build, whether it came from a call or a file.
    pub fn check(&self) -> Result<()> {
        for dimension in self.dimensions() {
            dimension.check(dimension.value)?;
        }
        with_kind!(self, kind => kind.check(),
            Self::Sketch(sketch) => sketch.check(),
            Self::Imported(_) => Ok(()),
        )
    }
}

/// Refuses a name that no feature may have. Each adapter has its own form of id.
pub fn check_name(name: &str, is_id: bool) -> Result<()> {
    let problem = if !(1..=80).contains(&name.chars().count()) {
        "must have from 1 to 80 characters"
    } else if name.contains(|c: char| c == '@' || c.is_control()) {
        "may hold no control character and no @, which dimension names use"
    } else if Frame::standard(name).is_some() || Axis::standard(name).is_some() || is_id {
        "may not be that of a standard plane or axis, or look like a face's or an edge's id"
    } else {
        return Ok(());
    };
    Err(Error::invalid_input(format!("A feature's name {problem}.")))
}

fn require(condition: bool, message: &str) -> Result<()> {
    if condition {
        Ok(())
    } else {
        Err(Error::invalid_input(message))
    }
}
