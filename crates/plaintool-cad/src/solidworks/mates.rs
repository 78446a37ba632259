//! Adds a mate, and measures whether it holds.

use glam::{DAffine3, DVec3};
use plaintool::{Error, Result};

use super::api::*;
use super::change::Change;
use super::instances::{Instance, Layout};
use super::references::{Pick, axis_of, plane_of};
use super::session::refused;
use super::topology::is_id;
use super::tree::{AXIS, rename};
use crate::model::assembly::{AddedMate, Alignment, MateType, NewMate};
use crate::model::definition::Role;
use crate::model::geometry::{Axis, Frame};

const TOLERANCE: f64 = 1e-5;

/// What an entity amounts to in a mate.
#[derive(Debug, Clone, Copy)]
pub(super) enum Shape {
    Point(DVec3),
    Line(DVec3, DVec3),
    /// A point and the normal.
    Plane(DVec3, DVec3),
}

impl Shape {
    fn placed(self, placement: DAffine3) -> Self {
        let point = |at| placement.transform_point3(at);
        let direction = |along| placement.transform_vector3(along);
        match self {
            Self::Point(at) => Self::Point(point(at)),
            Self::Line(at, along) => Self::Line(point(at), direction(along)),
            Self::Plane(at, normal) => Self::Plane(point(at), direction(normal)),
        }
    }

    fn point(self) -> DVec3 {
        let (Self::Point(at) | Self::Line(at, _) | Self::Plane(at, _)) = self;
        at
    }

    fn direction(self) -> Option<DVec3> {
        match self {
            Self::Point(_) => None,
            Self::Line(_, direction) | Self::Plane(_, direction) => Some(direction),
        }
    }

    fn is_plane(self) -> bool {
        matches!(self, Self::Plane(..))
    }
}

impl From<Frame> for Shape {
    fn from(frame: Frame) -> Self {
        Self::Plane(frame.origin, frame.normal)
    }
}

impl From<Axis> for Shape {
    fn from(axis: Axis) -> Self {
        Self::Line(axis.point, axis.direction)
    }
}

/// How far `b` is from `a`. It has a sign if `a` is a plane.
fn gap(a: Shape, b: Shape) -> f64 {
    let between = b.point() - a.point();
    match (a, b) {
        (Shape::Plane(_, normal), _) => between.dot(normal),
        (_, Shape::Plane(_, normal)) => between.dot(normal).abs(),
        (Shape::Line(_, along), _) | (_, Shape::Line(_, along)) => {
            between.reject_from(along).length()
        }
        _ => between.length(),
    }
}

/// Which way two normals or axes point, if they are parallel.
fn alignment(a: Shape, b: Shape) -> Option<Alignment> {
    let cosine = a.direction()?.dot(b.direction()?);
    (cosine.abs() > 1.0 - TOLERANCE).then_some(if cosine > 0.0 {
        Alignment::Aligned
    } else {
        Alignment::AntiAligned
    })
}

/// Whether two entities, where they now are, stand as the mate says.
pub(super) fn holds(mate: &NewMate, a: Shape, b: Shape) -> bool {
    let near = |value: f64, meant: f64| (value - meant).abs() < TOLERANCE;
    let degrees = a
        .direction()
        .zip(b.direction())
        .map(|(a, b)| a.cross(b).length().atan2(a.dot(b)).to_degrees());
    let is_in_line = degrees.is_none_or(|degrees| near(degrees, 0.0) || near(degrees, 180.0));
    let is_square = degrees.is_none_or(|degrees| near(degrees, 90.0));
    // A line is parallel to a plane when it is square to the normal. A circle lies in a plane
    // when its axis is along the normal, and it stands here as that axis.
    let is_mixed = a.is_plane() != b.is_plane();
    let (is_parallel, is_perpendicular) = if is_mixed {
        (is_square, is_in_line)
    } else {
        (is_in_line, is_square)
    };
    let is_as_asked = mate
        .alignment
        .is_none_or(|meant| alignment(a, b).is_none_or(|found| found == meant));
    let distance =
        mate.distance.unwrap_or_default() * if mate.flip && a.is_plane() { -1.0 } else { 1.0 };
    is_as_asked
        && match mate.mate_type {
            MateType::Coincident | MateType::Concentric => {
                (is_parallel || is_in_line) && near(gap(a, b), 0.0)
            }
            MateType::Distance => is_parallel && near(gap(a, b), distance),
            MateType::Parallel => is_parallel,
            MateType::Perpendicular => is_perpendicular,
            MateType::Angle => degrees
                .zip(mate.angle)
                .is_some_and(|(found, meant)| near(found, meant)),
        }
}

