//! Builds a feature tree, keeping every step so that an edit starts from the feature it changed.

mod copies;
mod datums;
mod extrude;
mod finishes;
mod import;
mod loft;
mod revolve;
mod site;
mod sweep;
mod tool;

use std::rc::Rc;
use std::sync::Arc;

use site::Site;
use tool::Tool;

use super::occt::Occt;
use super::solids::Solids;
use crate::kernel::naming::FeatureId;
use crate::kernel::part::Feature;
use crate::kernel::protocol::{Cause, Datum, Failure, Outcome, Rebuilt};
use crate::model::definition::Definition;
use crate::model::geometry::{Axis, Frame, rounded};
use crate::model::report::Rebuild;
use crate::model::sketch::Sketch;

/// What a feature leaves for later features to use.
enum Product {
    /// It is suppressed, or built on a feature that is.
    LeftOut,
    Sketch(Frame, Sketch),
    Plane(Frame),
    Axis(Axis),
    /// The solids that it added or removed, which a pattern can copy.
    Tools(Vec<Tool>),
    /// It reshaped the bodies in a way that cannot be copied.
    Reshaped,
}

/// A feature's product, and the part's bodies if it changed them.
type Made = (Product, Option<Rc<Solids>>);

struct Step {
    id: FeatureId,
    product: Product,
    /// The part after this feature.
    solids: Rc<Solids>,
}

/// A part's geometry after each of its features.
#[derive(Default)]
pub(super) struct History {
    steps: Vec<Step>,
}

impl History {
    /// The part's bodies after its last feature.
    pub(super) fn solids(&self) -> Rc<Solids> {
        self.steps
            .last()
            .map_or_else(Solids::none, |step| step.solids.clone())
    }

    fn product(&self, id: FeatureId) -> Option<&Product> {
        let index = self.steps.binary_search_by_key(&id, |step| step.id).ok()?;
        Some(&self.steps[index].product)
    }

    pub(super) fn locate(&self, id: FeatureId) -> Datum {
        match self.product(id) {
            Some(Product::Sketch(plane, _) | Product::Plane(plane)) => Datum {
                plane: Some(*plane),
                axis: None,
            },
            Some(Product::Axis(axis)) => Datum {
                plane: None,
                axis: Some(*axis),
            },
            _ => Datum::default(),
        }
    }

    /// Replaces the steps after the first `keep`. If any feature fails, the old steps stay.
    pub(super) fn rebuild(
        &mut self,
        occt: &Occt,
        keep: usize,
        features: &[Arc<Feature>],
    ) -> Outcome<Rebuilt> {
        let start = occt.busy();
        let old = self.steps.split_off(keep);
        for feature in features {
            match self
                .step(occt, feature)
                .and_then(|step| occt.collect().map(|()| step))
            {
                Ok(step) => self.steps.push(step),
                Err(failure) => {
                    self.steps.splice(keep.., old);
                    return Err(explain(feature, failure));
                }
            }
        }
        let kernel_ms = rounded((occt.busy() - start).as_secs_f64() * 1e3, 3);
        Ok(Rebuilt {
            size: self.solids().size(),
            cost: Rebuild {
                features: features.len(),
                kernel_ms,
            },
        })
    }

    fn step(&self, occt: &Occt, feature: &Feature) -> Outcome<Step> {
        let solids = self.solids();
        let left_out = |id: &FeatureId| matches!(self.product(*id), Some(Product::LeftOut));
        if feature.suppressed || feature.recipe.parents().iter().any(left_out) {
            return Ok(Step {
                id: feature.id,
                product: Product::LeftOut,
                solids,
            });
        }
        let site = Site {
            occt,
            id: feature.id,
            links: &feature.recipe.links,
            history: self,
            solids: &solids,
        };
        let (product, changed) = match &feature.recipe.definition {
            Definition::Sketch(sketch) => (
                Product::Sketch(site.plane(&sketch.plane)?, sketch.clone()),
                None,
            ),
            Definition::Extrusion(boss) => extrude::boss(&site, boss)?,
            Definition::CutExtrusion(cut) => extrude::cut(&site, cut)?,
            Definition::Revolve(revolve) => revolve::revolve(&site, revolve)?,
            Definition::Sweep(sweep) => sweep::sweep(&site, sweep)?,
            Definition::Loft(loft) => loft::loft(&site, loft)?,
            Definition::Hole(hole) => revolve::hole(&site, hole)?,
            Definition::Fillet(fillet) => finishes::fillet(&site, fillet)?,
            Definition::Chamfer(chamfer) => finishes::chamfer(&site, chamfer)?,
            Definition::Shell(shell) => finishes::shell(&site, shell)?,
            Definition::LinearPattern(pattern) => copies::linear(&site, pattern)?,
            Definition::CircularPattern(pattern) => copies::circular(&site, pattern)?,
            Definition::Mirror(mirror) => copies::mirror(&site, mirror)?,
            Definition::Plane(plane) => (Product::Plane(datums::plane(&site, plane)?), None),
            Definition::Axis(axis) => (Product::Axis(datums::axis(&site, axis)?), None),
            Definition::Imported(step) => import::step(&site, step)?,
        };
        Ok(Step {
            id: feature.id,
            product,
            solids: changed.unwrap_or(solids),
        })
    }
}

/// Says which feature failed and, since the kernel's own words are no help, what to try.
fn explain(feature: &Feature, failure: Failure) -> Failure {
    let advice = match &feature.recipe.definition {
        Definition::Fillet(_) => {
            "The edges cannot be rounded to this radius. Try a `radius` below the width of the \
             faces beside them, or fewer edges at a time."
        }
        Definition::Chamfer(_) => {
            "The edges cannot be bevelled this far. Try a `distance` below the width of the faces \
             beside them, or fewer edges at a time."
        }
        Definition::Shell(_) => {
            "The body cannot be hollowed to this thickness. Try a `thickness` below half its \
             narrowest width and below its smallest outside radius, or shell before rounding."
        }
        Definition::Sweep(_) => {
            "The sweep makes no valid solid. Try a smaller profile, or a path whose curves are \
             tangent to each other."
        }
        Definition::Loft(_) => {
            "The loft makes no valid solid. List the `profiles` in order along it, on planes that \
             do not cross inside them."
        }
        Definition::Imported(_) => "The file holds no valid solid that can be read as STEP.",
        _ => {
            "The feature makes no valid solid. That happens where it only just touches a face or \
             an edge of the part: try making it overlap clearly."
        }
    };
    let failure = if failure.cause == Cause::Kernel {
        eprintln!(
            "the kernel refused feature {}: {}",
            feature.id, failure.message
        );
        Cause::Geometry.because(advice)
    } else {
        failure
    };
    Failure {
        feature: Some(feature.id),
        ..failure
    }
}
