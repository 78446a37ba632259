//! Kernel operations on several parts that are placed together.

use glam::{DAffine3, DVec3};
use occt_wasm::ShapeHandle;

use super::exchange::step_text;
use super::make::rows;
use super::{Occt, Shape};
use crate::kernel::protocol::Outcome;
use crate::model::geometry::Bounds;

/// A shape's edges and silhouettes as they are seen from +Z, flattened onto Z = 0.
pub(crate) struct Outlines {
    /// The edges between faces that meet at an angle: visible, then hidden.
    pub sharp: [Vec<Shape>; 2],
    /// Where curved faces turn away from the eye: visible, then hidden.
    pub silhouettes: [Vec<Shape>; 2],
    /// The visible edges between faces that blend.
    pub tangent: Vec<Shape>,
}

/// A product of a STEP file.
pub(crate) struct Named<'a> {
    pub name: &'a str,
    pub shape: Shape,
    /// For an assembly, the names of the located shapes in its compound.
    pub components: Vec<&'a str>,
}

impl Occt {
    /// The same shape at another place. Unlike [`moved`](Self::moved), it copies nothing.
    pub(crate) fn located(&self, shape: &Shape, motion: DAffine3) -> Outcome<Shape> {
        self.shape(|k| k.located(shape.handle(), &rows(motion)))
    }

    pub(crate) fn common(&self, a: &Shape, b: &Shape) -> Outcome<Shape> {
        self.shape(|k| k.common(a.handle(), b.handle()))
    }

    pub(crate) fn block(&self, Bounds { min, max }: Bounds) -> Outcome<Shape> {
        self.shape(|k| k.make_box_from_corners(min.x, min.y, min.z, max.x, max.y, max.z))
    }

    pub(crate) fn outlines(&self, shape: &Shape) -> Outcome<Outlines> {
        let seen = self.call(|k| {
            k.project_edges(
                shape.handle(),
                0.0,
                0.0,
                0.0,
                0.0,
                0.0,
                1.0,
                1.0,
                0.0,
                0.0,
                true,
            )
        })?;
        // A kind of line that the view lacks has the handle 0.
        let own =
            |handle: ShapeHandle| Vec::from_iter((handle.id() != 0).then(|| self.own(handle)));
        drop(own(seen.hidden_smooth));
        Ok(Outlines {
            sharp: [seen.visible_sharp, seen.hidden_sharp].map(own),
            silhouettes: [seen.visible_outline, seen.hidden_outline].map(own),
            tangent: own(seen.visible_smooth),
        })
    }

    /// Points along an edge, whose chords stay within `tolerance` of it.
    pub(crate) fn polyline(&self, edge: &Shape, tolerance: f64) -> Outcome<Vec<DVec3>> {
        const FROM_CURVES: i32 = 0;
        let sampled = self.call(|k| k.wireframe(edge.handle(), tolerance, FROM_CURVES))?;
        Ok(sampled
            .points
            .chunks_exact(3)
            .map(|at| glam::Vec3::from_slice(at).as_dvec3())
            .collect())
    }

    /// A STEP file in which each product is written once, however often it is used. A product
    /// must come after those that it is made of, by which the kernel recognises them.
    pub(crate) fn write_structured_step(&self, products: &[Named]) -> Outcome<String> {
        self.call(|k| {
            let document = k.xcaf_new_document()?;
            let written = products.iter().try_for_each(
                |Named {
                     name,
                     shape,
                     components,
                 }| {
                    if components.is_empty() {
                        let label = k.xcaf_add_shape(document, shape.handle())?;
                        return k.xcaf_set_name(document, label, &step_text(name));
                    }
                    let label = k.xcaf_add_assembly(document, shape.handle())?;
                    for (child, name) in k
                        .xcaf_get_child_labels(document, label)?
                        .into_iter()
                        .zip(components)
                    {
                        k.xcaf_set_name(document, child, &step_text(name))?;
                    }
                    k.xcaf_set_name(document, label, &step_text(name))
                },
            );
            let text = written.and_then(|()| k.xcaf_export_step(document));
            k.xcaf_close(document)?;
            text
        })
    }
}