impl Instance<'_> {
    /// What to select in the assembly for a word of the component, and its shape in the component.
    fn target(&self, word: &str) -> Result<(Pick, Shape)> {
        let word = word
            .trim()
            .rsplit_once('/')
            .map_or(word.trim(), |(_, own)| own);
        if is_id(word) {
            let element = self.model.element(word)?;
            let shape = element
                .plane()?
                .map(Shape::from)
                .or(element.axis()?.map(|(axis, _)| axis.into()));
            let shape = shape.ok_or_else(|| {
                Error::invalid_input(format!(
                    "{word} is not flat, straight or round, so it cannot be mated."
                ))
            })?;
            return Ok((
                Pick::Entity(self.component.GetCorrespondingEntity(&element.entity())?),
                shape,
            ));
        }
        let tree = self.model.tree()?;
        if word.eq_ignore_ascii_case("origin") {
            let point = self
                .component
                .GetCorresponding(&tree.origin_point()?.cast())?;
            return Ok((Pick::Point(point.cast()), Shape::Point(DVec3::ZERO)));
        }
        let (feature, shape) = if let Some(line) = Axis::standard(word) {
            let missing = || {
                Error::precondition(format!(
                    "SolidWorks has no standard axes, and {} has no reference axis along {word}. Mate a cylindrical face, or use \
                     `create_axis` in that part first.",
                    self.name
                ))
            };
            (tree.axis_along(line)?.ok_or_else(missing)?, line.into())
        } else if let Some(standard) = Frame::standard(word) {
            let (feature, frame) = tree.standard_plane(standard.normal)?;
            (feature, frame.into())
        } else if tree.get(word).is_some_and(|entry| entry.kind == AXIS) {
            let feature = &tree.usable(word, Role::Axis)?.feature;
            (feature.clone(), axis_of(feature)?.into())
        } else {
            let feature = &tree.usable(word, Role::Plane)?.feature;
            (feature.clone(), plane_of(feature)?.into())
        };
        Ok((
            Pick::Feature(self.component.GetCorresponding(&feature.cast())?.cast()),
            shape,
        ))
    }
}

impl Change<'_> {
    pub(super) fn mate(&self, mate: &NewMate, layout: &Layout) -> Result<AddedMate> {
        let model = self.model;
        let (first, second) = (
            model.instance(&mate.component_a)?,
            model.instance(&mate.component_b)?,
        );
        let ((pick_a, a), (pick_b, b)) = (
            first.target(&mate.entity_a)?,
            second.target(&mate.entity_b)?,
        );
        let placed =
            || Ok::<_, Error>((a.placed(first.placement()?), b.placed(second.placement()?)));
        let are_faces = matches!((&pick_a, &pick_b), (Pick::Entity(_), Pick::Entity(_)))
            && a.is_plane()
            && b.is_plane();
        let alignments = match mate.alignment {
            Some(Alignment::Aligned) => vec![swMateAlignALIGNED, swMateAlignANTI_ALIGNED],
            None if !are_faces => vec![
                swMateAlignCLOSEST,
                swMateAlignALIGNED,
                swMateAlignANTI_ALIGNED,
            ],
            _ => vec![swMateAlignANTI_ALIGNED, swMateAlignALIGNED],
        };
        let (kind, flips): (_, &[bool]) = match mate.mate_type {
            MateType::Coincident => (swMateCOINCIDENT, &[false]),
            MateType::Concentric => (swMateCONCENTRIC, &[false]),
            MateType::Distance => (swMateDISTANCE, &[false, true]),
            MateType::Parallel => (swMatePARALLEL, &[false]),
            MateType::Perpendicular => (swMatePERPENDICULAR, &[false]),
            MateType::Angle => (swMateANGLE, &[false]),
        };
        let distance = Mm(mate.distance.unwrap_or_default());
        let angle = Degrees(mate.angle.unwrap_or_default());
        let mut status = swAddMateError_e::default();
        let ways = alignments
            .into_iter()
            .flat_map(|align| flips.iter().map(move |flip| (align, *flip)));
        let added = model.first_that_works(ways, |(align, flip)| {
            layout.restore()?;
            let added = model.added_by(|| {
                model.select([(pick_a.clone(), 1), (pick_b.clone(), 1)])?;
                // Limits that equal the value make a mate without play.
                let assembly: Assembly = model.doc.cast();
                assembly.AddMate5(
                    kind,
                    align,
                    flip,
                    distance,
                    distance,
                    distance,
                    0.0,
                    0.0,
                    angle,
                    angle,
                    angle,
                    false,
                    false,
                    0,
                    &mut status,
                )
            })?;
            model.doc.EditRebuild3()?;
            let (a, b) = placed()?;
            Ok(added.filter(|_| status == swAddMateError_NoError && holds(mate, a, b)))
        })?;
        let entry = added.ok_or_else(|| match status {
            swAddMateError_IncorrectSelections | swAddMateError_IncorrectMateType => {
                refused("SolidWorks has no mate of that type between those two entities.")
            }
            _ => refused("The mate conflicts with the other mates, or both components are fixed.")
                .code("MATE_CONFLICT"),
        })?;
        let name = self.tree.free_name(mate.mate_type.label());
        rename(&entry.feature, &name)?;
        let measured_change = self.measure()?;
        let (a, b) = placed()?;
        Ok(AddedMate {
            name,
            alignment: alignment(a, b),
            components: vec![first.describe()?, second.describe()?],
            moved: layout.moved()?,
            measured_change,
        })
    }
}
