//! Fillets, chamfers and shells, which reshape the bodies that they are put on.

use std::collections::HashMap;
use std::rc::Rc;

use super::site::Site;
use super::{Made, Product};
use crate::kernel::naming::digest;
use crate::kernel::protocol::{Cause, Outcome};
use crate::kernel::worker::body::{Body, descend, one_name, volume};
use crate::kernel::worker::boolean::boolean;
use crate::kernel::worker::describe::Corners;
use crate::kernel::worker::occt::{Boolean, History, Key, Level, Shape, in_history};
use crate::kernel::worker::solids::Solids;
use crate::kernel::worker::topology::Element;
use crate::model::definition::{Chamfer, Fillet, Role, Shell};
use crate::model::topology::Corner;

pub(super) fn fillet(site: &Site, fillet: &Fillet) -> Outcome<Made> {
    blend(site, &fillet.edges, |body, edges| {
        site.occt
            .fillet(&body.shape, edges, fillet.radius, &body.keys)
    })
}

pub(super) fn chamfer(site: &Site, chamfer: &Chamfer) -> Outcome<Made> {
    blend(site, &chamfer.edges, |body, edges| {
        site.occt
            .chamfer(&body.shape, edges, chamfer.distance, &body.keys)
    })
}

/// Replaces each body that has some of `elements`, or every body if there are none, by `reshape`.
fn reshape_bodies(
    site: &Site,
    elements: &[&Element],
    reshape: impl Fn(usize, &Rc<Body>, &[Shape]) -> Outcome<Vec<Rc<Body>>>,
) -> Outcome<Made> {
    site.solids.bounds()?;
    let mut bodies = Vec::new();
    for (index, body) in site.bodies()?.iter().enumerate() {
        let own: Vec<_> = elements
            .iter()
            .filter(|e| e.body == index)
            .map(|e| e.shape.clone())
            .collect();
        if own.is_empty() && !elements.is_empty() {
            bodies.push(body.clone());
        } else {
            bodies.extend(reshape(index, body, &own)?);
        }
    }
    Ok((Product::Reshaped, Some(Solids::new(bodies))))
}

fn blend(
    site: &Site,
    words: &[String],
    operation: impl Fn(&Body, &[Shape]) -> Outcome<History>,
) -> Outcome<Made> {
    let edges = site.elements(words, Role::Edge)?;
    let topology = site.solids.topology(site.occt)?;
    let mut corners = Corners::new(site.occt, topology);
    for edge in &edges {
        if corners.at(edge)? == Corner::Smooth {
            return Err(Cause::NoEffect.because(format!(
                "The faces at {} already meet smoothly, so it has no corner to take off. Leave it out; \
                 `list_edges` can filter by `corner`.",
                edge.id
            )));
        }
    }
    reshape_bodies(site, &edges, |index, body, edges| {
        let history = operation(body, edges)?;
        let own = topology.edges().iter().filter(|edge| edge.body == index);
        let selectors: HashMap<_, _> = own
            .map(|edge| (in_history(edge.key), &edge.selector))
            .collect();
        let born = history.from_edges.iter().filter_map(|(edge, face)| {
            Some((
                *face,
                format!(
                    "{}/blend:{}",
                    site.id,
                    digest(selectors.get(edge)?.faces.join("|"))
                ),
            ))
        });
        let result = descend(site.occt, site.id, &[body], &history, born)?;
        // Rounding an inside and an outside corner can leave the volume as it was, but not the faces.
        match result.as_slice() {
            [only] if only.names != body.names => Ok(result),
            _ => Err(Cause::Kernel.because("no face was added")),
        }
    })
}

pub(super) fn shell(site: &Site, shell: &Shell) -> Outcome<Made> {
    let open = site.elements(&shell.remove_faces, Role::Face)?;
    reshape_bodies(site, &open, |_, body, open| {
        let result = if open.is_empty() {
            closed(site, body, shell.thickness)?
        } else {
            opened(site, body, open, shell.thickness)?
        };
        // Asked for walls that are too thick, the kernel returns the body as it was, or turns the
        // cavity inside out.
        let grew = |after: &Rc<Body>| {
            after.bounds.union(body.bounds).diagonal() > body.bounds.diagonal() + 1e-4
        };
        if result.is_empty()
            || volume(&result) > body.volume * (1.0 - 1e-9)
            || result.iter().any(grew)
        {
            return Err(Cause::Kernel.because("no cavity was made"));
        }
        Ok(result)
    })
}

/// Names the inner faces for the outer ones that they follow.
fn linings(site: &Site, body: &Body, pairs: &[(Key, Key)]) -> Vec<(Key, String)> {
    let names = body.names_by_key();
    let lining = |(outer, inner): &(Key, Key)| {
        Some((
            *inner,
            format!("{}/inner:{}", site.id, digest(names.get(outer)?)),
        ))
    };
    pairs.iter().filter_map(lining).collect()
}

fn opened(site: &Site, body: &Rc<Body>, open: &[Shape], thickness: f64) -> Outcome<Vec<Rc<Body>>> {
    let history = site.occt.shell(&body.shape, open, thickness, &body.keys)?;
    descend(
        site.occt,
        site.id,
        &[body],
        &history,
        linings(site, body, &history.from_faces),
    )
}

fn closed(site: &Site, body: &Rc<Body>, thickness: f64) -> Outcome<Vec<Rc<Body>>> {
    let occt = site.occt;
    let history = occt.shrink(&body.shape, thickness, &body.keys)?;
    let names: HashMap<_, _> = linings(site, body, &history.from_faces)
        .into_iter()
        .collect();
    let cavity = match (
        occt.parts(&history.shape, Level::Solid)?.pop(),
        occt.parts(&history.shape, Level::Shell)?.pop(),
    ) {
        (Some(solid), _) => solid,
        (None, Some(shell)) => occt.solid_of(&shell)?,
        (None, None) => return Err(Cause::Kernel.because("no cavity was made")),
    };
    let cavity = Rc::new(Body::new(occt, site.id, cavity, |_, key| {
        names.get(&key).cloned().map(one_name)
    })?);
    let skin = |body: &Body| occt.compound(&occt.parts(&body.shape, Level::Shell)?);
    if occt.distance(&skin(body)?, &skin(&cavity)?)? < thickness * 0.999 {
        return Err(Cause::Kernel.because("a wall is too thin"));
    }
    boolean(occt, site.id, Boolean::Cut, &[body], &[&cavity])
}
