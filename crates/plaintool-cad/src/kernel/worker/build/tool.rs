//! Adds solids to a part, or cuts them from it.

use std::rc::Rc;

use super::site::Site;
use super::{Made, Product};
use crate::kernel::protocol::{Cause, Outcome};
use crate::kernel::worker::body::{Body, volume};
use crate::kernel::worker::boolean::boolean;
use crate::kernel::worker::occt::Boolean;
use crate::kernel::worker::run::{Run, Work};
use crate::kernel::worker::solids::Solids;

/// Bodies this close together touch.
const TOUCH: f64 = 1e-6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    /// Join the bodies that it touches.
    Add,
    /// Stay a body of its own.
    AddApart,
    Remove,
}

impl Action {
    pub(super) fn remove_if(cut: bool) -> Self {
        if cut { Self::Remove } else { Self::Add }
    }
}

/// Solids, and what is done with them.
#[derive(Clone)]
pub(super) struct Tool {
    pub action: Action,
    pub solids: Vec<Rc<Body>>,
}

impl Tool {
    /// The feature that uses this tool once. `advice` says what to try if nothing changes.
    pub(super) fn into_feature(self, site: &Site, advice: &str) -> Outcome<Made> {
        self.into_checked_feature(site, advice, |_| Ok(()))
    }

    /// The same, if `check` accepts the bodies that have this feature's faces.
    pub(super) fn into_checked_feature(
        self,
        site: &Site,
        advice: &str,
        check: impl Fn(&[Rc<Body>]) -> Outcome<()>,
    ) -> Outcome<Made> {
        let solids = self.use_once(site, |before| {
            let after = self.apply(site, before, advice)?;
            check(&after).map(|()| after)
        })?;
        Ok((Product::Tools(vec![self]), Some(solids)))
    }

    /// The part after `apply`, which is given as little of it as will do.
    fn use_once(
        &self,
        site: &Site,
        apply: impl Fn(&[Rc<Body>]) -> Outcome<Vec<Rc<Body>>>,
    ) -> Outcome<Rc<Solids>> {
        let work = || Work {
            feature: site.id,
            operation: match self.action {
                Action::Add | Action::AddApart => Boolean::Fuse,
                Action::Remove => Boolean::Cut,
            },
            tools: self.solids.clone(),
        };
        let run = site
            .solids
            .run()
            .filter(|run| run.is_clear_of(&self.solids));
        if let Some(run) = run.filter(|run| run.can_wait()) {
            let after = apply(std::slice::from_ref(&run.base))?;
            if let Some(longer) = run.with(site.occt, work(), &run.base, &after)? {
                return Ok(Solids::after(longer));
            }
        }
        let before = site.bodies()?;
        let after = apply(&before)?;
        let longer = match (before.as_slice(), run) {
            ([body], Some(run)) => run.with(site.occt, work(), body, &after)?,
            ([body], None) => Run::on(body).with(site.occt, work(), body, &after)?,
            _ => None,
        };
        Ok(longer.map_or_else(|| Solids::new(after), Solids::after))
    }

    /// The bodies after this tool's work, which must have made a difference.
    pub(super) fn apply(
        &self,
        site: &Site,
        bodies: &[Rc<Body>],
        advice: &str,
    ) -> Outcome<Vec<Rc<Body>>> {
        let after = match self.action {
            Action::Add => self.join(site, bodies)?,
            Action::AddApart => [bodies, &self.join(site, &[])?].concat(),
            Action::Remove => self.cut(site, bodies)?,
        };
        if after.is_empty() {
            return Err(Cause::Geometry
                .because("The cut would remove the whole part. Make it smaller or shallower."));
        }
        let before = volume(bodies);
        let verb = if self.action == Action::Remove {
            "removes"
        } else {
            "adds"
        };
        if (volume(&after) - before).abs() <= 1e-12 * before {
            return Err(
                Cause::NoEffect.because(format!("The feature {verb} no material. {advice}"))
            );
        }
        Ok(after)
    }

    fn near(&self, body: &Body) -> Vec<&Rc<Body>> {
        self.solids
            .iter()
            .filter(|solid| solid.bounds.meets(&body.bounds, TOUCH))
            .collect()
    }

    fn join(&self, site: &Site, bodies: &[Rc<Body>]) -> Outcome<Vec<Rc<Body>>> {
        let mut touched = Vec::new();
        let mut result = Vec::new();
        for body in bodies {
            let near = self.near(body);
            // Fusing would also join bodies that were kept apart, so those get the exact test.
            let overlaps = |other: &Rc<Body>| {
                !Rc::ptr_eq(body, other) && other.bounds.meets(&body.bounds, TOUCH)
            };
            let touches = !near.is_empty()
                && (!bodies.iter().any(overlaps) || {
                    let tool = site.occt.compound(near.iter().map(|solid| &solid.shape))?;
                    site.occt.distance(&body.shape, &tool)? <= TOUCH
                });
            if touches {
                touched.push(body)
            } else {
                result.push(body.clone())
            }
        }
        touched.extend(&self.solids);
        match touched.as_slice() {
            [] | [_] => result.extend(touched.into_iter().cloned()),
            [first, rest @ ..] => {
                result.extend(boolean(site.occt, site.id, Boolean::Fuse, &[first], rest)?)
            }
        }
        Ok(result)
    }

    fn cut(&self, site: &Site, bodies: &[Rc<Body>]) -> Outcome<Vec<Rc<Body>>> {
        site.solids.bounds()?;
        let mut result = Vec::new();
        for body in bodies {
            match self.near(body).as_slice() {
                [] => result.push(body.clone()),
                near => result.extend(boolean(site.occt, site.id, Boolean::Cut, &[body], near)?),
            }
        }
        Ok(result)
    }
}

/// A solid less the solids of its profile's holes, for operations that take one loop at a time.
pub(super) fn hollowed(site: &Site, outer: Body, holes: Vec<Body>) -> Outcome<Vec<Rc<Body>>> {
    let outer = Rc::new(outer);
    let holes = holes.into_iter().map(Rc::new).collect::<Vec<_>>();
    if holes.is_empty() {
        return Ok(vec![outer]);
    }
    boolean(
        site.occt,
        site.id,
        Boolean::Cut,
        &[&outer],
        &holes.iter().collect::<Vec<_>>(),
    )
}
