//! A run of holes, pockets and bosses that keep clear of each other and of the body's edges.
//!
//! The kernel's work on a body grows with all that the body has, so a plate would take longer for
//! each hole than for the one before. But such a feature does the same to the body whether the
//! others are there or not. So it is built, checked and measured on the body as it was before the
//! run, and all are put in together when something needs the whole.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::body::Body;
use super::boolean::boolean;
use super::occt::{Boolean, Level, Occt};
use super::topology::Topology;
use crate::kernel::naming::FeatureId;
use crate::kernel::protocol::{Cause, Outcome};
use crate::model::geometry::Bounds;
use crate::model::topology::FaceKind;

/// Features whose boxes come within this many mm may affect each other.
const CLEARANCE: f64 = 1e-3;
/// The most features that are put off, which bounds the wait of the call that needs them.
const MAX_PENDING: usize = 256;

/// What a feature adds or removes.
pub(super) struct Work {
    pub feature: FeatureId,
    pub operation: Boolean,
    pub tools: Vec<Rc<Body>>,
}

/// A feature that is part of a run.
struct Member {
    work: Work,
    /// The body with this feature and all before it, once that has been needed.
    whole: OnceCell<Rc<Body>>,
}

#[derive(Clone)]
pub(super) struct Run {
    /// The part's one body before the run.
    pub base: Rc<Body>,
    base_topology: Rc<OnceCell<Topology>>,
    members: Vec<Rc<Member>>,
    pub volume: f64,
    pub bounds: Bounds,
    faces: usize,
}

impl Run {
    /// A run with no feature yet.
    pub(super) fn on(base: &Rc<Body>) -> Self {
        Self {
            base_topology: Rc::default(),
            base: base.clone(),
            members: Vec::new(),
            volume: base.volume,
            bounds: base.bounds,
            faces: base.keys.len(),
        }
    }

    /// The base's faces and edges. Each is in the whole, under the same name.
    pub(super) fn older(&self, occt: &Occt) -> Outcome<&Topology> {
        if let Some(topology) = self.base_topology.get() {
            return Ok(topology);
        }
        let topology = Topology::of(occt, std::slice::from_ref(&self.base))?;
        Ok(self.base_topology.get_or_init(|| topology))
    }

    pub(super) fn is_clear_of(&self, tools: &[Rc<Body>]) -> bool {
        let mut earlier = self.members.iter().flat_map(|member| &member.work.tools);
        !earlier.any(|old| {
            tools
                .iter()
                .any(|new| new.bounds.meets(&old.bounds, CLEARANCE))
        })
    }

    /// Whether to try the next feature on the base. That is work done twice if the whole is needed
    /// straight after, so the base must be much the simpler.
    pub(super) fn can_wait(&self) -> bool {
        self.faces >= 2 * self.base.keys.len() && self.latest_whole().1.len() < MAX_PENDING
    }

    /// The run with one more feature, which turned `before` into `after`, unless it does not
    /// belong in one. `before` is either the base or the whole.
    pub(super) fn with(
        &self,
        occt: &Occt,
        work: Work,
        before: &Rc<Body>,
        after: &[Rc<Body>],
    ) -> Outcome<Option<Self>> {
        let [after] = after else { return Ok(None) };
        if !stays_inside_faces(occt, before, after)? {
            return Ok(None);
        }
        let whole = match self.latest_whole() {
            (whole, []) if Rc::ptr_eq(whole, before) => OnceCell::from(after.clone()),
            _ => OnceCell::new(),
        };
        let mut run = self.clone();
        run.members.push(Rc::new(Member { work, whole }));
        run.volume += after.volume - before.volume;
        run.bounds = run.bounds.union(after.bounds);
        run.faces += after.keys.len() - before.keys.len();
        Ok(Some(run))
    }

    /// The most complete body that has been built, and the features that it lacks.
    fn latest_whole(&self) -> (&Rc<Body>, &[Rc<Member>]) {
        let mut latest_first = self.members.iter().enumerate().rev();
        latest_first
            .find_map(|(at, member)| Some((member.whole.get()?, &self.members[at + 1..])))
            .unwrap_or((&self.base, &self.members))
    }

    /// The body with every feature of the run.
    pub(super) fn whole(&self, occt: &Occt) -> Outcome<Rc<Body>> {
        let (body, pending) = self.latest_whole();
        let mut body = body.clone();
        let Some(last) = pending.last() else {
            return Ok(body);
        };
        for operation in [Boolean::Cut, Boolean::Fuse] {
            let works = pending.iter().map(|member| &member.work);
            let tools: Vec<_> = works
                .filter(|work| work.operation == operation)
                .flat_map(|work| &work.tools)
                .collect();
            if !tools.is_empty() {
                let result = boolean(occt, last.work.feature, operation, &[&body], &tools)?;
                [body] = result
                    .try_into()
                    .map_err(|_| Cause::Kernel.because("the result is not one solid"))?;
            }
        }
        Ok(last.whole.get_or_init(|| body).clone())
    }
}

/// Whether a change left every edge alone, and neither split, merged nor removed a face. Several
/// such changes cannot do together what none does alone, such as cutting the body in two.
fn stays_inside_faces(occt: &Occt, before: &Body, after: &Body) -> Outcome<bool> {
    let edges: HashSet<_> = occt.keys(&after.shape, Level::Edge)?.into_iter().collect();
    let old_edges = occt.keys(&before.shape, Level::Edge)?;
    if !old_edges.iter().all(|edge| edges.contains(edge)) {
        return Ok(false);
    }
    let mut balance: HashMap<_, i32> = HashMap::new();
    for names in &before.names {
        *balance.entry(names).or_default() += 1;
    }
    for names in &after.names {
        balance.entry(names).and_modify(|count| *count -= 1);
    }
    if balance.values().any(|count| *count != 0) {
        return Ok(false);
    }
    // These surfaces reach furthest at their edges, so a hole in one leaves the body's box as it is.
    let kept: HashSet<_> = after.keys.iter().collect();
    let faces = occt.parts(&before.shape, Level::Face)?;
    for (face, _) in faces
        .iter()
        .zip(&before.keys)
        .filter(|(_, key)| !kept.contains(key))
    {
        let kind = occt.face_kind(face)?;
        if !matches!(kind, FaceKind::Plane | FaceKind::Cylinder | FaceKind::Cone) {
            return Ok(false);
        }
    }
    Ok(true)
}
