//! The bodies that a part has at one point in its history.

use std::cell::OnceCell;
use std::rc::Rc;

use super::body::{Body, volume};
use super::occt::{Occt, Shape};
use super::topology::Topology;
use crate::kernel::protocol::{Cause, Outcome};
use crate::model::geometry::{Bounds, tidy};
use crate::model::report::Size;

#[derive(Default)]
pub(super) struct Solids {
    pub bodies: Vec<Rc<Body>>,
    /// Worked out on first use, since most steps of a rebuild never need it.
    topology: OnceCell<Topology>,
}

impl Solids {
    pub(super) fn new(bodies: Vec<Rc<Body>>) -> Rc<Self> {
        Rc::new(Self {
            bodies,
            topology: OnceCell::new(),
        })
    }

    pub(super) fn topology(&self, occt: &Occt) -> Outcome<&Topology> {
        if let Some(topology) = self.topology.get() {
            return Ok(topology);
        }
        let topology = Topology::of(occt, &self.bodies)?;
        Ok(self.topology.get_or_init(|| topology))
    }

    /// The box around every body, or an error if there is none.
    pub(super) fn bounds(&self) -> Outcome<Bounds> {
        self.bodies.iter().map(|body| body.bounds).reduce(Bounds::union).ok_or_else(|| {
            Cause::Empty.because("The part has no solid body. Make one first, for instance with `create_extrusion`.")
        })
    }

    /// Every body as one shape, or an error if there is none.
    pub(super) fn shape(&self, occt: &Occt) -> Outcome<Shape> {
        self.bounds()?;
        match self.bodies.as_slice() {
            [only] => Ok(only.shape.clone()),
            several => occt.compound(several.iter().map(|body| &body.shape)),
        }
    }

    pub(super) fn size(&self) -> Size {
        Size {
            volume: tidy(volume(&self.bodies)),
            bounding_box: self.bounds().ok().map(Into::into),
            bodies: self.bodies.len(),
        }
    }
}
