//! Bodies from a STEP file.

use std::rc::Rc;

use super::site::Site;
use super::tool::{Action, Tool};
use super::{Made, Product};
use crate::kernel::protocol::{Cause, Outcome};
use crate::kernel::step_text;
use crate::kernel::worker::body::{Body, one_name};
use crate::kernel::worker::occt::Level;
use crate::kernel::worker::solids::Solids;

pub(super) fn step(site: &Site, text: &str) -> Outcome<Made> {
    let occt = site.occt;
    let shape =
        occt.read_step(text)
            .map_err(|failure| match (failure.cause, unreadable(text)) {
                (Cause::Kernel, Some(why)) => Cause::Geometry.because(why),
                _ => failure,
            })?;
    let mut solids = Vec::new();
    let mut shells = 0;
    for (number, solid) in occt.parts(&shape, Level::Solid)?.into_iter().enumerate() {
        shells += occt.keys(&solid, Level::Shell)?.len();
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
    // The kernel passes over a solid that it cannot read, without a word.
    if shells < step_text::closed_shells(text) {
        return Err(Cause::Geometry.because(
            "Some of the file's bodies are damaged, or are not solids, and would be left out. Export it again as solid bodies.",
        ));
    }
    let bodies = [site.bodies()?.as_slice(), &solids].concat();
    Ok((
        Product::Tools(vec![Tool {
            action: Action::Add,
            solids,
        }]),
        Some(Solids::new(bodies)),
    ))
}

/// Why the kernel could not read a text, if that shows at its ends.
fn unreadable(text: &str) -> Option<&'static str> {
    if !text.contains("ISO-10303-21;") {
        Some(
            "The file is not STEP text, which starts with \"ISO-10303-21;\". It may be empty, compressed or in UTF-16.",
        )
    } else if !text.contains("END-ISO-10303-21") {
        Some("The STEP file is cut short. Copy or export it again.")
    } else {
        None
    }
}
