//! Adds features to a part, and judges each by what it did.

mod copies;
mod datums;
mod finishes;
mod solids;

use glam::DVec3;
use plaintool::{Error, Result};

use super::api::*;
use super::change::Change;
use super::references::{Pick, axis_of, plane_of};
use super::session::refused;
use super::tree::{AXIS, Entry, PLANE, rename};
use crate::adapter::AddedFeature;
use crate::model::definition::{Definition, Loft, Revolve, Sweep};
use crate::model::report::MeasuredChange;

impl Change<'_> {
    /// Adds a feature, under the name that it would have in English.
    pub(super) fn add(&self, definition: &Definition) -> Result<AddedFeature> {
        let name = self.tree.free_name(definition.label());
        let added = match definition {
            Definition::Extrusion(boss) => self.extrude(boss),
            Definition::CutExtrusion(cut) => self.cut(cut),
            Definition::Revolve(revolve) => self.revolve(revolve),
            Definition::Sweep(sweep) => self.sweep(sweep),
            Definition::Loft(loft) => self.loft(loft),
            Definition::Hole(hole) => self.hole(hole, &name),
            Definition::Fillet(fillet) => self.fillet(fillet),
            Definition::Chamfer(chamfer) => self.chamfer(chamfer),
            Definition::Shell(shell) => self.shell(shell),
            Definition::LinearPattern(pattern) => self.linear_pattern(pattern),
            Definition::CircularPattern(pattern) => self.circular_pattern(pattern),
            Definition::Mirror(mirror) => self.mirror(mirror),
            Definition::Plane(plane) => self.reference_plane(plane),
            Definition::Axis(axis) => self.reference_axis(axis).map(Some),
            Definition::Sketch(_) | Definition::Imported(_) => {
                Err(Error::internal("no tool adds such a feature"))
            }
        };
        let entry = added?.ok_or_else(|| {
            refused(format!(
                "SolidWorks did not make {name}. {}",
                advice(definition)
            ))
        })?;
        rename(&entry.feature, &name)?;
        let change = self.measure()?;
        if !has_its_effect(definition, &change) {
            let message = format!(
                "{name} would change the volume by {} mm³. {}",
                change.volume_change,
                advice(definition)
            );
            return Err(Error::invalid_input(message).code("NO_EFFECT"));
        }
        Ok(AddedFeature {
            name,
            change,
            plane: (entry.kind == PLANE)
                .then(|| plane_of(&entry.feature).map(Into::into))
                .transpose()?,
            axis: (entry.kind == AXIS)
                .then(|| axis_of(&entry.feature).map(Into::into))
                .transpose()?,
        })
    }

    /// Selects things with their marks, and makes the call that should turn them into a feature.
    fn insert(
        &self,
        picks: impl IntoIterator<Item = (Pick, i32)>,
        call: impl FnOnce(&FeatureManager) -> Result<()>,
    ) -> Result<Option<Entry>> {
        self.model.added_by(|| {
            self.model.select(picks)?;
            call(&self.model.doc.FeatureManager()?)
        })
    }
}

/// Whether the volume went the way that this kind of feature takes it.
fn has_its_effect(definition: &Definition, change: &MeasuredChange) -> bool {
    let noise = 1e-10 * change.before.volume;
    let removes = change.volume_change < -noise && change.after.bodies > 0;
    match definition {
        Definition::Plane(_) | Definition::Axis(_) => true,
        Definition::CutExtrusion(_)
        | Definition::Hole(_)
        | Definition::Shell(_)
        | Definition::Revolve(Revolve { cut: true, .. })
        | Definition::Sweep(Sweep { cut: true, .. })
        | Definition::Loft(Loft { cut: true, .. }) => removes,
        Definition::Extrusion(_)
        | Definition::Revolve(_)
        | Definition::Sweep(_)
        | Definition::Loft(_) => change.volume_change > noise,
        // Finishes on inside and outside corners can cancel out, so they are judged by their faces.
        Definition::Fillet(_) | Definition::Chamfer(_) => true,
        _ => change.volume_change.abs() > noise,
    }
}

/// The likely cause of a failure. SolidWorks gives none.
fn advice(definition: &Definition) -> &'static str {
    match definition {
        Definition::CutExtrusion(_) | Definition::Hole(_) => {
            "A cut goes against its plane's normal and must meet the part: try `reverse_direction`, and check that the profile is closed."
        }
        Definition::Extrusion(_) => {
            "The profile must be closed and not cross itself, and the boss must reach outside the part."
        }
        Definition::Revolve(_) => {
            "The profile must be closed, and lie on one side of an axis in its plane."
        }
        Definition::Sweep(_) => {
            "The profile must be closed, and the path must start on its plane and bend gently enough."
        }
        Definition::Loft(_) => "Each sketch must hold one closed profile, on a plane of its own.",
        Definition::Fillet(_) | Definition::Chamfer(_) | Definition::Shell(_) => {
            "Try a smaller size."
        }
        Definition::Plane(_) => "The axis of a turn must lie along the plane.",
        _ => "The copies must add to the part, or cut into it.",
    }
}

/// Whether a place that was measured is no nearer to a wrong one than to the one that was meant.
fn is_nearest(measured: Option<DVec3>, meant: DVec3, wrong: &[DVec3]) -> bool {
    measured.is_some_and(|at| {
        wrong
            .iter()
            .all(|wrong| at.distance(meant) <= at.distance(*wrong) + 1e-6)
    })
}
