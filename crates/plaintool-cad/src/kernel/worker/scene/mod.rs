//! Answers questions about several parts at once, for assemblies and drawings.

mod locus;
mod output;
mod project;
mod seams;

use std::collections::HashMap;
use std::rc::Rc;

use glam::DVec3;

use super::build::History;
use super::describe::distance;
use super::occt::{Level, Occt, Shape};
use super::solids::Solids;
use super::{reply, reply_with_file};
use crate::kernel::protocol::query::{Instance, Query, motion_of};
use crate::kernel::protocol::{Cause, DocumentKey, Message, Outcome};

/// A shared volume below this many mm³ is the kernel's tolerance between faces that touch.
const TOUCHING: f64 = 1e-6;

/// Every part that the worker has built.
pub(super) struct Scene<'a> {
    pub occt: &'a Occt,
    pub parts: &'a HashMap<DocumentKey, History>,
}

impl Scene<'_> {
    pub(super) fn answer(&self, query: Query) -> Outcome<Message> {
        Ok(match query {
            Query::Locus(part, link) => reply(self.locus(part, &link)?),
            Query::Bounds(instance) => reply(self.occt.bounds(&self.shape(&instance)?)?),
            Query::Overlap(pair) => reply(self.overlap(&pair)?),
            Query::Distance([a, b]) => {
                reply(distance(self.occt, &self.element(&a)?, &self.element(&b)?)?)
            }
            Query::Draw(instances, shot) => reply_with_file(self.draw(&instances, shot)?),
            Query::Stl(instances, fineness) => reply_with_file(self.stl(&instances, fineness)?),
            Query::Glb(instances, fineness, name) => {
                reply_with_file(self.glb(&instances, fineness, &name)?)
            }
            Query::Step(products) => reply_with_file(((), self.step(&products)?)),
            Query::Project {
                instances,
                is_section,
                hidden_lines,
            } => reply(self.project(&instances, is_section, hidden_lines)?),
        })
    }

    fn solids(&self, part: DocumentKey) -> Rc<Solids> {
        self.parts
            .get(&part)
            .map_or_else(Solids::none, History::solids)
    }

    fn shape(&self, instance: &Instance) -> Outcome<Shape> {
        self.occt.located(
            &self.solids(instance.part).shape(self.occt)?,
            motion_of(instance.place),
        )
    }

    fn element(&self, (instance, id): &(Instance, String)) -> Outcome<Shape> {
        let solids = self.solids(instance.part);
        let element = solids.topology(self.occt)?.with_id(id);
        let element = element.ok_or_else(|| Cause::Lost.because(format!("{id} is gone.")))?;
        self.occt.located(&element.shape, motion_of(instance.place))
    }

    fn overlap(&self, pair: &[Instance; 2]) -> Outcome<Option<(f64, DVec3)>> {
        let shared = self
            .occt
            .common(&self.shape(&pair[0])?, &self.shape(&pair[1])?)?;
        if self.occt.keys(&shared, Level::Solid)?.is_empty() {
            return Ok(None);
        }
        let volume = self.occt.volume(&shared)?;
        let [a, b] = pair.map(|instance| self.solids(instance.part).size().volume);
        if !(-TOUCHING..=a.min(b) * (1.0 + 1e-4)).contains(&volume) {
            return Err(Cause::Kernel.because("the overlap has an impossible volume"));
        }
        (volume > TOUCHING)
            .then(|| Ok((volume, self.occt.volume_center(&shared)?)))
            .transpose()
    }
}
