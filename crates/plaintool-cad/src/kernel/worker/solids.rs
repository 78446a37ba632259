//! The bodies that a part has at one point in its history.

use std::cell::OnceCell;
use std::rc::Rc;

use super::body::{Body, volume};
use super::occt::{Occt, Shape};
use super::run::Run;
use super::topology::{Element, Topology};
use crate::kernel::naming::Selector;
use crate::kernel::protocol::{Cause, Outcome};
use crate::model::geometry::{Bounds, tidy};
use crate::model::report::Size;

enum Source {
    Bodies(Vec<Rc<Body>>),
    Run(Run),
}

pub(super) struct Solids {
    source: Source,
    /// Worked out on first use, since most steps of a rebuild never need it.
    topology: OnceCell<Topology>,
}

impl Solids {
    fn of(source: Source) -> Rc<Self> {
        let topology = OnceCell::new();
        Rc::new(Self { source, topology })
    }

    pub(super) fn new(bodies: Vec<Rc<Body>>) -> Rc<Self> {
        Self::of(Source::Bodies(bodies))
    }

    pub(super) fn none() -> Rc<Self> {
        Self::new(Vec::new())
    }

    pub(super) fn after(run: Run) -> Rc<Self> {
        Self::of(Source::Run(run))
    }

    /// The run of features that the history ends in here, if it does.
    pub(super) fn run(&self) -> Option<&Run> {
        match &self.source {
            Source::Bodies(_) => None,
            Source::Run(run) => Some(run),
        }
    }

    pub(super) fn bodies(&self, occt: &Occt) -> Outcome<Vec<Rc<Body>>> {
        match &self.source {
            Source::Bodies(bodies) => Ok(bodies.clone()),
            Source::Run(run) => Ok(vec![run.whole(occt)?]),
        }
    }

    pub(super) fn topology(&self, occt: &Occt) -> Outcome<&Topology> {
        if let Some(topology) = self.topology.get() {
            return Ok(topology);
        }
        let topology = Topology::of(occt, &self.bodies(occt)?)?;
        Ok(self.topology.get_or_init(|| topology))
    }

    /// The lasting reference to the face or edge with an id.
    pub(super) fn selector(&self, occt: &Occt, id: &str) -> Outcome<Option<&Selector>> {
        if let Some(run) = self.run()
            && let Some(older) = run.older(occt)?.with_id(id)
            && older.selector.rank.is_none()
        {
            return Ok(Some(&older.selector));
        }
        let element = self.topology(occt)?.with_id(id);
        Ok(element.map(|element| &element.selector))
    }

    /// A face as it was before the run, if it is that old. It lacks only the run's openings, so it
    /// gives the face's plane without the whole being built.
    pub(super) fn older_face(&self, occt: &Occt, face: &Selector) -> Outcome<Option<&Element>> {
        let Some(run) = self.run() else {
            return Ok(None);
        };
        let older = run.older(occt)?;
        if face.rank.is_some() || !face.beside.iter().all(|name| older.has_face(name)) {
            return Ok(None);
        }
        Ok(older.resolve(occt, face)?.first().copied())
    }

    /// The box around every body, or an error if there is none.
    pub(super) fn bounds(&self) -> Outcome<Bounds> {
        let bounds = match &self.source {
            Source::Bodies(bodies) => bodies.iter().map(|body| body.bounds).reduce(Bounds::union),
            Source::Run(run) => Some(run.bounds),
        };
        bounds.ok_or_else(|| {
            Cause::Empty.because(
                "The part has no solid body. Make one first, for instance with `create_extrusion`.",
            )
        })
    }

    /// Every body as one shape, or an error if there is none.
    pub(super) fn shape(&self, occt: &Occt) -> Outcome<Shape> {
        self.bounds()?;
        match self.bodies(occt)?.as_slice() {
            [only] => Ok(only.shape.clone()),
            several => occt.compound(several.iter().map(|body| &body.shape)),
        }
    }

    pub(super) fn size(&self) -> Size {
        let (volume, bodies) = match &self.source {
            Source::Bodies(bodies) => (volume(bodies), bodies.len()),
            Source::Run(run) => (run.volume, 1),
        };
        Size {
            volume: tidy(volume),
            bounding_box: self.bounds().ok().map(Into::into),
            bodies,
        }
    }
}
