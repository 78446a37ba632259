//! Bodies from a STEP file.

use std::rc::Rc;

use super::site::Site;
use super::tool::{Action, Tool};
use super::{Made, Product};
use crate::kernel::protocol::{Cause, Outcome};
use crate::kernel::worker::body::{Body, one_name};
use crate::kernel::worker::occt::Level;

pub(super) fn step(site: &Site, text: &str) -> Outcome<Made> {
    let occt = site.occt;
    let mut solids = Vec::new();
    for (number, solid) in occt
        .parts(&occt.read_step(text)?, Level::Solid)?
        .into_iter()
        .enumerate()
    {
        // The text never changes, so a face's place in it is a lasting name.
        let name = |face, _| Some(one_name(format!("{}/face:{number}.{face}", site.id)));
        let body = match Body::new(occt, site.id, solid.clone(), name) {
            Err(failure) if failure.cause == Cause::Kernel => {
                Body::new(occt, site.id, occt.healed(&solid)?, name)
            }
            body => body,
        };
        solids.push(Rc::new(body?));
    }
    if solids.is_empty() {
        return Err(Cause::Geometry.because(
            "The file holds no solid, only surfaces or curves. Export it again as a solid body.",
        ));
    }
    let bodies = [site.solids.bodies.as_slice(), &solids].concat();
    Ok((
        Product::Tools(vec![Tool {
            action: Action::Add,
            solids,
        }]),
        Some(bodies),
    ))
}
