//! Reference planes and axes.

use plaintool::{Error, Result};

use crate::model::definition::{ReferenceAxis, ReferencePlane};
use crate::model::geometry::{Axis, Frame, parallel};
use crate::solidworks::api::*;
use crate::solidworks::change::Change;
use crate::solidworks::references::{Pick, plane_of, same_line};
use crate::solidworks::tree::Entry;

impl Change<'_> {
    /// A plane that is both turned and moved takes two features.
    pub(super) fn reference_plane(&self, plane: &ReferencePlane) -> Result<Option<Entry>> {
        let (mut pick, mut base) = self.model.plane(&self.tree, &plane.reference)?;
        let sense = if plane.flip { -1.0 } else { 1.0 };
        let angle = plane.angle * sense;
        let offset = plane.offset * sense;
        if angle % 360.0 != 0.0 {
            let (hinge, line) = self.hinge(&base, plane.axis.as_deref())?;
            base = base.moved(line.rotation(angle));
            let turned = self.plane_at(base, angle < 0.0, &[(pick, 0), (hinge, 1)], |flip| {
                InsertRefPlane {
                    FirstConstraint: swRefPlaneReferenceConstraint_Angle | flip,
                    FirstConstraintAngleOrDistance: Degrees(angle.abs()).to_system(),
                    SecondConstraint: swRefPlaneReferenceConstraint_Coincident,
                    ..Default::default()
                }
            })?;
            match turned {
                Some(turned) if offset != 0.0 => pick = Pick::Feature(turned.feature),
                last => return Ok(last),
            }
        }
        self.plane_at(base.offset(offset), offset < 0.0, &[(pick, 0)], |flip| {
            InsertRefPlane {
                FirstConstraint: swRefPlaneReferenceConstraint_Distance | flip,
                FirstConstraintAngleOrDistance: Mm(offset.abs()).to_system(),
                ..Default::default()
            }
        })
    }

    fn hinge(&self, base: &Frame, word: Option<&str>) -> Result<(Pick, Axis)> {
        if let Some(word) = word {
            return self.model.axis(word);
        }
        let own = Axis {
            point: base.origin,
            direction: base.x,
        };
        let standard = ["X", "Y", "Z"]
            .into_iter()
            .find(|word| Axis::standard(word).is_some_and(|line| same_line(line, own)));
        let word = standard.ok_or_else(|| {
            Error::invalid_input(
                "SolidWorks needs something to turn this plane about. Give an `axis`.",
            )
        })?;
        Ok((self.model.axis(word)?.0, own))
    }

    /// Adds a plane, with whichever flip puts it where it is meant to be.
    fn plane_at(
        &self,
        meant: Frame,
        likely_flipped: bool,
        picks: &[(Pick, i32)],
        arguments: impl Fn(swRefPlaneReferenceConstraints_e) -> InsertRefPlane,
    ) -> Result<Option<Entry>> {
        self.model
            .first_that_works([likely_flipped, !likely_flipped], |flipped| {
                let flip = if flipped {
                    swRefPlaneReferenceConstraint_OptionFlip
                } else {
                    Default::default()
                };
                let Some(made) = self.insert(picks.to_vec(), |manager| {
                    manager.InsertRefPlane(&mut arguments(flip))
                })?
                else {
                    return Ok(None);
                };
                let found = plane_of(&made.feature)?;
                Ok((parallel(found.normal, meant.normal)
                    && meant.height_of(found.origin).abs() < 1e-6)
                    .then_some(made))
            })
    }

    pub(super) fn reference_axis(&self, axis: &ReferenceAxis) -> Result<Entry> {
        let (picks, line) = match (&axis.second_plane, Axis::standard(&axis.reference)) {
            (Some(second), _) => {
                let ((first, a), (second, b)) = (
                    self.model.plane(&self.tree, &axis.reference)?,
                    self.model.plane(&self.tree, second)?,
                );
                let never = || {
                    Error::invalid_input(
                        "The planes are parallel, so they never meet. Choose another `second_plane`.",
                    )
                };
                (
                    vec![first, second],
                    Axis::between(&a, &b).ok_or_else(never)?,
                )
            }
            (None, Some(line)) => (self.tree.planes_through(line)?, line),
            (None, None) => self
                .model
                .axis(&axis.reference)
                .map(|(pick, line)| (vec![pick], line))?,
        };
        self.model.insert_axis(picks, line)
    }
}
