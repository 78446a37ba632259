//! A mate as equations in the placements of two bodies.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DAffine3, DVec3};

use crate::locus::{Form, Locus};
use crate::model::assembly::{Alignment, MateType};

/// A distance has no slope at zero. Below this many mm, a direction is chosen for it to grow in.
const NO_DIRECTION: f64 = 1e-3;

/// What a mate asks of its two entities.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Relation {
    pub kind: MateType,
    pub alignment: Option<Alignment>,
    /// A distance in mm, negative against the normal, or an angle in degrees.
    pub value: f64,
}

/// What is asked of the two directions.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Turn {
    Free,
    Parallel(Option<Alignment>),
    Radians(f64),
}

/// What the other end's point keeps its distance from, by the end that it belongs to.
#[derive(Debug, Clone, Copy)]
enum Gap {
    Free,
    Point,
    Line(usize),
    Plane(usize),
}

/// How an entity takes part in a mate.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Point,
    Line,
    Plane,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Joint {
    pub bodies: [usize; 2],
    /// In each body's own coordinates.
    pub points: [DVec3; 2],
    pub directions: [DVec3; 2],
    turn: Turn,
    gap: Gap,
    distance: f64,
}

/// How far a joint is from being met. Each part is zero when it is.
pub(super) struct Misfit {
    /// In radians, for small errors.
    pub turn: DVec3,
    /// In mm.
    pub gap: DVec3,
}

impl Joint {
    /// The joint for a mate, or a sentence on why the entities cannot have that relation.
    pub(crate) fn new(
        bodies: [usize; 2],
        [a, b]: [&Locus; 2],
        relation: Relation,
    ) -> Result<Self, String> {
        let (turn, gap) = equations([a.form, b.form], relation).map_err(|advice| {
            let kind = relation.kind.label().to_lowercase();
            format!(
                "No {kind} mate joins {} to {}. {advice}",
                a.form.noun(),
                b.form.noun()
            )
        })?;
        let distance = if relation.kind == MateType::Distance {
            relation.value
        } else {
            0.0
        };
        if relation.alignment.is_some() && !matches!(turn, Turn::Parallel(_)) {
            return Err("`alignment` needs two planes or two axes. Leave it out.".to_owned());
        }
        if distance < 0.0 && !matches!(gap, Gap::Plane(_)) {
            return Err("`flip` needs a plane to measure from. Leave it out.".to_owned());
        }
        let points = [a.point, b.point];
        let directions = [a.direction, b.direction];
        Ok(Self {
            bodies,
            points,
            directions,
            turn,
            gap,
            distance,
        })
    }

    /// The body at the other end.
    pub(super) fn across(&self, body: usize) -> usize {
        self.bodies[usize::from(self.bodies[0] == body)]
    }

    /// This joint with an open alignment decided as the nearer one, so that its misfit is smooth.
    pub(super) fn decided(mut self, places: [DAffine3; 2]) -> Self {
        if self.turn == Turn::Parallel(None) {
            let [a, b] = [0, 1].map(|end| places[end].transform_vector3(self.directions[end]));
            let nearer = if a.dot(b) < -1e-9 {
                Alignment::AntiAligned
            } else {
                Alignment::Aligned
            };
            self.turn = Turn::Parallel(Some(nearer));
        }
        self
    }

    /// The misfit of a [decided](Self::decided) joint.
    pub(super) fn misfit(&self, places: [DAffine3; 2]) -> Misfit {
        let points = [0, 1].map(|end| places[end].transform_point3(self.points[end]));
        let directions = [0, 1].map(|end| places[end].transform_vector3(self.directions[end]));
        let [a, b] = directions;
        let turn = match self.turn {
            Turn::Free => DVec3::ZERO,
            Turn::Parallel(Some(Alignment::AntiAligned)) => a + b,
            Turn::Parallel(_) => a - b,
            Turn::Radians(angle) => DVec3::X * (a.cross(b).length().atan2(a.dot(b)) - angle),
        };
        let from = |end: usize| points[1 - end] - points[end];
        let gap = match self.gap {
            Gap::Free => DVec3::ZERO,
            Gap::Point => self.shortfall(from(0), DVec3::X),
            Gap::Line(end) => {
                let sideways = self.directions[end].any_orthonormal_vector();
                let offset = from(end).reject_from_normalized(directions[end]);
                self.shortfall(offset, places[end].transform_vector3(sideways))
            }
            Gap::Plane(end) => DVec3::X * (from(end).dot(directions[end]) - self.distance),
        };
        Misfit { turn, gap }
    }

    fn shortfall(&self, offset: DVec3, fallback: DVec3) -> DVec3 {
        if self.distance == 0.0 {
            return offset;
        }
        let is_lost = offset.length() < NO_DIRECTION.min(self.distance / 2.0);
        DVec3::X
            * (if is_lost {
                offset.dot(fallback)
            } else {
                offset.length()
            } - self.distance)
    }
}

fn equations(forms: [Form; 2], relation: Relation) -> Result<(Turn, Gap), &'static str> {
    let Relation {
        kind,
        alignment,
        value,
    } = relation;
    let has = |form| forms.contains(&form);
    if has(Form::Freeform) {
        return Err("Choose a flat, cylindrical or conical face, or a straight or circular edge.");
    }
    if kind == MateType::Coincident && (has(Form::Cylinder) || has(Form::Cone)) {
        return Err("Use a concentric mate, or a coincident one on a circular edge.");
    }
    let roles = forms.map(|form| match form {
        Form::Point => Role::Point,
        Form::Plane => Role::Plane,
        // Beside a plane, a circle stands for the plane that it lies in.
        Form::Circle if has(Form::Plane) => Role::Plane,
        _ => Role::Line,
    });
    let first = |role| roles.iter().position(|found| *found == role);
    let parallel = Turn::Parallel(alignment);
    let square = Turn::Radians(FRAC_PI_2);
    // A line lies along a plane when it is square to the plane's normal.
    let (along, across) = if roles[0] == roles[1] {
        (parallel, square)
    } else {
        (square, parallel)
    };
    match kind {
        MateType::Concentric if has(Form::Plane) || roles == [Role::Point; 2] => {
            Err("Choose cylindrical faces, circular edges or axes.")
        }
        MateType::Coincident if has(Form::Circle) && has(Form::Line) => {
            Err("Use a concentric mate to put the line through the circle's centre.")
        }
        MateType::Coincident if forms == [Form::Circle; 2] => Ok((parallel, Gap::Point)),
        MateType::Coincident if has(Form::Circle) && has(Form::Point) => {
            Ok((Turn::Free, Gap::Point))
        }
        MateType::Coincident | MateType::Concentric | MateType::Distance => {
            let gap = first(Role::Plane)
                .map(Gap::Plane)
                .or(first(Role::Line).map(Gap::Line));
            Ok((
                if has(Form::Point) { Turn::Free } else { along },
                gap.unwrap_or(Gap::Point),
            ))
        }
        _ if has(Form::Point) => Err("A point has no direction."),
        MateType::Parallel => Ok((along, Gap::Free)),
        MateType::Perpendicular => Ok((across, Gap::Free)),
        MateType::Angle => {
            let turn = match value.to_radians() {
                0.0 => Turn::Parallel(Some(Alignment::Aligned)),
                PI => Turn::Parallel(Some(Alignment::AntiAligned)),
                angle => Turn::Radians(angle),
            };
            Ok((turn, Gap::Free))
        }
    }
}
